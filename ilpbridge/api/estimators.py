"""A scikit-learn estimator."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
)

from ilpbridge.api.given import Given, Labelled
from ilpbridge.api.rows import RowReader, atoms_in
from ilpbridge.api.session import Session
from ilpbridge.assess.predict import Predictions
from ilpbridge.learn.options import Engine, Search
from ilpbridge.task.tables.read import read_tables
from ilpbridge.task.tables.target import read_labels
from ilpbridge.task.tables.unlabelled import EXAMPLES


class RuleClassifier(ClassifierMixin, RowReader):  # type: ignore[misc]
    """Learns readable rules. Once fitted it holds only data, so it can be pickled.

    `X` is a DataFrame or an array with a row for each example. `related` tables and
    `background` files of Prolog add what else is known of the rows. With two classes,
    rules are learned for `classes_[1]`, and with more, for each.

    With a `task`, `X` is instead a sequence of atoms such as `"active(d1)"`, which
    replace that task's examples, and `y` has two classes.

    The other parameters are those of `ilpbridge.learn`. `result_` holds the rules.
    """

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
        timeout: float | None = None,
        seed: int = 0,
    ) -> None:
        self.task, self.related, self.background = task, related, background
        self.key, self.ignore, self.settings = key, ignore, settings
        self.search, self.noisy, self.engine = search, noisy, engine
        self.timeout, self.seed = timeout, seed

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        name, labels = str(getattr(y, "name", None) or "class"), column_or_1d(y, warn=True)
        if pd.isna(labels).any():
            raise ValueError("`y` has missing labels; leave those rows out")
        check_classification_targets(labels)
        check_consistent_length(X, labels)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2 or (self.task is not None and len(self.classes_) > 2):
            raise ValueError(f"cannot learn from {len(self.classes_)} class(es)")
        reading, examples = self._reading(), None
        given: Given
        if self.task is None:
            frame = self._frame(X, reset=True)
            while name.casefold() in map(str.casefold, frame.columns):
                name = f"is {name}"
            names = self._class_names()
            given = self._tables(frame.assign(**{name: names[numbers]}))
            reading |= {
                "target": f"{EXAMPLES}.{name}",
                "positive": names[1] if len(names) == 2 else None,
            }
        else:
            given, examples = self.task, Labelled(atoms_in(X), (numbers == 1).tolist())
        with Session(given, examples=examples, **reading) as session:
            self.result_ = session.learn(
                search=self.search,
                noisy=self.noisy,
                engine=self.engine,
                timeout=self.timeout,
                seed=self.seed,
            )
        return self

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        found = self._predictions(X)
        return self.classes_[self._numbers(found)[found.predicted]]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        found = self._predictions(X)
        return found.probabilities[:, self._numbers(found).argsort()]

    def _predictions(self, X: Any) -> Predictions:  # noqa: N803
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
        assert isinstance(found, Predictions)
        if len(found.examples) != n_rows:
            raise ValueError("some rows of `X` are empty, so they cannot be labelled")
        return found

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
