"""The public functions. Each loads a task, does one thing with it, and closes it."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Unpack

from ilpbridge.api.given import Examples, Given, Reading
from ilpbridge.api.saved import Saved
from ilpbridge.api.session import Session, TheoryLike
from ilpbridge.api.studies.folds import folds
from ilpbridge.api.studies.function import function, score_function
from ilpbridge.api.studies.homology import homology
from ilpbridge.api.studies.regulation import regulation
from ilpbridge.assess.estimates import Estimates
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.patterns import Patterns
from ilpbridge.assess.predict import Predicted, Predictions
from ilpbridge.assess.result import Result
from ilpbridge.assess.theory import Theory
from ilpbridge.assess.validation import Validated, Validation, ValueValidation
from ilpbridge.diagnostics import IlpError
from ilpbridge.jobs import on_cluster
from ilpbridge.memory import within_memory

__all__ = [
    "Estimates",
    "IlpError",
    "Observer",
    "Patterns",
    "Predictions",
    "Result",
    "Session",
    "Theory",
    "Validation",
    "ValueValidation",
    "cross_validate",
    "folds",
    "function",
    "homology",
    "learn",
    "load",
    "mine",
    "on_cluster",
    "predict",
    "regulation",
    "resume",
    "score_function",
    "within_memory",
]


def load(task: Given, **reading: Unpack[Reading]) -> Session:
    """Open a task's folder, stem or file, a table or a folder of tables, or DataFrames."""
    session = Session(task, **reading)
    session.current()
    return session


def resume(path: str | Path, **reading: Unpack[Reading]) -> Session:
    """Open what `Session.save` or the shell saved. Options that are given override its own."""
    saved = Saved.read(Path(path))
    session = load(saved.task, **saved.overridden(reading))
    session.restore(saved)
    return session


def learn(task: "Given | Session", **options: Any) -> Result:
    """Learn rules. The options are those of `load` and of `Session.learn`."""
    with _session(task, options) as session:
        return session.learn(**options)


def cross_validate(
    task: "Given | Session", folds: int | str | Path = 10, **options: Any
) -> Validated:
    """The options are those of `load` and of `Session.cross_validate`."""
    with _session(task, options) as session:
        return session.cross_validate(folds, **options)


def mine(task: "Given | Session", **options: Any) -> Patterns:
    """Find the frequent queries. The options are those of `load` and of `Session.mine`."""
    with _session(task, options) as session:
        return session.mine(**options)


def predict(
    theory: TheoryLike, task: Given, examples: "Examples | None" = None, **reading: Unpack[Reading]
) -> Predicted:
    """Label the task's examples, or other `examples` about its background."""
    with Session(task, theory=theory, examples=examples, **reading) as session:
        return session.predict()


def _session(task: "Given | Session", options: dict[str, Any]) -> AbstractContextManager[Session]:
    """Takes the options for reading out of `options`."""
    if isinstance(task, Session):
        return nullcontext(task)
    return Session(task, **{n: options.pop(n) for n in Reading.__annotations__ if n in options})
