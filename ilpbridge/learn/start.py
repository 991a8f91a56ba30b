"""Setting up a run: its examples, their coverage, and the criteria."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.coverage import Coverage
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.learn.options import Options
from ilpbridge.learn.positive_only import add_random_examples
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.scores import COMPRESSION, COVERAGE, criteria_from
from ilpbridge.solvers.prolog import place_from
from ilpbridge.task.task import Task


def start_run(task: Task, options: Options, on_theory: Callable[[str, list[Rule]], None]) -> Run:
    labels, settings = task.train.labels, task.settings
    is_positive_only = bool(labels.all()) and options.search != "exhaustive"
    if is_positive_only:
        labels = np.append(
            labels, np.zeros(add_random_examples(task, options.seed), dtype=np.bool_)
        )
        if settings.evalfn != "user":
            settings = replace(settings, evalfn="posonly")
    by_prolog = options.engine == "prolog" or not task.train.ground
    coverage = Coverage(task, labels, by_prolog=by_prolog, tick=task.prolog.clock.check)
    positives, negatives = coverage.positives, coverage.negatives
    _check_heads(task, coverage)
    if task.defines_target:
        given = coverage.prove_together([], positives | negatives).proved
        positives, negatives = positives & ~given, negatives & ~given
    criteria = criteria_from(settings, bits.count(positives), bits.count(negatives))
    if options.noisy or is_positive_only:
        criteria = criteria.without_noise_limits()
    if options.noisy and criteria.evalfn == COVERAGE:
        criteria = criteria._replace(evalfn=COMPRESSION)
    is_exact = task.dialect == "popper" and not options.noisy and "noise" not in settings.given
    criteria = criteria.exact() if is_exact else criteria
    return Run(task, coverage, criteria, positives, negatives, options.seed, on_theory, is_exact)


def _check_heads(task: Task, coverage: Coverage) -> None:
    strays = bits.members(
        coverage.positives & ~np.bitwise_or.reduce(list(coverage.examples_of.values()))
    )
    if strays:
        ((text, place),) = task.prolog.ask("example_texts", strays[:1])
        more = f" and {len(strays) - 1:,} more positives" * (len(strays) > 1)
        message = f"no head mode fits `{text}`{more}"
        fix = "correct the example or the `modeh`"
        task.prolog.notify(Diagnostic("warning", "no-head-mode", message, fix, place_from(place)))
