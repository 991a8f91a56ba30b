"""The task that a study makes: its Prolog programs, loading it, and learning from it."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from ilpbridge.assess.any_theory import learn_theory
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.result import Result
from ilpbridge.diagnostics import Notify
from ilpbridge.files import Scratch, write_new
from ilpbridge.learn.options import Options
from ilpbridge.task.locate import Location
from ilpbridge.task.opened import OpenTask, Source
from ilpbridge.task.settings import Assignment, resolve
from ilpbridge.task.task import Task


def program(*names: str) -> str:
    """The text of these files of `prolog/bio/`, one after another."""
    folder = files("ilpbridge") / "prolog" / "bio"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def check_settings(settings: Mapping[str, Any]) -> None:
    """So that a bad one is refused before the study's long work, and not after it."""
    resolve([Assignment(*each) for each in settings.items()], "aleph", Observer().notice)


@contextmanager
def in_folder(texts: Mapping[str, str], folder: Path | None = None) -> Iterator[Path]:
    """The folder that now holds these files: the one that is given, or else one for the while."""
    with Scratch() as scratch:
        folder = (folder or scratch).resolve()
        write_new(folder, texts)
        del texts  # Prolog may need the room
        yield folder


def opened(
    main: Path, settings: Mapping[str, Any], notify: Notify | None = None, **source: Any
) -> closing[OpenTask]:
    """The other options are those of `Source`."""
    location = Location(main, "aleph", is_made=True)
    return closing(OpenTask(Source(location, settings, **source), notify or Observer().notice))


def learned(task: Task, options: Options) -> Result:
    """Within the task's clock. A study has no use for a theory that Ctrl-C has cut short."""
    recipe, clock = Recipe.of(task), task.prolog.clock
    started = clock.seconds
    with clock.catching_interrupt():
        result = learn_theory(task, options, Observer())
    if clock.interrupted:
        raise KeyboardInterrupt
    return replace(
        result, recipe=recipe, load_seconds=started, learn_seconds=clock.seconds - started
    )
