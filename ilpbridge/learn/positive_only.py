"""Random atoms, by which a clause's generality is measured when there are no negatives."""

import random

from ilpbridge.task.closed_world import possible_atoms
from ilpbridge.task.task import Task

_LEAST_SAMPLE = 1000
_MOST_SAMPLE = 100_000


def add_random_examples(task: Task, seed: int) -> int:
    """Number them after the training examples, and return how many there are."""
    prolog, n_positives = task.prolog, len(task.train.labels)
    size = task.settings.gsamplesize
    if "gsamplesize" not in task.settings.given:
        size = min(max(_LEAST_SAMPLE, 2 * n_positives), _MOST_SAMPLE)
    possible = possible_atoms(prolog, task.language, n_positives)
    matched, values = list(possible.positives), possible.values
    draw = random.Random(seed).choice
    atoms = [
        [relation.template, *(draw(values[name]) for name in relation.types)]
        for relation in (draw(matched) for _ in range(size if matched else 0))
    ]
    prolog.run("set_random_examples", n_positives, atoms)
    return len(atoms)
