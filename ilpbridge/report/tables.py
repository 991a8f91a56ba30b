"""Predictions as CSV and JSON."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ilpbridge.assess.predict import Predicted, Predictions
from ilpbridge.report.as_json import score_fields

_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.]*\Z))|[\t\r]")


def to_csv(columns: Mapping[str, Sequence[Any]]) -> str:
    """A text that a spreadsheet would run as a formula gets an apostrophe before it."""
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(_as_text(list(columns)))
    writer.writerows(zip(*map(_as_text, columns.values()), strict=True))
    return file.getvalue().replace("\r\n", "\n")


def _as_text(cells: Sequence[Any]) -> Sequence[Any]:
    risky = {cell for cell in set(cells) if isinstance(cell, str) and _FORMULA.match(cell)}
    return [f"'{cell}" if cell in risky else cell for cell in cells] if risky else cells


def records(columns: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def predictions_json(found: Predicted) -> str:
    columns, known = found.columns(), found.figures
    if isinstance(found, Predictions):
        classes = found.classes
    elif classes := found.hierarchy.names if found.hierarchy else ():
        columns["probabilities"] = found.chances()
        del columns["likeliest"]
    fields = {"classes": classes, "predictions": records(columns)}
    return json.dumps(fields | {"test": known and score_fields(known)}, ensure_ascii=False)
