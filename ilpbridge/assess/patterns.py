"""The result of mining: frequent queries, their association rules, and their truth table."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from ilpbridge.assess.decision import Numbers
from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.tabular import Tabular
from ilpbridge.assess.theory import ABOUT, HEADER, Theory
from ilpbridge.assess.truth import Cases, TruthTable, query_text
from ilpbridge.cover import bits
from ilpbridge.diagnostics import Diagnostic, InputError
from ilpbridge.learn.patterns import associations as a
from ilpbridge.learn.patterns import condensed
from ilpbridge.learn.patterns.catalogue import Catalogue, supports

Kind = Literal["all", "closed", "maximal"]
MAX_RULES = 2_000_000


def check_kind(kind: str) -> None:
    if kind not in get_args(Kind):
        problem = f"there are no `{kind}` queries"
        raise InputError("option", problem, f"choose from {', '.join(get_args(Kind))}")


@dataclass(frozen=True, repr=False, eq=False)
class Patterns(Tabular):
    """Frequent queries, shortest first and then commonest first.

    Every frequent query of up to `max_length` literals has one equivalent here, whatever the
    `status`, unless `limits` left proofs unfinished. If `is_exhausted`, there is no longer one.
    `literals` has each query as Prolog, head first, and `entries` its place in the `catalogue`.
    """

    literals: list[tuple[str, ...]]
    lengths: Numbers
    entries: Numbers
    catalogue: Catalogue
    cases: Cases
    min_frequency: float
    max_length: int
    is_exhausted: bool
    status: str
    min_confidence: float
    limits: list[str] = field(default_factory=list)
    kind: Kind = "all"
    english: Mapping[str, str] = field(default_factory=dict)
    preamble: list[str] = field(default_factory=list)
    about: dict[str, Any] = field(default_factory=dict)
    notices: list[Diagnostic] = field(default_factory=list)
    recipe: Recipe = field(default_factory=Recipe)
    load_seconds: float = 0.0
    mine_seconds: float = 0.0

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def queries(self) -> list[str]:
        """Each as a clause, whose head says which variables stand for the example."""
        return list(map(query_text, self.literals))

    @cached_property
    def counts(self) -> Numbers:
        return self._count(self.cases.numbers)

    def _count(self, cases: Numbers) -> Numbers:
        mask = bits.from_members(cases.astype(np.int32), self.catalogue.covers.shape[1])
        return supports(self.catalogue, self.entries, mask)

    @property
    def frequencies(self) -> np.ndarray:
        return self.counts / len(self.cases.names)

    @cached_property
    def class_counts(self) -> dict[str, Numbers]:
        """Empty unless the examples have two classes or more."""
        return {name: self._count(own) for name, own in self.cases.by_class().items()}

    @property
    def table(self) -> TruthTable:
        return TruthTable(self.cases, self.queries, self.catalogue.covers[self.entries])

    @property
    def theory(self) -> Theory:
        """The queries as a Prolog file, which `Session.truth_table` applies to other examples."""
        about = ABOUT + json.dumps(self.about)
        return Theory("\n".join([HEADER, *self.preamble, *self.queries, "", about, ""]))

    def head(self, n_queries: int) -> "Patterns":
        return self.at(np.arange(min(n_queries, len(self))))

    def at(self, places: Numbers) -> "Patterns":
        literals = [self.literals[place] for place in places.tolist()]
        lengths, entries = self.lengths[places], self.entries[places]
        return replace(self, literals=literals, lengths=lengths, entries=entries)

    def only(self, kind: Kind) -> "Patterns":
        """The closed or the maximal queries. No query longer than `max_length` counts."""
        check_kind(kind)
        if kind in ("all", self.kind) or self.kind == "maximal":
            return self
        choose = condensed.closed if kind == "closed" else condensed.maximal
        return replace(self.at(np.flatnonzero(choose(self.catalogue, self.entries))), kind=kind)

    def associations(self, min_confidence: float | None = None) -> "Associations":
        """Each way to split one of these queries into a frequent premise and a conclusion."""
        min_confidence = self.min_confidence if min_confidence is None else min_confidence
        if not 0 <= min_confidence <= 1:
            problem = f"the least confidence cannot be `{min_confidence}`"
            raise InputError("option", problem, "give a share from 0 to 1")
        batches, n_rules = [np.zeros((0, a.N_COLUMNS), dtype=np.int64)], 0
        for batch in a.association_rules(self.catalogue, self.entries, min_confidence):
            batches.append(batch)
            if (n_rules := n_rules + len(batch)) > MAX_RULES:
                problem = f"there are over {MAX_RULES:,} association rules"
                fix = "raise `--min-confidence` or `--min-frequency`, or add `--only closed`"
                raise InputError("too-many-rules", problem, fix)
        rules = np.concatenate(batches)
        counts = self.counts[rules[:, a.QUERY]]
        order = np.lexsort((-counts, -counts / rules[:, a.N_PREMISE]))
        return Associations(self, rules[order], min_confidence)

    def columns(self) -> dict[str, Sequence[Any]]:
        return {
            "query": self.queries,
            "length": self.lengths.tolist(),
            "frequency": self.frequencies.tolist(),
            "count": self.counts.tolist(),
            **{f"count {name}": own.tolist() for name, own in self.class_counts.items()},
            **({"english": list(map(self.english.get, self.queries))} if self.english else {}),
        }

    def summary(self) -> str:
        kind = "frequent" if self.kind == "all" else self.kind
        return (
            f"{len(self):,} {kind} {'query' if len(self) == 1 else 'queries'}, true of at least"
            f" {100 * self.min_frequency:g}% of {len(self.cases.names):,} examples"
        )


@dataclass(frozen=True, repr=False, eq=False)
class Associations(Tabular):
    """Rules, surest first and then commonest first. `rules` has the columns of the kernel's."""

    patterns: Patterns
    rules: Numbers
    min_confidence: float

    def __len__(self) -> int:
        return len(self.rules)

    def head(self, n_rules: int) -> "Associations":
        return replace(self, rules=self.rules[:n_rules])

    def columns(self) -> dict[str, Sequence[Any]]:
        """A conclusion has a lift if it shares no variable with its premise but the head's."""
        found, places = self.patterns, self.rules[:, a.QUERY]
        pairs = [(found.literals[p], picked) for p, picked in self.rules[:, :2].tolist()]
        confidences = found.counts[places] / self.rules[:, a.N_PREMISE]
        chances = (self.rules[:, a.N_ALONE] / len(found.cases.names)).tolist()
        return {
            "head": [literals[0] for literals, _ in pairs],
            "if": [_some(literals, ~picked) for literals, picked in pairs],
            "then": [_some(literals, picked) for literals, picked in pairs],
            "frequency": found.frequencies[places].tolist(),
            "confidence": confidences.tolist(),
            "lift": [
                own / chance if chance else None
                for own, chance in zip(confidences.tolist(), chances, strict=True)
            ],
        }

    def summary(self) -> str:
        rules = f"{len(self):,} association rule{'s' * (len(self) != 1)}"
        return f"{rules} with a confidence of at least {100 * self.min_confidence:g}%"


def _some(literals: tuple[str, ...], picked: int) -> str:
    return ", ".join([text for place, text in enumerate(literals[1:]) if picked >> place & 1])
