"""A study of gene function, for the terminal and as files."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ilpbridge.bio.function.result import Function, Hindsight, Level, Rule, Score, Tested
from ilpbridge.report.as_json import message_fields
from ilpbridge.report.tables import records, to_csv
from ilpbridge.report.terminal import commented, grid
from ilpbridge.report.words import count

Rows = dict[str, list[str]]
_MOST_RULES = 2  # of each level
_SMALLEST_P = 1e-300


def at_coverage(score: Score) -> str:
    return f"{score.accuracy:.0%} at {score.coverage:.0%}" if score.predicted else "none"


def _accuracy(score: Score) -> str:
    return f"{score.accuracy:.1%}" if score.predicted else "n/a"


def _p(tested: Tested) -> str:
    return f"{tested.p_value:.2g}" if tested.p_value >= _SMALLEST_P else f"<{_SMALLEST_P}"


_TESTED: dict[str, Callable[[Tested], str]] = {
    "Accuracy": lambda each: _accuracy(each.score),
    "Default accuracy": lambda each: f"{each.default:.1%}",
    "Beats the default (binomial p)": _p,
    "Accuracy where rules agree": lambda each: _accuracy(each.agreed),
}
_LEVEL: dict[str, Callable[[Level], str]] = {
    "Rules": lambda each: f"{len(each.rules):,}",
    "  that span homology clusters": lambda each: f"{sum(x.spans for x in each.rules):,}",
    "  that reach a new cluster": lambda each: f"{sum(x.reaches for x in each.rules):,}",
    "Coverage": lambda each: f"{each.tested.score.coverage:.1%}",
}


def rows(found: Function) -> Rows:
    """The study's table, with a cell for each level."""
    levels = found.levels
    return {
        **{name: list(map(cell, levels)) for name, cell in _LEVEL.items()},
        **{name: [cell(each.tested) for each in levels] for name, cell in _TESTED.items()},
        "With the default for the rest": [f"{each.tested.overall:.1%}" for each in levels],
        "With no least accuracy": [at_coverage(each.every_rule) for each in levels],
        "Transfer from the best hit": [at_coverage(each.best_hit) for each in levels],
        "New assignments": [f"{len(each.predictions):,}" for each in levels],
    }


def counts(rule: Rule) -> str:
    clause, test = rule.clause, rule.test
    return (
        f"right for {clause.positives:,} of {clause.positives + clause.negatives:,} validation"
        f" and {test.correct:,} of {test.predicted:,} held-out genes;"
        f" met by {rule.n_unassigned:,} unassigned"
    )


def about(found: Function) -> str:
    genes = found.genes
    return (
        f"Learned from {count(genes['train'], 'gene')} and tested on {genes['test']:,}, with"
        f" {count(found.n_facts, 'fact')} and {found.n_queries:,} frequent queries. A prediction"
        f" needs an estimated accuracy of {found.min_accuracy:.0%}."
    )


def times(found: Function) -> str:
    return "Seconds: " + ", ".join(f"{name} {own:.1f}" for name, own in found.seconds.items()) + "."


def _table(title: str, levels: Sequence[Tested], cells: Rows) -> Table:
    headings = [title, *(f"Level {each.number}" for each in levels)]
    return grid(headings, ([name, *row] for name, row in cells.items()))


def render(found: Function) -> Group:
    return Group(*_sections(found))


def _sections(found: Function) -> Iterator[RenderableType]:
    yield Text(f"{found.summary()}\n", "bold")
    for rule in (rule for level in found.levels for rule in level.rules[:_MOST_RULES]):
        yield commented(rule.clause, f"% {rule.name}: {counts(rule)}")
    yield _table("Held-out genes", [each.tested for each in found.levels], rows(found))
    yield Text(f"\n{about(found)}")
    yield Text(
        f"`-o FILE.csv` saves the predictions, and `-o FILE.pl` the rules. {times(found)}", "dim"
    )


def _score_fields(score: Score) -> dict[str, Any]:
    return {"accuracy": score.accuracy, "coverage": score.coverage, **score._asdict()}


def _level_fields(level: Level) -> dict[str, Any]:
    tested = level.tested
    return {
        "level": tested.number,
        **_score_fields(tested.score),
        "estimated_accuracy": level.estimated_accuracy,
        "default_accuracy": tested.default,
        "overall_accuracy": tested.overall,
        "p_value": tested.p_value,
        "agreed": _score_fields(tested.agreed),
        "every_rule": _score_fields(level.every_rule),
        "best_hit": _score_fields(level.best_hit),
        "new_assignments": len(level.predictions),
        "spanning_rules": sum(rule.spans for rule in level.rules),
        "reaching_rules": sum(rule.reaches for rule in level.rules),
        "rules": list(map(_rule_fields, level.rules)),
    }


def _rule_fields(rule: Rule) -> dict[str, Any]:
    clause = rule.clause
    return {
        "name": rule.name,
        "clause": clause.text,
        "english": clause.english,
        "validation": {"correct": clause.positives, "covered": clause.positives + clause.negatives},
        "test": {"correct": rule.test.correct, "covered": rule.test.predicted},
        "spans": rule.spans,
        "reaches": rule.reaches,
        "unassigned": rule.n_unassigned,
    }


def to_json(found: Function) -> str:
    fields = {
        "levels": list(map(_level_fields, found.levels)),
        "predictions": records(found.columns()),
        "genes": found.genes,
        "held_out": found.held_out,
        "without_hits": found.without_hits,
        "facts": found.n_facts,
        "queries": found.n_queries,
        "messages": message_fields(found.notices),
        "seconds": found.seconds,
    }
    return json.dumps(fields, ensure_ascii=False)


def as_file(found: Function, suffix: str) -> str:
    if suffix.lower() == ".json":
        return to_json(found) + "\n"
    if suffix.lower() != ".pl":
        return to_csv(found.columns())
    rules = (rule for level in found.levels for rule in level.rules)
    return "\n".join(f"% {x.name}: {counts(x)}\n{x.clause.laid_out}\n" for x in rules)


def hindsight(found: Hindsight) -> Group:
    cells = {"Predictions": [f"{each.score.predicted:,}" for each in found.levels]}
    cells |= {name: list(map(cell, found.levels)) for name, cell in _TESTED.items()}
    return Group(Text(f"{found.summary()}\n", "bold"), _table("", found.levels, cells))


def hindsight_json(found: Hindsight) -> str:
    fields = {"levels": records(found.columns()), "genes": found.n_genes}
    return json.dumps(fields | {"messages": message_fields(found.notices)}, ensure_ascii=False)
