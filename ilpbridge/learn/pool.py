"""The acceptable clauses seen so far: one for each coverage, the smallest."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ilpbridge.cover import keys
from ilpbridge.cover.bits import Bits, copy, count_both
from ilpbridge.cover.coverage import Coverage
from ilpbridge.cover.jit import Ints, LongRows, Longs, entry
from ilpbridge.cover.keys import FIRST, add, find, mix_all
from ilpbridge.learn.dominance import N_NEGATIVES, N_POSITIVES, SIZE, drop_dominated
from ilpbridge.learn.scores import Criteria, saving
from ilpbridge.logic.clauses import Clause, Literal, joined
from ilpbridge.memory import room

_HEAD, _CODE_START, _CODE_END = range(5, 8)
_N_CLAUSES, _N_CODES, _FLOOR, _HAS_LOST = range(4)
_MAX_CLAUSES = 1 << 18
_MAX_BYTES = 128 << 20
_CODE_PER_CLAUSE = 48


class Store(NamedTuple):
    positives: Bits
    covers: LongRows
    about: LongRows  # the columns of `dominance`, and then the head's number and the code's span
    codes: Ints  # for each part of a body, its code's length and its code
    keys: Ints  # from a hash of the coverage to the row
    key: Ints
    state: Longs


@entry
def admit(
    store: Store, criteria: Criteria, covered: Bits, size: int, head: int, code: Ints
) -> None:
    """Enter a clause, unless it cannot pay for itself or one as small has its coverage."""
    p = count_both(covered, store.positives)
    n, state = count_both(covered, covered) - p, store.state
    if saving(criteria, p, 0, size) < 0 or saving(criteria, p, n, size) < state[_FLOOR]:
        return
    digest = mix_all(covered)
    store.key[0], store.key[1] = digest, digest >> 32
    offset = find(store.keys, store.key, 2)
    row = store.keys[offset + FIRST] if offset else state[_N_CLAUSES]
    if offset and not count_both(covered, store.covers[row]) == p + n == count_both(
        store.covers[row], store.covers[row]
    ):
        row = state[_N_CLAUSES]  # two coverages with one hash
    elif offset and store.about[row, SIZE] <= size:
        return
    start = state[_N_CODES]
    if row == len(store.covers) or start + len(code) > len(store.codes):
        state[_HAS_LOST] = 1
        return
    if offset == 0:
        add(store.keys, store.key, 2, row, 0)
    state[_N_CLAUSES] = max(state[_N_CLAUSES], row + 1)
    state[_N_CODES] += len(code)
    for position in range(len(code)):
        store.codes[start + position] = code[position]
    copy(covered, store.covers[row])
    about = store.about[row]
    about[SIZE], about[N_POSITIVES], about[N_NEGATIVES] = size, p, n
    about[_HEAD], about[_CODE_START], about[_CODE_END] = head, start, start + len(code)


class Pool:
    """Rows are valid until the next call of `make_room`."""

    def __init__(self, coverage: Coverage, criteria: Criteria, positives: Bits) -> None:
        self._coverage, self._criteria = coverage, criteria
        self._heads: dict[Literal, int] = {}
        capacity = min(_MAX_CLAUSES, room(_MAX_BYTES) // (8 * coverage.n_words))
        self.store = Store(
            positives=positives,
            covers=np.zeros((capacity, coverage.n_words), dtype=np.int64),
            about=np.zeros((capacity, 8), dtype=np.int64),
            codes=np.zeros(_MAX_CLAUSES * _CODE_PER_CLAUSE, dtype=np.int32),
            keys=keys.new_keys(8 * capacity),
            key=np.zeros(2, dtype=np.int32),
            state=np.array([0, 0, np.iinfo(np.int64).min, 0]),
        )

    def __len__(self) -> int:
        return int(self.store.state[_N_CLAUSES])

    @property
    def has_lost_clauses(self) -> bool:
        return bool(self.store.state[_HAS_LOST])

    def head_number(self, head: Literal) -> int:
        return self._heads.setdefault(head, len(self._heads))

    def add(self, clause: Clause, covered: Bits) -> None:
        cells = [cell for relation, args in clause.body for cell in (relation.index, *args)]
        code = np.array([len(cells), *cells], dtype=np.int32)
        admit(self.store, self._criteria, covered, clause.size, self.head_number(clause.head), code)

    def clause(self, row: int) -> Clause:
        head, start, end = self.store.about[row, _HEAD:]
        cells, parts = self.store.codes[start:end].tolist(), []
        while cells:
            parts.append(self._coverage.decode(cells[1 : 1 + cells[0]]))
            del cells[: 1 + cells[0]]
        return joined(list(self._heads)[head], parts, self._coverage.language.n_columns)

    def _savings(self) -> Longs:
        about = self.store.about[: len(self)].T
        return saving(self._criteria, about[N_POSITIVES], about[N_NEGATIVES], about[SIZE])

    def undominated(self, without: Collection[bytes] = ()) -> Ints:
        """The rows worth choosing from, best first, but for those with some coverages."""
        store = self.store
        rows = np.argsort(-self._savings(), kind="stable").astype(np.int32)
        if without:
            rows = rows[[store.covers[row].tobytes() not in without for row in rows]]
        meter, criteria = self._coverage.meter, self._criteria
        rate = criteria.literal_cost / max(criteria.fp_cost, criteria.fn_cost)
        n_kept = drop_dominated(
            store.covers, store.about, store.positives, rows, meter.registers, rate
        )
        meter.check()
        return rows[:n_kept]

    def make_room(self) -> None:
        """When nearly full, keep the better half, and admit no worse from then on."""
        store = self.store
        if max(len(self) / len(store.covers), store.state[_N_CODES] / len(store.codes)) < 0.8:
            return
        savings = self._savings()
        kept = np.argsort(-savings, kind="stable")[: len(self) // 2]
        covers, about, codes = store.covers[kept], store.about[kept], store.codes.copy()
        keys.clear(store.keys)
        store.state[:] = 0, 0, savings[kept[-1]], 1
        for covered, (size, *_, head, start, end) in zip(covers, about.tolist(), strict=True):
            admit(store, self._criteria, covered, size, head, codes[start:end])
        store.state[_FLOOR] += 1
