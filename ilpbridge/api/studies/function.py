"""`ilpbridge.function`, and `ilpbridge.score_function` for what it once predicted."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ilpbridge.api.studies.calling import File, Some, paths_of, running
from ilpbridge.assess.observer import LoggingObserver, Observer
from ilpbridge.bio.run import Run
from ilpbridge.clock import StoppedError
from ilpbridge.diagnostics import IlpError
from ilpbridge.files import write_output

if TYPE_CHECKING:
    from ilpbridge.bio.function.result import Function, Hindsight
    from ilpbridge.bio.search.hits import Searcher

Aspect: TypeAlias = Literal["function", "process", "component"]


def function(
    proteome: File,
    classes: Some,
    *,
    database: Some = None,
    annotations: Some = None,
    hits: Some = None,
    structures: Some = None,
    searcher: "Searcher" = "jackhmmer",
    most_hits: int = 20,
    aspect: Aspect = "function",
    levels: int = 4,
    split: Literal["gene", "cluster"] = "gene",
    min_accuracy: float = 0.6,
    shuffle: bool = False,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    write_task: File | None = None,
    report: File | None = None,
    observer: Observer | None = None,
) -> "Function":
    """Learn and test rules for the genes' classes, and apply them to the genes that have none.

    The options are those of `ilpbridge function`.
    """
    from ilpbridge.bio.function.inputs import Files
    from ilpbridge.bio.function.study import Protocol, run_study
    from ilpbridge.bio.search.hits import Search

    lists = map(paths_of, (classes, database, annotations, hits, structures))
    files = Files(Path(proteome), *lists)
    chosen: dict[str, Any] = {
        "aspect": aspect,
        "levels": levels,
        "split": split,
        "min_accuracy": min_accuracy,
        "shuffle": shuffle,
        "seed": seed,
        "settings": dict(settings or {}),
    }
    protocol = Protocol(Search(searcher, rounds=1, most_hits=most_hits), **chosen)
    options = {"searcher": searcher, "most_hits": most_hits, **chosen}
    with running(files, options, jobs, timeout, write_task, report, observer) as run:
        try:
            found = run_study(files, protocol, run)
        except StoppedError:
            fix = "allow more with `--timeout`; finished searches are not repeated"
            raise IlpError("timeout", "time ran out before the rules were learned", fix) from None
    if report:
        from ilpbridge.report.page.function import function_page

        write_output(Path(report), function_page(found), found.recipe.inputs)
    return found


def score_function(
    predictions: File,
    proteome: File,
    classes: Some,
    *,
    aspect: Aspect = "function",
    observer: Observer | None = None,
) -> "Hindsight":
    """Score predictions that were saved as CSV against a later release of the `classes`."""
    from ilpbridge.bio.function.inputs import Files
    from ilpbridge.bio.function.later import score_later

    files = Files(Path(proteome), paths_of(classes))
    return score_later(files, Path(predictions), aspect, Run(observer or LoggingObserver()))
