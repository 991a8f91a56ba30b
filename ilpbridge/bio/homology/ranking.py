"""The twilight hits in their new order, by all facts and by sequence alone."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ilpbridge.bio.homology.induction import Verdict
from ilpbridge.bio.homology.weights import SHIPPED, Scored, best_setting, held_out, richness
from ilpbridge.bio.scop import level_of
from ilpbridge.stats.confusion import Confusion
from ilpbridge.stats.ranking import areas

# What each ranking's columns start with.
PREFIXES = {"search": "search_", "all": "", "sequence": "sequence_"}


def with_truth(twilight: pd.DataFrame, sccs: Mapping[str, str]) -> pd.DataFrame:
    """Adds the query's `superfamily`, and `truth`, which is missing if only the folds agree."""

    def classes(column: str, n_fields: int) -> Any:
        labels = {name: sccs.get(name.lower(), "") for name in twilight[column].unique()}
        cut = {
            name: level_of(x, n_fields) if x.count(".") > 1 else "" for name, x in labels.items()
        }
        return np.array([cut[name] for name in twilight[column]], dtype=object)

    own, other = classes("query", 3), classes("target", 3)
    truth = pd.array(own == other, dtype="boolean")
    is_doubtful = (own != other) & (classes("query", 2) == classes("target", 2))
    is_itself = (twilight["query"] == twilight["target"]).to_numpy()
    truth[(own == "") | (other == "") | is_doubtful | is_itself] = pd.NA
    return twilight.assign(superfamily=own, truth=truth)


def rerank(
    twilight: pd.DataFrame,
    verdicts: Sequence[tuple[Verdict, Verdict]],
    weight: float | None,
    seed: int,
) -> tuple[pd.DataFrame, dict[str, Scored]]:
    """Adds each ranking's `score`, `accepted`, and the `rule` of a hit that it promotes.

    The rankings are scored only if there are both true and false pairs.
    """
    entry, sequence = (np.concatenate([each[n].evidence for each in verdicts]) for n in (0, 1))
    by_entry, by_sequence = ([x for each in verdicts for x in each[n].reasons] for n in (0, 1))
    by_either = np.where(entry > 0, _objects(by_entry), _objects(by_sequence))
    told = {
        "search": (0 * entry, _objects([None] * len(entry))),
        "all": (entry + sequence, by_either),
        "sequence": (sequence, _objects(by_sequence)),
    }
    search, prior = -np.log10(twilight["evalue"].to_numpy()), richness(twilight)
    is_known = twilight["truth"].notna().to_numpy()
    is_true = twilight["truth"].to_numpy(np.bool_, na_value=False)
    folds = list(held_out(twilight["superfamily"].to_numpy(object), seed))
    columns: dict[str, Any] = {}
    scored = {}
    for name, (evidence, reasons) in told.items():
        is_fixed = weight is not None or name == "search"
        shipped = SHIPPED[name] if weight is None else SHIPPED[name]._replace(weight=weight)
        settings = np.empty((len(search), 2))
        for rows in (*folds, np.zeros_like(is_known)):
            train = is_known & ~rows
            settings[rows] = whole = best_setting(
                search[train],
                evidence[train],
                prior[train],
                is_true[train],
                shipped,
                is_fixed=is_fixed,
            )
        scores = search + settings[:, 0] * evidence
        accepted = scores + prior >= settings[:, 1]
        rules = np.where(scores > search, reasons, _objects([None]))
        own = {"score": scores, "accepted": accepted, "rule": rules}
        columns |= {PREFIXES[name] + key: values for key, values in own.items()}
        if 0 < is_true.sum() < is_known.sum():
            actual, usual = is_true[is_known], search + SHIPPED[name].weight * evidence
            scored[name] = Scored(
                actual,
                scores[is_known],
                areas(actual, usual[is_known])[0],
                float(np.mean(actual == (usual + prior >= SHIPPED[name].threshold)[is_known])),
                Confusion.of(actual.astype(int), accepted[is_known]),
                whole,
            )
    return twilight.assign(**columns), scored


def _objects(values: Sequence[object]) -> Any:
    return np.fromiter(values, object, len(values))
