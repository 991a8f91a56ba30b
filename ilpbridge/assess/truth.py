"""The table that says which queries are true of which examples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ilpbridge.assess.covers import Flags
from ilpbridge.assess.decision import Numbers, class_names
from ilpbridge.assess.models.truths import Truths
from ilpbridge.assess.models.wording import query_texts
from ilpbridge.assess.result import RuleResult
from ilpbridge.assess.tabular import Tabular
from ilpbridge.assess.theory import Theory
from ilpbridge.cover import bits
from ilpbridge.cover.jit import LongRows
from ilpbridge.diagnostics import InputError
from ilpbridge.task.examples import actual_classes
from ilpbridge.task.task import Task

if TYPE_CHECKING:
    import pandas as pd

MAX_DENSE_CELLS = 50_000_000
_CELLS_AT_ONCE = 1 << 24


@dataclass(frozen=True, slots=True)
class Cases:
    """Examples in the order shown. For each, its name, its number as a case, and its class."""

    names: list[str]
    numbers: Numbers
    labels: Sequence[str | None]

    @classmethod
    def of(cls, task: Task, cases: Numbers) -> "Cases":
        width, labels = task.atoms_per_case, [None] * len(cases)
        if task.train.kind == "class":
            names = np.array([*class_names(task), None], dtype=object)
            labels = names[actual_classes(task.train.labels, width)[cases]].tolist()
        return cls(task.case_texts(cases.tolist()), cases, labels)

    def by_class(self) -> dict[str, Numbers]:
        """The cases of each class, unless there is only one."""
        labels, names = np.array(self.labels), sorted(filter(None, set(self.labels)))
        return {name: self.numbers[labels == name] for name in names if len(names) > 1}


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class TruthTable(Tabular):
    """A row for each example and a column for each query. `covers` has a bitset for each query."""

    cases: Cases
    queries: list[str]
    covers: LongRows

    @property
    def examples(self) -> list[str]:
        return self.cases.names

    @property
    def labels(self) -> Sequence[str | None]:
        return self.cases.labels

    def _blocks(self) -> Iterator[Flags]:
        """Of queries by examples."""
        step = 1 + _CELLS_AT_ONCE // (64 * self.covers.shape[1])
        for start in range(0, max(1, len(self.covers)), step):
            yield bits.unpack(self.covers[start : start + step])[:, self.cases.numbers]

    def to_numpy(self) -> Flags:
        return np.concatenate(list(self._blocks())).T

    def to_sparse(self) -> Any:
        """A `scipy.sparse.csr_array` of booleans."""
        from scipy import sparse  # slow to import

        return sparse.vstack(list(map(sparse.csr_array, self._blocks()))).T.tocsr()

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        index = pd.Index(self.examples, name="example")
        return pd.DataFrame(self.to_numpy(), index=index, columns=self.queries)

    def columns(self) -> dict[str, Sequence[Any]]:
        if (n_cells := len(self.examples) * len(self.queries)) > MAX_DENSE_CELLS:
            problem = f"the table has {n_cells:,} cells, and CSV takes {MAX_DENSE_CELLS:,} at most"
            fix = "save it sparse, as in `--table table.npz`, or add `--only closed`"
            raise InputError("too-many-cells", problem, fix)
        cells = self.to_numpy().T.view(np.uint8).tolist()
        labels = {"class": self.labels} if self.cases.by_class() else {}
        return {"example": self.examples, **labels, **dict(zip(self.queries, cells, strict=True))}

    def summary(self) -> str:
        return f"{len(self.examples):,} examples by {len(self.queries):,} queries"


def truth_table(
    task: Task, theory: Theory, cases: Cases, on_compile: Callable[[], None], *, by_prolog: bool
) -> TruthTable:
    """For the task's training examples, with a column for each of the theory's clauses."""
    clauses, everyone = [each.clause for each in theory.clauses(task)], np.arange(len(cases.names))
    truths = Truths(task, clauses, task.train.first, on_compile, may_join=not by_prolog)
    covers = np.zeros((len(clauses), -(-len(everyone) // 64)), dtype=np.int64)
    for query in range(len(clauses)):
        covers[query] = bits.pack(truths(query, everyone))
    return TruthTable(cases, list(map(query_text, query_texts(task, clauses))), covers)


def query_text(literals: Sequence[str]) -> str:
    return RuleResult(tuple(literals), 0, 0).text
