"""The report at the end of a run."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from ilpbridge.assess.result import ModelResult, NearMissResult, Result, RuleResult
from ilpbridge.report.tree import drawn
from ilpbridge.report.words import (
    claim,
    combination,
    confusion_rows,
    count,
    model_title,
    vote_counts,
)
from ilpbridge.stats.confusion import Confusion
from ilpbridge.stats.fit import Fit

_MOST_SHOWN = 10


def render(result: Result) -> Group:
    return Group(*_sections(result))


def _sections(result: Result) -> Iterator[RenderableType]:
    if result.model:
        yield from _model(result, result.model)
    elif result.rules:
        summary = f"{count(len(result.rules), 'rule')}, {count(result.size, 'literal')}"
        yield Text(f"Theory: {summary}\n", "bold")
    else:
        yield Text("No rule was found that is within the limits and worth its size.\n", "bold")
    for directive in result.preamble:
        if directive.startswith(":- table"):
            yield Text(f"{directive}\n")
    for rule in () if result.model else result.rules:
        yield rule_text(rule)
    if not result.model and (default := result.theory.default_class):
        yield Text(f"% Where no rule holds, the class is {default}.\n", "cyan")
    if result.near_miss:
        yield _near_miss(result.near_miss)
    for number, other in enumerate(result.runners_up, 2):
        yield Text(
            f"Theory {number}: cost {other.cost:,g}, accuracy {other.train.accuracy:.1%}\n", "bold"
        )
        yield from map(rule_text, other.rules)
    for title, table in (("Training", result.train), ("Test", result.test)):
        if table:
            yield score_table(title, table)
            yield Text(f"Accuracy {table.accuracy:.1%}\n" * isinstance(table, Confusion))
    if result.uncovered and not result.model:
        noun = "example" if result.about["classes"] else "positive"
        yield Text.assemble(
            (f"{count(len(result.uncovered), noun)} uncovered: ", "bold"),
            _some(result.uncovered),
            "\n",
        )
    yield Text.assemble((f"Status: {result.status}. ", "bold"), claim(result))
    cost = f"Cost {result.cost:,g} (literals and errors). " * isinstance(result.train, Confusion)
    yield Text(
        f"{cost}Loaded in {result.load_seconds:.2f} s, learned in {result.learn_seconds:.2f} s.",
        "dim",
    )


def _model(result: Result, model: ModelResult) -> Iterator[RenderableType]:
    if model.tree:
        yield from (Text(model_title(model), "bold"), *drawn(result, model.tree), Text())
        return
    yield Text(f"{model_title(model)}. {combination(model)}\n", "bold")
    shown = result.rules[:_MOST_SHOWN] if model.method == "ensemble" else result.rules
    yield from map(rule_text, shown)
    if model.method == "ruleset" and isinstance(result.train, Confusion):
        default = result.train.classes[model.base.index(max(model.base))]
        yield Text(f"% Where no rule holds, the class is {default}.\n", "cyan")
    if rest := model.n_rules - len(shown):
        yield Text(f"… and {count(rest, 'less important rule')}, which `-o` saves too.\n", "dim")


def _some(texts: list[str]) -> str:
    rest = len(texts) - _MOST_SHOWN
    return ", ".join(texts[:_MOST_SHOWN]) + (f" and {rest:,} more (see --json)" if rest > 0 else "")


def rule_text(rule: RuleResult) -> Text:
    counts = f"% {count(rule.positives, 'positive')}, {count(rule.negatives, 'negative')}"
    if rule.vote:
        counts = f"% {vote_counts(rule)}"
    proof = "; proved the best clause for its seed" if rule.is_optimal else ""
    return commented(rule, counts + proof)


def commented(rule: RuleResult, counts: str) -> Text:
    sentence = "".join(f"% {line}\n" for line in textwrap.wrap(rule.english, 98))
    return Text.assemble((sentence, "cyan"), (f"{counts}\n", "green"), rule.laid_out, "\n")


def _near_miss(miss: NearMissResult) -> Text:
    text = Text.assemble(
        ("Near miss", "bold"),
        f", which would cover {count(miss.rule.positives, 'more positive')}:\n",
        f"{miss.rule.laid_out}\n",
    )
    if miss.spoilers:
        text.append(f"It also covers {count(len(miss.spoilers), 'negative')}: ")
        text.append(f"{_some(miss.spoilers)}\n")
    options = " ".join(f"--set {name}={value:g}" for name, value in miss.settings.items())
    return text.append(f"To accept it: {options}\n")


def grid(
    headings: Sequence[str], rows: Iterable[Sequence[str]], right: slice = slice(1, None)
) -> Table:
    """No cell is read as markup. The columns of figures are aligned on the `right`."""
    table = Table(*(Column(Text(each)) for each in headings), box=None, pad_edge=False)
    for column in table.columns[right]:
        column.justify = "right"
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def score_table(title: str, score: Confusion | Fit) -> Table:
    if isinstance(score, Fit):
        return grid([title, "model", "training mean"], score.rows)
    columns, rows = confusion_rows(score)
    return grid([title, *columns], ([name, *(f"{n:,}" for n in own)] for name, own in rows))
