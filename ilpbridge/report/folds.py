"""The protein-fold study, for the terminal and as JSON."""

import json
from collections.abc import Iterator
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ilpbridge.bio.folds.classify import Classified
from ilpbridge.bio.folds.one_fold import FoldResult
from ilpbridge.bio.folds.result import FoldStudy
from ilpbridge.report.as_json import message_fields, rule_fields, score_fields
from ilpbridge.report.tables import records, to_csv
from ilpbridge.report.terminal import grid, rule_text
from ilpbridge.report.words import count

MOST_DOMAINS = 200
_MOST_RULES = 3
SHARES = ("accuracy", "sensitivity", "specificity")


def render(study: FoldStudy) -> Group:
    return Group(*_sections(study))


def _sections(study: FoldStudy) -> Iterator[RenderableType]:
    for each in study.folds:
        result, is_alone = each.result, len(study.folds) == 1 and not each.result.model
        shown = result.rules if is_alone else result.rules[:_MOST_RULES]
        yield Text(f"{title(each)}: {count(result.n_rules, 'rule')}\n", "bold")
        yield from map(rule_text, shown)
        if rest := result.n_rules - len(shown):
            yield Text(f"… and {rest:,} more; see `--report` or `--json`.\n", "dim")
    if study.folds:
        yield from (_accuracies(study), Text())
        mean = (
            f"Mean held-out accuracy: {study.accuracy:.1%}, over {count(len(study.folds), 'fold')}"
        )
        yield Text.assemble((f"{mean}. ", "bold"), (f"Took {study.seconds:.1f} s.", "dim"))
    if n_stopped := count_stopped(study):
        yield Text(f"The timeout stopped the search for {count(n_stopped, 'fold')}.", "yellow")
    if study.classified.verdicts:
        yield from (Text(), _domains(study.classified, has_folds=bool(study.folds)))
    if (rest := len(study.classified.verdicts) - MOST_DOMAINS) > 0:
        yield Text(f"… and {rest:,} more, which `-o` saves too.", "dim")


def title(fold: FoldResult) -> str:
    return fold.fold if fold.name == fold.fold else f"{fold.fold} {fold.name}"


def count_stopped(study: FoldStudy) -> int:
    return sum(
        any(x.status == "timeout" for x in (each.result, *each.validation.folds))
        for each in study.folds
    )


def _accuracies(study: FoldStudy) -> Table:
    rows = (
        [title(each), f"{row['domains']:,}", *(f"{row[x]:.1%}" for x in SHARES)]
        for each, row in zip(study.folds, records(study.columns()), strict=True)
    )
    return grid(["Held out", "Domains", *map(str.capitalize, SHARES)], rows)


def _domains(classified: Classified, *, has_folds: bool) -> Table:
    titles = ["Class", "Fold", "Support"] if has_folds else ["Helices (h) and strands (e)"]
    rows = []
    for each in classified.verdicts[:MOST_DOMAINS]:
        cells = [each.scop_class or "", "none of these folds", ""]
        if not has_folds:
            cells = ["".join(kind for kind, _, _ in each.strip.elements) or "none"]
        elif each.fold:
            cells[1:] = title(each.fold), f"{each.support:.0%}"
        rows.append([each.strip.domain, f"{each.strip.n_residues:,}", *cells])
    return grid(["Domain", "Residues", *titles], rows, slice(1, 2))


def as_file(study: FoldStudy, suffix: str) -> str:
    if suffix.lower() == ".json":
        return f"{to_json(study)}\n"
    if suffix.lower() == ".pl":
        return "\n".join(each.result.theory.text for each in study.folds)
    return to_csv(study.classified.columns() if study.classified.verdicts else study.held_out())


def to_json(study: FoldStudy) -> str:
    folds: list[dict[str, Any]] = [
        row
        | {
            "test": score_fields(each.validation.confusion),
            "train": score_fields(each.result.train),
            "clauses": each.result.clauses,
            "rules": list(map(rule_fields, each.result.rules)),
            "status": each.result.status,
        }
        for each, row in zip(study.folds, records(study.columns()), strict=True)
    ]
    fields = {
        "accuracy": study.accuracy,
        "folds": folds,
        "domains": records(study.classified.columns()),
        "messages": message_fields(study.notices),
        "seconds": round(study.seconds, 4),
    }
    return json.dumps(fields, ensure_ascii=False)
