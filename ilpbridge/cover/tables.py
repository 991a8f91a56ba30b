"""Answer tables: what Prolog said of each call, as ids.

A table belongs to a template and a pattern of bound slots. It maps the bound
values to a run of rows in `cells`, which hold the free slots' values. For a
relation that was listed whole, tables are indexes built on first use. For any
other they are keyed by the actual call, so cuts and negation keep their meaning.
Where prolog/opening.pl allows it, a call leaves its constants open and its rows are sifted.
"""

from typing import NamedTuple

from ilpbridge.cover.jit import Floats, IntRows, Ints, Longs, entry, kernel, shared
from ilpbridge.cover.keys import FIRST, KEY, LENGTH, SECOND, add, find
from ilpbridge.cover.lanes import Own
from ilpbridge.cover.meter import DECLINED, FULL, HALT, HOST, WORK

# The columns of `Tables.relations`.
ARITY, TEMPLATE, KIND, FIRST_CELL, N_ROWS, TRUTHS, FIRST_MODE, N_MODES = range(8)
# If one call can answer for all constants, a row for such calls, and a bit for each slot left open.
OPENED, OPEN_SLOTS, N_COLUMNS = 8, 9, 10
# The kinds of relation.
WHOLE, CALLED, COMPARED, EQUAL, PROLOG_ONLY = range(5)
# The fields of `Tables.used`.
N_CELLS, N_MISSES = range(2)
# An entry's FIRST is where its rows start, or PENDING. Its SECOND is their number,
# complemented if Prolog was stopped and there may be more.
PENDING = -1
OPEN_ANSWER = -(2**31)


class Tables(NamedTuple):
    relations: IntRows
    inputs: IntRows  # a row for each mode: 1 where a slot must be bound
    facts: Ints  # the rows of the relations that were listed whole
    numbers: Floats  # by serial; see prolog/intern.pl
    keys: Ints
    cells: Ints
    misses: Ints  # the entries that are PENDING
    used: Longs
    key: Own[Ints]  # scratch


@kernel
def _build_index(tables: Tables, meter: Longs, relation: int, table: int, bound: Ints) -> None:
    """Count each key's rows, then give each key its run of cells and fill it."""
    arity, n_rows = tables.relations[relation, ARITY], tables.relations[relation, N_ROWS]
    keys, key = tables.keys, tables.key
    width = 0
    for slot in range(arity):
        width += 1 - bound[slot]
    if tables.used[N_CELLS] + n_rows * width > len(tables.cells):
        meter[HALT] = FULL
        return
    meter[WORK] += 4 * n_rows
    for is_filling in (False, True):
        for row in range(n_rows):
            cell = tables.relations[relation, FIRST_CELL] + row * arity
            key[0], length = table, 1
            for slot in range(arity):
                if bound[slot]:
                    key[length] = tables.facts[cell + slot]
                    length += 1
            offset = find(keys, key, length)
            if offset == 0:
                offset = add(keys, key, length, PENDING, 0)
                if offset == 0:
                    meter[HALT] = FULL
                    return
            if is_filling:
                if keys[offset + FIRST] == PENDING:
                    keys[offset + FIRST] = tables.used[N_CELLS]
                    tables.used[N_CELLS] += keys[offset + SECOND] * width
                    keys[offset + SECOND] = 0
                target = keys[offset + FIRST] + keys[offset + SECOND] * width
                for slot in range(arity):
                    if not bound[slot]:
                        tables.cells[target] = tables.facts[cell + slot]
                        target += 1
            keys[offset + SECOND] += 1


@kernel
def table_for(tables: Tables, meter: Longs, relation: int, bound: Ints) -> int:
    """A table is known by the entry for its pattern, whose values are a relation and a width."""
    arity, key = tables.relations[relation, ARITY], tables.key
    key[0], width = ~tables.relations[relation, TEMPLATE], 0
    for slot in range(arity):
        key[1 + slot] = bound[slot]
        width += 1 - bound[slot]
    table = find(tables.keys, key, 1 + arity)
    if table == 0 and not meter[HOST]:
        meter[HALT] = DECLINED
    elif table == 0:
        table = add(tables.keys, key, 1 + arity, relation, width)
        if table == 0:
            meter[HALT] = FULL
        elif tables.relations[relation, KIND] == WHOLE:
            _build_index(tables, meter, relation, table, bound)
    return table


@shared
def is_number(numbers: Floats, term: int) -> bool:
    return ((term & 3) != 0) & ((term >> 2) < len(numbers))


@shared
def compares(numbers: Floats, truths: int, left: int, right: int) -> bool:
    """Look two numbers up in the bits from `comparison_table/2`."""
    x, y = numbers[left >> 2], numbers[right >> 2]
    case = 6 * ((left & 3) - 1) + 3 * ((right & 3) - 1) + int(x >= y) + int(x > y)
    return bool(truths >> case & 1)


@entry
def store_answers(tables: Tables, meter: Longs, answers: Ints) -> None:
    """Fill the pending entries from the reply to `answers/2`."""
    keys, position = tables.keys, 0
    for miss in range(tables.used[N_MISSES]):
        offset = tables.misses[miss]
        table, n_rows = keys[offset + KEY], answers[position]
        position += 1
        if n_rows == OPEN_ANSWER:
            template = tables.relations[keys[table + FIRST], TEMPLATE]
            for relation in range(len(tables.relations)):
                if tables.relations[relation, TEMPLATE] == template:
                    tables.relations[relation, KIND] = PROLOG_ONLY
            continue
        n_cells = max(n_rows, ~n_rows) * keys[table + SECOND]
        start = tables.used[N_CELLS]
        if start + n_cells > len(tables.cells):
            meter[HALT] = FULL
            break
        keys[offset + FIRST], keys[offset + SECOND] = start, n_rows
        for cell in range(n_cells):
            tables.cells[start + cell] = answers[position + cell]
        tables.used[N_CELLS] += n_cells
        position += n_cells
    tables.used[N_MISSES] = 0


@entry
def list_misses(tables: Tables, calls: Ints) -> int:
    """Write the pending calls for `answers/2`, and return how many integers they take."""
    keys, position = tables.keys, 0
    for miss in range(tables.used[N_MISSES]):
        value = tables.misses[miss] + KEY
        table = keys[value]
        calls[position] = ~keys[table + KEY]
        for slot in range(1, keys[table + LENGTH]):
            value += keys[table + KEY + slot]
            calls[position + slot] = keys[value] if keys[table + KEY + slot] else -1
        position += keys[table + LENGTH]
    return position
