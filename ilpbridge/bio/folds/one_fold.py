"""One fold against its class: cross-validating, learning from all, and applying what is learned."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ilpbridge.assess.cross_validate import cross_validate
from ilpbridge.assess.folds import split_task
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.predict import Predictions, predict
from ilpbridge.assess.result import Result
from ilpbridge.assess.validation import Validation
from ilpbridge.bio import made
from ilpbridge.bio.folds.samples import Sample
from ilpbridge.bio.folds.strips import Strip, conditions_of, matched_strip, templates_in
from ilpbridge.bio.folds.task import MAIN, applying_texts, learning_texts
from ilpbridge.bio.secondary import Chain
from ilpbridge.clock import Clock
from ilpbridge.learn.model import Condition
from ilpbridge.learn.options import Options
from ilpbridge.task.task import Task

_MOST_RULES_DRAWN, _STRIPS_FOR_A_RULE, _MOST_NEW_STRIPS = 8, 3, 50


@dataclass(frozen=True, slots=True)
class Plan:
    """How every fold is learned."""

    options: Options
    settings: Mapping[str, Any]
    n_splits: int
    has_contacts: bool = False


class Job(NamedTuple):
    """The `new` domains are to be classified."""

    sample: Sample
    new: list[Chain]
    plan: Plan


class Match(NamedTuple):
    """A new domain that the rules accept. `rule` is numbered from 0, or is -1."""

    rule: int
    strip: Strip | None


class Drawing(NamedTuple):
    """The templates that a rule names, and the first domains that meet it."""

    templates: list[Strip]
    strips: list[Strip]


class FoldResult(NamedTuple):
    """`result` is learned from the whole sample, and its first rules have `drawings`.

    The sample's `domains` are in the order of `validation`. The first `n_domains` have the fold.
    """

    fold: str
    name: str
    domains: list[str]
    n_domains: int
    validation: Validation
    result: Result
    drawings: list[Drawing]
    matches: dict[str, Match]


def study_fold(timeout: float | None, job: Job) -> FoldResult:
    sample, plan = job.sample, job.plan
    options = replace(plan.options, advises=False)
    texts = learning_texts([sample], options.seed, has_contacts=plan.has_contacts)
    with made.in_folder(texts) as folder, made.opened(folder / MAIN, plan.settings) as opened:
        n_splits = min(plan.n_splits, len(sample.domains))
        splits = split_task(opened.current(Clock()), n_splits, None, options.seed)
        share = timeout and timeout / (n_splits + 1)
        found = cross_validate(
            opened, splits, options, None, share and share * n_splits, Observer()
        )
        assert isinstance(found, Validation)
        task = opened.fresh(Clock())
        task.prolog.clock = Clock(share)
        result = made.learned(task, options)
        task, chains = opened.current(Clock()), {x.name: x.chain for x in sample.domains}
        rules = conditions_of(task, result.theory)
        templates = {x: chains[x] for x in templates_in(task, [*itertools.chain(*rules)])}
        drawings = [
            _drawing(
                task, rule, sample.name, [*itertools.compress(chains.values(), met)], templates
            )
            for rule, met in zip(
                rules[:_MOST_RULES_DRAWN], _predicted(task, result).fired, strict=False
            )
        ]
    matches = _matches(job, result, templates) if job.new else {}
    n_own = len(sample.positives)
    return FoldResult(sample.fold, sample.name, [*chains], n_own, found, result, drawings, matches)


def _predicted(task: Task, result: Result) -> Predictions:
    found = predict(task, result.theory, Observer().compiling, by_prolog=False)
    assert isinstance(found, Predictions)
    return found


def _drawing(
    task: Task, rule: list[Condition], fold: str, met: list[Chain], templates: Mapping[str, Chain]
) -> Drawing:
    named = templates_in(task, rule)
    shown = [each for each in met if each.name not in named][:_STRIPS_FOR_A_RULE]
    return Drawing(
        [Strip.of(templates[name]) for name in named],
        [matched_strip(task, rule, fold, each, templates) for each in shown],
    )


def _matches(job: Job, result: Result, templates: Mapping[str, Chain]) -> dict[str, Match]:
    sample, new, plan = job
    texts = applying_texts(sample.name, new, [*templates.values()], has_contacts=plan.has_contacts)
    with (
        made.in_folder(texts) as folder,
        made.opened(folder / MAIN, plan.settings, is_applied=True) as opened,
    ):
        task = opened.current(Clock())
        found, rules, matches = _predicted(task, result), conditions_of(task, result.theory), {}
        for number, case in enumerate(np.flatnonzero(found.predicted).tolist()):
            rule, strip = int(found.rule[case]), None
            if number < _MOST_NEW_STRIPS and rule >= 0:
                strip = matched_strip(task, rules[rule], sample.name, new[case], templates)
            matches[new[case].name] = Match(rule, strip)
    return matches
