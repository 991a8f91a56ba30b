"""Modes that never succeed or cannot be reached, and predicates that loop, raise or are slow."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ilpbridge.assess.probe import NUMBER, Probe, Probed, kind
from ilpbridge.assess.wording import listed
from ilpbridge.diagnostics import Diagnostic, Place
from ilpbridge.logic.modes import ANY_TYPE, INPUT, OUTPUT
from ilpbridge.task.reach import layers, too_far

_MOST_NAMED = 8


def mode_faults(probe: Probe, definitions: Mapping[str, Place | None]) -> Iterator[Diagnostic]:
    yield from _bad_calls(probe, definitions)
    yield from _never_true(probe)
    if probe.task.dialect != "popper":
        yield from _out_of_reach(probe)


def _bad_calls(probe: Probe, definitions: Mapping[str, Place | None]) -> Iterator[Diagnostic]:
    found: dict[tuple[str, str], Diagnostic] = {}
    for each in probe.body:
        for event, details in _events(probe, each).items():
            culprit = details[0] if event == "depth" else each.name
            if wording := _wording(probe, culprit, event, details):
                place = definitions.get(culprit) or each.place
                found.setdefault((culprit, event), Diagnostic("warning", *wording, place))
    yield from found.values()


def _events(probe: Probe, probed: Probed) -> dict[str, list[Any]]:
    """Without those that are no fault of the predicate's."""
    events = dict(probed.events)
    is_popper = probe.task.dialect == "popper"
    if is_popper and INPUT not in probed.mode.signs:  # a guess, for want of directions
        return {name: [] for name in events.keys() & {"called", "succeeded"}}
    if (is_popper and ANY_TYPE in probed.mode.relation.types) or _compares_no_number(probe, probed):
        events.pop("raised", None)
    return events


def _compares_no_number(probe: Probe, probed: Probed) -> bool:
    values = (value for _, name in probed.takes for value in probe.pools[name])
    return "comparison" in probed.mode.relation.traits and NUMBER not in map(kind, values)


def _wording(
    probe: Probe, name: str, event: str, details: list[Any]
) -> tuple[str, str, str] | None:
    match event, details:
        case "stopped", [call, cause]:
            return (
                "looping-predicate",
                f"`{name}` loops or is very slow on `{call}`: {cause}",
                "look for recursion that gets no nearer to a base case, or for endless answers;"
                f" over cyclic data, add `:- table {name}.`",
            )
        case "depth", _:
            return (
                "depth-limit",
                f"`{name}` recurses past depth {probe.task.settings.depth}, where its proofs fail",
                f"if it loops, fix it or add `:- table {name}.`; if not, raise `--set depth=N`",
            )
        case "slow", [call, cost]:
            return (
                "slow-predicate",
                f"`{name}` takes about {cost:,} inferences on `{call}`",
                "put its most selective goals first, or compute it once and store it as facts",
            )
        case "raised", [call, cause]:
            return (
                "proof-error",
                f"`{name}` raises an error on `{call}`: {cause}",
                "mark each argument that it needs with `+`, correct the value, or test it first,"
                " as with `number/1`",
            )
    return None


def _never_true(probe: Probe) -> Iterator[Diagnostic]:
    """Modes of one family, or that differ only in direction, go together: one may be spare."""
    groups: defaultdict[object, list[Probed]] = defaultdict(list)
    for each in probe.body:
        mode, relation = each.mode, each.mode.relation
        groups[mode.family if mode.family >= 0 else (relation.template, relation.types)].append(
            each
        )
    idle: list[Probed] = []
    for group in groups.values():
        called = [each for each in group if "called" in each.events]
        if not called or any(_events(probe, each).keys() - {"called", "partial"} for each in group):
            continue
        if clash := _clash(probe, called[0]):
            yield clash
        elif all(map(probe.is_whole, group)):
            idle.append(called[0])
    if probe.task.dialect == "popper" and idle:  # a bias often lists more than a task needs
        message = f"no call succeeds, on any example, of {_names(idle)}"
        fix = "check their facts, or remove them from the bias"
        yield Diagnostic("note", "never-succeeds", message, fix, idle[0].place)
    else:
        yield from (_idle(probe, each) for each in idle)


def _names(modes: list[Probed]) -> str:
    names = [f"`{each.name}`" for each in modes[:_MOST_NAMED]]
    n_more = len(modes) - len(names)
    return listed([*names, f"{n_more} more"] if n_more else names)


def _idle(probe: Probe, probed: Probed) -> Diagnostic:
    message = f"`{probed.name}` never succeeds in this mode, on any example"
    for slot, name in probed.takes:
        pool, column = probe.pools[name], probed.columns[slot]
        if pool and column and pool.isdisjoint(column):
            own, given = probe.sample(column), probe.sample(pool)
            message += f": it has values such as `{own}` where `{name}` has `{given}`"
            break
    fix = "check its facts against the examples' names and the mode's arguments, or remove the mode"
    return Diagnostic("warning", "never-succeeds", message, fix, probed.place)


def _clash(probe: Probe, probed: Probed) -> Diagnostic | None:
    """An input whose type has values of one sort, while the predicate wants another."""
    for slot, name in probed.takes:
        pool, column = probe.pools[name], probed.columns[slot]
        if name == ANY_TYPE or not pool:
            continue
        numeric = {kind(value) == NUMBER for value in pool}
        wanted, fix = "", "correct the type, or write the values alike, numbers without quotes"
        if _compares_no_number(probe, probed):
            wanted = "numbers"
        elif column and numeric.isdisjoint(kind(value) == NUMBER for value in column):
            wanted = f"values such as `{probe.sample(column)}`"
        elif column and probe.is_whole(probed) and pool.isdisjoint(column):
            for other, values in probe.pools.items():
                if other != ANY_TYPE and 2 * len(values & set(column)) > len(set(column)):
                    wanted = f"values of the type `{other}`, such as `{probe.sample(column)}`"
                    fix = f"change the type to `{other}`, or check the order of the arguments"
        if wanted:
            message = (
                f"`{probed.name}` never succeeds: it takes {wanted}, but is given"
                f" the type `{name}`, with values such as `{probe.sample(pool)}`"
            )
            return Diagnostic("warning", "type-clash", message, fix, probed.place)
    return None


def _out_of_reach(probe: Probe) -> Iterator[Diagnostic]:
    """Loading has named the modes that lack a type altogether."""
    (first, known), allowed = layers(probe.task.language), probe.task.settings.i
    if warning := too_far(first, allowed):
        far = (each for each in probe.body if first.get(each.name, 0) > allowed)
        yield replace(warning, place=next(far).place)
    for head in probe.modes:
        for _, name in head.typed(OUTPUT) if head.is_head else ():
            if name not in known and not probe.task.classes:
                message = f"no body mode gives the type `{name}`, which `{head.name}` must output"
                fix = f"add a mode with `-{name}`, or write `#{name}` for a constant"
                yield Diagnostic("warning", "unreachable-output", message, fix, head.place)
