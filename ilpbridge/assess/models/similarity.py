"""A model's axes and prototypes as Prolog facts, and back. They count from 1."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from ilpbridge.assess.theory import Theory
from ilpbridge.diagnostics import InputError, Place
from ilpbridge.learn.model import Model
from ilpbridge.learn.similarity import Layer, Similarity


def similarity_lines(similarity: Similarity) -> Iterator[str]:
    parents = [[1 + each for each in own] for own in similarity.parents]
    yield "\n% The share of similar examples in a prediction, the layers' scales, and the parents."
    yield _fact("similarity", similarity.share, [each.scale for each in similarity.layers], parents)
    yield "\n% Each axis has queries, and the step that each moves an example by."
    yield from (_fact("axis", axis) for axis in similarity.axes)
    yield "\n% Each prototype has its layer, its centre and its outputs."
    for number, (_, centres, outputs) in enumerate(similarity.layers, 1):
        for row in zip(centres.tolist(), outputs.tolist(), strict=True):
            yield _fact("prototype", number, *row)


def _fact(name: str, *arguments: Any) -> str:
    return f"ilp_{name}({json.dumps(arguments, separators=(',', ':'))[1:-1]})."


def read_similarity(model: Model, written: list[Any], theory: Theory) -> Similarity:
    """From what `prolog/model.pl` gives."""
    share, scales, (parents, axes, prototypes) = written
    try:
        layers = []
        for number, scale in enumerate(scales, 1):
            rows = zip(*(row for layer, *row in prototypes if layer == number), strict=True)
            layers.append(Layer(float(scale), *(np.array(each, np.int64) for each in rows)))
        axes = tuple(tuple((int(query), int(step)) for query, step in own) for own in axes)
        above = tuple(tuple(each - 1 for each in own) for own in parents)
        is_sound = (
            [(len(axes),), *(each.outputs.shape[1:] for each in layers)]
            == [*(each.centres.shape[1:] for each in layers), (len(model.base),)]
            and len(above) == len(model.base)
            and all(0 <= each < place for place, own in enumerate(above) for each in own)
            and all(0 < query <= len(model.queries) for own in axes for query, _ in own)
        )
    except (TypeError, ValueError, OverflowError):
        is_sound = False
    if not is_sound:
        problem = "cannot read this model: its axes and prototypes do not fit together"
        raise InputError("theory-format", problem, "restore it, or learn again", Place(theory.path))
    return Similarity(float(share), axes, tuple(layers), above)
