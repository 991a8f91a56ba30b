"""A model's rules as clauses and sentences, with `\\+` for a query that must fail."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

import numpy as np

from ilpbridge.assess.english import phrases
from ilpbridge.assess.models.merging import Merger
from ilpbridge.assess.models.values import conclusion, in_words
from ilpbridge.assess.result import RuleResult
from ilpbridge.assess.wording import listed
from ilpbridge.learn.model import Model, Vote
from ilpbridge.logic.clauses import Clause, Literal, variable_names
from ilpbridge.logic.modes import Relation
from ilpbridge.logic.terms import Term
from ilpbridge.task.task import Task

# A large tree has more rules, and longer ones, than anyone would read as sentences.
_MOST_SENTENCES, _MOST_CONDITIONS_SAID = 200, 12


def query_texts(task: Task, queries: Sequence[Clause]) -> list[tuple[str, ...]]:
    """The literals of each, head first. Each that reads differently is written once."""
    numbers: dict[object, int] = {}
    named: list[Term] = []
    found = []
    for clause in queries:
        names, own = variable_names(clause), []
        for literal in (clause.head, *clause.body):
            key = (literal.relation, *map(names.get, literal.args, literal.args))
            if (number := numbers.setdefault(key, len(named))) == len(named):
                named.append([Clause(literal).code, [(v, names[v]) for v in literal.variables]])
            own.append(number)
        found.append(own)
    texts = [text for (text,) in task.prolog.ask("clause_texts", named)]
    return [tuple(map(texts.__getitem__, own)) for own in found]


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
    merger, merged = Merger(task, model), []
    for vote in votes:
        head = Literal(first.mode.relation, (*first.columns,))
        head = model.queries[abs(vote.conditions[0]) - 1].head if vote.conditions else head
        if task.classes:
            head = concluding(head, task.classes[np.argmax(vote.outputs)])
        elif task.train.kind != "class":
            head = concluding(head, conclusion(task.train, vote.outputs))
        merged.append(merger.merged(head, vote))
    clauses = [each.clause for each in merged]
    short = [n for n, vote in enumerate(votes) if len(vote.conditions) <= _MOST_CONDITIONS_SAID]
    short = short[:_MOST_SENTENCES]
    said = dict(zip(short, phrases(task, [clauses[number] for number in short]), strict=True))
    return [
        _rule(task, model, votes[number], merged[number].groups, texts, *said.get(number, ("", {})))
        for number, texts in enumerate(query_texts(task, clauses))
    ]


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
    for group, run in groupby(range(len(groups)), groups.__getitem__):
        places = list(run)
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
    if model.link == "sum":
        return replace(rule, strength=f"adds {vote.outputs[0]:.6g}")
    if is_estimate:
        return replace(rule, strength=in_words(task.train, vote.outputs))
    second, best = sorted(vote.outputs)[-2:]
    strength = (
        f"weight {best - second:.3g}" if model.link == "softmax" else f"confidence {best:.1%}"
    )
    return replace(rule, strength=strength)
