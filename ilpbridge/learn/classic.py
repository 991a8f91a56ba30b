"""`--search refine`: for each seed, the best clause among a number of nodes."""

import math

from ilpbridge.cover.bits import Bits
from ilpbridge.learn.agenda import MAX_NODES, Target, search_agenda
from ilpbridge.learn.guided import GuidedSearch
from ilpbridge.learn.refinement import Space
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.scores import COMPRESSION, COVERAGE, USER, Criteria, score
from ilpbridge.logic.clauses import Clause, Literal
from ilpbridge.task.settings import SEARCHES


def search_space(
    run: Run,
    criteria: Criteria,
    head: Literal,
    space: Space,
    live: Bits,
    strategy: int,
    nodes: int,
    to_beat: float,
) -> tuple[Clause | None, bool]:
    """The best clause that beats a score, and whether the search ran to its end."""
    coverage, best = run.coverage, run.agenda.best
    fitting = coverage.matching(head)
    target = Target(fitting & live, fitting & run.negatives)
    nodes = min(nodes, MAX_NODES)
    coverage.make_room()
    is_complete = search_agenda(
        coverage.engine, run.walk, run.agenda, space, criteria, target, strategy, nodes, to_beat
    )
    coverage.finish()
    if best[0] < 0:
        return None, is_complete
    return Clause(head, coverage.literals(space.literals[best[1 : 1 + best[0]]])), is_complete


class ClassicSearch:
    """A `thrifty` search accepts only a clause that is worth more than its seed as a fact.

    With a `context`, it looks for recursive clauses to add to that theory.
    """

    def __init__(self, run: Run, criteria: Criteria, *, thrifty: bool = True) -> None:
        self._run, self._criteria, self._floor = run, criteria, -math.inf
        if thrifty and criteria.evalfn in (COVERAGE, COMPRESSION):
            self._floor = score(criteria, 1, 0, 1)
        elif thrifty and criteria.evalfn != USER:
            self._criteria = criteria._replace(minpos=max(2, criteria.minpos))
        self._floor = max(self._floor, math.nextafter(criteria.minscore, -math.inf))
        self._guided = GuidedSearch(run, self._criteria)

    def __call__(self, seed: int, live: Bits, context: list[Clause] | None = None) -> Rule | None:
        run, settings = self._run, self._run.task.settings
        strategy = SEARCHES.index(settings.search)
        best, to_beat = None, self._floor
        for bottom in run.saturator.bottoms(seed, recursive=context is not None):
            space = run.thresholds.space(bottom, bottom.literals, widely=False)
            if context is not None or self._guided.is_needed:
                clause = Clause(bottom.head, run.coverage.literals(space.literals))
                found, is_complete = self._guided(seed, clause, space, live, context, to_beat)
                best, to_beat = found or (best, to_beat)
            else:
                chosen, is_complete = search_space(
                    run,
                    self._criteria,
                    bottom.head,
                    space,
                    live,
                    strategy,
                    settings.nodes,
                    to_beat,
                )
                if chosen is not None:
                    best = run.rule(chosen)
                    to_beat = score(self._criteria, *run.counts(best.covered, live), chosen.size)
            if not is_complete:
                run.limits.add("nodes" if run.coverage.meter.left else "effort")
        return best
