"""Seeded small tasks, and their bottom clauses' subsets by brute force."""

import itertools
import random

from helpers import facts, write_task

from ilpbridge.logic.clauses import Clause
from ilpbridge.logic.modes import INPUT, OUTPUT

PURE_MODES = [
    "modeb(*, edge(+node, -node))",
    "modeb(*, edge(-node, +node))",
    "modeb(1, mark(+node))",
    "modeb(*, colour(+node, #colour))",
    "modeb(2, colour(+node, -colour))",
    "modeb(1, link(+node, +node))",
    "modeb(*, hop(+node, -node))",
]
OTHER_MODES = [
    "modeb(1, \\+ mark(+node))",
    "modeb(*, not(colour(+node, #colour)))",
    "modeb(*, weight(+node, -number))",
    "modeb(1, size(+node, -colour))",
    "modeb(1, gteq(+number, #number))",
    "modeb(1, +number < +number)",
    "modeb(1, +number = #number)",
    "modeb(*, differ(+node, +node))",
    "modeb(*, any_of(+node, -node))",
    "modeb(*, pair(+node, p(-node, -colour)))",
    "modeb(*, reaches(+node, -node))",
]
RULES = """
:- dynamic edge/2, mark/1, colour/2, link/2, weight/2.
:- table reaches/2.
hop(X, Z) :- edge(X, Y), edge(Y, Z).
reaches(X, Y) :- edge(X, Y).
reaches(X, Z) :- reaches(X, Y), edge(Y, Z).
size(X, red) :- weight(X, W), W > 1, !.
size(_, blue).
gteq(X, X) :- float(X).
gteq(X, Y) :- number(X), number(Y), X > Y.
differ(X, Y) :- X \\= Y.
any_of(X, _) :- mark(X).
any_of(X, Y) :- link(X, Y).
pair(X, p(Y, C)) :- edge(X, Y), colour(Y, C).
"""


def random_task(folder, seed, *, pure, n_modes=4):
    rng = random.Random(seed)
    nodes = [f"n{i}" for i in range(rng.randint(6, 9))]

    def some(count, make):
        return facts(sorted({make() for _ in range(count)}))

    def node():
        return rng.choice(nodes)

    head = rng.choice(["t(+node, +node)", "t(+node, +node)", "t(+node, -node)"])
    modes = rng.sample(PURE_MODES if pure else PURE_MODES + OTHER_MODES, n_modes)
    background = (
        facts(f":- {mode}" for mode in [f"modeh(1, {head})", *modes])
        + RULES
        + some(10, lambda: f"edge({node()}, {node()})")
        + some(4, lambda: f"mark({node()})")
        + some(9, lambda: f"colour({node()}, {rng.choice(['red', 'blue'])})")
        + some(14, lambda: f"link({node()}, {node()})")
        + some(9, lambda: f"weight({node()}, {rng.choice([1, 1.0, 2, 2.5, -3, 10**20])})")
    )
    atoms = [f"t({a}, {b})" for a in nodes for b in nodes]
    rng.shuffle(atoms)
    split = int(len(atoms) * rng.choice([0.4, 0.7]))
    return write_task(folder, background, atoms[:split], atoms[split:])


def modes_of(run, literal):
    return [mode for mode in run.task.language.modes.values() if mode.relation is literal.relation]


def obeys_modes(run, clause, *, whole=True):
    """Each input is bound in its turn and, in a whole clause, so is each head output."""
    head = next(h for h in run.task.language.heads if h.mode.relation is clause.head.relation)
    bound = {clause.head.args[slot] for slot in head.mode.slots(INPUT)}
    for literal in clause.body:
        if not any(
            all(literal.args[slot] in bound for slot in mode.slots(INPUT))
            for mode in modes_of(run, literal)
        ):
            return False
        bound.update(literal.variables)
    return not whole or all(clause.head.args[slot] in bound for slot in head.mode.slots(OUTPUT))


def all_clauses(run, head, literals, longest, *, whole=True):
    """Every subset of the literals that has a legal order, once."""
    for length in range(longest + 1):
        for subset in itertools.combinations(literals, length):
            orders = (Clause(head, order) for order in itertools.permutations(subset))
            yield from itertools.islice((c for c in orders if obeys_modes(run, c, whole=whole)), 1)
