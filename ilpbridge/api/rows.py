"""How the scikit-learn estimators make a task of their `X`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import column_or_1d, validate_data

from ilpbridge.api.given import Reading
from ilpbridge.task.tables.unlabelled import EXAMPLES


class RowReader(BaseEstimator):  # type: ignore[misc]
    _tree_type = "classification"
    related: Mapping[str, pd.DataFrame] | None
    background: Sequence[str | os.PathLike[str]]
    key: str | None
    ignore: Sequence[str]
    settings: Mapping[str, Any] | None
    trust: bool

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _reading(self) -> Reading:
        table: Reading = {"key": self.key, "ignore": self.ignore, "background": self.background}
        settings = {"tree_type": self._tree_type, **(self.settings or {})}
        return table | {"settings": settings, "trust": self.trust}

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:  # noqa: N803
        """Columns are known by position after fitting, as scikit-learn has them."""
        is_frame = isinstance(X, pd.DataFrame)
        checked = validate_data(
            self,
            X.toarray() if issparse(X) else X,
            reset=reset,
            skip_check_array=is_frame,
            dtype=None,
            ensure_all_finite=False,
        )
        default = [f"x{number}" for number in range(self.n_features_in_)]
        names = getattr(self, "feature_names_in_", default)
        return pd.DataFrame(checked).infer_objects().set_axis(names, axis="columns")

    def _tables(self, frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return {**(self.related or {}), EXAMPLES: frame}


def atoms_in(X: Any) -> list[str]:  # noqa: N803
    return [str(atom) for atom in column_or_1d(np.asarray(X, dtype=object))]
