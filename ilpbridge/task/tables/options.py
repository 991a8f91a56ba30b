"""How tables are to be read, and which paths hold them. Nothing here imports pandas."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ilpbridge.diagnostics import InputError
from ilpbridge.task.locate import locate
from ilpbridge.task.settings import Assignment, resolve
from ilpbridge.task.targets import KINDS

_SURE_SUFFIXES = (".csv", ".tsv", ".tab")
_SUFFIXES = (*_SURE_SUFFIXES, ".txt")
_TARGET_SETTINGS = ("tree_type", "tilde_mode", "hierarchy")
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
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


def table_files(folder: Path) -> list[Path]:
    """Beside CSV or TSV files, a `.txt` file is taken to be a note."""
    return files_in(folder, _SURE_SUFFIXES) or [
        each for each in files_in(folder, _SUFFIXES) if not each.name.lower().startswith("readme")
    ]


def is_tables(path: Path) -> bool:
    """Whether this is a table, or a folder of them that holds no Prolog task."""
    try:
        if not path.is_dir():
            suffix = unzipped(path).suffix.lower()
            return is_arff(path) or suffix in (*_SUFFIXES, *WORKBOOK_SUFFIXES)
        if not table_files(path):
            return False
        locate(path)
    except OSError:
        return False
    except InputError as error:
        return error.diagnostic.code == "no-task"
    return False
