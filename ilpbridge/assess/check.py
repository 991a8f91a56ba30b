"""Finding what is wrong with a task, without learning from it."""

import difflib
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from ilpbridge.assess.mode_faults import mode_faults
from ilpbridge.assess.probe import ATOM, NUMERAL, Probe, kind, probed
from ilpbridge.assess.type_faults import alike, type_faults
from ilpbridge.diagnostics import Diagnostic, Level
from ilpbridge.logic.terms import Term
from ilpbridge.solvers.prolog import place_from
from ilpbridge.task.task import Task

_MOST_OF_A_KIND = 3
_TEMPLATE_FORM = "write it as in `english(parent(X, Y), [X, 'is a parent of', Y]).`"
_TEMPLATE_FAULTS = {
    "not-a-list": "its words are not a list",
    "compound-word": "one of its words is a compound term",
    "stray-variable": "its words hold a variable that is not an argument",
    "no-words": "it has no words",
    "indicator": "it does not name the arguments",
    "no-predicate": "there is no such predicate",
}


def check(task: Task) -> list[Diagnostic]:
    """The notices from loading, and all else that is found. Warnings come first, by place."""
    definitions = {name: place_from(place) for name, place in task.prolog.ask("definitions")}
    with probed(task) as probe:
        found = [
            *(_with_suggestion(each, definitions, probe) for each in task.prolog.notices),
            *mode_faults(probe, definitions),
            *type_faults(probe),
            *_repeated_examples(task),
            *_unknown_examples(probe),
            *_faulty_templates(task, definitions),
        ]

    def order(each: Diagnostic) -> tuple[bool, str, int]:
        place = (str(each.place.path), each.place.line) if each.place else ("", 0)
        return each.level == "note", *place

    return sorted(dict.fromkeys(found), key=order)


def _with_suggestion(notice: Diagnostic, predicates: Collection[str], probe: Probe) -> Diagnostic:
    quoted, meant = re.findall("`([^`]+)`", notice.message), None
    if notice.code == "undefined-predicate":
        meant = _meant(quoted[-1], set(predicates) - set(quoted))
    elif notice.code == "unreachable-mode":
        meant = alike(quoted[0], list(probe.pools))
    return (
        replace(notice, help=f"did you mean `{meant}`? If not, {notice.help}") if meant else notice
    )


def _meant(indicator: str, predicates: Collection[str]) -> str | None:
    name = indicator.rpartition("/")[0]
    namesakes = sorted(each for each in predicates if each.rpartition("/")[0] == name)
    close = namesakes or difflib.get_close_matches(indicator, sorted(predicates), n=1, cutoff=0.75)
    return close[0] if close else None


def _about_examples(
    task: Task, level: Level, code: str, remarks: dict[int, str], fix: str
) -> Iterator[Diagnostic]:
    """A remark on each of the first few examples; the last says how many more there are."""
    shown = sorted(remarks)[:_MOST_OF_A_KIND]
    for number, (text, place) in zip(shown, task.prolog.ask("example_texts", shown), strict=True):
        n_more = len(remarks) - len(shown) if number == shown[-1] else 0
        more = f" (and {n_more:,} more like it)" if n_more else ""
        yield Diagnostic(level, code, f"`{text}` {remarks[number]}{more}", fix, place_from(place))


def _stands_for_its_case(task: Task, number: int) -> bool:
    """In a task with classes, the negatives are derived from the positives."""
    return not task.classes or bool(task.train.labels[number])


def _repeated_examples(task: Task) -> Iterator[Diagnostic]:
    pairs = task.prolog.ask("repeated_examples", len(task.train.labels))
    pairs = [pair for pair in pairs if _stands_for_its_case(task, pair[1])]
    firsts = task.prolog.ask("example_texts", [first for first, _ in pairs[:_MOST_OF_A_KIND]])
    remarks = dict.fromkeys((second for _, second in pairs), "")
    for (_, second), (_, place) in zip(pairs, firsts, strict=False):
        remarks[second] = f"is already given at {place_from(place)}"
    fix = "remove the copy, unless it should count twice"
    return _about_examples(task, "warning", "duplicate-example", remarks, fix)


def _unknown_examples(probe: Probe) -> Iterator[Diagnostic]:
    """Those with an input that the background never names, and on which no mode succeeds."""
    task = probe.task
    accepted: dict[str, set[int]] = {}
    for each in probe.body:
        for slot, name in each.takes:
            accepted.setdefault(name, set()).update(each.slots[slot])
    suspects: list[Term] = []
    for head in probe.modes:
        for slot, name in head.gives if head.is_head else ():
            idle = head.slots[slot] - accepted.get(name, set())
            names = sorted(value for value in idle if kind(value) in (ATOM, NUMERAL))
            # If no value fits, the modes are to blame. If a rule was cut short, more may fit.
            if names and idle != head.slots[slot] and _is_settled(probe, name):
                suspects.append([head.mode.number, slot, names])
    if not suspects:
        return
    labels = task.train.labels
    found = dict(task.prolog.ask("unknown_examples", suspects, len(labels)))
    fix = "check its spelling and quotes, or add its facts"
    levels: dict[bool, Level] = {True: "warning", False: "note"}
    for label, level in levels.items():
        remarks = {
            number: f"is about `{text}`, of which the background says nothing"
            for number, text in found.items()
            if labels[number] == label and _stands_for_its_case(task, number)
        }
        yield from _about_examples(task, level, "unknown-example", remarks, fix)


def _is_settled(probe: Probe, type_name: str) -> bool:
    """Whether no mode might yet compute something from a name that is in no clause."""
    return all(
        "called" not in each.events or not each.is_partial or "pure" in each.mode.relation.traits
        for each in probe.body
        if any(name == type_name for _, name in each.takes)
    )


def _faulty_templates(task: Task, predicates: Collection[str]) -> Iterator[Diagnostic]:
    targets = [head.mode.relation.name for head in task.language.heads]
    for fault, name, place in task.prolog.ask("faulty_templates"):
        meant = _meant(name, [*predicates, *targets]) if fault == "no-predicate" else None
        yield Diagnostic(
            "warning",
            "bad-template",
            f"this template for `{name}` is not used: {_TEMPLATE_FAULTS[fault]}",
            f"did you mean `{meant}`?" if meant else _TEMPLATE_FORM,
            place_from(place),
        )
