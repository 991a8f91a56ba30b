"""The rows of the relations that are listed whole: for each, their number and then their cells.

Those of large files are kept in the fact cache, with the ids that listing them gave out. They are
mapped into memory from there, so the jobs on a machine share one copy.
"""

import contextlib
import io
import secrets
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ilpbridge.cover.jit import Ints
from ilpbridge.diagnostics import InputError
from ilpbridge.files import write_atomically
from ilpbridge.solvers.fact_cache import stem_for
from ilpbridge.solvers.prolog import Prolog

_NOT_LISTED = -1
# The cells in a row, by template.
Widths = Mapping[int, int]


def list_relations(prolog: Prolog, widths: Widths) -> tuple[Ints, dict[int, tuple[int, int]]]:
    """All cells, and the first cell and number of rows of each template that could be listed.

    The cache changes no row and no id.
    """
    keyed, key = prolog.ask("keyed_relations", list(widths))
    large = {template: widths[template] for template in keyed}
    others = {template: width for template, width in widths.items() if template not in large}
    cells = _by_cache(prolog, stem_for(key), large, others) if large else _listed(prolog, others)
    places, start = {}, 0
    for template, width in (large | others).items():
        if (n_rows := int(cells[start])) != _NOT_LISTED:
            places[template] = start + 1, n_rows
        start += 1 + max(0, n_rows) * width
    return cells, places


def _listed(prolog: Prolog, widths: Widths) -> Ints:
    pieces = [np.zeros(0, np.int32)]
    for template, width in widths.items():
        rows, is_sent = prolog.ask_rows(width, "whole_relation", template)
        if is_sent == "true":
            pieces += [np.array([len(rows)], np.int32), rows.ravel()]
        else:
            pieces.append(np.array([_NOT_LISTED], np.int32))
    return np.concatenate(pieces)


def _by_cache(prolog: Prolog, stem: Path, large: Widths, others: Widths) -> Ints:
    """The array on disk ends with the number of the large relations' cells, and the ids' size."""
    array, ids = stem.with_suffix(".npy"), stem.with_suffix(".ids")
    stored = None
    with contextlib.suppress(OSError, ValueError, EOFError):
        found = _mapped(array)
        if found[-1] == ids.stat().st_size and prolog.ask("restore_ids", str(ids)) == "true":
            stored = found
    if stored is None:
        own = _listed(prolog, large)
        ids_size = _save_ids(prolog, ids)
    else:
        own, ids_size = stored[: stored[-2]], stored[-1]
    rest = np.append(_listed(prolog, others), np.array([len(own), ids_size], np.int32))
    if stored is not None and np.array_equal(stored[len(own) :], rest):
        return stored
    cells = np.concatenate([own, rest])
    with contextlib.suppress(InputError, OSError, ValueError, EOFError):
        np.save(content := io.BytesIO(), cells)
        write_atomically(array, content.getvalue())
        if np.array_equal(stored := _mapped(array), cells):  # another run may write too
            return stored
    return cells


def _mapped(file: Path) -> Ints:
    """Kernels take only arrays that could be written to, and never write to this one."""
    return np.asarray(np.load(file, mmap_mode="c"))


def _save_ids(prolog: Prolog, file: Path) -> int:
    """Returns the file's size, or -1."""
    draft = file.with_suffix(f".{secrets.token_hex(4)}")
    with contextlib.suppress(OSError):
        try:
            if prolog.ask("save_ids", str(draft)) == "true":
                return draft.replace(file).stat().st_size
        finally:
            draft.unlink(missing_ok=True)
    return -1
