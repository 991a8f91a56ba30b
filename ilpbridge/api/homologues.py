"""`ilpbridge.homology`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ilpbridge.api.given import File, Some, paths_of
from ilpbridge.assess.observer import LoggingObserver, Observer
from ilpbridge.assess.recipe import Recipe
from ilpbridge.clock import Clock
from ilpbridge.cores import on_cores
from ilpbridge.files import check_writable, hashes, write_output

if TYPE_CHECKING:
    from ilpbridge.bio.homology.result import Homology
    from ilpbridge.bio.search.hits import Searcher


def homology(
    queries: File,
    database: Some,
    annotations: Some = None,
    *,
    map: File | None = None,
    truth: Some = None,
    hits: Some = None,
    structures: Some = None,
    ontology: File | None = None,
    searcher: "Searcher" = "jackhmmer",
    rounds: int = 3,
    sure: float = 0.0005,
    twilight: float = 10.0,
    weight: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    write_task: File | None = None,
    report: File | None = None,
    observer: Observer | None = None,
) -> "Homology":
    """Search for each query's homologues, and re-rank the doubtful hits by rules from the sure.

    The options are those of `ilpbridge homology`.
    """
    from ilpbridge.bio.homology.inputs import Files
    from ilpbridge.bio.homology.study import Protocol, run_study
    from ilpbridge.bio.search.hits import Search

    clock = Clock(timeout)
    files = Files(
        queries=Path(queries),
        database=paths_of(database),
        annotations=paths_of(annotations),
        map=_path(map),
        truth=paths_of(truth),
        hits=paths_of(hits),
        structures=paths_of(structures),
        ontology=_path(ontology),
    )
    protocol = Protocol(Search(searcher, rounds, sure, twilight), weight, seed)
    if report:
        check_writable(Path(report))
    with on_cores(jobs):
        found = run_study(
            files, protocol, _path(write_task), jobs, observer or LoggingObserver(), clock
        )
    given = {name: getattr(files, name) for name in Files.__slots__[1:] if getattr(files, name)}
    options = {"task": files.queries, **given, "sure": sure, "twilight": twilight, "seed": seed}
    options |= {} if hits else {"searcher": searcher, "rounds": rounds}
    options |= {} if weight is None else {"weight": weight}
    found = replace(found, recipe=Recipe(options, inputs=hashes(files.paths)))
    if report:
        from ilpbridge.report.page.homology import homology_page

        write_output(Path(report), homology_page(found), files.paths)
    return found


def _path(given: File | None) -> Path | None:
    return None if given is None else Path(given)
