"""`ilpbridge.folds`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ilpbridge.api.given import several
from ilpbridge.api.studies.calling import File, Some, paths_of, running
from ilpbridge.assess.observer import Observer
from ilpbridge.diagnostics import InputError
from ilpbridge.files import write_output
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
    from ilpbridge.bio.folds.study import Files, run_study

    files = Files(*map(paths_of, (domains, labels, classify)))
    if not files.domains or splits < 2 or (top is not None and top < 1):
        problem = "`folds` needs a file of domains, at least 2 `splits`, and a `top` of at least 1"
        raise InputError("option", problem, "correct the call")
    plan = Plan(Options(method, seed=seed), dict(settings or {}), splits)
    options = {
        "fold": several(fold),
        "top": top and str(top),  # as text, or 1 would pass for the default of `learn --top`
        "method": method,
        "splits": splits,
        "settings": plan.settings,
        "timeout": timeout,
        "seed": seed,
    }
    with running(files, options, jobs, timeout, write_task, report, observer) as run:
        found = run_study(files, several(fold), top, plan, run)
    if report:
        from ilpbridge.report.page.folds import folds_page

        write_output(Path(report), folds_page(found), found.recipe.inputs)
    return found
