"""The study of gene regulation, from files to a result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ilpbridge.api.given import File, Some, paths_of
from ilpbridge.api.session import Session
from ilpbridge.assess.observer import LoggingObserver, Observer
from ilpbridge.assess.result import Result
from ilpbridge.bio.regulation import folder
from ilpbridge.bio.regulation.inputs import Files, read_inputs
from ilpbridge.bio.regulation.protocol import HoldOut, Predict, Protocol, divide
from ilpbridge.bio.regulation.study import Regulation, Step, baseline, influences, names_in
from ilpbridge.clock import Clock
from ilpbridge.cover.jit import load_kernels
from ilpbridge.diagnostics import Diagnostic, InputError
from ilpbridge.files import Scratch, check_outputs, hashes, write_new, write_output
from ilpbridge.jobs import count_jobs, map_jobs, time_for_each
from ilpbridge.learn.options import Method
from ilpbridge.task.settings import Assignment, resolve


class _Job(NamedTuple):
    main: Path
    settings: Mapping[str, Any]
    method: Method
    seed: int
    timeout: float | None


def regulation(
    expression: File,
    *,
    regulators: File,
    sites: File | Sequence[File],
    interactions: Some = None,
    categories: Some = None,
    names: File | None = None,
    conditions: File | None = None,
    method: Method = "tree",
    predict: Predict = "direction",
    threshold: float = 1.2,
    hold_out: HoldOut = "conditions",
    every: int = 5,
    first: int = 1,
    ablation: bool = True,
    write_task: File | None = None,
    report: File | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    observer: Observer | None = None,
) -> Regulation:
    """Learn when genes are up or down, and test that on held-out values.

    The options are the command's. The models of an ablation share `timeout` equally.
    """
    observer, settings, notices = observer or LoggingObserver(), settings or {}, list[Diagnostic]()
    protocol = Protocol(predict, threshold, hold_out, every, first)
    _check(method, settings)
    check_outputs(Path(report) if report else None)
    files = Files(
        Path(expression),
        Path(regulators),
        paths_of(sites),
        paths_of(interactions),
        paths_of(categories),
        Path(names) if names else None,
        Path(conditions) if conditions else None,
    )

    def notify(notice: Diagnostic) -> None:
        notices.append(notice)
        observer.notice(notice)

    observer.stage("Reading")
    inputs = read_inputs(files, notify)
    cells, sources = divide(inputs, protocol), folder.sources_of(inputs)
    chosen = [sources[:n] for n in range(len(sources), 0, -1)][: None if ablation else 1]
    n_jobs = count_jobs(jobs, len(chosen))
    share = time_for_each(timeout, len(chosen), n_jobs)
    with Scratch() as scratch:
        texts = folder.task_texts(inputs, protocol, cells)
        if write_task:
            write_new(Path(write_task), texts)
        mains = {f"{own[-1]}_added.b": folder.background(own, protocol) for own in chosen}
        write_new(scratch, texts | mains)
        del texts
        items = [_Job(Path(scratch, name), dict(settings), method, seed, share) for name in mains]
        progress = partial(observer.stage, "Learning models", n_all=len(items))
        load_kernels(observer.compiling, Clock())
        progress(0)
        written = sorted(scratch.iterdir())
        results = map_jobs(_learn, _prepare, items, n_jobs, progress, files=written)
    steps = [
        Step((*own,), x.test.accuracy) for own, x in zip(chosen, results, strict=True) if x.test
    ]
    asked = {
        "task": files.expression,
        **{name: given for name, given in list(files._asdict().items())[1:] if given},
        "method": method,
        **asdict(protocol),
        **({"settings": dict(settings)} if settings else {}),
        "seed": seed,
    }
    result = results[0]
    for notice in result.notices:
        if notice.code != "derived-determinations":  # which users of the folder need not write
            notify(notice)
    shown = {**result.recipe.settings, "train_pos": (folder.TRAINING,)}
    recipe = replace(result.recipe, options=asked, settings=shown, inputs=hashes(files.paths))
    status = "timeout" if any(each.status == "timeout" for each in results) else result.status
    result = replace(result, recipe=recipe, status=status, notices=notices)
    steps = [Step((), baseline(result)), *steps[::-1]]
    known = names_in(inputs)
    matches = inputs.expression.genes.matches
    found = Regulation(result, protocol, steps, influences(result, known), matches, known)
    if report:
        from ilpbridge.report.page.regulation import regulation_page  # slow to import

        write_output(Path(report), regulation_page(found), files.paths)
    return found


def _check(method: str, settings: Mapping[str, Any]) -> None:
    """Before the files are read."""
    resolve([Assignment(*each) for each in settings.items()], "aleph", lambda _: None)
    if method not in ("tree", "ensemble"):
        fix = "use `tree` or `ensemble`; for others, run `learn` on the `--write-task` folder"
        raise InputError("method", f"this study does not learn with `{method}`", fix)


def _prepare() -> Callable[[_Job], Result]:
    return _learn


def _learn(job: _Job) -> Result:
    settings = {**job.settings, "train_pos": str(job.main.with_name(folder.TRAINING))}
    with Session(job.main, settings=settings, observer=Observer()) as session:
        result = session.learn(method=job.method, seed=job.seed, timeout=job.timeout)
    if result.status == "interrupted":
        raise KeyboardInterrupt
    return result
