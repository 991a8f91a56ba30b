"""A grown tree, and its pruning."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ilpbridge.cover.jit import Floats, Ints
from ilpbridge.learn.model import Condition
from ilpbridge.logic.clauses import Clause

_WORTH_A_TEST = 0.1  # in estimated errors


@dataclass(slots=True)
class Node:
    """`cases` are all that reach it, even of weight 0, and `mean` their weighted mean outputs.

    A `test` holds only those parts of the path's query that bear on it. For a case that has
    come this far, the others hold too.
    """

    cases: Ints
    weight: float
    mean: Floats
    test: Clause | None = None
    branches: tuple["Node", ...] = ()  # yes, then no
    gain: float = 0.0

    def paths(self) -> Iterator[tuple[list[Condition], list["Node"]]]:
        """The conditions and the nodes on the way to each leaf, yes before no."""
        stack: list[tuple[list[Condition], list[Node]]] = [([], [self])]
        while stack:
            conditions, nodes = stack.pop()
            if test := nodes[-1].test:
                for holds, branch in zip((False, True), nodes[-1].branches[::-1], strict=True):
                    stack.append(([*conditions, (test, holds)], [*nodes, branch]))
            else:
                yield conditions, nodes

    def leaves(self) -> Iterator[tuple[list[Condition], "Node"]]:
        return ((conditions, nodes[-1]) for conditions, nodes in self.paths())

    def gains(self) -> Iterator[tuple[Clause, float]]:
        """Each node's test, and what that takes from its impurity."""
        stack = [self]
        while stack:
            if (node := stack.pop()).test:
                yield node.test, node.gain
                stack += node.branches


def prune(node: Node, confidence: float) -> float:
    """C4.5's pruning of a tree of classes. Returns its pessimistic estimate of the errors."""
    as_leaf = _pessimistic(node.weight, node.weight * (1 - float(node.mean.max())), confidence)
    as_tree = sum(prune(branch, confidence) for branch in node.branches)
    if node.branches and as_tree + _WORTH_A_TEST < as_leaf:
        return as_tree
    node.test, node.branches = None, ()
    return as_leaf


def _pessimistic(n_cases: float, n_errors: float, confidence: float) -> float:
    """The upper end of a binomial interval: exact for no errors, and Wilson's from one on."""
    if n_errors < 1:
        none = n_cases * (1 - confidence ** (1 / n_cases))
        return none + n_errors * (_pessimistic(n_cases, 1, confidence) - none)
    if n_errors + 0.5 >= n_cases:
        return n_cases
    z, rate = NormalDist().inv_cdf(1 - confidence), (n_errors + 0.5) / n_cases
    spread = z * math.sqrt(rate * (1 - rate) / n_cases + (z / n_cases / 2) ** 2)
    return n_cases * (rate + z * z / n_cases / 2 + spread) / (1 + z * z / n_cases)


def chances(path: list[Node]) -> Floats:
    """A leaf's class probabilities. Each node's shares gain one case's worth of its parent's."""
    shares = np.full(len(path[0].mean), 1 / len(path[0].mean))
    for node in path:
        shares = (node.weight * node.mean + shares) / (node.weight + 1)
    return shares


def estimate(path: list[Node], shrinkage: float) -> Floats:
    """A leaf's mean, less a share of each step from a node that has few cases beside `shrinkage`.

    This is the hierarchical shrinkage of Agarwal and others (2022). It is a weighted mean of the
    nodes' means, so no class becomes likelier than its parent.
    """
    trusts = [1.0, *(node.weight / (node.weight + shrinkage) for node in path[:-1]), 0.0]
    return -np.diff(trusts) @ np.array([node.mean for node in path])
