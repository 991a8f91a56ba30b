"""A model's `Result`."""

import math
from dataclasses import replace

import numpy as np

from ilpbridge.assess.covers import undecided
from ilpbridge.assess.decision import class_names
from ilpbridge.assess.models.program import write_model
from ilpbridge.assess.models.truths import apply_model
from ilpbridge.assess.models.wording import query_texts, worded
from ilpbridge.assess.result import ModelResult, Result, RuleResult
from ilpbridge.diagnostics import IlpError
from ilpbridge.learn.model import Fitted, Model, Vote
from ilpbridge.logic.clauses import Clause, Literal, total_size
from ilpbridge.stats.confusion import Confusion
from ilpbridge.task.examples import actual_classes
from ilpbridge.task.task import Task

MOST_DESCRIBED = 100


def described_votes(model: Model) -> tuple[Vote, ...]:
    """An ensemble has too many rules to read, so only its most important are put into words."""
    return model.votes[:MOST_DESCRIBED] if model.method == "ensemble" else model.votes


def model_result(task: Task, fitted: Fitted, *, by_prolog: bool, is_given: bool = False) -> Result:
    """A stopped run is given the time that this takes."""
    clock = task.prolog.clock
    if not task.prolog.alive:
        if clock.interrupted:
            raise KeyboardInterrupt
        problem = "time ran out inside a background goal, before there was a model"
        raise IlpError("timeout", problem, "allow more with `--timeout`")
    status = "given" if is_given else "best-found"
    if fitted.was_stopped:
        status = "interrupted" if clock.interrupted else "timeout"
    with clock.overtime(math.inf):
        return _result(task, fitted, status, by_prolog=by_prolog)


def _result(task: Task, fitted: Fitted, status: str, *, by_prolog: bool) -> Result:
    model, width, names = fitted.model, task.atoms_per_case, class_names(task)
    found = apply_model(task, model, task.train, lambda: None, by_prolog=by_prolog)
    actual, predicted = actual_classes(task.train.labels, width), found.sums.argmax(axis=1)
    train, test = Confusion.of(actual, predicted, names), None
    if task.test:
        tested = apply_model(task, model, task.test, lambda: None, by_prolog=True)
        test = Confusion.of(actual_classes(task.test.labels, width), tested.sums.argmax(1), names)
    votes, rules = described_votes(model), []
    for rule, vote, cases in zip(worded(task, model, votes), votes, found.members, strict=False):
        n_right = int(np.count_nonzero(actual[cases] == np.argmax(vote.outputs)))
        rules.append(replace(rule, positives=n_right, negatives=len(cases) - n_right))
    texts = query_texts(task, model.queries)
    queries = [RuleResult(literals, 0, 0) for literals in texts]
    heads = [Clause(Literal(each.mode.relation, (*each.columns,))) for each in task.language.heads]
    missed = np.flatnonzero((actual != predicted) & (actual >= (width == 1)))
    return Result(
        rules=rules,
        train=train,
        test=test,
        cost=total_size(model.queries) + train.total - train.correct,
        uncovered=task.case_texts(missed.tolist()),
        status=status,
        limits=sorted({*fitted.limits, *undecided(task)}),
        search=model.method,
        preamble=task.prolog.ask("preamble", [each.code for each in (*heads, *model.queries)]),
        notices=list(task.prolog.notices),
        about={"classes": list(task.classes)},
        model=ModelResult(
            model.method,
            model.link,
            model.base,
            queries,
            len(model.votes),
            write_model(task, model, queries, rules),
        ),
    )


def rule_patterns(task: Task, model: Model) -> list[str]:
    """A text for each described rule that is the same in other folds' models."""
    names = task.prolog.ask("clause_patterns", [query.code for query in model.queries])
    return [
        repr((sorted((names[abs(n) - 1], n > 0) for n in own), int(np.argmax(outputs))))
        for own, outputs in described_votes(model)
    ]
