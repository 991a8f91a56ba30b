"""Saved predictions, scored against a later release of the annotation."""

from pathlib import Path

import numpy as np
import pandas as pd

from ilpbridge.bio.columns import read_columns
from ilpbridge.bio.fasta import read_fasta
from ilpbridge.bio.function.inputs import Files, read_classes
from ilpbridge.bio.function.result import Hindsight, Tested
from ilpbridge.bio.run import Run
from ilpbridge.diagnostics import Diagnostic, InputError, Place

_NEEDED = ["gene", "level", "class", "agreeing_rules"]
_FIX = "give the CSV file that `ilpbridge function -o` wrote"


def score_later(files: Files, saved: Path, aspect: str, run: Run) -> Hindsight:
    made = _read_predictions(saved)
    genes = read_fasta(files.proteome, run.notify)
    classes = read_classes(files, genes, aspect, run.notify)
    places = {name.casefold(): place for place, name in enumerate(genes)}
    rows = np.array([places.get(name.casefold(), -1) for name in made["gene"]], dtype=np.int64)
    if len(rows) and rows.max() < 0:
        problem = f"none of these genes, such as `{made['gene'].iloc[0]}`, is in the proteome"
        raise InputError("no-match", problem, "give the proteome that was used", Place(saved))
    # A class that no gene has any more is numbered -1, which is an empty column.
    members = np.pad(classes.members, ((0, 0), (0, 1)))
    columns = pd.Index(classes.hierarchy.names).get_indexer(pd.Index(made["class"]))
    is_scored = (rows >= 0) & members[rows].any(axis=1)
    if lost := sorted(set(made["class"][is_scored & (columns < 0)])):
        message = f"no gene has the class `{lost[0]}` now, so predicting it counts as wrong"
        fix = "check `--aspect`, and that no spreadsheet has turned `01.10` into `1.1`"
        run.notify(Diagnostic("warning", "unknown-classes", message, fix, Place(saved)))
    levels, depths = [], np.append(classes.levels, 0)
    for level in sorted(set(made["level"])):
        own = is_scored & (made["level"] == level).to_numpy()
        chosen = columns[own] % len(depths)
        is_choice = (depths == level) | np.isin(np.arange(len(depths)), chosen)
        counts = made["agreeing_rules"].to_numpy()[own]
        levels.append(Tested.of(level, chosen, counts, members[rows[own]] & is_choice))
    return Hindsight(levels, len(set(rows[is_scored].tolist())), run.notices)


def _read_predictions(path: Path) -> pd.DataFrame:
    table = read_columns(path, "table of predictions")
    lowered = table.map(str.lower)
    headers = lowered[lowered.isin(_NEEDED).sum(axis=1) == len(_NEEDED)]
    if headers.empty:
        problem = f"this table lacks one of the columns {', '.join(_NEEDED)}"
        raise InputError("bad-table", problem, _FIX, Place(path))
    body = table.set_axis(headers.iloc[0].tolist(), axis=1).drop(headers.index)
    made = body.loc[body.index > headers.index[0], _NEEDED].map(lambda x: x.removeprefix("'"))
    for name in ("level", "agreeing_rules"):
        made[name] = made[name].str.removesuffix(".0")
        if len(bad := made.index[[not cell.isdecimal() for cell in made[name]]]):
            problem = f"`{name}` is not a whole number on this line"
            raise InputError("bad-table", problem, _FIX, Place(path, int(bad[0])))
    return made.astype({"level": int, "agreeing_rules": int})
