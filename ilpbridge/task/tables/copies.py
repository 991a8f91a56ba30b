"""Columns that repeat the target, and would carry held-out labels into training."""

import numpy as np

from ilpbridge.diagnostics import Diagnostic, Notify
from ilpbridge.task.tables.links import Shape
from ilpbridge.task.tables.names import fold, singular, words
from ilpbridge.task.tables.table import Table
from ilpbridge.task.tables.target import read_labels
from ilpbridge.task.tables.text import Keys

_MOST_SPELLINGS = 4  # of each class, in a column that is still worth comparing


def drop_copies(
    shapes: dict[Table, Shape], main: Table, target: str, ignored: set[str], notify: Notify
) -> None:
    """A column of the same table may be a true cause, so there it must also look like a copy.

    It does if it is named after the target, or is blank in just the rows that have no label.
    """
    labels = read_labels(main.columns[target])
    own = labels.spread(labels.values)
    names = {fold(target), fold(f"{singular(main.name)} {target}")}
    for table, shape in shapes.items():
        pairs = _paired_rows(shapes, main, table)
        for name in [
            each for each in shape.columns if each != shape.key and each not in shape.links
        ]:
            if pairs is None or len(table.columns[name].values) > _MOST_SPELLINGS * len(
                labels.values
            ):
                continue
            cells = read_labels(table.columns[name], labels.values)
            here, there = own[pairs[0]], cells.spread(cells.values)[pairs[1]]
            both = here.astype(bool) & there.astype(bool)
            is_equal = len(set(here[both])) > 1 and bool((here == there)[both].all())
            if table is main:
                is_as_blank = not both.all() and bool((here == there).all())
                is_copy = is_equal and (is_as_blank or set(words(target)) <= set(words(name)))
            else:
                is_copy = is_equal or (fold(name) in names and {*cells.values} <= {*labels.values})
            if table is main and name in ignored:
                continue
            if is_equal and not is_copy:
                message = f"the column `{name}` has the same values as `{target}`"
                fix = f"if it is a copy, leave it out with `--ignore '{name}'`"
                notify(Diagnostic("warning", "target-copy", message, fix, table.place()))
            elif is_copy:
                shape.columns.remove(name)
                message = f"`{table.name}.{name}` repeats the target `{target}`, so it is left out"
                notify(Diagnostic("warning", "target-copy", message, "", table.place()))


def _paired_rows(
    shapes: dict[Table, Shape], main: Table, table: Table
) -> tuple[np.ndarray, np.ndarray] | None:
    """Row numbers of `main` and of `table` that a link joins, if one does."""
    if table is main:
        return np.arange(main.n_rows), np.arange(main.n_rows)
    key, joins = shapes[main].key, []
    for name, parent in shapes[table].links.items():
        if key and parent in (main, shapes[main].links.get(key)):
            joins.append((table, name, main, key))
    for name, parent in shapes[main].links.items():
        if parent is table:
            joins.append((main, name, table, str(shapes[table].key)))
    for child, name, parent, key in joins:
        cells, keys = child.columns[name], parent.columns[key].values
        rows = {text: row for row, text in enumerate(keys)}  # a key's values are in row order
        found = [-1 if text is None else rows[text] for text in Keys(keys).find(cells.values)]
        parents = np.array([*found, -1])[cells.codes]
        children = np.flatnonzero(parents >= 0)
        return (children, parents[children]) if child is main else (parents[children], children)
    return None
