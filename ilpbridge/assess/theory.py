"""A theory as Prolog text, which plain SWI-Prolog loads beside the background.

What prediction needs beyond the clauses is in comments, so the file may be edited.
"""

import contextlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ilpbridge.diagnostics import InputError, Place
from ilpbridge.files import read_text
from ilpbridge.logic.clauses import Clause
from ilpbridge.shapes import fits
from ilpbridge.task.tables.options import is_tables
from ilpbridge.task.task import Task
from ilpbridge.task.written import read_clauses

# Plain rules are in format 1, and a model in format 2.
FORMAT_VERSION = 2
HEADER, MODEL_HEADER = (f"% ilpbridge theory, format {number}" for number in (1, 2))
ABOUT = "% For prediction: "
_ABOUT_LINE = re.compile(f"^{ABOUT}(.*)", re.MULTILINE)
_VERSION = re.compile(r"% ilpbridge theory, format (\d{1,9})")
_MODEL = re.compile(r"^ilp_model\(", re.MULTILINE)
_COMMENT = re.compile(r"^%.*", re.MULTILINE)
_COUNTS = re.compile(r"% (\d{1,18}) positive, (\d{1,18}) negative")
_ABOUT_SHAPE = {
    "otherwise": [(int, float)],
    "mean": [(int, float)],
    "classes": [object],
    "kind": str,
    "tables": dict,
}


class Counted(NamedTuple):
    """A clause, and the training positives and negatives that it covered, if known."""

    clause: Clause
    counts: tuple[int, int] | None


@dataclass(frozen=True)
class Theory:
    """`path` names it in messages."""

    text: str = ""
    path: Path = Path("<theory>")

    @classmethod
    def read(cls, path: Path) -> "Theory":
        if path.suffix.lower() != ".txt" and is_tables(path):
            problem, fix = "this is a table, not a theory", "give the theory first, then the task"
            raise InputError("wrong-theory", problem, fix, Place(path))
        text = read_text(path, "theory", "give a file that `ilpbridge learn -o` wrote")
        if (version := _VERSION.match(text)) and int(version[1]) > FORMAT_VERSION:
            problem = f"this theory has format {version[1]}, which is newer than this ilpbridge"
            raise InputError("theory-format", problem, "upgrade ilpbridge", Place(path, 1))
        return cls(text, path)

    @cached_property
    def about(self) -> dict[str, Any]:
        """`otherwise`, each class's chance where no rule holds; `classes`; and `tables`.

        A model of a number or a hierarchy has what `about_values` gives.
        """
        if not (found := _ABOUT_LINE.search(self.text)):
            return {}
        with contextlib.suppress(ValueError, RecursionError):
            if _is_sound(about := json.loads(found[1])):
                return about
        place = Place(self.path, 1 + self.text.count("\n", 0, found.start()))
        problem, fix = "this comment has been damaged", "restore it, or learn again"
        raise InputError("theory-format", problem, fix, place)

    @property
    def default_class(self) -> str:
        """Where rules are learned for each class, the one predicted if none of them holds."""
        pairs = zip(self.about.get("otherwise", ()), self.about.get("classes", ()), strict=False)
        return str(max(pairs, key=lambda pair: pair[0], default=(0, ""))[1])

    @cached_property
    def is_model(self) -> bool:
        """Whether it holds queries and votes, as `assess/models/` reads them."""
        return bool(_MODEL.search(self.text))

    @property
    def called(self) -> set[str]:
        """The names of all predicates that it may call, among other words."""
        return set(re.findall(r"\w+", _COMMENT.sub("", self.text)))

    def check_fit(self, task: Task, *, has_target: bool) -> None:
        if not has_target or self.about.get("classes", list(task.classes)) != list(task.classes):
            problem = "this theory is not about what the task's examples are about"
            fix = "give a task with the same target as the one that it was learned from"
            raise InputError("wrong-theory", problem, fix, Place(self.path))

    def clauses(self, task: Task) -> list[Counted]:
        """Valid until the task is next made fresh."""
        read = read_clauses(task, self.text, self.path)
        before = ["", "", *self.text.split("\n")]
        return [
            Counted(clause, (int(m[1]), int(m[2])) if (m := _COUNTS.match(before[line])) else None)
            for line, clause in read
        ]


def _is_sound(about: Any) -> bool:
    if not isinstance(about, dict) or not all(
        fits(about[key], shape) for key, shape in _ABOUT_SHAPE.items() if key in about
    ):
        return False
    chances = about.get("otherwise", [])
    return not chances or (
        len(chances) == max(2, len(about.get("classes", chances) or ()))
        and any(chances)
        and all(0 <= each <= 1 for each in chances)
    )
