"""The scikit-learn estimators."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
)

from ilpbridge.api.given import Given, Labelled, Reading
from ilpbridge.api.rows import RowReader, atoms_in
from ilpbridge.api.session import Session
from ilpbridge.assess.estimates import Estimates
from ilpbridge.assess.predict import Predictions
from ilpbridge.learn.options import Engine, Method, Search
from ilpbridge.task.tables.read import read_tables
from ilpbridge.task.tables.target import read_labels
from ilpbridge.task.tables.unlabelled import EXAMPLES

_OPTIONS = ("search", "noisy", "engine", "jobs", "timeout", "seed")


class _Learner(RowReader):
    _method: ClassVar[Method]

    def __init__(
        self,
        task: str | os.PathLike[str] | None = None,
        *,
        related: Mapping[str, pd.DataFrame] | None = None,
        background: Sequence[str | os.PathLike[str]] = (),
        key: str | None = None,
        ignore: Sequence[str] = (),
        settings: Mapping[str, Any] | None = None,
        engine: Engine = "auto",
        jobs: int | None = None,
        timeout: float | None = None,
        seed: int = 0,
        trust: bool = False,
    ) -> None:
        self.task, self.related, self.background = task, related, background
        self.key, self.ignore, self.settings = key, ignore, settings
        self.engine, self.jobs, self.timeout = engine, jobs, timeout
        self.seed, self.trust = seed, trust

    def _with_target(self, X: Any, y: Any, cells: NDArray[Any]) -> tuple[Given, Reading]:  # noqa: N803
        """The tables, with the cells in a column that is named after `y`."""
        name, frame = str(getattr(y, "name", None) or "class"), self._frame(X, reset=True)
        while name.casefold() in map(str.casefold, frame.columns):
            name = f"is {name}"
        return self._tables(frame.assign(**{name: cells})), {"target": f"{EXAMPLES}.{name}"}

    def _learn(self, given: Given, reading: Reading, examples: Labelled | None = None) -> Self:
        options = {n: x for n, x in self.get_params(deep=False).items() if n in _OPTIONS}
        with Session(given, examples=examples, **self._reading() | reading) as session:
            self.result_ = session.learn(method=self._method, **options)
        return self

    def _predictions(self, X: Any) -> Predictions | Estimates:  # noqa: N803
        check_is_fitted(self)
        given: Given
        if self.task is None:
            rows = self._frame(X, reset=False)
            given, examples, n_rows = self._tables(rows), None, len(rows)
        else:
            given, examples = self.task, atoms_in(X)
            n_rows = len(examples)
        with Session(given, theory=self.result_, examples=examples, **self._reading()) as session:
            found = session.predict()
        if len(found.examples) != n_rows:
            raise ValueError("some rows of `X` are empty, so they cannot be labelled")
        return found


class _Classifier(ClassifierMixin, _Learner):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        labels = column_or_1d(y, warn=True)
        if pd.isna(labels).any():
            raise ValueError("`y` has missing labels; leave those rows out")
        check_classification_targets(labels)
        check_consistent_length(X, labels)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2 or (self.task is not None and len(self.classes_) > 2):
            raise ValueError(f"cannot learn from {len(self.classes_)} class(es)")
        if self.task is not None:
            return self._learn(self.task, {}, Labelled(atoms_in(X), (numbers == 1).tolist()))
        names = self._class_names()
        given, reading = self._with_target(X, y, names[numbers])
        return self._learn(given, reading | {"positive": names[1] if len(names) == 2 else None})

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        found = self._predictions(X)
        assert isinstance(found, Predictions)
        return self.classes_[self._numbers(found)[found.predicted]]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        found = self._predictions(X)
        assert isinstance(found, Predictions)
        return found.probabilities[:, self._numbers(found).argsort()]

    def _numbers(self, found: Predictions) -> NDArray[np.int64]:
        """For each of the theory's classes, its place in `classes_`."""
        names = self._class_names().tolist()
        return np.array([0, 1] if len(names) == 2 else [names.index(n) for n in found.classes])

    def _class_names(self) -> NDArray[Any]:
        """As in `classes_`, unless a table would take some as blank or as the same."""
        names = [str(each) for each in self.classes_.tolist()]
        (table,) = read_tables(pd.DataFrame({"class": names}), lambda _: None)
        if read_labels(table.columns["class"]).values != names:
            names = [f"class{number}" for number in range(len(names))]
        return np.array(names, dtype=object)


class _Regressor(RegressorMixin, _Learner):  # type: ignore[misc]
    _tree_type = "regression"

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        if self.task is not None:
            raise ValueError("a regressor learns from tables; for a task, use `ilpbridge.learn`")
        values = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=np.float64)
        check_consistent_length(X, values)
        return self._learn(*self._with_target(X, y, values))

    def predict(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        found = self._predictions(X)
        assert isinstance(found, Estimates)
        return found.outputs[:, 0]


class RuleClassifier(_Classifier):
    """Learns readable rules. Once fitted it holds only data, so it can be pickled.

    `X` is a DataFrame or an array with a row for each example. `related` tables and
    `background` files of Prolog add what else is known of the rows. With two classes,
    rules are learned for `classes_[1]`, and with more, for each.

    With a `task`, `X` is instead a sequence of atoms such as `"active(d1)"`, which
    replace that task's examples, and `y` has two classes.

    The other parameters are those of `ilpbridge.learn`. `result_` holds the rules.
    """

    _method = "rules"

    def __init__(
        self,
        task: str | os.PathLike[str] | None = None,
        *,
        related: Mapping[str, pd.DataFrame] | None = None,
        background: Sequence[str | os.PathLike[str]] = (),
        key: str | None = None,
        ignore: Sequence[str] = (),
        search: Search = "optimal",
        noisy: bool = False,
        settings: Mapping[str, Any] | None = None,
        engine: Engine = "auto",
        jobs: int | None = None,
        timeout: float | None = None,
        seed: int = 0,
        trust: bool = False,
    ) -> None:
        tables: dict[str, Any] = {"related": related, "background": background, "key": key}
        super().__init__(
            task,
            **tables,
            ignore=ignore,
            settings=settings,
            engine=engine,
            jobs=jobs,
            timeout=timeout,
            seed=seed,
            trust=trust,
        )
        self.search, self.noisy = search, noisy


class TreeClassifier(_Classifier):
    """A first-order decision tree. It takes its data as `RuleClassifier` does."""

    _method = "tree"


class RuleSetClassifier(_Classifier):
    """Unordered rules with confidences. It takes its data as `RuleClassifier` does."""

    _method = "ruleset"


class EnsembleClassifier(_Classifier):
    """Weighted rules and boosted trees. It takes its data as `RuleClassifier` does."""

    _method = "ensemble"


class TreeRegressor(_Regressor):
    """A first-order regression tree. It takes tables as `RuleClassifier` does."""

    _method = "tree"


class EnsembleRegressor(_Regressor):
    """A forest of regression trees. It takes tables as `RuleClassifier` does."""

    _method = "ensemble"
