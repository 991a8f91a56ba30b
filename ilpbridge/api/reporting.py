"""Choosing the web page for a result, and gathering what it shows."""

from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from ilpbridge.assess.patterns import Associations, Patterns
from ilpbridge.assess.predict import Predicted, Predictions, predict
from ilpbridge.assess.result import Result
from ilpbridge.assess.validation import Validated, Validation, ValueValidation
from ilpbridge.report.patterns import MOST_SHOWN
from ilpbridge.stats.fit import Fit
from ilpbridge.task.task import Task

if TYPE_CHECKING:
    from ilpbridge.api.session import Session

Reported: TypeAlias = Result | Validated | Patterns | Associations
# After a run is stopped, its report waits for no task that takes longer to load again.
_SECONDS_TO_RELOAD = 5


def page_for(session: "Session", result: Reported) -> str:
    from ilpbridge.report.page import render  # its libraries are slow to import

    if isinstance(result, Associations):
        return render.mining_page(session.in_english(result.patterns, MOST_SHOWN), result)
    if isinstance(result, Patterns):
        return render.mining_page(session.in_english(result, MOST_SHOWN), None)
    if isinstance(result, Validation):
        return render.validation_page(result)
    if isinstance(result, ValueValidation) or isinstance(result.train, Fit):
        return render.values_page(result)
    shown = (x if isinstance(x, Predictions) else None for x in _predictions(session, result))
    return render.learning_page(result, *shown)


def _predictions(session: "Session", result: Result) -> tuple[Predicted | None, Predicted | None]:
    """For the training and the test examples, unless they would delay a stopped run."""
    is_slow = not result.is_reproved or result.load_seconds > _SECONDS_TO_RELOAD
    if result.status in ("timeout", "interrupted") and is_slow:
        return None, None

    def proved(task: Task) -> Predicted:
        return predict(task, result.theory, lambda: None, by_prolog=True)

    task = session.current()
    # Sampled negatives and validation examples are not among the table's rows.
    has_others = task.settings.closed_world or task.holdout.valid is not None
    train = proved(task) if has_others else session.predict(result)
    if result.test is None:
        return train, None
    if session.loaded.prepared.tables:
        return train, session.predict(result, session.reading.get("test"))
    return train, proved(replace(task, train=task.test)) if task.test else None
