"""Tables with no column to learn, whose rows are examples all the same."""

from dataclasses import replace

import numpy as np

from ilpbridge.diagnostics import InputError
from ilpbridge.task.tables.names import listed, matching
from ilpbridge.task.tables.options import TableOptions
from ilpbridge.task.tables.table import Cells, Table
from ilpbridge.task.tables.target import find_columns

EXAMPLES = "examples"  # a table of this name holds them


def with_stand_in(tables: list[Table], options: TableOptions) -> tuple[list[Table], TableOptions]:
    """Give the table of examples a target column that says `yes` of every row."""
    keyed = [table for table, _ in find_columns(options.key, tables)] if options.key else tables
    keyed = [table for table in tables if table.name == EXAMPLES] or keyed
    if len(keyed) > 1:
        fix = "name its identifier, as in `--key TABLE.COLUMN`; the tables are "
        fix += listed(table.name for table in keyed)
        raise InputError("no-target", "which table's rows are the examples?", fix)
    main, name = keyed[0], "example"
    while any(matching(name, table.columns) for table in tables):
        name = f"is {name}"
    column = Cells(np.zeros(main.n_rows, dtype=np.intp), ["yes"])
    marked = replace(main, columns={**main.columns, name: column})
    return [marked if each is main else each for each in tables], replace(options, target=name)
