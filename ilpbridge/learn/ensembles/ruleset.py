"""`--method ruleset`: trees turned into simplified, unordered rules, after Quinlan's C4.5rules."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.clock import Clock
from ilpbridge.learn.ensembles.parts import SECONDS_TO_FIT, part_table
from ilpbridge.learn.ensembles.table import Path, Table, leaves
from ilpbridge.learn.model import Fitted, Model
from ilpbridge.learn.options import Options
from ilpbridge.stats.splits import Numbers
from ilpbridge.task.task import Task

Shares = NDArray[np.float64]
MOST_LEAVES = 500
# Many sets of conditions say much the same, so a rule's bits count for this much.
_REDUNDANCY = 0.5


class _Record(NamedTuple):
    cases: Numbers
    shares: Shares


def learn_ruleset(task: Task, options: Options) -> Fitted:
    table, clock = part_table(task, options), task.prolog.clock
    vote, doubt = _Vote(table, clock), task.settings.confidence_level
    with clock.overtime(SECONDS_TO_FIT):
        paths = {simplified(table, path, doubt) for path in _paths(table, options.seed, clock)}
        vote.choose(paths - {()})
    rules = [(table.conditions(rule), vote.record(rule).shares) for rule in vote.ranked(vote.rules)]
    return Fitted(Model.of("ruleset", "mean", vote.default(), rules), table.limits, clock.expired())


def _paths(table: Table, seed: int, clock: Clock) -> Iterator[Path]:
    """Those of a tree for each length of query, so that short queries are not crowded out."""
    for length in np.unique(table.lengths):
        columns = np.flatnonzero(table.lengths <= length)
        for _, path in tree_paths(table.truths[:, columns], table.classes, seed):
            yield tuple((int(columns[column]), holds) for column, holds in path)
        if clock.expired():
            return


def tree_paths(
    truths: NDArray[np.bool_], classes: Numbers, seed: int, most_leaves: int = MOST_LEAVES
) -> Iterator[tuple[int, Path]]:
    """For each leaf of a tree, its commonest class and the way to it."""
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(
        criterion="entropy",
        min_samples_leaf=2,
        max_leaf_nodes=most_leaves,
        random_state=seed % 2**32,
    ).fit(truths, classes)
    commonest = tree.classes_[tree.tree_.value[:, 0].argmax(axis=1)].tolist()
    return ((commonest[node], path) for node, path in leaves(tree))


def simplified(table: Table, path: Path, doubt: float) -> Path:
    """Drop the condition that helps least, for as long as the pessimistic error does not rise.

    That is the rate which is exceeded with the chance `doubt`.
    """
    from scipy.special import betaincinv

    conditions = list(path)
    misses = [~table.meeting((condition,)) for condition in conditions]
    n_missed = sum(misses, np.zeros(len(table.classes), dtype=np.int16))
    is_wrong = table.classes != table.counts(n_missed == 0).argmax()
    while conditions:
        near = np.flatnonzero(n_missed <= 1)
        met = n_missed[near] == 0
        covers = np.array([met, *(met | each[near] for each in misses)])
        n_covered, n_wrong = covers.sum(axis=1), (covers & is_wrong[near]).sum(axis=1)
        now, *without = betaincinv(n_wrong + 1, n_covered - n_wrong, 1 - doubt)
        if min(without) > now:
            break
        weakest = int(np.argmin(without))
        del conditions[weakest]
        n_missed -= misses.pop(weakest)
    return tuple(sorted(conditions))


class _Vote:
    """The `rules` that are in, and what they predict. Each votes with its Laplace estimates."""

    def __init__(self, table: Table, clock: Clock) -> None:
        self._table, self._clock = table, clock
        self.rules: set[Path] = set()
        self.record = cache(self._record)
        self._sums = np.zeros((len(table.classes), table.n_classes))
        self._n_votes = np.zeros(len(table.classes), dtype=np.int64)
        self._uncovered, self._n_wrong, self._rule_bits = table.counts(slice(None)), 0, 0.0
        lengths = table.lengths
        self._bits = np.log2(2 * np.sort(lengths).searchsorted(lengths, "right"))

    def _record(self, rule: Path) -> _Record:
        cases = np.flatnonzero(self._table.meeting(rule))
        return _Record(cases, _laplace(self._table.counts(cases)))

    def default(self) -> Shares:
        """For a case that meets no rule."""
        overall = _laplace(self._table.counts(slice(None)))
        return (self._uncovered + overall) / (self._uncovered.sum() + 1)

    def ranked(self, rules: Iterable[Path]) -> list[Path]:
        """The surest first."""
        return sorted(rules, key=lambda rule: (-self.record(rule).shares.max(), rule))

    def choose(self, offered: set[Path]) -> None:
        """Climb to the shortest description, from all the rules and from none."""
        order, found = self.ranked(offered), []
        for start, trials in ((offered, order[::-1]), (set(), order)):
            self._toggle(self.rules ^ start)
            while sum(self._improves({rule}) for rule in trials) + self._generalise():
                pass
            found.append((self._cost(), sorted(self.rules)))
        self._toggle(self.rules ^ set(min(found)[1]))

    def _generalise(self) -> int:
        """Drop each rule, or else one of its conditions, where that pays. Counts the changes."""
        return sum(
            self._improves({rule}) or any(map(self._takes_over, combinations(rule, len(rule) - 1)))
            for rule in self.ranked(self.rules)[::-1]
            if rule in self.rules
        )

    def _takes_over(self, general: Path) -> bool:
        """From every rule that has all its conditions."""
        special = {rule for rule in self.rules if set(general) <= set(rule)}
        return bool(general) and self._improves(special ^ {general})

    def _improves(self, rules: set[Path]) -> bool:
        """Keeps the change if it does."""
        if self._clock.expired():
            return False
        before = self._cost()
        self._toggle(rules)
        if not (is_better := self._cost() < before - 1e-6):
            self._toggle(rules)
        return is_better

    def _toggle(self, rules: set[Path]) -> None:
        for rule in rules:
            (cases, shares), sign = self.record(rule), -1 if rule in self.rules else 1
            self._count(cases, -1)
            self._sums[cases] += sign * shares
            self._n_votes[cases] += sign
            self._count(cases, 1)
            ordered = sum(self._bits[column] for column, _ in rule)
            self._rule_bits += sign * max(1, ordered - math.log2(math.factorial(len(rule))))
        self.rules ^= rules

    def _count(self, cases: Numbers, sign: int) -> None:
        has_votes = self._n_votes[cases] > 0
        self._uncovered += sign * self._table.counts(cases[~has_votes])
        decided = cases[has_votes]
        is_wrong = self._sums[decided].argmax(axis=1) != self._table.classes[decided]
        self._n_wrong += sign * int(is_wrong.sum())

    def _cost(self) -> float:
        """The bits to state the rules, and then which cases they get wrong and how."""
        n, n_classes = len(self._table.classes), self._table.n_classes
        n_wrong = self._n_wrong + self._uncovered.sum() - self._uncovered.max()
        chosen = min(n_wrong, n // 2)  # so that being mostly wrong is no saving
        ways = math.lgamma(n + 1) - math.lgamma(chosen + 1) - math.lgamma(n - chosen + 1)
        exceptions = ways / math.log(2) + n_wrong * math.log2(n_classes - 1) + n_wrong - chosen
        return float(_REDUNDANCY * self._rule_bits + exceptions)


def _laplace(counts: Numbers) -> Shares:
    """In multiples of a power of two, so that adding and taking away leaves no error."""
    return np.round((counts + 1) / (counts.sum() + len(counts)) * 2**30) / 2**30
