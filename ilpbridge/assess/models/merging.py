"""A rule's conditions as one clause, without those that the others imply."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ilpbridge.learn.model import Model, Vote
from ilpbridge.logic.clauses import Clause, Literal, joined, parts_of
from ilpbridge.task.task import Task

_Body = tuple[Literal, ...]
_Side = tuple[tuple[int, ...], int]  # what is compared, and 1 if it must be above
_Tightness = tuple[float, int]  # the height of a bound, and whether it is strict


class Merged(NamedTuple):
    """`groups` has 0 for a literal that must hold, and else the number of its negation."""

    clause: Clause
    groups: list[int]


class _Part:
    """`body` keeps only the tightest bound on each side of a number."""

    def __init__(self, body: _Body, bounds: dict[Literal, tuple[_Side, _Tightness]]) -> None:
        own = sorted((each for each in body if each in bounds), key=lambda x: bounds[x][1])
        tightest = {bounds[each][0]: each for each in own}
        self.bounds = {side: bounds[each][1] for side, each in tightest.items()}
        self.body = tuple(dict.fromkeys(x for x in body if x not in own or x in tightest.values()))
        self.plain = tuple(each for each in self.body if each not in bounds)

    def implies(self, other: "_Part") -> bool:
        return self.plain[: len(other.plain)] == other.plain and all(
            side in self.bounds and self.bounds[side] >= tightness
            for side, tightness in other.bounds.items()
        )


class Merger:
    """For the rules of one model. A tree's tests extend each other, and narrow their ranges."""

    def __init__(self, task: Task, model: Model) -> None:
        self._width = task.language.n_columns
        bodies = [parts_of(query.body, self._width) for query in model.queries]
        literals = dict.fromkeys(each for own in bodies for body in own for each in body)
        tests = [x for x in literals if x.relation.index < 0 or "comparison" in x.relation.traits]
        found = task.prolog.ask("literal_bounds", [Clause(each).code[0] for each in tests])
        bounds = {
            test: (((*test.variables,), bound[0]), (bound[0] * bound[1], bound[2]))
            for test, bound in zip(tests, found, strict=True)
            if bound
        }
        parts = {body: _Part(body, bounds) for own in bodies for body in own}
        self._parts = [[parts[body] for body in own] for own in bodies]
        kin: dict[object, list[_Part]] = defaultdict(list)
        for part in parts.values():
            kin[part.plain[:1]].append(part)
        # Only parts that start alike can imply each other.
        self._kin = {part: n for n, own in enumerate(kin.values()) for part in own}

    def merged(self, head: Literal, vote: Vote) -> Merged:
        held: dict[int, list[_Part]] = {}
        for number in vote.conditions:
            for part in self._parts[number - 1] if number > 0 else ():
                if not self._follows(part, held):
                    own = held.setdefault(self._kin[part], [])
                    own[:] = [*(each for each in own if not part.implies(each)), part]
        failing: dict[int, Sequence[_Part]] = {}
        lone: dict[int, list[int]] = {}
        for place, number in enumerate(vote.conditions, 1):
            if number > 0:
                continue
            parts = self._parts[-number - 1]
            parts = [each for each in parts if not self._follows(each, held)] or parts
            if len(parts) == 1:
                others = lone.setdefault(self._kin[parts[0]], [])
                if any(parts[0].implies(failing[each][0]) for each in others):
                    continue
                for each in [x for x in others if failing[x][0].implies(parts[0])]:
                    others.remove(each)
                    del failing[each]
                others.append(place)
            failing[place] = parts
        bodies = [(0, part.body) for own in held.values() for part in own]
        bodies += [(place, part.body) for place, own in failing.items() for part in own]
        groups = [place for place, body in bodies for _ in body]
        return Merged(joined(head, (body for _, body in bodies), self._width), groups)

    def _follows(self, part: _Part, held: dict[int, list[_Part]]) -> bool:
        own = held.get(self._kin[part])
        return own is not None and any(each.implies(part) for each in own)
