"""An explanation for the terminal, and as JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from rich.console import Group, RenderableType
from rich.text import Text

from ilpbridge.assess.explanation import (
    MOST_GOALS,
    MOST_LEVELS,
    Explanation,
    Failure,
    Prediction,
    RuleExplanation,
    Step,
)
from ilpbridge.assess.wording import listed

_OF_THE_EXAMPLE = {
    "covered": "is covered",
    "failed": "is not covered",
    "raised": "is not covered, as its proof raised an error",
    "undecided": "is undecided",
}
_OF_A_RULE = {
    "covered": ("covers it", "green"),
    "failed": ("fails", "red"),
    "raised": ("raised an error", "yellow"),
    "undecided": ("is undecided", "yellow"),
}
_MARKS = {"fact": " (fact)", "omitted": " (proof not shown)"}


def to_json(explanation: Explanation) -> str:
    return json.dumps({"covered": explanation.covered, **asdict(explanation)}, ensure_ascii=False)


def render(explanation: Explanation) -> Group:
    return Group(*_sections(explanation))


def _sections(explanation: Explanation) -> Iterator[RenderableType]:
    if explanation.prediction:
        yield from _predicted(explanation, explanation.prediction)
    else:
        yield _summary(explanation)
        numbered = enumerate(explanation.rules, 1)
        for number, rule in sorted(numbered, key=lambda pair: pair[1].proof is None):
            yield from _rule(number, rule)
    if explanation.background:
        yield Text("\nThe background proves it by itself.", "bold")
        yield from _tree(explanation.background, "  ", "  ")
    proofs = [explanation.background, *(rule.proof for rule in explanation.rules)]
    if any(_is_cut(proof) for proof in proofs if proof):
        yield Text(f"\nA proof is shown to {MOST_GOALS} goals and {MOST_LEVELS} levels.", "dim")


def _summary(explanation: Explanation) -> Text:
    line = f"{explanation.example} {_OF_THE_EXAMPLE[explanation.verdict]}"
    covering = [str(number) for number, rule in enumerate(explanation.rules, 1) if rule.proof]
    rules = f"rule{'s' * (len(covering) > 1)} {listed(covering)}"
    if covering and explanation.covered:
        line += f" by {rules}"
    text = Text.assemble((f"{line}{_because(explanation.cause)}.", "bold"))
    if covering and not explanation.covered:
        text.append(f" Prolog stops before it gets to {rules}, which would cover it.")
    if explanation.default_class and not covering:
        text.append(f" Where no rule holds, the class is {explanation.default_class}.")
    return text.append(_label(explanation))


def _label(explanation: Explanation) -> str:
    return f" Its label is {listed(explanation.labels)}." if explanation.labels else ""


def _predicted(explanation: Explanation, found: Prediction) -> Iterator[Text]:
    chance = found.outputs.get(found.predicted)
    line = f"{explanation.example} is predicted to be {found.predicted}"
    line += "." if chance is None else f", with probability {chance:.1%}."
    shown = f"; these are the strongest {len(found.reasons)}" * (found.n_met > len(found.reasons))
    met = f" It meets {found.n_met:,} of the rules{shown}."
    if found.similar_share:
        met = f" Similar examples account for {found.similar_share:.0%} of that.{met}"
    yield Text.assemble((line, "bold"), _label(explanation), met)
    for reason in found.reasons:
        yield Text(f"\nRule {reason.number}, {reason.strength}", "bold")
        yield Text.assemble(f"  {reason.clause}\n", (f"  {reason.english}", "italic"))
    for query in explanation.rules:
        words, colour = ("holds", "green") if query.proof else _OF_A_RULE[query.verdict]
        yield Text(f"\nThis query {words}{_because(query.cause)}", f"bold {colour}")
        yield Text(f"  {query.clause.partition(' :- ')[2] or query.clause}")
        for step in query.proof.steps if query.proof else ():
            yield from _tree(step, "    ", "    ")
        if query.failure:
            yield from _failure(query.failure)


def _because(cause: str) -> str:
    return f": {cause}" if cause else ""


def _rule(number: int, rule: RuleExplanation) -> Iterator[Text]:
    words, colour = _OF_A_RULE[rule.verdict]
    yield Text(f"\nRule {number} {words}{_because(rule.cause)}", f"bold {colour}")
    yield Text(f"  {rule.clause}")
    yield Text(f"  {rule.english}\n", "italic")
    if rule.proof:
        yield from _tree(rule.proof, "  ", "  ")
    if rule.failure:
        yield from _failure(rule.failure)


def _line(lead: str, goal: str, english: str) -> Text:
    return Text.assemble(lead, goal, (f"  % {english}" if english else "", "dim"))


# Drawn by hand, since rich's own trees crop the lines that do not fit.
def _tree(step: Step, lead: str, indent: str) -> Iterator[Text]:
    yield _line(lead, step.goal, step.english + _MARKS.get(step.kind, ""))
    for position, child in enumerate(step.steps, 1):
        branch, trunk = ("└─ ", "   ") if position == len(step.steps) else ("├─ ", "│  ")
        yield from _tree(child, indent + branch, indent + trunk)


def _is_cut(step: Step) -> bool:
    return step.kind == "omitted" or any(map(_is_cut, step.steps))


def _failure(failure: Failure) -> Iterator[Text]:
    if failure.position == 0:
        yield Text(f"  The example does not match the head, {failure.literal}.")
        return
    values = ", ".join(f"{name} = {value}" for name, value in failure.bindings.items())
    yield Text.assemble(
        f"  It stops at literal {failure.position}, ",
        (failure.literal, "bold"),
        f", first reached with {values}" if values else "",
    )
    for each in failure.tries:
        instead = "instead, " if each.instead else ""
        yield _line("  ✗ ", each.goal, instead + each.english)
    if failure.has_more_tries:
        yield Text("  … and at other values")
