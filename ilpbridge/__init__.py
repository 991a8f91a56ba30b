"""Inductive logic programming: readable rules from Prolog knowledge and examples.

The names in `__all__` load on first use, so that the command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = [
    "EnsembleClassifier",
    "EnsembleRegressor",
    "IlpError",
    "Observer",
    "Patterns",
    "Predictions",
    "QueryTransformer",
    "Result",
    "RuleClassifier",
    "RuleSetClassifier",
    "Session",
    "Theory",
    "TreeClassifier",
    "TreeRegressor",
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

if TYPE_CHECKING:
    from ilpbridge.api import (
        IlpError,
        Observer,
        Patterns,
        Predictions,
        Result,
        Session,
        Theory,
        cross_validate,
        folds,
        function,
        homology,
        learn,
        load,
        mine,
        on_cluster,
        predict,
        regulation,
        resume,
        score_function,
        within_memory,
    )
    from ilpbridge.api.estimators import (
        EnsembleClassifier,
        EnsembleRegressor,
        RuleClassifier,
        RuleSetClassifier,
        TreeClassifier,
        TreeRegressor,
    )
    from ilpbridge.api.transformer import QueryTransformer

# The first import of the package `learn` binds its name here, which must be the function's.
importlib.import_module("ilpbridge.learn")
del globals()["learn"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'ilpbridge' has no attribute '{name}'")
    is_estimator = name.endswith(("Classifier", "Regressor"))
    module = ".estimators" if is_estimator else ".transformer" if name == "QueryTransformer" else ""
    return getattr(importlib.import_module(f"ilpbridge.api{module}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
