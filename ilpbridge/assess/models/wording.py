"""A model's rules as clauses and sentences, with `\\+` for a query that must fail."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ilpbridge.assess.english import phrases
from ilpbridge.assess.models.values import conclusion, in_words
from ilpbridge.assess.result import RuleResult
from ilpbridge.assess.wording import listed
from ilpbridge.learn.model import Condition, Model, Vote
from ilpbridge.logic.clauses import Clause, Literal, joined, parts_of, variable_names
from ilpbridge.logic.modes import Relation
from ilpbridge.logic.terms import Term
from ilpbridge.task.task import Task

_Body = tuple[Literal, ...]
# A large tree has more rules, and longer ones, than anyone would read as sentences.
_MOST_SENTENCES, _MOST_CONDITIONS_SAID = 200, 12


class _Merged(NamedTuple):
    """One clause for all of a rule's conditions.

    `groups` has 0 for a literal that must hold, and else the number of its negation.
    """

    clause: Clause
    groups: list[int]


def query_texts(task: Task, queries: Sequence[Clause]) -> list[tuple[str, ...]]:
    """The literals of each, head first."""
    named: list[Term] = [[each.code, list(variable_names(each).items())] for each in queries]
    return list(map(tuple, task.prolog.ask("clause_texts", named)))


def worded(task: Task, model: Model, votes: Sequence[Vote]) -> list[RuleResult]:
    """Without their counts."""

    @cache
    def concluding(head: Literal, chosen: Term) -> Literal:
        template, *args = task.prolog.ask(
            "concluding", Clause(head).code[0], task.settings.dependent, chosen
        )
        types = dict(zip(head.args, head.relation.types, strict=False))
        return Literal(Relation(template, types=tuple(types.get(a, "") for a in args)), tuple(args))

    first = task.language.heads[0]
    parts = cache(partial(parts_of, n_columns=task.language.n_columns))
    merged = []
    for vote in votes:
        conditions = model.conditions(vote)
        head = (
            conditions[0][0].head if conditions else Literal(first.mode.relation, (*first.columns,))
        )
        if task.classes:
            head = concluding(head, task.classes[np.argmax(vote.outputs)])
        elif task.train.kind != "class":
            head = concluding(head, conclusion(task.train, vote.outputs))
        merged.append(_merged(head, conditions, task.language.n_columns, parts))
    clauses = [each.clause for each in merged]
    short = [n for n, vote in enumerate(votes) if len(vote.conditions) <= _MOST_CONDITIONS_SAID]
    short = short[:_MOST_SENTENCES]
    said = dict(zip(short, phrases(task, [clauses[number] for number in short]), strict=True))
    return [
        _rule(task, model, votes[number], merged[number].groups, texts, *said.get(number, ("", {})))
        for number, texts in enumerate(query_texts(task, clauses))
    ]


def _merged(
    head: Literal,
    conditions: Sequence[Condition],
    n_columns: int,
    parts: Callable[[_Body], list[_Body]],
) -> _Merged:
    """Leaves out what the other conditions say already, as a tree's tests extend each other."""
    held = {part: None for query, holds in conditions if holds for part in parts(query.body)}
    longest = [part for part in held if not any(_extends(other, part) for other in held)]
    bodies: list[tuple[int, _Body]] = [(0, part) for part in longest]
    for number, (query, holds) in enumerate(conditions, 1):
        if not holds:
            own = parts(query.body)
            bodies += [(number, part) for part in [p for p in own if p not in held] or own]
    groups = [number for number, body in bodies for _ in body]
    return _Merged(joined(head, (body for _, body in bodies), n_columns), groups)


def _extends(longer: _Body, part: _Body) -> bool:
    return len(longer) > len(part) and longer[: len(part)] == part


def _rule(
    task: Task,
    model: Model,
    vote: Vote,
    groups: list[int],
    texts: tuple[str, ...],
    subject: str,
    said: dict[int, str],
) -> RuleResult:
    head, body, reasons = texts[0], [], []
    for group in dict.fromkeys(groups):
        places = [place for place, own in enumerate(groups) if own == group]
        literals = [texts[1 + place] for place in places]
        reason = listed([said[place] for place in places if place in said]) if said else ""
        if group:
            literals = [
                f"\\+ {literals[0]}" if len(places) == 1 else f"\\+ ({', '.join(literals)})"
            ]
            reason = f"it is not so that {reason}"
        body += literals
        reasons.append(reason)
    is_estimate = task.train.kind != "class"
    if not task.classes and not is_estimate and vote.outputs[0] >= vote.outputs[1]:
        head, subject = f"-({head})", f"It is not so that {subject[:1].lower()}{subject[1:]}"
        subject += "," * bool(body)
    english = f"{subject} if {'; and '.join(reasons)}." if body else f"{subject}, always."
    english *= bool(said) or not body
    rule = RuleResult((head, *body), 0, 0, english=english, vote=vote, is_estimate=is_estimate)
    if is_estimate:
        return replace(rule, strength=in_words(task.train, vote.outputs))
    second, best = sorted(vote.outputs)[-2:]
    strength = (
        f"weight {best - second:.3g}" if model.link == "softmax" else f"confidence {best:.1%}"
    )
    return replace(rule, strength=strength)
