"""One fold against its class: cross-validating, learning from all, and applying what is learned."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ilpbridge.assess.any_theory import learn_theory
from ilpbridge.assess.cross_validate import cross_validate
from ilpbridge.assess.folds import split_task
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.predict import Predictions, predict
from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.result import Result
from ilpbridge.assess.validation import Validation
from ilpbridge.bio.folds.samples import Sample
from ilpbridge.bio.folds.strips import Strip, matched_strip, tests_of
from ilpbridge.bio.folds.task import MAIN, applying_texts, draw_templates, learning_texts
from ilpbridge.bio.secondary import Chain
from ilpbridge.clock import Clock
from ilpbridge.files import write_new
from ilpbridge.learn.options import Options
from ilpbridge.logic.terms import encode
from ilpbridge.task.locate import Location
from ilpbridge.task.opened import OpenTask, Source
from ilpbridge.task.task import Task

MOST_RULES_DRAWN, _STRIPS_FOR_A_RULE, _MOST_NEW_STRIPS = 8, 3, 50


@dataclass(frozen=True, slots=True)
class Plan:
    """How every fold is learned."""

    options: Options
    settings: Mapping[str, Any]
    n_splits: int
    timeout: float | None
    jobs: int | None
    has_contacts: bool = False


class Job(NamedTuple):
    """The `new` domains are to be classified."""

    sample: Sample
    new: list[Chain]
    plan: Plan


class Match(NamedTuple):
    """A new domain that the rules accept. `rule` is numbered from 0, or is -1.

    `probability` is that of the fold, if the domain is of the fold's class.
    """

    probability: float
    rule: int
    strip: Strip | None


class FoldResult(NamedTuple):
    """`result` is learned from the whole sample, whose `domains` are in the order of `validation`.

    For each of its first rules, `strips` has some of the fold's domains that meet it, after the
    `templates` that it names.
    """

    fold: str
    name: str
    domains: list[str]
    n_domains: int
    validation: Validation
    result: Result
    strips: list[list[Strip]]
    templates: list[list[Strip]]
    matches: dict[str, Match]


def study_fold(job: Job) -> FoldResult:
    sample, plan, quiet = job.sample, job.plan, Observer()
    options = replace(plan.options, advises=False)
    texts = learning_texts([sample], options.seed, has_contacts=plan.has_contacts)
    with _opened(texts, plan.settings, is_applied=False) as opened:
        n_splits = min(plan.n_splits, len(sample.domains))
        splits = split_task(opened.current(Clock()), n_splits, None, options.seed)
        share = plan.timeout and plan.timeout / (n_splits + 1)
        found = cross_validate(
            opened, splits, options, plan.jobs, share and share * n_splits, quiet
        )
        assert isinstance(found, Validation)
        result = _learned(opened, options, share)
        templates = {
            each.name: each
            for each in draw_templates([sample], options.seed)
            if encode(each.name) in result.theory.text
        }
        strips = _strips(opened.current(Clock()), sample, result, templates)
    named = [
        [Strip.of(each) for name, each in templates.items() if f" {encode(name)}," in rule.text]
        for rule in result.rules[:MOST_RULES_DRAWN]
    ]
    matches = _matches(job, result, templates) if job.new else {}
    domains = [each.name for each in sample.domains]
    return FoldResult(
        sample.fold,
        sample.name,
        domains,
        len(sample.positives),
        found,
        result,
        strips,
        named,
        matches,
    )


@contextmanager
def _opened(
    texts: Mapping[str, str], settings: Mapping[str, Any], *, is_applied: bool
) -> Iterator[OpenTask]:
    with tempfile.TemporaryDirectory(prefix="ilpbridge-") as folder:
        write_new(Path(folder), texts)
        location = Location(Path(folder).resolve() / MAIN, "aleph", is_made=True)
        source = Source(location, settings, is_applied=is_applied)
        with closing(OpenTask(source, Observer().notice)) as opened:
            yield opened


def _learned(opened: OpenTask, options: Options, timeout: float | None) -> Result:
    task = opened.fresh(Clock())
    settings = {name: value for name, value in asdict(task.settings).items() if name != "given"}
    recipe = Recipe({}, settings, {}, task.prolog.ask("prolog_version"))
    clock = task.prolog.clock = Clock(timeout)
    with clock.catching_interrupt():
        result = learn_theory(task, options, Observer())
    if clock.interrupted:
        raise KeyboardInterrupt
    return replace(result, recipe=recipe, learn_seconds=clock.seconds)


def _predicted(task: Task, result: Result) -> Predictions:
    found = predict(task, result.theory, Observer().compiling, by_prolog=False)
    assert isinstance(found, Predictions)
    return found


def _strips(
    task: Task, sample: Sample, result: Result, templates: Mapping[str, Chain]
) -> list[list[Strip]]:
    fired, strips = _predicted(task, result).fired[:MOST_RULES_DRAWN], []
    for covered, tests in zip(fired, tests_of(task, result.theory), strict=False):
        # A weighted rule may speak against the fold, and meet none of its domains.
        met = [x.chain for x, is_met in zip(sample.domains, covered, strict=True) if is_met]
        shown = [each for each in met if each.name not in templates][:_STRIPS_FOR_A_RULE]
        strips.append([matched_strip(task, tests, sample.name, x, templates) for x in shown])
    return strips


def _matches(job: Job, result: Result, templates: Mapping[str, Chain]) -> dict[str, Match]:
    sample, new, plan = job
    texts = applying_texts(sample.name, new, [*templates.values()], has_contacts=plan.has_contacts)
    with _opened(texts, plan.settings, is_applied=True) as opened:
        task = opened.current(Clock())
        found, tests, matches = _predicted(task, result), tests_of(task, result.theory), {}
        # The sample had far fewer of the class's other domains than there are.
        against, own = (found.probabilities * [sample.n_others / len(sample.negatives), 1]).T
        for number, case in enumerate(np.flatnonzero(found.predicted).tolist()):
            rule, strip = int(found.rule[case]), None
            if number < _MOST_NEW_STRIPS and rule >= 0:
                strip = matched_strip(task, tests[rule], sample.name, new[case], templates)
            matches[new[case].name] = Match(own[case] / (own[case] + against[case]), rule, strip)
    return matches
