"""`ilpbridge.homology`."""

from pathlib import Path
from typing import TYPE_CHECKING

from ilpbridge.api.studies.calling import File, Some, path_of, paths_of, running
from ilpbridge.assess.observer import Observer
from ilpbridge.files import write_output
from ilpbridge.jobs import expecting_jobs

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

    files = Files(
        queries=Path(queries),
        database=paths_of(database),
        annotations=paths_of(annotations),
        map=path_of(map),
        truth=paths_of(truth),
        hits=paths_of(hits),
        structures=paths_of(structures),
        ontology=path_of(ontology),
    )
    protocol = Protocol(Search(searcher, rounds, sure, twilight), weight, seed)
    searched = {} if hits else {"searcher": searcher, "rounds": rounds}
    options = {"sure": sure, "twilight": twilight, "seed": seed, **searched, "weight": weight}
    with (
        running(files, options, jobs, timeout, write_task, report, observer) as run,
        expecting_jobs(1 if hits else jobs, "ilpbridge.bio.search.run"),
    ):
        found = run_study(files, protocol, run)
    if report:
        from ilpbridge.report.page.homology import homology_page

        write_output(Path(report), homology_page(found), found.recipe.inputs)
    return found
