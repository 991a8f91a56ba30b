"""From validated rules to one class for each case, with the chance that it is right."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover import bits
from ilpbridge.learn.ensembles.table import Path
from ilpbridge.learn.ensembles.validated import Criteria, Trial
from ilpbridge.logic.hierarchy import Members
from ilpbridge.stats.splits import Numbers

Shares = NDArray[np.float64]
NONE = -1
_PRIOR_CASES = 2  # by which a rule's accuracy is drawn towards its class's share
# A fold may lack a rule for want of cases, so its silence counts for less than a vote against.
_SILENCE = 0.25


class KeptRule(NamedTuple):
    """The counts are on the validation cases of every fold that learned it."""

    column: int
    path: Path
    cases: Numbers
    correct: int
    covered: int


class Verdicts(NamedTuple):
    """For each case: its class and the first rule that says so, or `NONE`; and how many agree."""

    columns: Numbers
    rules: Numbers
    n_agreeing: Numbers
    chances: Shares


class Jury:
    """The `rules` that pass, the surest first. Only the classes of cases in a fold are read."""

    def __init__(
        self, trials: Sequence[Trial], members: Members, folds: Numbers, criteria: Criteria
    ) -> None:
        self._criteria, self._shape = criteria, members.shape
        self.priors = members[folds >= 0].mean(axis=0)
        self.rules = self._kept(trials)
        self._chances = np.zeros(members.shape)
        if self.rules:
            by_fold = [[each for each in trials if each.fold == n] for n in range(folds.max() + 1)]
            chance = self._calibration(by_fold, members, folds)
            weights = np.full(members.shape, _SILENCE * len(by_fold))
            for own in by_fold:
                cells, signs = self._signs(own, np.zeros(len(folds), np.bool_), members)
                self._chances[cells] += chance(signs)
                weights[cells] += 1 - _SILENCE
            self._chances /= weights

    def verdicts(self, least_chance: float) -> Verdicts:
        """Where several classes are likely enough, the one with the highest prior wins."""
        counts, firsts = np.zeros(self._shape, np.int64), np.full(self._shape, NONE)
        for number, rule in reversed(list(enumerate(self.rules))):
            counts[rule.cases, rule.column] += 1
            firsts[rule.cases, rule.column] = number
        is_likely = (counts > 0) & (self._chances >= least_chance)
        columns = (is_likely * self.priors).argmax(axis=1)
        cells = np.arange(len(columns)), columns
        is_made = is_likely[cells]
        return Verdicts(
            np.where(is_made, columns, NONE),
            np.where(is_made, firsts[cells], NONE),
            counts[cells] * is_made,
            self._chances[cells] * is_made,
        )

    def _cases(self, trial: Trial) -> Numbers:
        return np.flatnonzero(bits.unpack(trial.cases)[: self._shape[0]])

    def _estimate(self, column: int, correct: Any, covered: Any) -> Any:
        return (correct + _PRIOR_CASES * self.priors[column]) / (covered + _PRIOR_CASES)

    def _kept(self, trials: Sequence[Trial]) -> list[KeptRule]:
        alike: dict[tuple[int, Path], list[Trial]] = {}
        for each in trials:
            alike.setdefault((each.column, each.path), []).append(each)
        kept = [
            KeptRule(
                column,
                path,
                self._cases(own[0]),
                sum(each.correct for each in own),
                sum(each.covered for each in own),
            )
            for (column, path), own in alike.items()
            if any(self._criteria.passes(x.correct, x.covered, self.priors[column]) for x in own)
        ]
        return sorted(kept, key=lambda x: (-self._estimate(x.column, x.correct, x.covered), x[:2]))

    def _signs(
        self, trials: Sequence[Trial], is_checked: NDArray[np.bool_], members: Members
    ) -> tuple[tuple[Any, ...], Shares]:
        """Each case and class that a passing rule links, and what speaks for and against it.

        A case that `is_checked` helped to validate the rules, so they are judged again without it.
        """
        best, counts = np.zeros(self._shape), np.zeros(self._shape)
        for each in trials:
            cases, column = self._cases(each), each.column
            correct = each.correct - (is_checked[cases] & members[cases, column])
            covered = each.covered - is_checked[cases]
            passes = self._criteria.passes(correct, covered, self.priors[column])
            estimates = passes * self._estimate(column, correct, covered)
            best[cases, column] = np.maximum(best[cases, column], estimates)
            counts[cases, column] += passes
        cells = np.nonzero(counts)
        own, ranked = best[cells], np.sort(np.pad(best, ((0, 0), (1, 0))), axis=1)[cells[0], -2:]
        rival = np.where(own == ranked[:, 1], ranked[:, 0], ranked[:, 1])
        return cells, np.column_stack([np.log(own / (1 - own)), np.log(counts[cells]), rival])

    def _calibration(
        self, by_fold: Sequence[Sequence[Trial]], members: Members, folds: Numbers
    ) -> Callable[[Shares], Shares]:
        """Rules that passed by luck look better than they are, and this learns by how much."""
        from sklearn.linear_model import LogisticRegression

        rows, outcomes = [np.zeros((2, 3))], [np.array([False, True])]  # as in Laplace's estimate
        for fold, own in enumerate(by_fold):
            cells, signs = self._signs(own, folds == fold, members)
            is_checked = folds[cells[0]] == fold
            rows.append(signs[is_checked])
            outcomes.append(members[cells][is_checked])
        model = LogisticRegression().fit(np.concatenate(rows), np.concatenate(outcomes))
        return lambda signs: 1 / (1 + np.exp(-signs @ model.coef_[0] - model.intercept_))
