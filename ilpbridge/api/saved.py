"""A session as a file of JSON. `docs/shell.md` describes the format."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from ilpbridge.api.given import Reading, several
from ilpbridge.assess.draft import Draft
from ilpbridge.assess.theory import Theory
from ilpbridge.diagnostics import Diagnostic, InputError, Place
from ilpbridge.files import check_writable, read_text, write_atomically
from ilpbridge.shapes import fits

FORMAT, VERSION = "ilpbridge session", 1
_FILE_SETTINGS = ("train_pos", "train_neg", "test_pos", "test_neg")
_SCALAR = (str, int, float, type(None))
_TEXT = (str, type(None))
_THEORY = {"directives": [str], "rules": [str]}
_SHAPE = {
    "task": str,
    "reading": {
        **dict.fromkeys(("target", "positive", "key", "decimal", "valid", "test"), _TEXT),
        "ignore": [str],
        "background": [str],
        "settings": {...: (*_SCALAR, list)},
    },
    "learning": {...: _SCALAR},
    "theory": _THEORY,
    "history": [_THEORY],
    "inputs": {...: str},
}


@dataclass(frozen=True, slots=True)
class Saved:
    """`learning` holds options for `Session.learn`, and `inputs` the hashes of the task's files."""

    task: Path
    reading: Reading
    learning: Mapping[str, Any]
    theory: Theory
    history: list[Theory]
    inputs: Mapping[Path, str]

    @classmethod
    def read(cls, path: Path) -> "Saved":
        fields, folder = _checked(path), path.resolve().parent

        def absolute(name: str) -> Path:
            return Path(os.path.normpath(folder / name))

        return cls(
            absolute(fields["task"]),
            cast(Reading, _with_paths(fields["reading"], absolute)),
            fields["learning"],
            _theory(fields["theory"]),
            list(map(_theory, fields["history"])),
            {absolute(name): digest for name, digest in fields["inputs"].items()},
        )

    def write(self, path: Path) -> None:
        """Replaces no file but another session."""
        check_writable(path)
        if path.is_file() and path.stat().st_size and not _has_mark(path):
            problem = "this file is not a saved session, so it was not overwritten"
            raise InputError("unwritable-file", problem, "choose another name", Place(path))

        def relative(name: str | Path) -> str:
            return os.path.relpath(Path(name).resolve(), path.resolve().parent)

        fields = {
            "format": FORMAT,
            "version": VERSION,
            "task": relative(self.task),
            "reading": _with_paths(self.reading, relative),
            "learning": self.learning,
            "theory": _fields(self.theory),
            "history": list(map(_fields, self.history)),
            "inputs": {relative(name): digest for name, digest in self.inputs.items()},
        }
        write_atomically(path, json.dumps(fields, indent=1, default=str) + "\n")

    def overridden(self, reading: Reading) -> Reading:
        """Its options for reading, but for those that have a value here."""
        settings = {**self.reading["settings"], **reading.get("settings", {})}
        given = {name: value for name, value in reading.items() if value}
        return cast(Reading, {**self.reading, **given, "settings": settings})

    def changes(self, inputs: Mapping[Path, str]) -> list[Diagnostic]:
        """A warning for each file that is not as it was."""
        old, new = ({p.resolve(): h for p, h in each.items()} for each in (self.inputs, inputs))
        warning = Diagnostic(
            "warning",
            "changed-file",
            "this file has changed since the session was saved",
            "the rules are kept, but they may now cover other examples",
        )
        changed = [path for path in old | new if old and old.get(path) != new.get(path)]
        return [replace(warning, place=Place(path)) for path in changed]


def is_session_file(path: Path) -> bool:
    return path.suffix.lower() == ".json" or _has_mark(path)


def _has_mark(path: Path) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return f'"{FORMAT}"'.encode() in file.read(200)


def _fields(theory: Theory) -> dict[str, tuple[str, ...]]:
    draft = Draft.of(theory)
    return {"directives": draft.directives, "rules": draft.rules}


def _theory(fields: dict[str, list[str]]) -> Theory:
    return Draft(tuple(fields["directives"]), tuple(fields["rules"])).theory


def _with_paths(reading: Mapping[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    """The options, each with a value, and with every path converted."""
    settings = dict(reading.get("settings", {}))
    for name in _FILE_SETTINGS:
        if isinstance(settings.get(name), str | Path) and settings[name] != "default":
            settings[name] = str(convert(settings[name]))
    texts = {name: reading.get(name) for name in ("target", "positive", "key", "decimal")}
    return {name: None if text is None else str(text) for name, text in texts.items()} | {
        **{name: (path := reading.get(name)) and convert(path) for name in ("valid", "test")},
        "ignore": list(several(reading.get("ignore"))),
        "background": list(map(convert, several(reading.get("background")))),
        "settings": settings,
    }


def _checked(path: Path) -> dict[str, Any]:
    def refusal(problem: str, fix: str = "restore it from a copy", line: int = 0) -> InputError:
        return InputError("session-format", problem, fix, Place(path, line))

    try:
        fields = json.loads(read_text(path, "session", "give a file that `save` wrote"))
    except (ValueError, RecursionError) as error:
        problem = "this session file is damaged: it is not valid JSON"
        raise refusal(problem, line=getattr(error, "lineno", 0)) from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise refusal("this is not a saved session", "give a task, or a file that `save` wrote")
    version = fields.get("version")
    if isinstance(version, int) and version > VERSION:
        problem = f"this session has format {version}, which is newer than this ilpbridge"
        raise refusal(problem, "upgrade ilpbridge")
    for name, shape in {"version": int, **_SHAPE}.items():
        if not fits(fields.get(name), shape):
            raise refusal(f"this session file is damaged: `{name}` is missing or malformed")
    return fields
