"""Learning from each fold's training part, and predicting its held-out part."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ilpbridge.assess.any_theory import learn_theory, theory_patterns
from ilpbridge.assess.estimates import Estimates
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.predict import Predicted, Predictions, predict
from ilpbridge.assess.result import Result
from ilpbridge.assess.validation import Validated, Validation, ValueValidation
from ilpbridge.clock import Clock
from ilpbridge.cover.jit import load_kernels
from ilpbridge.jobs import count_jobs, map_jobs, time_for_each
from ilpbridge.learn.options import Options
from ilpbridge.stats.splits import Split
from ilpbridge.task.holdout import Holdout
from ilpbridge.task.opened import OpenTask, Source


class _Job(NamedTuple):
    split: Split
    options: Options
    timeout: float | None
    group: str | None


class _Fold(NamedTuple):
    result: Result
    patterns: list[str]
    held_out: Predicted


def cross_validate(
    opened: OpenTask,
    splits: list[Split],
    options: Options,
    jobs: int | None,
    timeout: float | None,
    observer: Observer,
    group: str | None = None,
) -> Validated:
    """The folds share `timeout` equally. Any tuning inside them keeps to the `group` too."""
    n_jobs = count_jobs(jobs, len(splits), opened.hashes)
    share = time_for_each(timeout, len(splits), n_jobs)
    folds = map_jobs(
        partial(_run_fold, opened),
        partial(_prepare, opened.pinned()),
        [_Job(split, replace(options, advises=False, top=1), share, group) for split in splits],
        n_jobs,
        lambda n_done: observer.folds_done(n_done, len(splits)),
        files=opened.hashes,
    )
    notices = list(dict.fromkeys(each for fold in folds for each in fold.result.notices))
    for notice in notices:
        observer.notice(notice)
    order = np.argsort(np.concatenate([split.test for split in splits]))
    texts = [text for fold in folds for text in fold.held_out.examples]
    texts = [texts[each] for each in order]
    fold_of = np.repeat(range(len(splits)), [len(split.test) for split in splits])[order]
    shared = [fold.result for fold in folds], [fold.patterns for fold in folds], fold_of, notices
    if estimates := [fold.held_out for fold in folds if isinstance(fold.held_out, Estimates)]:
        return ValueValidation(*shared, Estimates.pooled(estimates, texts, order))
    parts = [fold.held_out for fold in folds if isinstance(fold.held_out, Predictions)]
    pooled = {
        name: np.concatenate([getattr(part, name) for part in parts])[order]
        for name in ("predicted", "probabilities", "rule", "actual")
    }
    nothing = np.zeros((0, 0, 1), bool)
    return Validation(*shared, Predictions(texts, parts[0].classes, fired_for=nothing, **pooled))


def warm_up() -> None:
    load_kernels(Observer().compiling, Clock())


def _prepare(source: Source) -> Callable[[_Job], _Fold]:
    opened = OpenTask(source, Observer().notice)
    warm_up()
    opened.current(Clock())
    return partial(_run_fold, opened)


def _run_fold(opened: OpenTask, job: _Job) -> _Fold:
    task = replace(opened.fresh(Clock(), job.split.train), holdout=Holdout(group=job.group))
    clock = task.prolog.clock = Clock(job.timeout)
    with clock.catching_interrupt():  # raised inside a kernel's callback, it would be lost
        result = learn_theory(task, job.options, Observer())
    if clock.interrupted:
        raise KeyboardInterrupt
    task, theory = opened.current(Clock(), job.split.test), result.theory
    held_out = predict(task, theory, Observer().compiling, by_prolog=job.options.engine == "prolog")
    patterns = theory_patterns(task, theory)
    notices = list(dict.fromkeys([*result.notices, *task.prolog.notices]))
    return _Fold(replace(result, test=held_out.figures, notices=notices), patterns, held_out)
