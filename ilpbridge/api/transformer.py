"""A scikit-learn transformer."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ilpbridge.api.rows import RowReader, atoms_in
from ilpbridge.api.session import Session
from ilpbridge.assess.patterns import Kind
from ilpbridge.assess.truth import TruthTable
from ilpbridge.learn.options import Engine


class QueryTransformer(TransformerMixin, RowReader):  # type: ignore[misc]
    """Mines frequent queries, and gives each example a 0 or a 1 for each. `y` is never read.

    `X`, `task` and the tables' options are as for `RuleClassifier`, and the rest as for
    `Session.mine`. Once fitted it holds only text, in `queries_` and `theory_`, so it can be
    pickled.
    """

    def __init__(
        self,
        task: str | os.PathLike[str] | None = None,
        *,
        min_frequency: float | None = None,
        max_length: int | None = None,
        only: Kind = "all",
        max_queries: int | None = None,
        sparse: bool = False,
        related: Mapping[str, pd.DataFrame] | None = None,
        background: Sequence[str | os.PathLike[str]] = (),
        key: str | None = None,
        ignore: Sequence[str] = (),
        settings: Mapping[str, Any] | None = None,
        engine: Engine = "auto",
        trust: bool = False,
    ) -> None:
        self.task, self.related, self.background = task, related, background
        self.key, self.ignore, self.settings, self.engine = key, ignore, settings, engine
        self.min_frequency, self.max_length, self.only = min_frequency, max_length, only
        self.max_queries, self.sparse, self.trust = max_queries, sparse, trust

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: N803
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:  # noqa: N803
        return self._features(self._fit(X), X)

    def _fit(self, X: Any) -> TruthTable:  # noqa: N803
        with self._session(X, reset=True) as session:
            found = session.mine(
                self.min_frequency,
                self.max_length,
                only=self.only,
                max_queries=self.max_queries,
                engine=self.engine,
            )
        if found.status == "interrupted":
            raise KeyboardInterrupt
        self.queries_, self.theory_ = found.queries, found.theory
        return found.table

    def transform(self, X: Any) -> Any:  # noqa: N803
        check_is_fitted(self)
        session = self._session(X, reset=False)
        examples = None if self.task is None else atoms_in(X)
        return self._features(session.truth_table(self.theory_, examples, engine=self.engine), X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        check_is_fitted(self)
        return np.array(self.queries_, dtype=object)

    def _session(self, X: Any, *, reset: bool) -> Session:  # noqa: N803
        if self.task is None:
            return Session(self._tables(self._frame(X, reset=reset)), **self._reading())
        return Session(self.task, examples=atoms_in(X), **self._reading())

    def _features(self, table: TruthTable, X: Any) -> Any:  # noqa: N803
        if len(table.examples) != len(X):
            raise ValueError("some rows of `X` are empty, so they are not examples")
        return (table.to_sparse() if self.sparse else table.to_numpy()).astype(np.uint8)
