"""Keeping rules by validation, and settling their conflicts."""

import numpy as np
import pytest

from ilpbridge.cover import bits
from ilpbridge.learn.ensembles.validated import Criteria, Trial, trials
from ilpbridge.learn.ensembles.verdicts import NONE, Jury

N_CASES = 900
FOLDS = np.arange(N_CASES) % 4 - 1


def noisy_table(seed):
    """The first class has a conjunction for its cause, and the second has none."""
    chance = np.random.default_rng(seed)
    truths = chance.random((60, N_CASES)) < 0.5
    is_caused = chance.random(N_CASES) < np.where(truths[0] & ~truths[1], 0.85, 0.03)
    return truths, np.column_stack([is_caused, chance.random(N_CASES) < 0.35])


def tried(truths, members):
    covers = np.array([bits.pack(row) for row in truths])
    return [x for fold in range(3) for x in trials(covers, members, (0, 1), FOLDS, fold, 0.25, 0)]


@pytest.mark.parametrize(
    ("correct", "covered", "prior", "passes"),
    [(2, 4, 0.1, True), (1, 1, 0.01, False), (4, 9, 0.01, False), (2, 2, 0.43, False),
     (2, 2, 0.42, True), (9, 9, 1.0, False)],
)  # fmt: skip
def test_the_three_criteria(correct, covered, prior, passes):
    assert Criteria().passes(correct, covered, prior) == passes


@pytest.mark.parametrize("seed", range(3))
def test_counts_are_right_estimates_are_fair_and_other_cases_classes_are_not_read(seed):
    truths, members = noisy_table(seed)
    found = tried(truths, members)
    for each in found:
        meets = np.all([truths[query] == holds for query, holds in each.path], axis=0)
        is_checked = meets & (each.fold == FOLDS)
        assert (each.correct, each.covered) == (
            sum(members[is_checked, each.column]),
            sum(is_checked),
        )
    said = Jury(found, members, FOLDS, Criteria()).verdicts(0.6)
    is_tested = (FOLDS < 0) & (said.columns != NONE)
    assert (said.columns[is_tested] == 0).mean() > 0.95 and is_tested.sum() > 35
    assert said.chances[is_tested].mean() == pytest.approx(0.85, abs=0.1)

    members[FOLDS < 0] ^= True
    again = Jury(tried(truths, members), members, FOLDS, Criteria()).verdicts(0.6)
    assert all(map(np.array_equal, said, again))


def test_a_conflict_goes_to_the_commoner_class_and_agreeing_rules_are_counted():
    cases = np.arange(N_CASES)
    members = np.column_stack([cases < 100, (cases >= 100) & (cases < 400)])

    def rule(column, query, meets):
        meets = meets | (cases == 800)
        for fold in range(3):
            own = meets & (fold == FOLDS)
            yield Trial(column, ((query, True),), fold, bits.pack(meets), sum(own), sum(own))

    rules = [*rule(0, 0, members[:, 0]), *rule(1, 1, members[:, 1]), *rule(1, 2, members[:, 1])]
    said = Jury(rules, members, FOLDS, Criteria()).verdicts(0.6)
    assert said.columns[[0, 800, 804]].tolist() == [0, 1, NONE]
    assert said.n_agreeing[[0, 800, 804]].tolist() == [1, 2, 0]
