"""What is needed to repeat a run."""

import platform
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ilpbridge import __version__

_LIBRARIES = ("clingo", "pyswip", "numba", "numpy", "pandas", "scikit-learn")


@dataclass(frozen=True, slots=True)
class Recipe:
    """`inputs` has the SHA-256 of each file that was read, as it was when the task loaded."""

    options: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[Path, str] = field(default_factory=dict)
    prolog_version: str = ""

    @property
    def versions(self) -> dict[str, str]:
        from importlib.metadata import version  # slow to import

        own = {"ilpbridge": __version__, "Python": platform.python_version()}
        return own | {"SWI-Prolog": self.prolog_version} | {x: version(x) for x in _LIBRARIES}
