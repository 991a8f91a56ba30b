"""A regulation study in the terminal and as JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, replace

from rich.console import Group, RenderableType
from rich.text import Text

from ilpbridge.assess.result import Branch, Result
from ilpbridge.bio.regulation.result import Influence, Regulation
from ilpbridge.report import tree
from ilpbridge.report.as_json import result_fields
from ilpbridge.report.terminal import grid, score_table
from ilpbridge.report.words import claim, count, model_title
from ilpbridge.stats.confusion import Confusion
from ilpbridge.stats.fit import Fit

TASKS = {"direction": "up against down", "level": "up, unchanged or down", "value": "log ratios"}
_KINDS = {
    "regulator": "Regulators",
    "site": "Binding sites",
    "partner": "Interaction partners",
    "category": "Categories",
}
_LEVELS = {"1": "up", "0": "unchanged", "-1": "down"}
_WORD = re.compile(r"\w[\w.:/-]*\w")


def to_json(found: Regulation) -> str:
    fields = {
        "accuracy": found.accuracy,
        "protocol": asdict(found.protocol),
        "ablation": [each._asdict() for each in found.ablation],
        "influences": [each._asdict() for each in found.influences],
        "identifiers": [
            {"file": str(path), "matched": n_matched, "unmatched": unmatched}
            for path, n_matched, unmatched in found.matches
        ],
    }
    return json.dumps(fields | result_fields(found.result), ensure_ascii=False)


def as_file(found: Regulation, suffix: str) -> str:
    return f"{to_json(found)}\n" if suffix.lower() == ".json" else found.result.theory.text


def score(found: Regulation, value: float, sign: str = "") -> str:
    return f"{value:{sign}.3f}" if isinstance(found.held_out, Fit) else f"{value:{sign}.1%}"


def measure(found: Regulation) -> str:
    return "R²" if isinstance(found.held_out, Fit) else "Accuracy"


def ablation_rows(found: Regulation) -> Iterator[tuple[str, str, str]]:
    """What is added, the score, and its change."""
    before, *steps = found.ablation
    nothing = "the mean" if isinstance(found.held_out, Fit) else "the commonest level"
    yield f"none: always {nothing}", score(found, before.accuracy), ""
    for step in steps:
        added = ", ".join(step.sources[len(before.sources) :])
        change = score(found, step.accuracy - before.accuracy, "+")
        yield f"+ {added}", score(found, step.accuracy), change
        before = step


def leaders(found: Regulation, most: int) -> dict[str, list[Influence]]:
    """The most influential of each kind, under its title."""
    own = {title: [x for x in found.influences if x.kind == kind] for kind, title in _KINDS.items()}
    return {title: each[:most] for title, each in own.items() if each}


def for_reading(found: Regulation, least_share: float, *, in_code: bool) -> Result:
    """With levels in words, and only the top of a tree, whose genes get their standard names."""
    result, names = found.result, found.names

    def named(branch: Branch) -> Branch:
        english = _WORD.sub(lambda word: names.get(word[0], word[0]), branch.english)
        test = branch.test if in_code else english or branch.test
        return replace(branch, test=test, english=english, branches=[*map(named, branch.branches)])

    def in_words(table: Confusion | Fit) -> Confusion | Fit:
        if isinstance(table, Fit):
            return table
        return replace(table, classes=tuple(_LEVELS.get(each, each) for each in table.classes))

    assert result.model
    branches = tree.top(result.model.tree, least_share * result.train.total)
    model = replace(result.model, tree=list(map(named, branches)))
    return replace(result, model=model, train=in_words(result.train), test=in_words(found.held_out))


def render(found: Regulation) -> Group:
    return Group(*_sections(found))


def _sections(found: Regulation) -> Iterator[RenderableType]:
    result = for_reading(found, 0.1, in_code=False)
    assert result.model and result.test
    title = f"{model_title(result.model)}, for {TASKS[found.protocol.predict]}"
    yield Text(f"{title}, from {count(result.train.total, 'example')}", "bold")
    yield from tree.drawn(result, result.model.tree)
    yield Text("`-o` saves the whole model.\n", "dim")
    for kind, own in leaders(found, 8).items():
        rows = [(each.identifier, each.name, f"{each.share:.1%}") for each in own]
        yield from (grid((kind, "", "share of the gain"), rows, slice(2, None)), Text())
    yield from (
        grid(("Sources", measure(found), "change"), ablation_rows(found)),
        Text(),
    )
    yield score_table(f"Held-out {found.protocol.hold_out}", result.test)
    total = count(result.test.total, "held-out example")
    yield Text(f"\n{measure(found)} {score(found, found.accuracy)} on {total}", "bold")
    if result.limits or result.status != "best-found":
        yield Text(f"Status: {result.status}. {claim(result)}")
    yield Text(
        f"Loaded in {result.load_seconds:.2f} s, learned in {result.learn_seconds:.2f} s.", "dim"
    )
