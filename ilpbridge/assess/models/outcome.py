"""A model's `Result`."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ilpbridge.assess.covers import undecided
from ilpbridge.assess.decision import class_names
from ilpbridge.assess.estimates import Estimates
from ilpbridge.assess.models.outline import outline
from ilpbridge.assess.models.program import write_model
from ilpbridge.assess.models.truths import apply_model
from ilpbridge.assess.models.values import about_values
from ilpbridge.assess.models.voting import Tally
from ilpbridge.assess.models.wording import query_texts, worded
from ilpbridge.assess.result import ModelResult, Result, RuleResult
from ilpbridge.assess.theory import Theory
from ilpbridge.diagnostics import IlpError
from ilpbridge.learn.model import Fitted, Model, Vote
from ilpbridge.logic.clauses import Clause, Literal, total_size
from ilpbridge.stats.confusion import Confusion
from ilpbridge.stats.fit import Fit
from ilpbridge.task.examples import Examples, actual_classes
from ilpbridge.task.task import Task

MOST_DESCRIBED = 100
_MOST_WRITTEN = 5000  # as clauses, of an ensemble's rules


def described_votes(model: Model) -> tuple[Vote, ...]:
    """An ensemble has too many rules to read, so only its most important are described."""
    return model.votes[:MOST_DESCRIBED] if model.method == "ensemble" else model.votes


def lost_prolog(task: Task) -> BaseException:
    """Why there is no model, if the clock had to kill Prolog."""
    if task.prolog.clock.interrupted:
        return KeyboardInterrupt()
    problem = "time ran out inside a background goal, before there was a model"
    return IlpError("timeout", problem, "allow more with `--timeout`")


def model_result(
    task: Task, fitted: Fitted, *, by_prolog: bool, given: Theory | None = None
) -> Result:
    """A model that was not learned just now has the theory in which it was `given`.

    A stopped run is given the time that this takes.
    """
    clock = task.prolog.clock
    if not task.prolog.alive:
        raise lost_prolog(task)
    status = "given" if given else "best-found"
    about = {"classes": list(task.classes)}
    if task.train.kind != "class":
        about |= given.about if given and given.about else about_values(task.train)
    if fitted.was_stopped:
        status = "interrupted" if clock.interrupted else "timeout"
    with clock.overtime(math.inf):
        return _result(task, fitted, status, about, by_prolog=by_prolog)


def _scored(
    task: Task, examples: Examples, found: Tally, about: dict[str, Any]
) -> Confusion | Fit | None:
    if examples.kind != "class":
        return Estimates.of([], examples, found, about["mean"]).figures
    actual = actual_classes(examples.labels, task.atoms_per_case)
    return Confusion.of(actual, found.sums.argmax(axis=1), class_names(task))


def _result(
    task: Task, fitted: Fitted, status: str, about: dict[str, Any], *, by_prolog: bool
) -> Result:
    model, width = fitted.model, task.atoms_per_case
    found = apply_model(
        task, model, task.train, lambda: None, by_prolog=by_prolog, ready=fitted.tables
    )
    train, test = _scored(task, task.train, found, about), None
    assert train  # a task that is learned from, or assessed, has known targets
    if task.test:
        tested = apply_model(
            task, model, task.test, lambda: None, by_prolog=by_prolog, ready=fitted.tables
        )
        test = _scored(task, task.test, tested, about)
    votes, rules = described_votes(model), []
    written = worded(task, model, model.votes[: max(len(votes), _MOST_WRITTEN)])
    actual, predicted = actual_classes(task.train.labels, width), found.sums.argmax(axis=1)
    for rule, vote, cases in zip(written, votes, found.members, strict=False):
        n_right = len(cases) if rule.is_estimate else int((actual[cases] == vote.favourite).sum())
        rules.append(replace(rule, positives=n_right, negatives=len(cases) - n_right))
    texts = query_texts(task, model.queries)
    queries = [RuleResult(literals, 0, 0) for literals in texts]
    heads = [Clause(Literal(each.mode.relation, (*each.columns,))) for each in task.language.heads]
    missed = np.flatnonzero((actual != predicted) & (actual >= (width == 1)))
    n_wrong = train.total - train.correct if isinstance(train, Confusion) else 0
    return Result(
        rules=rules,
        train=train,
        test=test,
        cost=total_size(model.queries) + n_wrong,
        uncovered=task.case_texts(missed.tolist()) if n_wrong else [],
        status=status,
        limits=sorted({*fitted.limits, *undecided(task)}),
        search=model.method,
        preamble=task.prolog.ask("preamble", [each.code for each in (*heads, *model.queries)]),
        notices=list(task.prolog.notices),
        about=about,
        model=ModelResult(
            model.method,
            model.link,
            model.base,
            queries,
            len(model.votes),
            write_model(task, model, queries, rules),
            outline(task, model, list(map(len, found.members))),
            written[len(votes) :],
            model.similarity.share if model.similarity else 0.0,
            fitted.importances,
        ),
    )


def rule_patterns(task: Task, model: Model) -> list[str]:
    """A text for each described rule that is the same in other folds' models."""
    names = task.prolog.ask("clause_patterns", [query.code for query in model.queries])
    has_class = task.train.kind == "class"
    return [
        repr((sorted((names[abs(n) - 1], n > 0) for n in own), has_class * int(np.argmax(outputs))))
        for own, outputs, _ in described_votes(model)
    ]
