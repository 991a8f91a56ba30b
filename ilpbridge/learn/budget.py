"""How much work each stage may take. A unit is about one table look-up, or 10 ns.

Budgets grow with the number of examples, as the cost of each clause does, between
a floor that lets small tasks be searched in full and a cap that lets large ones end.
"""

from typing import NamedTuple

_SECOND = 100_000_000


class Budget(NamedTuple):
    covering: float  # all seeds of the covering loop
    seed: float  # any one of them
    listing: float  # the other positives' bottom clauses
    choosing: float  # the theory
    classic: float  # all of a classic search
    programs: float  # all of an exhaustive search
    parts: float  # an ensemble's bottom clauses, and again their parts
    tree: float  # finding the tests below a tree's root
    spare: float  # listing or choosing, when only noise is left and a proof is out of reach


def budget_for(n_examples: int, effort: float) -> Budget:
    def scaled(seconds_per_thousand: float, least: float, most: float) -> float:
        return effort * _SECOND * min(max(seconds_per_thousand * n_examples / 1000, least), most)

    return Budget(
        covering=scaled(10, 5, 15),
        seed=scaled(0.2, 0.1, 1),
        listing=scaled(1.5, 0.25, 8),
        choosing=scaled(0.6, 0.1, 3),
        classic=scaled(0, 25, 25),
        parts=scaled(1, 1, 8),
        tree=scaled(10, 30, 120),
        spare=scaled(0, 0.5, 0.5),
        programs=scaled(0, 24, 24),
    )
