"""Reading a target that is a number, or a set of classes from a tree or a DAG."""

import csv
import graphlib
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ilpbridge.diagnostics import Diagnostic, InputError, Place
from ilpbridge.files import read_text
from ilpbridge.logic.hierarchy import Hierarchy
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.settings import Settings

UNKNOWN = "?"
CLASS_MARK, LEVEL_MARK = "@", "/"
MAX_NUMERIC_CLASSES = 12
MAX_MEMBERS = 1_000_000_000  # cases times classes, a byte each
KINDS = {"classification": "class", "regression": "number", "hierarchy": "hierarchy"}

Link = tuple[str, str]  # a class and one of its parents


def target_kind(prolog: Prolog, first: int, settings: Settings) -> str:
    """As `Examples.kind`. Unless a setting says, it is judged by the values."""
    if not settings.dependent:
        if settings.tree_type in ("regression", "hierarchy"):
            problem = f"`tree_type` is `{settings.tree_type}`, but no argument is the target"
            fix = "give its position, as in `:- set(dependent, 2).`"
            raise InputError("setting", problem, fix, settings.given["tree_type"])
        return "class"
    if settings.tree_type != "auto":
        return KINDS[settings.tree_type]
    if settings.classes:
        return "class"
    found = prolog.ask("target_kind", first, settings.dependent)
    if found == "lists" or settings.hierarchy:
        return "hierarchy"
    if isinstance(found, int) and found > MAX_NUMERIC_CLASSES:
        prolog.notify(taken_as_numbers(found))
        return "number"
    return "class"


def taken_as_numbers(count: int) -> Diagnostic:
    message = f"the target takes {count:,} different numbers, so it is predicted as a number"
    fix = "if they name classes, add `--set tree_type=classification`"
    return Diagnostic("note", "numeric-target", message, fix)


def split_classes(text: str) -> list[str]:
    """`01/02@14` is two classes."""
    return [name for name in map(str.strip, text.split(CLASS_MARK)) if name not in ("", UNKNOWN)]


def read_links(prolog: Prolog, settings: Settings, folder: Path) -> list[Link] | None:
    """From the predicate or the file that the setting `hierarchy` names, if it is given."""
    if not settings.hierarchy:
        return None
    name, place = settings.hierarchy, settings.given["hierarchy"]
    if (found := prolog.ask("class_links", name)) != "none":
        return [(child, parent) for child, parent in found]
    path = folder / name if place else Path(name).absolute()
    if not path.is_file():
        problem = f"`{name}` is neither a predicate of two arguments nor a file"
        fix = "`hierarchy` names a predicate such as `is_a(Class, Parent)`, or a CSV file of both"
        raise InputError("hierarchy", problem, fix, place)
    prolog.run("add_source", str(path))
    return _links_in(read_text(path, "hierarchy", "save it as UTF-8"), path)


def _links_in(text: str, path: Path) -> list[Link]:
    delimiter = max("\t,;", key=text.lstrip().partition("\n")[0].count)
    rows = csv.reader(io.StringIO(text), delimiter=delimiter)
    links = []
    for row in rows:
        cells = [cell.strip() for cell in row]
        if any(cells) and (len(cells) != 2 or not cells[0]):
            problem, fix = "this is not a class and its parent", "give two columns: `class,parent`"
            raise InputError("hierarchy", problem, fix, Place(path, rows.line_num))
        links += [(cells[0], cells[1])] if any(cells) else []
    if not links or links[0][1].lower() != "parent":
        problem = "the second column is not headed `parent`"
        raise InputError("hierarchy", problem, "start with the line `class,parent`", Place(path, 1))
    return links[1:]


def build_hierarchy(used: Iterable[str], links: Sequence[Link] | None) -> Hierarchy:
    """Of the classes that are used, and their ancestors. Without links, each name is a path."""
    listed: dict[str, set[str]] = {}
    for child, parent in links or ():
        listed.setdefault(child, set()).update([parent] if parent else ())
    parents: dict[str, set[str]] = {}
    queue = list(set(used))
    while queue:
        if (name := queue.pop()) not in parents:
            above = {name.rpartition(LEVEL_MARK)[0]} - {""}
            parents[name] = above if links is None else listed.get(name, set())
            queue += parents[name]
    depths: dict[str, int] = {}
    try:
        for name in graphlib.TopologicalSorter(parents).static_order():
            depths[name] = 1 + max((depths[each] for each in parents[name]), default=0)
    except graphlib.CycleError as error:
        problem = f"the class `{min(error.args[1])}` is its own ancestor"
        fix = "remove one link among " + ", ".join(f"`{x}`" for x in sorted(set(error.args[1])))
        raise InputError("hierarchy", problem, fix) from None
    names = sorted(parents, key=lambda name: (depths[name], name))
    return Hierarchy.of({name: parents[name] for name in names})


def members_of(rows: Sequence[Sequence[str]], hierarchy: Hierarchy) -> NDArray[np.bool_]:
    """By case and class, closed under ancestors."""
    if len(rows) * len(hierarchy.names) > MAX_MEMBERS:
        problem = f"{len(rows):,} cases with {len(hierarchy.names):,} classes are too many"
        fix = f"keep their product under {MAX_MEMBERS:,}, by leaving out the rarest classes"
        raise InputError("hierarchy", problem, fix)
    places = {name: place for place, name in enumerate(hierarchy.names)}
    members = np.zeros((len(rows), len(places)), dtype=np.bool_)
    cases = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    members[cases, np.array([places[name] for row in rows for name in row], np.int64)] = True
    return hierarchy.closed(members)
