"""`ilpbridge.regulation`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ilpbridge.api.studies.calling import File, Some, path_of, paths_of, running
from ilpbridge.assess.observer import Observer
from ilpbridge.files import write_output
from ilpbridge.learn.options import Method, Options

if TYPE_CHECKING:
    from ilpbridge.bio.regulation.protocol import HoldOut, Predict
    from ilpbridge.bio.regulation.result import Regulation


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
    predict: "Predict" = "direction",
    threshold: float = 1.2,
    hold_out: "HoldOut" = "conditions",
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
) -> "Regulation":
    """Learn when genes are up or down, and test that on held-out values.

    The options are the command's. The models of an ablation share `timeout` equally.
    """
    from ilpbridge.bio.regulation.inputs import Files
    from ilpbridge.bio.regulation.protocol import Protocol
    from ilpbridge.bio.regulation.study import run_study

    files = Files(
        Path(expression),
        Path(regulators),
        paths_of(sites),
        paths_of(interactions),
        paths_of(categories),
        path_of(names),
        path_of(conditions),
    )
    protocol, settings = Protocol(predict, threshold, hold_out, every, first), dict(settings or {})
    options = {"method": method, **asdict(protocol), "settings": settings, "seed": seed}
    with running(files, options, jobs, timeout, write_task, report, observer) as run:
        learning = Options(method, seed=seed)
        found = run_study(files, protocol, learning, settings, run, ablation=ablation)
    if report:
        from ilpbridge.report.page.regulation import regulation_page

        write_output(Path(report), regulation_page(found), found.recipe.inputs)
    return found
