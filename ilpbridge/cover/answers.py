"""Filling the answer tables from Prolog."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ilpbridge.cover import keys
from ilpbridge.cover import tables as t
from ilpbridge.cover.jit import IntRows, Longs
from ilpbridge.cover.lanes import own_zeros
from ilpbridge.cover.relations import list_relations
from ilpbridge.logic.modes import CONSTANT, INPUT, Language, Mode, Relation
from ilpbridge.memory import room
from ilpbridge.solvers.prolog import Prolog

_CALLS_PER_REQUEST = 4096
_MAX_NUMBERS = 1 << 22  # any more are compared by asking Prolog
_BASE_CAPACITY = 1 << 24
_CONSTANTS_TO_OPEN = 8  # with fewer, a call for each is quicker than taking all answers
_OPENED = 1 << 30  # see answers/2 in prolog/answer.pl


class Answers:
    """The tables of one task. With `by_prolog`, they leave every part to the Prolog route."""

    def __init__(
        self,
        prolog: Prolog,
        language: Language,
        *,
        by_prolog: bool,
        only: Mapping[Relation, int] | None,
    ) -> None:
        self._prolog = prolog
        self._n_numbers = 0
        arity = language.max_arity
        relations = np.zeros((len(language.relations), t.N_COLUMNS), dtype=np.int32)
        inputs: list[list[bool]] = []
        templates = {relation.template: relation for relation in language.relations}
        kinds = {number: self._classify(each, by_prolog) for number, each in templates.items()}
        wanted = {r.template for r in language.relations if only is None or r in only}
        widths = {
            number: max(1, len(each.types))
            for number, each in templates.items()
            if kinds[number][0] == t.CALLED and "pure" in each.traits and number in wanted
        }
        cells, places = list_relations(prolog, widths)
        for relation, row in zip(language.relations, relations, strict=True):
            kind, truths = kinds[relation.template]
            place = places.get(relation.template)
            described = (t.WHOLE, *place, 0) if place else (kind, 0, 0, truths)
            modes = [mode for mode in language.modes.values() if mode.relation is relation]
            row[: t.OPENED] = (
                len(relation.types),
                relation.template,
                *described,
                len(inputs),
                len(modes),
            )
            inputs += [[sign == INPUT for sign in mode.signs.ljust(arity)] for mode in modes]
        modes = [
            mode
            for mode in language.modes.values()
            if only is None or only.get(mode.relation, 0) >= _CONSTANTS_TO_OPEN
        ]
        relations = self._with_opened(relations, modes)
        capacity = room(_BASE_CAPACITY) + 16 * len(cells)
        self.tables = t.Tables(
            relations=relations,
            inputs=np.array(inputs, dtype=np.int32).reshape(len(inputs), arity),
            facts=cells,
            numbers=np.zeros(_MAX_NUMBERS),
            keys=keys.new_keys(capacity),
            cells=np.zeros(capacity, dtype=np.int32),
            misses=np.zeros(_CALLS_PER_REQUEST, dtype=np.int32),
            used=np.zeros(2, dtype=np.int64),
            key=own_zeros(np.int32, arity + 3),
        )
        self._calls = np.zeros(_CALLS_PER_REQUEST * (arity + 1), dtype=np.int32)

    def _classify(self, relation: Relation, by_prolog: bool) -> tuple[int, int]:
        """A relation's KIND and TRUTHS, if it is not listed whole."""
        kind, truths = t.CALLED, 0
        if "comparison" in relation.traits:
            table = self._prolog.ask("comparison_table", relation.template)
            kind, truths = t.COMPARED, sum(truth << case for case, truth in enumerate(table))
        if "identity" in relation.traits:
            kind = t.EQUAL
        if by_prolog or relation.traits & {"recursive", "stateful"}:
            kind = t.PROLOG_ONLY
        return kind, truths

    def _with_opened(self, relations: IntRows, modes: list[Mode]) -> IntRows:
        """With a row for the open calls of each template that allows them.

        If Prolog gives up on one, the row becomes PROLOG_ONLY, and constants are asked one by one.
        """
        constants: dict[int, set[int]] = defaultdict(set)
        for mode in modes:
            relation = mode.relation
            if relations[relation.index, t.KIND] == t.CALLED and "lazy" not in relation.traits:
                constants[relation.template].update(s for s in mode.slots(CONSTANT) if s < 31)
        added = []
        for template, slots in constants.items():
            if slots and self._prolog.ask("may_open", template, sorted(slots)) == "true":
                own = relations[:, t.TEMPLATE] == template
                added.append(relations[own][0])
                added[-1][t.TEMPLATE] += _OPENED
                relations[own, t.OPENED] = len(relations) + len(added) - 1
                relations[own, t.OPEN_SLOTS] = sum(1 << slot for slot in slots)
        return np.vstack([relations, *added])

    def fetch_misses(self, meter: Longs) -> None:
        length = t.list_misses(self.tables, self._calls)
        answers = self._prolog.ask("answers", self._calls[:length].tolist())
        t.store_answers(self.tables, meter, np.array(answers, dtype=np.int32))
        self.fetch_numbers()

    def fetch_numbers(self) -> None:
        """Learn the values of the numbers that Prolog has interned since the last call."""
        known = self._n_numbers
        if known < min(self._prolog.n_numbers, _MAX_NUMBERS):
            values = self._prolog.ask("numbers_from", known)[: _MAX_NUMBERS - known]
            self.tables.numbers[known : known + len(values)] = values
            self._n_numbers += len(values)

    @property
    def fullness(self) -> float:
        cells = float(self.tables.used[t.N_CELLS]) / len(self.tables.cells)
        return max(cells, keys.fullness(self.tables.keys))

    def clear(self) -> None:
        keys.clear(self.tables.keys)
        self.tables.used[:] = 0
