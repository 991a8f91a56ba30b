"""From the options that every study takes to its `Run`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ilpbridge.api.given import several
from ilpbridge.assess.observer import LoggingObserver, Observer
from ilpbridge.bio.run import Run
from ilpbridge.cores import on_cores
from ilpbridge.files import check_outputs

File: TypeAlias = str | os.PathLike[str]
Some: TypeAlias = File | Sequence[File] | None


def path_of(given: File | None) -> Path | None:
    return Path(given) if given else None


def paths_of(given: Some) -> list[Path]:
    return [Path(each) for each in several(given)]


@contextmanager
def running(
    files: NamedTuple,
    options: Mapping[str, Any],
    jobs: int | None,
    timeout: float | None,
    write_task: File | None,
    report: File | None,
    observer: Observer | None,
) -> Iterator[Run]:
    """The first of the `files` is the command's argument. The rest are named as its options are."""
    check_outputs(path_of(report))
    (_, argument), *named = files._asdict().items()
    task, *more = several(argument)
    asked = {"task": task, "more": more, **dict(named), **options}
    asked = {name: value for name, value in asked.items() if value not in (None, [], (), {})}
    with on_cores(jobs):
        yield Run(observer or LoggingObserver(), timeout, path_of(write_task), asked)
