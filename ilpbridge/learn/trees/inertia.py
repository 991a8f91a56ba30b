"""Which tests are inert: a path gains no other test by them, and loses none."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from ilpbridge.learn.queries.query import Step, fits
from ilpbridge.logic.modes import Mode


class Inertia:
    """`steps` has those that take variables of each list of types."""

    def __init__(self, steps: Mapping[tuple[str, ...], Sequence[Step]]) -> None:
        self._takers: dict[str, list[Step]] = defaultdict(list)
        self._comparisons: dict[object, set[Mode]] = defaultdict(set)
        self.fickle: set[Step] = set()  # any other step may outdate their tests
        for types, own in steps.items():
            for step in own:
                for kind in {*types, *(step.news[variable] for variable, _ in step.distinct)}:
                    self._takers[kind].append(step)
                if step.distinct or any(mode.max_uses for mode in step.modes):
                    self.fickle.add(step)
                elif step.threshold and not types:
                    self._comparisons[step.probe, step.sources].add(step.modes[-1])
        self.is_inert, self._taking = cache(self._is_inert), cache(self._steps_taking)

    def _steps_taking(self, own: str) -> list[Step]:
        return [step for kind, steps in self._takers.items() if fits(own, kind) for step in steps]

    def _is_inert(self, step: Step, is_single: bool = False) -> bool:
        """If a threshold's value `is_single`, comparing it again is a test that the path has."""
        value = step.sources[-1] if is_single else None
        return (
            not step.olds
            and step not in self.fickle
            and all(
                variable == value and self._repeats(step, taker)
                for variable, kind in step.news.items()
                for taker in self._taking(kind)
            )
        )

    def _repeats(self, step: Step, taker: Step) -> bool:
        if taker.threshold and not taker.probe:
            return taker.modes[-1] in self._comparisons[step.probe, step.sources]
        return taker.literals == step.probe and len(step.news) == 1  # which is sure to hold
