"""Each query's hits in a file of their own, so that a stopped run loses no finished search."""

import contextlib
import hashlib
import io
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ilpbridge.bio.search.hits import HIT, Hits
from ilpbridge.diagnostics import InputError
from ilpbridge.files import cache_home, trim_cache, write_atomically

FORMAT = 1
MAX_BYTES = 1_000_000_000


@dataclass(frozen=True, slots=True)
class HitCache:
    """`stamp` stands for all that decides the hits but the query."""

    folder: Path
    stamp: str

    @classmethod
    def of(cls, *deciding: str) -> "HitCache":
        digest = hashlib.sha256()
        for text in (str(FORMAT), *deciding):
            digest.update(f"{text}\n".encode())
        return cls(cache_home() / "searches", digest.hexdigest())

    def _path(self, sequence: str) -> Path:
        name = hashlib.sha256(f"{self.stamp}{sequence}".encode()).hexdigest()[:32]
        return self.folder / f"{name}.npy"

    def get(self, sequence: str) -> Hits | None:
        path = self._path(sequence)
        try:
            hits = np.load(path, allow_pickle=False)
            os.utime(path)
        except (OSError, ValueError, EOFError):
            return None
        return hits if hits.dtype == HIT else None

    def put(self, sequence: str, hits: Hits) -> None:
        """A cache that cannot be written costs only time."""
        content = io.BytesIO()
        np.save(content, hits, allow_pickle=False)
        with contextlib.suppress(OSError, InputError):
            self.folder.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path(sequence), content.getvalue())

    def trim(self, most_bytes: int = MAX_BYTES) -> None:
        trim_cache(self.folder, most_bytes)
