"""How tables are to be read, and which paths hold them. Nothing here imports pandas."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ilpbridge.diagnostics import InputError
from ilpbridge.task.locate import locate
from ilpbridge.task.settings import Assignment, resolve
from ilpbridge.task.targets import KINDS

_SURE_SUFFIXES = (".csv", ".tsv", ".tab")
_TARGET_SETTINGS = ("tree_type", "tilde_mode", "hierarchy")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_SUFFIXES = (*_SURE_SUFFIXES, *WORKBOOK_SUFFIXES, ".txt", ".arff")
_STARTS_WITH_ATOM = re.compile(r"(?:\s*%.*\n)*+\s*(?::-\s*)?\w+\(.*\)\s*\.\s*(?:%|$)", re.MULTILINE)
NO_TARGET = ""  # the rows are examples, and have no labels


@dataclass(frozen=True, slots=True)
class TableOptions:
    """`target`, `key` and `ignore` name columns as `COLUMN` or `TABLE.COLUMN`, in any letter case.

    `positive` is the target's value to learn rules for. Columns in `ignore` get facts but no modes.
    `background` is Prolog to load on top. `decimal` is the mark, `.` or `,`, that settles `1,234`.
    `kind` is the target's, as in `Examples`, if it is not to be inferred. `hierarchy` is a file
    that is no table of the task.
    """

    target: str | None = None
    positive: str | None = None
    key: str | None = None
    ignore: tuple[str, ...] = ()
    background: tuple[Path, ...] = ()
    decimal: str | None = None
    kind: str | None = None
    hierarchy: Path | None = None

    def under(self, settings: Mapping[str, Any]) -> "TableOptions":
        """With what these settings say of the target."""
        own = [Assignment(*x) for x in settings.items() if x[0] in _TARGET_SETTINGS]
        read = resolve(own, "aleph", lambda _: None)
        path = Path(read.hierarchy).absolute() if read.hierarchy else None
        kind = KINDS.get(read.tree_type) or ("hierarchy" if path else None)
        return replace(self, kind=kind, hierarchy=path)


def unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def is_arff(path: Path) -> bool:
    return unzipped(path).suffix.lower() == ".arff"


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Leaves out hidden files and editors' lock files."""
    return sorted(
        each
        for each in folder.iterdir()
        if unzipped(each).suffix.lower() in suffixes
        and not each.name.startswith((".", "~$"))
        and each.is_file()
    )


def table_files(folder: Path) -> list[list[Path]]:
    """By kind. Only the first with tables counts: a workbook beside CSV files is their source."""
    texts = [x for x in files_in(folder, (".txt",)) if not x.name.lower().startswith("readme")]
    return [files_in(folder, _SURE_SUFFIXES), files_in(folder, WORKBOOK_SUFFIXES), texts]


def _is_prolog(path: Path) -> bool:
    if path.suffix.lower() != ".txt" or not path.is_file():
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return bool(_STARTS_WITH_ATOM.match(file.read(1 << 16)))


def is_tables(path: Path) -> bool:
    """Whether this is a table, or a folder of them that holds no Prolog task."""
    try:
        if not path.is_dir():
            suffix = unzipped(path).suffix.lower()
            return suffix in _SUFFIXES and not _is_prolog(path)
        if not any(table_files(path)):
            return False
        locate(path)
    except OSError:
        return False
    except InputError as error:
        return error.diagnostic.code == "no-task"
    return False
