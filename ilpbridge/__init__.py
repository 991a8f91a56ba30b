"""Inductive logic programming: readable rules from Prolog knowledge and examples.

The names in `__all__` load on first use, so that the command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = [
    "IlpError",
    "Observer",
    "Predictions",
    "Result",
    "RuleClassifier",
    "Session",
    "Theory",
    "cross_validate",
    "learn",
    "load",
    "predict",
    "resume",
]

if TYPE_CHECKING:
    from ilpbridge.api import (
        IlpError,
        Observer,
        Predictions,
        Result,
        Session,
        Theory,
        cross_validate,
        learn,
        load,
        predict,
        resume,
    )
    from ilpbridge.api.estimators import RuleClassifier

# The first import of the package `learn` binds its name here, which must be the function's.
importlib.import_module("ilpbridge.learn")
del globals()["learn"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'ilpbridge' has no attribute '{name}'")
    module = "ilpbridge.api.estimators" if name == "RuleClassifier" else "ilpbridge.api"
    return getattr(importlib.import_module(module), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
