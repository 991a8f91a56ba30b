"""Which of a domain's elements a rule matches, read from Prolog's proof."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ilpbridge.assess.explanation import Step, explain
from ilpbridge.assess.models.program import read_model
from ilpbridge.assess.theory import Theory
from ilpbridge.bio.folds.elements import element_name, spans
from ilpbridge.bio.folds.likeness import matches
from ilpbridge.bio.secondary import Chain
from ilpbridge.logic.clauses import Clause
from ilpbridge.logic.terms import Compound, encode
from ilpbridge.task.task import Task

_END = re.compile(r"(starts|ends)_with\(.*, ?([he]+)\)")


class Strip(NamedTuple):
    """A domain's elements, as `spans` gives them. The sets hold positions, from 1.

    `marked` ones are those that a rule speaks of, and `aligned` ones match one of a template's.
    """

    domain: str
    n_residues: int
    elements: list[tuple[str, int, int]]
    marked: frozenset[int] = frozenset()
    aligned: frozenset[int] = frozenset()

    @classmethod
    def of(cls, chain: Chain) -> "Strip":
        return cls(chain.name, len(chain.sequence), spans(chain))


def tests_of(task: Task, theory: Theory) -> list[list[Clause]]:
    """For each rule, the clauses that hold of the domains that meet it."""
    if not theory.is_model:
        return [[each.clause] for each in theory.clauses(task)]
    model = read_model(task, theory)
    return [[query for query, holds in model.conditions(vote) if holds] for vote in model.votes]


def matched_strip(
    task: Task, tests: Sequence[Clause], fold: str, chain: Chain, templates: Mapping[str, Chain]
) -> Strip:
    strip, marked, aligned = Strip.of(chain), set[int](), set[int]()
    rules = (
        explain(task, tests, encode(Compound("fold", (fold, chain.name)))).rules if tests else ()
    )
    goals = [goal for rule in rules if rule.proof for goal in _goals(rule.proof)]
    positions = range(1, 1 + len(strip.elements))
    for position, (kind, _, _) in zip(positions, strip.elements, strict=True):
        if any(encode(element_name(chain.name, kind, position)) in goal for goal in goals):
            marked.add(position)
    for found in filter(None, map(_END.fullmatch, goals)):
        n = len(found[2])
        marked.update(positions[:n] if found[1] == "starts" else positions[-n:])
    for name, template in templates.items():
        called = re.compile(rf"resembles\(.*, ?{re.escape(encode(name))}, ?\d+\)")
        if any(map(called.fullmatch, goals)):
            aligned.update(own for own, _ in matches(chain, template))
    return strip._replace(marked=frozenset(marked), aligned=frozenset(aligned))


def _goals(proof: Step) -> Iterator[str]:
    """Those of the rule's body, and the facts about contacts, which name the other element."""
    for step in proof.steps:
        yield step.goal
        yield from (x.goal for x in step.steps if x.goal.startswith(("contact(", "paired(")))
