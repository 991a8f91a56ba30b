"""How a caller follows a run."""

from ilpbridge.assess.result import RuleResult
from ilpbridge.diagnostics import Diagnostic


class Observer:
    """Hears how a run is going. This one does nothing about it."""

    def compiling(self) -> None:
        """The kernels are not in the cache yet."""

    def notice(self, diagnostic: Diagnostic) -> None:
        """Something about the task that the user should know."""

    def progress(self, stage: str, rules: list[RuleResult], covered: int, positives: int) -> None:
        """The best theory so far covers this many of the positives."""
