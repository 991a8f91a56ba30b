"""`--method ruleset`: trees turned into simplified, unordered rules, after Quinlan's C4.5rules."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ilpbridge.clock import Clock
from ilpbridge.learn.ensembles.parts import part_table
from ilpbridge.learn.ensembles.table import Path, Table, leaves
from ilpbridge.learn.model import Fitted, Model
from ilpbridge.learn.options import Options
from ilpbridge.stats.splits import Numbers
from ilpbridge.task.task import Task

Shares = NDArray[np.float64]
MOST_LEAVES = 500
# A rule's error rate is taken to be one that is exceeded with this chance.
_DOUBT = 0.25
# Many sets of conditions say much the same, so a rule's bits count for this much.
_REDUNDANCY = 0.5
_SECONDS_TO_FIT = 1.5


def learn_ruleset(task: Task, options: Options) -> Fitted:
    table, clock = part_table(task, options), task.prolog.clock
    paths: dict[Path, None] = {}
    with clock.overtime(_SECONDS_TO_FIT):
        for path in _paths(table, options.seed, clock):
            paths[tuple(sorted(_simplified(table, path)))] = None
    vote = _Vote(table, [path for path in paths if path])
    kept = vote.choose()
    rules = [(table.conditions(vote.paths[rule]), vote.shares[rule]) for rule in kept]
    return Fitted(Model.of("ruleset", "mean", vote.default(), rules), table.limits, clock.expired())


def _paths(table: Table, seed: int, clock: Clock) -> Iterator[Path]:
    """Those of a tree for each length of query, so that short queries are not crowded out."""
    from sklearn.tree import DecisionTreeClassifier

    for length in np.unique(table.lengths):
        if clock.expired():
            return
        columns = np.flatnonzero(table.lengths <= length)
        tree = DecisionTreeClassifier(
            criterion="entropy",
            min_samples_leaf=2,
            max_leaf_nodes=MOST_LEAVES,
            random_state=seed % 2**32,
        ).fit(table.truths[:, columns], table.classes)
        for _, path in leaves(tree):
            yield tuple((int(columns[column]), holds) for column, holds in path)


def _simplified(table: Table, path: Path) -> Path:
    """Drop the condition that helps least, for as long as the pessimistic error does not rise."""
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
        now, *without = betaincinv(n_wrong + 1, n_covered - n_wrong, 1 - _DOUBT)
        if min(without) > now:
            break
        weakest = int(np.argmin(without))
        del conditions[weakest]
        n_missed -= misses.pop(weakest)
    return tuple(conditions)


class _Vote:
    """The rules that are in, and what they predict. Each votes with its Laplace estimates."""

    def __init__(self, table: Table, paths: list[Path]) -> None:
        self._table, self.paths = table, paths
        self._members = [np.flatnonzero(table.meeting(path)) for path in paths]
        self.shares = [_laplace(table.counts(cases)) for cases in self._members]
        self._sums = np.zeros((len(table.classes), table.n_classes))
        self._n_votes = np.zeros(len(table.classes), dtype=np.int64)
        self._signs = np.ones(len(paths), dtype=np.int64)  # 1 for a rule that is out, -1 if in
        self._uncovered, self._n_wrong, self._rule_bits = table.counts(slice(None)), 0, 0.0
        lengths = np.sort(table.lengths)
        self._bits = np.log2(2 * lengths.searchsorted(table.lengths, "right"))

    def default(self) -> Shares:
        """For a case that meets no rule."""
        overall = _laplace(self._table.counts(slice(None)))
        return (self._uncovered + overall) / (self._uncovered.sum() + 1)

    def choose(self) -> list[int]:
        """Climb to the shortest description, from all rules and from none. Surest first."""
        order = sorted(range(len(self.paths)), key=lambda rule: -self.shares[rule].max())
        found = []
        for starts_in in (True, False):
            for rule in order:
                if (self._signs[rule] < 0) != starts_in:
                    self._toggle(rule)
            while sum(map(self._improves, order[::-1] if starts_in else order)):
                pass
            found.append((self._cost(), [rule for rule in order if self._signs[rule] < 0]))
        _, kept = min(found)
        for rule in set(kept) ^ set(found[-1][1]):
            self._toggle(rule)
        return kept

    def _improves(self, rule: int) -> bool:
        before = self._cost()
        self._toggle(rule)
        if not (is_better := self._cost() < before - 1e-6):
            self._toggle(rule)
        return is_better

    def _toggle(self, rule: int) -> None:
        cases, sign, path = self._members[rule], self._signs[rule], self.paths[rule]
        self._count(cases, -1)
        self._sums[cases] += sign * self.shares[rule]
        self._n_votes[cases] += sign
        self._count(cases, 1)
        ordered = sum(self._bits[column] for column, _ in path)
        self._rule_bits += sign * max(1, ordered - math.log2(math.factorial(len(path))))
        self._signs[rule] = -sign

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
