"""Results as DataFrames, and in notebooks."""

import html
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_ROWS_SHOWN = 60


class Tabular(ABC):
    __slots__ = ()

    @abstractmethod
    def columns(self) -> Mapping[str, Sequence[Any]]:
        """The table, as plain Python values."""

    @abstractmethod
    def summary(self) -> str:
        """One line."""

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.columns())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary()}>"

    def _repr_html_(self) -> str:
        import pandas as pd

        with pd.option_context("display.max_colwidth", None):
            table = self.to_frame().to_html(index=False, max_rows=_ROWS_SHOWN, na_rep="")
        return f"<p>{html.escape(self.summary())}</p>{table}"
