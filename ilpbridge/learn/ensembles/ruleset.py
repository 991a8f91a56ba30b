"""`--method ruleset`: trees turned into simplified, unordered rules, after Quinlan's C4.5rules."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.clock import Clock
from ilpbridge.cores import Threads
from ilpbridge.cover import bits
from ilpbridge.cover.jit import FloatRows, Floats, Ints, Longs, late_entry
from ilpbridge.learn.ensembles.parts import SECONDS_TO_FIT, part_table
from ilpbridge.learn.ensembles.table import Path, Table, leaves
from ilpbridge.learn.model import Fitted, Model
from ilpbridge.learn.options import Options
from ilpbridge.stats.splits import Numbers
from ilpbridge.task.task import Task

Shares = NDArray[np.float64]
MOST_LEAVES = 500
_MOST_AT_ONCE = 3  # trees, each of which takes a copy of the table
# Many sets of conditions say much the same, so a rule's bits count for this much.
_REDUNDANCY = 0.5


class _Record(NamedTuple):
    cases: Ints
    shares: Shares


class _Poll(NamedTuple):
    """By case, but for `uncovered`, which counts those of each class that have no vote."""

    classes: Ints
    sums: FloatRows
    n_votes: Ints
    is_wrong: Ints  # only if it has a vote
    uncovered: Longs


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
    lengths = np.unique(table.lengths).tolist()

    def of_length(length: int) -> list[Path]:
        if length > lengths[0] and clock.expired():
            return []
        columns = np.flatnonzero(table.lengths <= length).tolist()
        paths = tree_paths(table.truths[:, columns], table.classes, seed)
        return [tuple((columns[column], holds) for column, holds in path) for _, path in paths]

    with Threads(min(table.n_threads, _MOST_AT_ONCE)) as threads:
        return chain.from_iterable(threads.each(of_length, lengths))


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
    everyone = bits.pack(np.ones(len(table.classes), np.bool_))
    meets = [bits.pack(table.truths[:, column] == holds) for column, holds in path]
    wrong = bits.pack(table.classes != table.counts(table.meeting(path)).argmax())
    while conditions:
        before = np.bitwise_and.accumulate([everyone, *meets])
        after = np.bitwise_and.accumulate([everyone, *meets[::-1]])[::-1]
        covers = np.vstack([before[-1], before[:-1] & after[1:]])
        n_covered, n_wrong = bits.count_rows(covers), bits.count_rows(covers & wrong)
        now, *without = betaincinv(n_wrong + 1, n_covered - n_wrong, 1 - doubt)
        if min(without) > now:
            break
        weakest = int(np.argmin(without))
        del conditions[weakest], meets[weakest]
    return tuple(sorted(conditions))


class _Vote:
    """The `rules` that are in, and what they predict. Each votes with its Laplace estimates."""

    def __init__(self, table: Table, clock: Clock) -> None:
        self._table, self._clock = table, clock
        self.rules: set[Path] = set()
        self.record = cache(self._record)
        n_cases, self._uncovered = len(table.classes), table.counts(slice(None))
        sums, n_votes = np.zeros((n_cases, table.n_classes)), np.zeros(n_cases, np.int32)
        self._poll = _Poll(
            table.classes.astype(np.int32), sums, n_votes, n_votes * 0, self._uncovered
        )
        self._n_wrong, self._rule_bits = 0, 0.0
        lengths = table.lengths
        self._bits = np.log2(2 * np.sort(lengths).searchsorted(lengths, "right"))

    def _record(self, rule: Path) -> _Record:
        cases = np.flatnonzero(self._table.meeting(rule)).astype(np.int32)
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
            self._n_wrong += _cast(self._poll, cases, shares, sign)
            ordered = sum(self._bits[column] for column, _ in rule)
            self._rule_bits += sign * max(1, ordered - math.log2(math.factorial(len(rule))))
        self.rules ^= rules

    def _cost(self) -> float:
        """The bits to state the rules, and then which cases they get wrong and how."""
        n, n_classes = len(self._table.classes), self._table.n_classes
        n_wrong = self._n_wrong + self._uncovered.sum() - self._uncovered.max()
        chosen = min(n_wrong, n // 2)  # so that being mostly wrong is no saving
        ways = math.lgamma(n + 1) - math.lgamma(chosen + 1) - math.lgamma(n - chosen + 1)
        exceptions = ways / math.log(2) + n_wrong * math.log2(n_classes - 1) + n_wrong - chosen
        return float(_REDUNDANCY * self._rule_bits + exceptions)


@late_entry
def _cast(poll: _Poll, cases: Ints, shares: Floats, sign: int) -> int:
    """Add a rule's vote, or take it away. Returns how many more cases the votes get wrong."""
    change = 0
    for case in cases:
        own, before, best = poll.classes[case], poll.n_votes[case], 0
        poll.n_votes[case] = after = before + sign
        if not before or not after:
            poll.uncovered[own] -= sign
        for each in range(len(shares)):
            poll.sums[case, each] += sign * shares[each]
            best = each if poll.sums[case, each] > poll.sums[case, best] else best
        is_wrong = int((after > 0) & (best != own))
        change, poll.is_wrong[case] = change + is_wrong - poll.is_wrong[case], is_wrong
    return change


def _laplace(counts: Numbers) -> Shares:
    """In multiples of a power of two, so that adding and taking away leaves no error."""
    return np.round((counts + 1) / (counts.sum() + len(counts)) * 2**30) / 2**30
