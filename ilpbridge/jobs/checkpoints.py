"""The finished jobs of a run that has not ended, each as JSON in a file of its own."""

import base64
import contextlib
import dataclasses
import hashlib
import io
import json
import sys
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ilpbridge import __version__
from ilpbridge.clock import Clock
from ilpbridge.diagnostics import InputError
from ilpbridge.files import cache_home, hashes, trim_cache, write_atomically
from ilpbridge.jobs.paths import Paths
from ilpbridge.solvers.prolog import Prolog

FORMAT = 1
MAX_BYTES = 1_000_000_000
_COLLECTIONS = {each.__name__: each for each in (list, tuple, set, frozenset)}


class Checkpoints:
    """A file is named for all that decides its outcome. One that cannot be used costs only time."""

    def __init__(self, prepare: object, files: Collection[Path]) -> None:
        self._folder, self._paths = cache_home() / "jobs", Paths(list(files))
        digests = files if isinstance(files, Mapping) else hashes(files)
        contents = [(path.name, digest) for path, digest in digests.items()]
        run = self._paths.dumps((FORMAT, __version__, sys.version, prepare, contents))
        self._run = hashlib.sha256(run).hexdigest()[:32]
        self._used: list[Path] = []

    def _file(self, item: object) -> Path:
        digest = hashlib.sha256(_solvers().encode() + self._paths.dumps(item))
        return self._folder / f"{self._run}-{digest.hexdigest()[:32]}.json"

    def found(self, items: Sequence[object]) -> dict[int, Any]:
        outcomes = {}
        for number, item in enumerate(items if any(self._folder.glob(f"{self._run}-*")) else ()):
            file = self._file(item)
            with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                outcomes[number] = json.loads(file.read_bytes(), object_hook=self._decoded)
                self._used.append(file)
        return outcomes

    def keep(self, item: object, outcome: object) -> None:
        text = json.dumps(self._encoded(outcome))
        with contextlib.suppress(OSError, InputError):
            self._folder.mkdir(parents=True, exist_ok=True)
            if not self._used:
                trim_cache(self._folder, MAX_BYTES)
            self._used.append(self._file(item))
            write_atomically(self._used[-1], text)

    def clear(self) -> None:
        for file in self._used:
            with contextlib.suppress(OSError):
                file.unlink()

    def _encoded(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (str, int, float, bool):
            return value
        if isinstance(value, np.ndarray | np.generic):
            content = io.BytesIO()
            np.save(content, value, allow_pickle=False)
            return {"array": base64.b64encode(content.getvalue()).decode()}
        if isinstance(value, Path):
            return {"path": self._paths.token(value) or str(value)}
        if isinstance(value, Fraction):
            return {"fraction": str(value)}
        if kind is dict:
            return {"dict": [[self._encoded(x) for x in pair] for pair in value.items()]}
        if kind in _COLLECTIONS.values():
            return {kind.__name__: [self._encoded(each) for each in value]}
        fields = [self._encoded(getattr(value, name)) for name in _field_names(kind)]
        return {"record": [kind.__module__, kind.__name__, fields]}

    def _decoded(self, tagged: dict[str, Any]) -> Any:
        ((tag, value),) = tagged.items()
        if tag == "array":
            return np.load(io.BytesIO(base64.b64decode(value)), allow_pickle=False)[()]
        if tag == "path":
            return Path(value) if isinstance(value, str) else self._paths.path(value)
        if tag != "record":
            return {"fraction": Fraction, "dict": dict, **_COLLECTIONS}[tag](value)
        module, name, fields = value
        kind = getattr(sys.modules[module], name)
        named = dict(zip(_field_names(kind), fields, strict=True))
        if issubclass(kind, tuple):
            return kind(**named)
        record = object.__new__(kind)
        for name, field in named.items():
            object.__setattr__(record, name, field)
        return record


@cache
def _solvers() -> str:
    """Their versions take a while to find, so a short run with nothing to resume never asks."""
    from importlib.metadata import version

    libraries = [version(name) for name in ("clingo", "numba", "numpy", "scikit-learn")]
    with Prolog(lambda _: None, Clock()) as prolog:
        return repr([*libraries, prolog.ask("prolog_version")])


def _field_names(kind: Any) -> Sequence[str]:
    """Only our own records are kept, so that reading a file runs no code."""
    if not kind.__module__.startswith("ilpbridge."):
        raise TypeError(f"the outcome of a job cannot hold a {kind.__name__}")
    if issubclass(kind, tuple):
        return getattr(kind, "_fields")  # noqa: B009
    return [each.name for each in dataclasses.fields(kind)]
