"""`ilpbridge.folds`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ilpbridge.api.given import File, Some, paths_of, several
from ilpbridge.assess.observer import LoggingObserver, Observer
from ilpbridge.diagnostics import InputError
from ilpbridge.files import check_writable, write_output
from ilpbridge.learn.options import Method, Options

if TYPE_CHECKING:
    from ilpbridge.bio.folds.result import FoldStudy


def folds(
    domains: Some,
    *,
    labels: Some = None,
    fold: str | Sequence[str] | None = None,
    top: int | None = None,
    classify: Some = None,
    method: Method | None = None,
    splits: int = 10,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    write_task: File | None = None,
    report: File | None = None,
    observer: Observer | None = None,
) -> "FoldStudy":
    """Learn and cross-validate rules for each `fold`, and the `top` largest of classes a to d.

    The options are those of `ilpbridge folds`.
    """
    from ilpbridge.bio.folds.one_fold import Plan
    from ilpbridge.bio.folds.study import Request, run_study

    given, label_files, new = map(paths_of, (domains, labels, classify))
    if not given or splits < 2 or (top is not None and top < 1):
        problem = "`folds` needs a file of domains, at least 2 `splits`, and a `top` of at least 1"
        raise InputError("option", problem, "correct the call")
    if report:
        check_writable(Path(report))
    folder = None if write_task is None else Path(write_task)
    found = run_study(
        Request(given, label_files, new, several(fold), top, folder),
        Plan(Options(method, seed=seed), dict(settings or {}), splits, timeout, jobs),
        observer or LoggingObserver(),
    )
    asked = {
        "task": given[0],
        "more": given[1:],
        "labels": label_files,
        "fold": several(fold),
        "top": top and str(top),  # as text, or 1 would pass for the default of `learn --top`
        "classify": new,
        "method": method,
        "splits": splits,
        "settings": settings,
        "timeout": timeout,
    }
    options = {name: value for name, value in asked.items() if value}
    found = replace(found, recipe=replace(found.recipe, options=options | {"seed": seed}))
    if report:
        from ilpbridge.report.page.folds import folds_page

        write_output(Path(report), folds_page(found), found.recipe.inputs)
    return found
