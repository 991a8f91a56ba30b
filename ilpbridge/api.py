"""Loading a task and learning from it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ilpbridge.assess.observer import Observer
from ilpbridge.assess.reprove import Assessor
from ilpbridge.assess.result import Result
from ilpbridge.clock import Clock, StoppedError
from ilpbridge.cover.jit import load_kernels
from ilpbridge.diagnostics import IlpError
from ilpbridge.learn.options import Options
from ilpbridge.learn.rules import learn_rules
from ilpbridge.learn.run import Rule
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.locate import locate
from ilpbridge.task.task import read_task

__all__ = ["Observer", "Options", "Result", "learn"]


def learn(
    path: Path,
    options: Options | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    test: Path | None = None,
    timeout: float | None = None,
    observer: Observer | None = None,
) -> Result:
    """Learn rules from the task at `path`, with `settings` overriding its own.

    After `timeout` seconds or a Ctrl-C, the result holds the best theory so far.
    It is an error if the task has not loaded by then.
    """
    clock = Clock(timeout)
    options, observer, location = options or Options(), observer or Observer(), locate(path)
    with Prolog(observer.notice, clock) as prolog:
        load_kernels(observer.compiling, clock)  # while Prolog starts
        with clock.catching_interrupt():
            try:
                task = read_task(prolog, location, settings or {}, test)
            except StoppedError:
                if clock.interrupted:
                    raise KeyboardInterrupt from None
                problem = "time ran out before the task had loaded"
                raise IlpError("timeout", problem, "allow more with `--timeout`") from None
            loaded, assessor = clock.seconds, Assessor(task)

            def on_theory(stage: str, rules: list[Rule]) -> None:
                covered = assessor.count_covered(rules)
                observer.progress(
                    stage, assessor.describe(rules), covered, int(task.train.labels.sum())
                )

            result = assessor.result(learn_rules(task, options, on_theory))
    return replace(result, load_seconds=loaded, learn_seconds=clock.seconds - loaded)
