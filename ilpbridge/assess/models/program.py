"""A model as a Prolog program, and back. `docs/ensembles.md` describes the format."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files

from ilpbridge.assess.decision import class_names
from ilpbridge.assess.models.similarity import read_similarity, similarity_lines
from ilpbridge.assess.result import RuleResult
from ilpbridge.assess.theory import Theory
from ilpbridge.diagnostics import InputError, Place
from ilpbridge.learn.model import Model, Vote
from ilpbridge.logic.terms import encode
from ilpbridge.stats.confusion import BINARY
from ilpbridge.task.task import Task
from ilpbridge.task.written import decoded_clauses


def read_model(task: Task, theory: Theory) -> Model:
    """Valid until the task is next made fresh."""
    method, link, base, queries, rules, similar = task.prolog.parse(
        "read_model", theory.text, theory.path
    )
    clauses = tuple(decoded_clauses(task.language, (literals for _, literals in queries)))
    has_target = any(each.head.relation.name for each in clauses) or not clauses
    theory.check_fit(task, has_target=has_target)
    if len(base) != len(theory.about.get("mean") or task.classes or BINARY):
        problem = f"this model has {len(base)} outputs, which does not fit the task's examples"
        raise InputError("wrong-theory", problem, "give the task it is for", Place(theory.path))
    counted = Counter((tuple(own), tuple(map(float, outputs))) for own, outputs in rules)
    votes = tuple(Vote(*rule, times) for rule, times in counted.items())
    model = Model(method, link, tuple(map(float, base)), clauses, votes)
    return replace(model, similarity=read_similarity(model, similar, theory)) if similar else model


def write_model(
    task: Task, model: Model, queries: Sequence[RuleResult], rules: Sequence[RuleResult]
) -> str:
    """`rules` describe the first of its votes."""
    kind = task.train.kind
    classes = list(task.classes or BINARY if kind == "class" else class_names(task))
    heads = [head.mode.relation.template for head in task.language.heads]
    entries = task.prolog.ask("model_entries", heads, task.settings.dependent, kind, classes)
    lines = [
        *(RuleResult(tuple(literals), 0, 0).laid_out for literals in entries),
        "",
        _fact("ilp_model", model.method, model.link, list(model.base)),
        _fact("ilp_classes", encode(classes)),
    ]
    for number, query in enumerate(queries, 1):
        head, *body = query.literals
        lines += ["", RuleResult((_goal("ilp_query", number, head), *body), 0, 0).laid_out]
    lines += [
        "",
        "% Each rule has the queries that must hold (or, negated, fail), and its outputs.",
    ]
    for number, vote in enumerate(model.votes):
        if number < len(rules):
            english = rules[number].english
            lines += ["", *(f"% {line}" for line in english and textwrap.wrap(english, 98))]
        outputs = vote.outputs if kind != "hierarchy" else [x or 0 for x in vote.outputs]  # shorter
        lines += [_fact("ilp_rule", list(vote.conditions), list(outputs))] * vote.times
    declarations, _, predicates = _runtime("model").partition("\n\n")
    if model.similarity:
        lines += similarity_lines(model.similarity)
        predicates += "\n" + _runtime("similarity")
    return "\n".join([declarations, "", *lines, "", predicates.rstrip()])


def _runtime(name: str) -> str:
    return (files("ilpbridge") / "prolog" / f"{name}_runtime.pl").read_text("utf-8")


def _goal(name: str, *args: object) -> str:
    return f"{name}({', '.join(map(str, args))})"


def _fact(name: str, *args: object) -> str:
    return f"{_goal(name, *args)}."
