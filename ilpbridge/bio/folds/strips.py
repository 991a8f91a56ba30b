"""Which of a domain's elements a rule matches, read from Prolog's proof."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ilpbridge.assess.explanation import Step, explain
from ilpbridge.assess.models.program import read_model
from ilpbridge.assess.theory import Theory
from ilpbridge.bio.folds.elements import element_name, spans
from ilpbridge.bio.folds.likeness import matches
from ilpbridge.bio.secondary import Chain
from ilpbridge.learn.model import Condition
from ilpbridge.logic.terms import Compound, encode
from ilpbridge.task.task import Task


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


def conditions_of(task: Task, theory: Theory) -> list[list[Condition]]:
    """For each rule, whether it is a plain one or a model's."""
    if not theory.is_model:
        return [[(each.clause, True)] for each in theory.clauses(task)]
    model = read_model(task, theory)
    return list(map(model.conditions, model.votes))


def templates_in(task: Task, conditions: Sequence[Condition]) -> list[str]:
    return _second_arguments(task, conditions, "resembles/3")


def _second_arguments(task: Task, conditions: Sequence[Condition], predicate: str) -> list[str]:
    literals = (literal for clause, _ in conditions for literal in clause.body)
    ids = {~x.args[1]: None for x in literals if x.relation.name == predicate and x.args[1] < 0}
    return task.prolog.ask("id_terms", list(ids))


def matched_strip(
    task: Task, rule: Sequence[Condition], fold: str, chain: Chain, templates: Mapping[str, Chain]
) -> Strip:
    """Of a domain that meets the rule."""
    strip, holding = Strip.of(chain), [each for each in rule if each[1]]
    example = encode(Compound("fold", (fold, chain.name)))
    proofs = [each.proof for each in explain(task, [x for x, _ in holding], example).rules]
    goals = " ".join(goal for proof in proofs if proof for goal in _goals(proof))
    positions = range(1, 1 + len(strip.elements))
    marked = {
        position
        for position, (kind, _, _) in zip(positions, strip.elements, strict=True)
        if encode(element_name(chain.name, kind, position)) in goals
    }
    for kinds in _second_arguments(task, holding, "starts_with/2"):
        marked.update(positions[: len(kinds)])
    for kinds in _second_arguments(task, holding, "ends_with/2"):
        marked.update(positions[-len(kinds) :])
    pairs = (x for name in templates_in(task, holding) for x in matches(chain, templates[name]))
    return strip._replace(marked=frozenset(marked), aligned=frozenset(own for own, _ in pairs))


def _goals(proof: Step) -> Iterator[str]:
    """Those of the rule's body, and the facts about contacts, which name the other element."""
    for step in proof.steps:
        yield step.goal
        yield from (x.goal for x in step.steps if x.goal.startswith(("contact(", "paired(")))
