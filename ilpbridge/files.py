"""Reading text, and writing output so that a file is either whole or as it was."""

import errno
import fcntl
import functools
import hashlib
import io
import math
import os
import secrets
import shutil
import tempfile
import time
import weakref
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import TextIO

from ilpbridge.diagnostics import InputError, Place
from ilpbridge.limits import MAX_WHOLE, Limited

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_BLOCK = 4096  # the least room that a file takes
# With the host's name, since not every shared file system shares its locks.
_SCRATCH = f".{zlib.crc32(os.uname().nodename.encode()):x}.scratch"
_LARGE, _SECONDS_TO_SETTLE = 10_000_000, 2


@contextmanager
def open_text(
    path: Path, what: str, fix: str, most_bytes: float = math.inf, errors: str = "strict"
) -> Iterator[TextIO]:
    """A UTF-8 file, gzipped if its name says so. `what` says what kind of file it should be."""
    try:
        with path.open("rb") as file:
            limited = io.BufferedReader(Limited(file, path, most_bytes))
            yield io.TextIOWrapper(limited, "utf-8-sig", errors)
    except UnicodeError:
        problem = f"cannot read this {what}: it is not UTF-8"
        raise InputError("encoding", problem, fix, Place(path)) from None
    except (OSError, EOFError, zlib.error) as error:
        problem = f"cannot read this {what}: {str(getattr(error, 'strerror', '') or error).lower()}"
        raise InputError("unreadable-file", problem, fix, Place(path)) from None


def read_text(path: Path, what: str, fix: str, errors: str = "strict") -> str:
    with open_text(path, what, fix, MAX_WHOLE, errors) as file:
        return file.read()


def read_start(path: Path, what: str, fix: str) -> str:
    """Enough of a file to tell its format by."""
    with open_text(path, what, fix) as file:
        return file.read(10_000)


def write_atomically(path: Path, text: str | bytes) -> None:
    with _drafted(path, text):
        pass


@contextmanager
def _drafted(path: Path, text: str | bytes) -> Iterator[None]:
    """The file is written on entry, and gets its name on leaving without an error."""
    content = text.encode() if isinstance(text, str) else text
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout, which cannot be replaced
            path.write_bytes(content)
            yield
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
        try:
            with draft.open("xb") as file:
                with suppress(OSError):  # a private file stays private
                    shutil.copymode(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            yield
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable("cannot write this file", error, path) from None


def _unwritable(problem: str, error: OSError, path: Path) -> InputError:
    fix = "make room on its disk" if error.errno in NO_ROOM else "choose another path"
    problem += f": {str(error.strerror).lower()}"
    return InputError("unwritable-file", problem, fix, Place(path))


def check_writable(path: Path) -> None:
    """Refuse before a long run what would be refused after it."""
    folder = path.absolute().parent
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        problem, fix = (
            "ilpbridge writes no workbooks",
            "name a `.csv` file, which spreadsheets open",
        )
        raise InputError("unwritable-file", problem, fix, Place(path))
    if path.is_dir():
        raise InputError("unwritable-file", "this is a folder", "name a file in it", Place(path))
    if not path.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        problem = f"`{folder}` is not a folder that can be written to"
        raise InputError("unwritable-file", problem, "create it, or choose another", Place(path))


def check_outputs(*paths: Path | None) -> None:
    """Those that were asked for are writable, and are different files."""
    seen = set()
    for path in filter(None, paths):
        check_writable(path)
        if path.resolve() in seen:
            problem, fix = "two outputs would be written here", "give each a name of its own"
            raise InputError("unwritable-file", problem, fix, Place(path))
        seen.add(path.resolve())


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable("cannot make this folder", error, folder) from None


def write_new(folder: Path, texts: Mapping[str, str], reserved: Iterable[Path] = ()) -> None:
    """Write files by name, or none if one cannot be written, or it or a `reserved` one exists."""
    for path in (*(folder / name for name in texts), *reserved):
        if path.exists() or path.is_symlink():
            problem, fix = "this file exists, so nothing is written", "name a new folder"
            raise InputError("file-exists", problem, fix, Place(path))
    make_folder(folder)
    with ExitStack() as drafts:
        for name, text in texts.items():
            drafts.enter_context(_drafted(folder / name, text))


class Scratch:
    """A temporary folder. It is locked while in use, so a later run can tell if it was left."""

    def __init__(self) -> None:
        home = Path(os.environ.get("TMPDIR") or "/tmp")
        try:
            _sweep(home := Path(tempfile.gettempdir()).resolve())  # which fails if all are full
            outer = Path(tempfile.mkdtemp(_SCRATCH, "ilpbridge-", home))
            lock = os.open(outer, os.O_RDONLY)
            self.close = weakref.finalize(self, _remove, outer, lock, os.getpid())
            with suppress(OSError):  # not every file system has locks
                fcntl.flock(lock, fcntl.LOCK_EX)
            self.path = outer / "files"  # only a folder that has this is swept
            self.path.mkdir()
        except OSError as error:
            raise _unwritable("cannot make a temporary folder here", error, home) from None

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.close()


def _remove(folder: Path, lock: int, owner: int) -> None:
    if os.getpid() == owner:  # and not a fork of it
        shutil.rmtree(folder, ignore_errors=True)
    os.close(lock)


@functools.cache
def _sweep(home: Path) -> None:
    """Remove the scratch folders of processes that were killed."""
    for inner in home.glob(f"ilpbridge-*{_SCRATCH}/files"):
        with suppress(OSError), ExitStack() as stack:
            stack.callback(os.close, lock := os.open(inner.parent, os.O_RDONLY | os.O_NOFOLLOW))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.fstat(lock).st_uid == os.getuid():
                shutil.rmtree(inner.parent)


def texts_in(folder: Path) -> dict[str, str]:
    return {each.name: each.read_text(encoding="utf-8") for each in sorted(folder.iterdir())}


def cache_home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "ilpbridge"


def example_folder(name: str) -> Path:
    return Path(str(files("ilpbridge") / "examples" / name)).resolve()


def write_output(path: Path, text: str | bytes, inputs: Iterable[Path]) -> None:
    """Never over one of the files that the output was made from."""
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        problem = f"`{path}` is one of the task's own files, so it was not overwritten"
        raise InputError("unwritable-file", problem, "give the output another name")
    write_atomically(path, text)


def trim_cache(folder: Path, most_bytes: int) -> None:
    """Drop the files that were used longest ago."""
    with suppress(OSError):  # another run may be trimming too
        files = [(path.stat(), path) for path in folder.iterdir()]
        for status, path in sorted(files, key=lambda each: -each[0].st_mtime_ns):
            most_bytes -= max(status.st_size, _BLOCK)
            if most_bytes < 0:
                path.unlink()


def hashes(paths: Iterable[Path]) -> dict[Path, str]:
    return {path: _digest(path) for path in paths}


def _digest(path: Path) -> str:
    """A large file's is remembered for as long as the file system records no change to it."""
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        marks = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)
        memo = cache_home() / "facts" / "-".join(map(str, (*marks, status.st_ctime_ns)))
        # A change soon after the last could leave its time as it was.
        is_kept = status.st_size > _LARGE and time.time() > status.st_ctime + _SECONDS_TO_SETTLE
        with suppress(OSError):
            if is_kept and len(digest := memo.read_text()) == 64:
                return digest
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if is_kept:
        with suppress(InputError):
            write_atomically(memo, digest)
    return digest
