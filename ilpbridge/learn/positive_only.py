"""Random atoms, by which a clause's generality is measured when there are no negatives."""

import random

from ilpbridge.task.task import Task

_LEAST_SAMPLE = 1000
_MOST_SAMPLE = 100_000


def add_random_examples(task: Task, seed: int) -> int:
    """Number them after the training examples, and return how many there are.

    A slot draws from its type's predicate or, if that lists nothing, from the
    values that the positives have for that type.
    """
    prolog, heads, n_positives = task.prolog, task.language.heads, len(task.train.labels)
    size = task.settings.gsamplesize
    if "gsamplesize" not in task.settings.given:
        size = min(max(_LEAST_SAMPLE, 2 * n_positives), _MOST_SAMPLE)
    seen: dict[str, list[int]] = {}
    matched = []
    for head in heads:
        relation = head.mode.relation
        cells = prolog.ask("head_slots", relation.template, n_positives)
        matched += [relation] * bool(cells)
        for slot, name in enumerate(relation.types, 1):
            seen.setdefault(name, []).extend(cells[slot :: 1 + len(relation.types)])
    values = {
        name: prolog.ask("type_values", name) or sorted(set(ids)) for name, ids in seen.items()
    }
    draw = random.Random(seed).choice
    atoms = [
        [relation.template, *(draw(values[name]) for name in relation.types)]
        for relation in (draw(matched) for _ in range(size if matched else 0))
    ]
    prolog.run("set_random_examples", n_positives, atoms)
    return len(atoms)
