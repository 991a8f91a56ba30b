"""The folder that holds large files' facts, compiled, and their answer tables."""

import contextlib
import hashlib
from pathlib import Path

from ilpbridge import __version__
from ilpbridge.files import cache_home, hashes, trim_cache
from ilpbridge.logic.terms import Term

FORMAT = 1
MAX_BYTES = 5_000_000_000


def stem_for(key: str) -> Path:
    """How the names of a key's files start. Any that exist count as just used."""
    name = hashlib.sha256(f"{FORMAT} {__version__} {key}".encode()).hexdigest()[:40]
    folder = cache_home().absolute() / "facts"
    with contextlib.suppress(OSError):  # a cache that cannot be written costs only time
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for file in folder.glob(f"{name}*"):
            file.touch()
    trim_cache(folder, MAX_BYTES)
    return folder / name


def stretches_of(source: Path) -> Term:
    """For `watch_file/2` in prolog/facts.pl: the stem, and where the saved stretches start."""
    stem = stem_for(hashes([source])[source])
    starts = {int(file.name.split("-")[1]) for file in stem.parent.glob(f"{stem.name}-*.about")}
    return [str(stem), [*sorted(starts)]]
