"""A run on a sample, in which a rule that covers many examples is found at less cost."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.learn.run import Run

_PER_SIDE = 1 << 12
LEAST_TO_SAMPLE = 16 * _PER_SIDE


@contextmanager
def sampled(run: Run) -> Iterator[Run]:
    """Each side is thinned by itself, so a rare one stays whole. Only clauses outlast this."""
    draw, coverage = np.random.default_rng(abs(run.seed)), run.coverage
    sides = [np.flatnonzero(bits.unpack(side)) for side in (run.positives, run.negatives)]
    steps = [len(side) // _PER_SIDE + 1 for side in sides]
    taken = [draw.permutation(side)[::step] for side, step in zip(sides, steps, strict=True)]
    with coverage.narrowed(np.sort(np.concatenate(taken))):
        yield replace(
            run,
            criteria=run.criteria.thinned(*steps),
            positives=coverage.positives,
            negatives=coverage.negatives,
            on_theory=lambda *_: None,
            theory=[],
            limits=set(),
        )
