"""What is needed to repeat a run."""

import math
import platform
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from ilpbridge import __version__
from ilpbridge.task.task import Task

_LIBRARIES = ("clingo", "pyswip", "numba", "numpy", "pandas", "scikit-learn")


@dataclass(frozen=True, slots=True)
class Recipe:
    """`inputs` has the SHA-256 of each file that was read, as it was when the task loaded."""

    options: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[Path, str] = field(default_factory=dict)
    prolog_version: str = ""

    @classmethod
    def of(cls, task: Task) -> Self:
        """What a loaded task itself can tell."""
        settings = {name: value for name, value in asdict(task.settings).items() if name != "given"}
        with task.prolog.clock.overtime(math.inf):  # time may have run out just after loading
            return cls(settings=settings, prolog_version=task.prolog.ask("prolog_version"))

    @property
    def versions(self) -> dict[str, str]:
        from importlib.metadata import version  # slow to import

        own = {"ilpbridge": __version__, "Python": platform.python_version()}
        return own | {"SWI-Prolog": self.prolog_version} | {x: version(x) for x in _LIBRARIES}
