"""Limits on the size of input, which are met before it can use up time or memory."""

import gzip
import io
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ilpbridge.diagnostics import InputError, Place

MAX_LINE = 10_000_000  # bytes. `prolog/limits.pl` has the same for a clause
MAX_WHOLE = 500_000_000  # bytes of a file that is held in memory
MAX_EXPANSION, ANY_EXPANSION = 100, 100_000_000  # times, once there are so many bytes
_PIECE = 1 << 16
_READ_AHEAD = 1 << 17  # by gzip


class Limited(io.RawIOBase):
    """A file's bytes, unpacked if its name says that it is gzipped."""

    def __init__(self, file: io.BufferedReader, path: Path, most_bytes: float) -> None:
        is_packed = path.suffix.lower() == ".gz"
        if not is_packed and os.fstat(file.fileno()).st_size > most_bytes:
            raise _too_large(path, most_bytes)
        pieces = _unpacked(file, path) if is_packed else iter(lambda: file.read(_PIECE), b"")
        self._pieces, self._unread = _checked(pieces, path, most_bytes), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        left = self._unread or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(left))
        buffer[:size], self._unread = left[:size], left[size:]
        return size

    def readall(self) -> bytes:
        return b"".join([self._unread, *self._pieces])


def _unpacked(file: io.BufferedReader, path: Path) -> Iterator[bytes]:
    """What expands too much is held back, so that no time goes on parsing what is then refused."""
    held, size = list[bytes](), 0
    with gzip.open(file) as unpacking:
        while piece := unpacking.read(_PIECE):
            held.append(piece)
            size += len(piece)
            if size <= MAX_EXPANSION * (file.tell() - _READ_AHEAD):
                yield from held
                held.clear()
            elif size > max(ANY_EXPANSION, MAX_EXPANSION * file.tell()):
                problem = f"this file unpacks to over {MAX_EXPANSION} times its size"
                fix = "if that is as it should be, unpack it first with `gunzip`"
                raise InputError("file-too-large", problem, fix, Place(path))
    yield from held


def check_archive(path: Path) -> None:
    """By the sizes that a zip file declares. Its reader reports any other fault in it."""
    import zipfile

    with (
        suppress(OSError, ValueError, NotImplementedError, zipfile.BadZipFile),
        zipfile.ZipFile(path) as archive,
    ):
        if sum(each.file_size for each in archive.infolist()) > MAX_WHOLE:
            raise _too_large(path, MAX_WHOLE)


def _checked(pieces: Iterator[bytes], path: Path, most_bytes: float) -> Iterator[bytes]:
    size = start_of_line = 0
    for piece in pieces:
        ends = [place for place in map(piece.find, b"\n\r") if place >= 0]
        if size + min(ends, default=len(piece)) - start_of_line > MAX_LINE:
            problem = f"the line at byte {start_of_line + 1:,} is longer than {MAX_LINE:,} bytes"
            fix = "check that this is the right file, and break the line up"
            raise InputError("line-too-long", problem, fix, Place(path))
        if ends:
            start_of_line = size + max(map(piece.rfind, b"\n\r")) + 1
        size += len(piece)
        if size > most_bytes:
            raise _too_large(path, most_bytes)
        yield piece


def _too_large(path: Path, most_bytes: float) -> InputError:
    problem = f"a file of this kind may have at most {most_bytes:,} bytes"
    return InputError("file-too-large", problem, "give a part or a sample of it", Place(path))
