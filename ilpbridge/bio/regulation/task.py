"""The study as an ordinary task folder."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ilpbridge.bio.facts import facts
from ilpbridge.bio.made import program
from ilpbridge.bio.regulation.inputs import Inputs
from ilpbridge.bio.regulation.protocol import Cells, Protocol


def sources_of(inputs: Inputs) -> list[str]:
    """In the order in which an ablation adds them. Each has a file of facts and a background."""
    given = {"interactions": inputs.interactions, "categories": inputs.categories}
    return ["regulators", "sites", *(name for name, each in given.items() if each is not None)]


def background(sources: Sequence[str], protocol: Protocol) -> str:
    return program(*(f"regulation/{name}.pl" for name in (protocol.predict, "learning", *sources)))


def task_texts(inputs: Inputs, protocol: Protocol, cells: Cells) -> dict[str, str]:
    """By file name. The only values in the background are those of the regulators."""
    genes, _, values = inputs.expression
    ids, conditions = (np.array(x, dtype=object) for x in (genes.ids, inputs.expression.conditions))
    levels = protocol.levels(values)

    def matrix(name: str, is_wanted: NDArray[np.bool_], numbers: np.ndarray) -> str:
        rows, columns = np.nonzero(is_wanted)
        return facts(name, ids[rows], conditions[columns], numbers[rows, columns])

    targets = values + 0.0 if protocol.predict == "value" else levels
    is_regulator = np.isin(np.arange(len(ids)), inputs.regulators)
    is_known, sites = is_regulator[:, None] & ~np.isnan(values), inputs.sites
    scored = sites.dropna()
    texts = {
        "regulation.b": background(sources_of(inputs), protocol),
        "regulation.f": matrix("gene", cells.train, targets),
        "held_out.f": matrix("gene", cells.test, targets),
        "regulators.pl": matrix("expression", is_known, levels)
        + matrix("log_ratio", is_known, values + 0.0),
        "sites.pl": facts("hasTFBS", ids[sites["gene"]], sites["site"])
        + facts("site_score", ids[scored["gene"]], scored["site"], scored["score"] + 0.0),
    }
    if (pairs := inputs.interactions) is not None:
        texts["interactions.pl"] = facts("interacts", *ids[pairs.T])
    if categories := inputs.categories:
        rows, columns = np.nonzero(categories.members)
        names = np.array(categories.hierarchy.names, dtype=object)
        texts["categories.pl"] = facts("category", ids[rows], names[columns])
    return texts
