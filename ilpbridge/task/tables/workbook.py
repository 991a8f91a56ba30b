"""A workbook's sheets as the text that saving each would give."""

import csv
import io
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from ilpbridge.diagnostics import InputError, Place
from ilpbridge.limits import check_archive
from ilpbridge.task.tables.table import cell_text, tidy

SEPARATOR = "\t"


def sheet_texts(path: Path) -> dict[str, str]:
    """By name, with a line for each row. Formulas give the values that were saved with them.

    A sheet of at most one cell is left out.
    """
    check_archive(path)
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for name in book.sheet_names
            }
    except (CalamineError, OSError) as error:
        problem = f"cannot read this workbook: {str(error).lower()}"
        fix = "check the path, and save it as `.xlsx`, with no password and no stray cell far out"
        raise InputError("bad-table", problem, fix, Place(path)) from None
    texts = {}
    for name, rows in sheets.items():
        if sum(len(row) - row.count("") for row in rows) > 1:
            file = io.StringIO()
            writer = csv.writer(file, delimiter=SEPARATOR, lineterminator="\n")
            writer.writerows([tidy(cell_text(cell)) for cell in row] for row in rows)
            texts[name] = file.getvalue()
    return texts
