"""The classic search when Prolog has a say in each step: hooks, side effects and recursion."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.learn import refinement as r
from ilpbridge.learn.agenda import rank
from ilpbridge.learn.refinement import Space
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.scores import USER, Criteria, is_acceptable, score
from ilpbridge.logic.clauses import Clause, Literal
from ilpbridge.logic.modes import CONSTANT, INPUT, Relation
from ilpbridge.task.settings import SEARCHES

# Of two clauses that score alike, prefer the one that needs no depth bound to end.
_LOOP_PENALTY = 1e-6
_WORK_PER_NODE = 2000


@dataclass(slots=True)
class _Node:
    clause: Clause
    possible: Bits  # the examples that it, or a refinement, may cover
    path: tuple[int, ...] = ()
    is_complete: bool = True  # whether it binds the head's outputs


class GuidedSearch:
    def __init__(self, run: Run, criteria: Criteria) -> None:
        self._run, self._criteria, self._coverage = run, criteria, run.coverage
        task = run.task
        self._hooks = task.hooks
        self._made_up: dict[int, Relation] = {}
        self._standing = 0
        self.is_needed = bool(task.hooks) or task.language.has("lazy") or task.needs_prolog

    def __call__(
        self,
        seed: int,
        bottom: Clause,
        space: Space,
        live: Bits,
        context: list[Clause] | None,
        to_beat: float,
    ) -> tuple[tuple[Rule, float] | None, bool]:
        """The best rule with its score, and whether the search ran to its end."""
        run, criteria, settings = self._run, self._criteria, self._run.task.settings
        if context is not None and not bottom.has("recursive"):
            return None, True
        if self._hooks:
            run.task.prolog.run("set_seed", seed, bottom.code)
        r.begin_bodies(run.walk, space.literals)
        self._standing = 0
        seen: set[Clause] = set()
        if "refine" in self._hooks:
            batch = self._refined("start", live, seen)
        else:
            possible = self._coverage.matching(bottom.head) & (live | run.negatives)
            batch = [_Node(Clause(bottom.head), possible, (), not space.needs)]
        agenda: list[tuple[float, int, _Node]] = []
        best, n_built, strategy = None, 0, SEARCHES.index(settings.search)
        while True:
            for node in self._unpruned(batch):
                if n_built >= settings.nodes or not self._coverage.meter.left:
                    return best, False
                n_built += 1
                self._coverage.meter.spend(_WORK_PER_NODE)
                covered, value = self._evaluate(node, live, context)
                if value > to_beat and self._is_wanted(node, covered, live, context):
                    rule = (
                        Rule(node.clause, covered) if context is not None else run.rule(node.clause)
                    )
                    best, to_beat = (rule, value), value
                if len(node.clause.body) < criteria.max_body or "refine" in self._hooks:
                    place = rank(strategy, max(value, -1e300), len(node.clause.body))
                    heapq.heappush(agenda, (place, n_built, node))
            while agenda and self._bound(agenda[0][2], live) <= to_beat:
                heapq.heappop(agenda)
            if not agenda:
                return best, True
            parent = heapq.heappop(agenda)[2]
            if "refine" in self._hooks:
                batch = self._refined(parent.clause.code, live, seen)
            else:
                batch = list(self._children(parent, bottom, space, live))

    def _bound(self, node: _Node, live: Bits) -> float:
        """Nothing is known of a user's score, nor of what a user's operator makes of a clause."""
        p = bits.count(node.possible & live)
        if "refine" in self._hooks or (self._criteria.evalfn == USER and p):
            return math.inf
        if p < self._criteria.minpos:
            return -math.inf
        return score(self._criteria, p, 0, node.clause.size + 1)

    def _unpruned(self, nodes: list[_Node]) -> list[_Node]:
        if "prune" not in self._hooks or not nodes:
            return nodes
        truths = self._coverage.ask("pruned", [node.clause.code for node in nodes])
        return [node for node, truth in zip(nodes, truths, strict=True) if truth == "false"]

    def _evaluate(
        self, node: _Node, live: Bits, context: list[Clause] | None
    ) -> tuple[Bits, float]:
        clause, looped = node.clause, False
        if context is not None and clause.has("recursive"):
            # An example that a looser clause fails, a tighter one fails too.
            (proof,) = self._coverage.prove([clause], node.possible, context)
            covered, looped = self._coverage.at_worst(proof), proof.looped
            node.possible = proof.proved | proof.undecided
        else:
            node.possible = covered = self._coverage.cover(clause, node.possible)
        p, n = self._run.counts(covered, live)
        if self._criteria.evalfn == USER:
            (cost,) = self._coverage.ask("costs", [[clause.code, [p, n, clause.size]]])
            return covered, -cost
        return covered, score(self._criteria, p, n, clause.size) - looped * _LOOP_PENALTY

    def _is_wanted(
        self, node: _Node, covered: Bits, live: Bits, context: list[Clause] | None
    ) -> bool:
        clause, (p, n) = node.clause, self._run.counts(covered, live)
        if not (node.is_complete and is_acceptable(self._criteria, p, n)):
            return False
        if context is not None and not clause.has("recursive"):
            return False
        if "constraint" not in self._hooks:
            return True
        theory = [each.code for each in context or [rule.clause for rule in self._run.theory]]
        return bool(
            self._coverage.ask("violated", [clause.code, [p, n, clause.size]], theory) == "false"
        )

    def _children(self, node: _Node, bottom: Clause, space: Space, live: Bits) -> Iterator[_Node]:
        walk, depth = self._run.walk, len(node.path)
        r.retrace(walk, space.literals, self._standing, np.array(node.path, np.int32), True)
        self._standing = depth
        step, outputs = walk.steps[depth], self._coverage.engine.outputs
        for position in range(step[r.POSITION] + 1, step[r.QUEUE_END]):
            literal = bottom.body[walk.queue[position]]
            gives = step[r.GIVES]
            for variable in literal.variables:
                gives |= outputs[variable] if variable < len(outputs) else 0
            is_lazy = "lazy" in literal.relation.traits
            for added in self._evaluated(node, literal, live) if is_lazy else [literal]:
                path, is_complete = (*node.path, position), gives & space.needs == space.needs
                yield _Node(node.clause.plus(added), node.possible, path, is_complete)

    def _evaluated(self, node: _Node, literal: Literal, live: Bits) -> Iterator[Literal]:
        """A lazy literal, with the constants that its predicate finds from the inputs' values."""
        modes = self._coverage.language.modes.values()
        mode = next(mode for mode in modes if mode.relation is literal.relation)
        inputs = [literal.args[slot] for slot in mode.slots(INPUT)]
        rows = self._coverage.bindings(node.clause, inputs, node.possible)
        is_positive = bits.unpack(live)[rows[:, 0]]
        sides = (rows[side, 1:].T.tolist() for side in (is_positive, ~is_positive))
        for constants in self._coverage.ask("lazy_constants", mode.number, *sides):
            filled = literal
            for slot, constant in zip(mode.slots(CONSTANT), constants, strict=True):
                filled = filled.with_arg(slot, ~constant)
            yield filled

    def _refined(self, parent: str | list[list[int]], live: Bits, seen: set[Clause]) -> list[_Node]:
        """What the user's `refine/2` makes of a clause."""
        nodes = []
        for code in self._coverage.ask("refinements", parent):
            head, *body = (
                Literal(self._made_up.setdefault(template, Relation(template)), tuple(args))
                for template, *args in code
            )
            clause = Clause(head, tuple(body))
            if clause not in seen and len(body) <= self._criteria.max_body:
                seen.add(clause)
                nodes.append(_Node(clause, live | self._run.negatives))
        return nodes
