"""Real tasks, against the costs that Aleph reaches and the best that are known."""

import pytest
from helpers import learn

# Aleph's cost, the best known within the task's limits, and the best known with noise lifted.
COSTS = {
    "mutagenesis": (34, None, None),
    "mutagenesis_atombond": (45, None, None),
    "carcinogenesis": (117, None, None),
    "alzheimer_amine": (215, 199, 164),
    "alzheimer_toxic": (257, 253, 192),
    "alzheimer_memory": (254, 243, 205),
    "alzheimer_acetyl": (499, 489, None),
    "pyrimidines": (336, 299, None),
    "dsstox": (196, 172, None),
    "mesh": (252, None, None),
    "krk": (45, None, None),
}


@pytest.mark.parametrize("name", COSTS)
def test_costs_match_or_beat_the_known_ones(data, name):
    task, (aleph, best, noisy) = data / "aleph" / name, COSTS[name]
    assert learn(task, "refine").cost <= 1.05 * aleph
    assert learn(task).cost <= (best or aleph)
    if noisy:
        assert learn(task, noisy=True).cost <= noisy


@pytest.mark.parametrize(
    ("name", "n_positives", "n_negatives"),
    [
        ("aleph/uwcse", 113, 16601),
        ("aleph/triazines", 16603, 16603),
        ("aleph/proteins", 848, 764),
        ("aleph/cora", 30971, 21952),
        ("aleph/citeseer", 11940, 26953),
        ("progol/mutagenesis", 125, 63),
        ("progol/suramin", 7, 4),
    ],
)
def test_the_other_tasks_run_on_all_their_examples(data, name, n_positives, n_negatives):
    train = learn(data / name, effort=0.03).train
    assert (train.tp + train.fn, train.fp + train.tn) == (n_positives, n_negatives)


def test_a_budget_ends_a_search_at_the_same_point_every_time(data):
    first, second = (learn(data / "aleph" / "carcinogenesis", effort=0.3) for _ in range(2))
    assert "effort" in first.limits and first.clauses == second.clauses
