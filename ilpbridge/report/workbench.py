"""Examples, trials, numbered rules and a query's answers, for the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import fields

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ilpbridge.assess.example import Example
from ilpbridge.assess.query import Solutions
from ilpbridge.assess.result import Result
from ilpbridge.assess.trial import Atoms, Trial
from ilpbridge.report.page.repeat import setting_text
from ilpbridge.report.terminal import grid, rule_text, score_table
from ilpbridge.report.tree import drawn
from ilpbridge.report.words import count
from ilpbridge.task.settings import Settings

_MOST_NAMED = 8
_EITHER = " ;\n"


def examples(rows: Sequence[tuple[Example, bool]], n_more: int) -> Text:
    """Each example comes with whether the theory covers it."""
    width = max((len(each.label) for each, _ in rows), default=0)
    digits = max((len(str(each.number)) for each, _ in rows), default=0)
    lines = [
        Text.assemble(
            (f"#{each.number:<{digits}}  ", "dim"),
            f"{each.label:{width}}  ",
            (
                "covered  " if is_covered else "uncovered",
                "green" if is_covered == each.is_positive else "red",
            ),
            f"  {each.atom}",
        )
        for each, is_covered in rows
    ]
    if n_more:
        lines.append(Text(f"… and {n_more:,} more; add `all` to list them", "dim"))
    return Text("\n").join(lines) if lines else Text("There are none.")


def trial(found: Trial) -> Group:
    return Group(*map(rule_text, found.rules), *_effects(found))


def _effects(found: Trial) -> Iterator[Text]:
    yield from _atoms("Covers", found.covered, is_named=not found.before.rules)
    if found.before.rules:
        yield from _atoms("Adds to the theory", found.added)
    if any(found.lost):
        yield from _atoms("Takes from the theory", found.lost)
    before, after = found.before, found.after
    yield Text(
        f"Accuracy {before.train.accuracy:.1%} → {after.train.accuracy:.1%},"
        f" cost {before.cost:,g} → {after.cost:,g}."
    )


def _atoms(title: str, atoms: Atoms, *, is_named: bool = True) -> Iterator[Text]:
    counts = f"{count(len(atoms.positives), 'positive')}, {count(len(atoms.negatives), 'negative')}"
    yield Text.assemble((f"{title}: ", "bold"), counts)
    for mark, colour, texts in zip("+-", ("green", "red"), atoms, strict=True):
        if texts and is_named:
            rest = len(texts) - _MOST_NAMED
            more = f" and {rest:,} more" if rest > 0 else ""
            yield Text.assemble((f"  {mark} ", colour), ", ".join(texts[:_MOST_NAMED]), more)


def summary(result: Result) -> Text:
    if result.about.get("kind"):
        return Text(f"Theory: {count(result.n_rules, 'rule')}, {result.train.headline}.", "bold")
    return Text(
        f"Theory: {count(result.n_rules, 'rule')}, accuracy {result.train.accuracy:.1%},"
        f" cost {result.cost:,g}, {count(len(result.uncovered), 'positive')} uncovered.",
        "bold",
    )


def theory(result: Result) -> Group:
    sections: list[RenderableType] = [
        Text.assemble((f"% Rule {number}\n", "bold"), rule_text(rule))
        for number, rule in enumerate(result.rules, 1)
    ]
    if result.model and result.model.tree:
        sections = [*drawn(result, result.model.tree), Text()]
    return Group(*sections, score_table("Training", result.train), summary(result))


def uncounted(rules: Sequence[str]) -> Text:
    return Text("\n").join(Text(f"% Rule {n}\n{rule}\n") for n, rule in enumerate(rules, 1))


def solutions(found: Solutions) -> Text:
    lines = [
        ", ".join(f"{name} = {value}" for name, value in answer.items()) or "true"
        for answer in found.answers
    ]
    if found.end == "exhausted":
        return Text(f"{_EITHER.join(lines) or 'false'}.")
    more = f"… only the first {len(lines)} answers are shown" if found.end == "limit" else "…"
    return Text.assemble(*(line + _EITHER for line in lines), (more, "dim"))


def settings(values: Settings) -> Table:
    rows = (
        (name, setting_text(getattr(values, name)), "default" * (name not in values.given))
        for name in (each.name for each in fields(values) if each.metadata)
    )
    return grid(["Setting", "Value", ""], rows, slice(0))
