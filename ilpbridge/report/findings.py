"""What `check` found, for the terminal and as JSON."""

import json
from collections.abc import Sequence

from rich.console import Group
from rich.text import Text

from ilpbridge.diagnostics import Diagnostic
from ilpbridge.report import diagnostics
from ilpbridge.report.as_json import message_fields


def n_warnings(findings: Sequence[Diagnostic]) -> int:
    return sum(each.level != "note" for each in findings)


def _counts(findings: Sequence[Diagnostic]) -> dict[str, int]:
    return {"warnings": n_warnings(findings), "notes": len(findings) - n_warnings(findings)}


def to_json(findings: Sequence[Diagnostic]) -> str:
    fields = {**_counts(findings), "messages": message_fields(findings)}
    return json.dumps(fields, ensure_ascii=False)


def render(findings: Sequence[Diagnostic]) -> Group:
    counts = [
        f"{n:,} {name[:-1] if n == 1 else name}" for name, n in _counts(findings).items() if n
    ]
    summary = f"Found {' and '.join(counts)}." if counts else "No faults were found."
    return Group(*(diagnostics.render(each) + "\n" for each in findings), Text(summary, "bold"))
