"""A cross-validation, for the terminal and as JSON."""

import json
from collections.abc import Iterator
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from ilpbridge.assess.validation import Validated, Validation
from ilpbridge.report.as_json import message_fields, rule_fields, score_fields
from ilpbridge.report.terminal import commented, grid, score_table
from ilpbridge.report.words import count
from ilpbridge.stats.metrics import Estimate

MEASURES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "auroc": "AUROC",
    "auprc": "AU(PRC)",
}
TESTS = {
    "mcnemar": "Differs from the baseline (McNemar)",
    "binomial": "Beats the baseline (binomial)",
    "chi_square": "Predictions and classes are linked (χ²)",
}
_MOST_RULES = 8


def measure_rows(found: Validation) -> Iterator[tuple[str, str, str]]:
    """Each measure's name, value and interval, as people read them."""
    rows = {MEASURES[name]: each for name, each in found.metrics.items()}
    majority = found.confusion.classes[found.majority]
    rows = {"Accuracy": None, f"Baseline (always {majority})": found.baseline} | rows
    if not found.confusion.is_binary:
        for label, own in found.by_class.items():
            rows |= {f"{MEASURES[name]} of {label}": each for name, each in own.items()}
    for name, each in rows.items():
        shown = (f"{each.value:.1%}", f"{each.low:.1%} to {each.high:.1%}") if each else ("n/a", "")
        yield name, *shown


def render(found: Validated) -> Group:
    return Group(*_sections(found))


def _figures(found: Validation) -> Iterator[RenderableType]:
    yield from (grid(["Held out", "", "95% interval"], measure_rows(found), slice(1, 2)), Text())
    yield from (score_table("Held out", found.confusion), Text())
    for name, p in found.tests.items():
        yield Text(f"{TESTS[name]}: p = {p:.2g}")


def _sections(found: Validated) -> Iterator[RenderableType]:
    n_folds, recurring = len(found.folds), found.recurring
    examples = count(len(found.fold_of), "example")
    yield Text(f"Cross-validation: {n_folds} folds, {examples}\n", "bold")
    if isinstance(found, Validation):
        yield from _figures(found)
        measure, form = "Accuracy", ".0%"
    else:
        yield score_table("Held out", found.fit)
        measure, form = found.fit.rows[0][0], ".2f"
    yield Text(f"\nRules by how often they recur, of {len(recurring):,} in all\n", "bold")
    for rule, n in recurring[:_MOST_RULES]:
        yield commented(rule, f"% {n} of {n_folds} folds")
    accuracies = " ".join(f"{fold.test.accuracy:{form}}" for fold in found.folds if fold.test)
    yield Text(f"{measure} by fold: {accuracies}. Took {found.seconds:.2f} s.", "dim")


def _figure_fields(found: Validated) -> dict[str, Any]:
    if not isinstance(found, Validation):
        return score_fields(found.fit)
    metrics = found.metrics
    return {
        **{name: each and each.value for name, each in metrics.items()},
        "intervals": {name: each and [each.low, each.high] for name, each in metrics.items()},
        "baseline": found.baseline.value,
        "test": score_fields(found.confusion),
        "by_class": {name: _estimates(own) for name, own in found.by_class.items()},
        "p_values": found.tests,
    }


def to_json(found: Validated) -> str:
    fields = {
        **_figure_fields(found),
        "folds": [
            {
                "clauses": fold.clauses,
                "size": fold.size,
                "status": fold.status,
                "train": score_fields(fold.train),
                "test": fold.test and score_fields(fold.test),
            }
            for fold in found.folds
        ],
        "rules": [rule_fields(rule) | {"folds": n} for rule, n in found.recurring],
        "messages": message_fields(found.notices),
        "seconds": round(found.seconds, 4),
    }
    return json.dumps(fields, ensure_ascii=False)


def _estimates(measures: dict[str, Estimate | None]) -> dict[str, Any]:
    return {name: each and each._asdict() for name, each in measures.items()}
