"""Types whose names or values do not hang together."""

import difflib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ilpbridge.assess.probe import ATOM, NUMBER, NUMERAL, Probe, Probed, kind
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.logic.modes import ANY_TYPE


class _Slot(NamedTuple):
    owner: Probed
    values: set[int]


def alike(name: str, others: Iterable[str]) -> str | None:
    """The one that `name` may be a slip of the pen for. Numbered names differ on purpose."""
    plain = {
        other.lower().replace("_", ""): other
        for other in others
        if other != name and re.findall(r"\d+", other) == re.findall(r"\d+", name)
    }
    close = difflib.get_close_matches(name.lower().replace("_", ""), plain, n=1, cutoff=0.75)
    return plain[close[0]] if close else None


def type_faults(probe: Probe) -> Iterator[Diagnostic]:
    sources: dict[str, list[_Slot]] = {}
    users: dict[str, list[_Slot]] = {}
    for each in probe.modes:
        for slots, typed in ((sources, each.gives), (users, each.takes)):
            for slot, name in typed:
                slots.setdefault(name, []).append(_Slot(each, each.slots[slot]))
    if ANY_TYPE in sources.keys() | users.keys():
        return
    for name, own in sources.items():
        yield from _quoted_numbers(probe, name, own)
        if name not in users:
            yield from _misspelt(probe, name, own, [each for each in users if each in sources])
        elif probe.task.dialect != "popper" and all(probe.is_whole(u.owner) for u in users[name]):
            yield from _disjoint(probe, name, own, users[name])
        if probe.task.dialect == "progol":
            yield from _rejected(probe, name, own)


def _quoted_numbers(probe: Probe, name: str, sources: list[_Slot]) -> Iterator[Diagnostic]:
    numbers = [value for value in probe.pools[name] if kind(value) == NUMBER]
    for owner, values in sources if numbers else ():
        if quoted := [value for value in values if kind(value) == NUMERAL]:
            message = (
                f"the type `{name}` has numbers, such as `{probe.sample(numbers)}`, but"
                f" `{owner.name}` gives it the text `{probe.sample(quoted)}`"
            )
            fix = "remove the quotes, or put them on all the values"
            yield Diagnostic("warning", "type-clash", message, fix, owner.place)
            return


def _misspelt(
    probe: Probe, name: str, sources: list[_Slot], taken: list[str]
) -> Iterator[Diagnostic]:
    """A type that nothing takes, with much the same name and values as one in use."""
    meant = alike(name, taken)
    if meant and not probe.pools[name].isdisjoint(probe.pools[meant]):
        message = f"no mode takes the type `{name}`, which shares values with `{meant}`"
        fix = f"did you mean `{meant}`?"
        yield Diagnostic("warning", "similar-types", message, fix, sources[0].owner.place)


def _disjoint(
    probe: Probe, name: str, sources: list[_Slot], users: list[_Slot]
) -> Iterator[Diagnostic]:
    """Sources that no mode accepts; and groups of sources that share no value and no mode."""
    accepted = set[int]().union(*(values for _, values in users))
    if not accepted:
        return  # each of its modes is named for that
    groups: list[_Slot] = []
    for source in sources:
        owner, values = source
        if not values or any(kind(value) != ATOM for value in values):
            continue
        if accepted.isdisjoint(values):
            if all(other is source or values.isdisjoint(other.values) for other in sources):
                message = (
                    f"`{owner.name}` gives the type `{name}` values such as"
                    f" `{probe.sample(values)}`, and no mode that takes it succeeds on any"
                )
                fix = "check the type and the order of the arguments, or give these their own type"
                yield Diagnostic("warning", "type-clash", message, fix, owner.place)
            continue
        reach = values.union(*(own for _, own in users if not own.isdisjoint(values)))
        touched = [group for group in groups if not group.values.isdisjoint(reach)]
        groups = [group for group in groups if group.values.isdisjoint(reach)]
        groups.append(_Slot(owner, reach.union(*(group.values for group in touched))))
    if len(groups) > 1:
        first, second = (f"`{probe.sample(values)}` from `{o.name}`" for o, values in groups[:2])
        message = f"the type `{name}` names things that no mode treats alike: {first}, and {second}"
        fix = "give each kind of thing its own type, which makes the search smaller"
        yield Diagnostic("warning", "mixed-type", message, fix, groups[0].owner.place)


def _rejected(probe: Probe, name: str, sources: list[_Slot]) -> Iterator[Diagnostic]:
    """Progol's types are called, and an answer that fails its type is dropped."""
    for owner, values in sources:
        if owner.is_head or not values or not probe.is_whole(owner):
            continue
        if probe.task.prolog.ask("ill_typed", name, sorted(values)) == "true":
            message = (
                f"`{name}/1` fails on all that `{owner.name}` gives,"
                f" such as `{probe.sample(values)}`, so this mode is never used"
            )
            fix = f"add them to `{name}/1`, or correct the type"
            yield Diagnostic("warning", "type-clash", message, fix, owner.place)
