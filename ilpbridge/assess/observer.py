"""How a caller follows a run."""

import logging
from typing import TYPE_CHECKING

from ilpbridge.diagnostics import Diagnostic

if TYPE_CHECKING:
    from ilpbridge.assess.result import RuleResult

COMPILING = "Compiling the search kernels. This takes a minute or two, on the first run only."
_LOG = logging.getLogger("ilpbridge")


class Observer:
    """Hears how a run is going. This one does nothing about it."""

    def compiling(self) -> None:
        """The kernels are not in the cache yet."""

    def notice(self, diagnostic: Diagnostic) -> None:
        """Something about the task that the user should know."""

    def progress(self, stage: str, rules: "list[RuleResult]", covered: int, positives: int) -> None:
        """The best theory so far covers this many of the positives."""

    def folds_done(self, n_done: int, n_folds: int) -> None:
        """So many folds of a cross-validation are done."""

    def stage(self, what: str, n_done: int = 0, n_all: int = 0) -> None:
        """A stage of a study has begun, or has done so many of its items."""

    def level_done(self, length: int, n_queries: int) -> None:
        """There are this many frequent queries of up to `length` literals."""


class LoggingObserver(Observer):
    """Passes each notice once to the logger `ilpbridge`, which by default prints warnings."""

    def __init__(self) -> None:
        self._seen: set[Diagnostic] = set()

    def compiling(self) -> None:
        _LOG.warning(COMPILING)

    def notice(self, diagnostic: Diagnostic) -> None:
        if diagnostic not in self._seen:
            self._seen.add(diagnostic)
            self.show(diagnostic)

    def show(self, diagnostic: Diagnostic) -> None:
        _LOG.log(logging.INFO if diagnostic.level == "note" else logging.WARNING, "%s", diagnostic)
