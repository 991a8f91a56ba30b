"""Why a theory covers an example, or where each of its rules fails."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ilpbridge.assess.english import sentences
from ilpbridge.assess.wording import TESTS, Reading, listed, noun, statement
from ilpbridge.logic.clauses import Clause, variable_names
from ilpbridge.logic.terms import Compound, String, Term
from ilpbridge.task.task import Task

MOST_GOALS, MOST_LEVELS = 200, 25
MOST_TRIES = 5

# `raised` counts as not covered. So does `undecided`, which means that the proof ran out.
Verdict = Literal["covered", "failed", "raised", "undecided"]


@dataclass(frozen=True, slots=True)
class Step:
    """A goal that holds. `omitted` ones hold by rules that there was no room to show."""

    goal: str
    english: str
    kind: Literal["fact", "rule", "builtin", "negation", "omitted"]
    steps: tuple["Step", ...]


@dataclass(frozen=True, slots=True)
class Try:
    """A call of the failing literal, and goals that hold in its stead."""

    goal: str
    instead: tuple[str, ...]
    english: str


@dataclass(frozen=True, slots=True)
class Failure:
    """The literal after the longest prefix that has a solution. The head is at `position` 0.

    `bindings` are from that prefix's first solution.
    """

    position: int
    literal: str
    bindings: dict[str, str]
    tries: tuple[Try, ...]
    has_more_tries: bool


@dataclass(frozen=True, slots=True)
class RuleExplanation:
    """A rule has a `proof` if it covers the example, and a `failure` if not."""

    clause: str
    english: str
    verdict: Verdict
    cause: str
    proof: Step | None
    failure: Failure | None


@dataclass(frozen=True, slots=True)
class Reason:
    """A rule of a model that the example meets, numbered from 1."""

    number: int
    clause: str
    english: str
    strength: str


@dataclass(frozen=True, slots=True)
class Prediction:
    """A model's answer. `reasons` are the strongest of the `n_met` rules that the example meets.

    Similar examples, and not the rules, account for the `similar_share` of it.
    """

    predicted: str
    outputs: dict[str, float]
    n_met: int
    reasons: tuple[Reason, ...]
    similar_share: float = 0.0


@dataclass(frozen=True, slots=True)
class Explanation:
    """`verdict` is that of the whole theory, whose proof ends at the first error or loop.

    `labels` are what the task says: `positive`, `negative` or a class. `background` is
    the proof of an example that only the background's own clauses cover.
    A model has a `prediction`, and its `rules` are the queries of that one's reasons.
    """

    example: str
    labels: tuple[str, ...]
    verdict: Verdict
    cause: str
    rules: tuple[RuleExplanation, ...]
    background: Step | None
    prediction: Prediction | None = None
    default_class: str = ""

    @property
    def covered(self) -> bool:
        return self.verdict == "covered"


def explain(task: Task, clauses: Sequence[Clause], example: str) -> Explanation:
    """`example` is the text of an atom, or the identifier of one of the task's examples."""
    named: list[Term] = [[each.code, list(variable_names(each).items())] for each in clauses]
    size = Compound("size", (MOST_GOALS, MOST_LEVELS))
    (text, _), labels, (verdict, cause), trees, outcomes = task.prolog.ask(
        "explanation", named, String(example), task.settings.dependent, size
    )
    described = zip(task.prolog.ask("clause_texts", named), sentences(task, clauses), strict=True)
    return Explanation(
        text,
        tuple(labels),
        verdict,
        cause,
        tuple(_rule(*each, outcome) for each, outcome in zip(described, outcomes, strict=True)),
        _step(trees[0]) if trees else None,
    )


def _rule(literals: list[str], english: str, outcome: list[Any]) -> RuleExplanation:
    (verdict, cause), *details = outcome
    head, *body = literals
    clause = f"{head} :- {', '.join(body)}." if body else f"{head}."
    if verdict == "covered":
        proof = _step([details[0], "rule", details[1]])
        return RuleExplanation(clause, english, verdict, cause, proof, None)
    position, bindings, calls, compared = details
    tries = tuple(
        _try(call, found, compared, has_failed=verdict == "failed")
        for call, found in calls[:MOST_TRIES]
    )
    failure = Failure(position, literals[position], dict(bindings), tries, len(calls) > len(tries))
    return RuleExplanation(clause, english, verdict, cause, None, failure)


def _step(tree: list[Any]) -> Step:
    (goal, reading), kind, children = tree
    return Step(goal, statement(reading), kind, tuple(map(_step, children)))


def _try(call: list[Any], found: list[Any], compared: str, *, has_failed: bool) -> Try:
    goal, reading = call
    if found:
        english = listed([statement(each) for _, each in found])
    else:
        english = _denial(reading, compared) if has_failed else ""
    return Try(goal, tuple(text for text, _ in found), english)


def _denial(reading: Reading, compared: str) -> str:
    """`compared` is the name of the variable in the literal's first argument, if any."""
    match reading:
        case ["test", operator, Compound(args=(left, *_)), Compound(args=(right, *_))] if (
            compared and operator != "\\="
        ):
            wanted = f"{TESTS[operator]} {right}".strip()
            return f"{noun(compared).lower()} is {left}, not {wanted}"
    return statement(["not", reading])
