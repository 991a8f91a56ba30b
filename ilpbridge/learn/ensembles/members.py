"""The trees of a forest, each a job that any process can do."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ilpbridge.clock import Clock, StoppedError
from ilpbridge.cores import count_cores, on_cores
from ilpbridge.cover.jit import Floats, Ints, load_kernels
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.jobs import count_jobs, map_jobs
from ilpbridge.learn.options import Options
from ilpbridge.learn.queries.query import Child
from ilpbridge.learn.trees.candidates import Measure
from ilpbridge.learn.trees.choice import Growth
from ilpbridge.learn.trees.grow import Grower
from ilpbridge.learn.trees.method import labels_of
from ilpbridge.learn.trees.tree import Split, Tree
from ilpbridge.stats.splits import Numbers
from ilpbridge.task.holdout import Holdout
from ilpbridge.task.opened import OpenTask, Source
from ilpbridge.task.task import Task

LEAST_TREES = 5
SECONDS_TO_START = 1.0  # another process, besides what this one took to get ready


class _Member(NamedTuple):
    """A tree and what growing it found, with no id that is good in one process only.

    Each of `splits` ends with its step's number, variables, constants' terms, and any measure.
    """

    order: Ints
    splits: list[list[Any]]
    guarded: list[int]
    limits: list[str]
    notices: list[Diagnostic]


class Members:
    """A tree follows from its number and the seed. Each has a bootstrap sample of the `groups`."""

    def __init__(self, task: Task, options: Options, growth: Growth) -> None:
        self._task, self._options, self._growth = task, options, growth
        by_prolog, least = options.engine == "prolog", growth.minimal_cases
        self.grower = Grower(task, by_prolog=by_prolog, least=least, n_trees=LEAST_TREES)
        self.groups, self._labels = _groups(task), labels_of(task)
        self._steps = {step.number: step for step in self.grower.refiner.steps}

    def weights(self, number: int) -> Floats:
        return self._sample(number)[0]

    def _sample(self, number: int) -> tuple[Floats, np.random.Generator]:
        random = np.random.default_rng([self._options.seed % 2**32, number])
        n_groups = self.groups.max() + 1
        draws = np.bincount(random.integers(n_groups, size=n_groups), minlength=n_groups)
        return self._labels.weights * draws[self.groups], random

    def grow(self, number: int) -> Tree:
        (weights, random), (outputs, _, scales) = self._sample(number), self._labels
        return self.grower.grow(outputs, weights, self._growth, random, scales)

    def whole_trees(self, numbers: range) -> dict[int, Tree]:
        """By number, in order. If the clock stops, just those that were finished."""
        task, clock, done = self._task, self._task.prolog.clock, dict[int, _Member]()
        is_long = self.grower.seconds * len(numbers) > SECONDS_TO_START + clock.seconds
        try:
            if task.source is None or task.needs_prolog:  # side effects need the trees in order
                done.update(enumerate(map(self.job, numbers)))
            else:
                n_jobs = count_jobs(None if is_long else 1, len(numbers), task.sources)
                here = on_cores(count_cores() if is_long and n_jobs == 1 else 1)(self.job)
                prepare = partial(
                    _prepare, task.source(), task.holdout, self._options, self._growth
                )
                map_jobs(
                    here,
                    prepare,
                    numbers,
                    n_jobs,
                    lambda _: clock.check(),
                    files=task.sources,
                    done=done,
                )
        except StoppedError:
            self.grower.was_stopped = True
        with clock.overtime(math.inf):
            return {numbers[place]: self._tree(done[place]) for place in sorted(done)}

    def job(self, number: int) -> _Member:
        tree, grower, prolog = self.grow(number), self.grower, self._task.prolog
        if grower.was_stopped:
            raise StoppedError
        children = [x.test.child if isinstance(x.test, Measure) else x.test for x in tree.splits]
        terms = iter(prolog.ask("id_terms", [each for x in children for each in x.constants]))
        splits: list[list[Any]] = [
            [
                split[:-1],
                child.step.number,
                child.variables,
                [next(terms) for _ in child.constants],
                split.test[1:] if isinstance(split.test, Measure) else (),
            ]
            for split, child in zip(tree.splits, children, strict=True)
        ]
        guarded = sorted(each.index for each in grower.refiner.guarded)
        return _Member(tree.order, splits, guarded, sorted(grower.limits), list(prolog.notices))

    def _tree(self, member: _Member) -> Tree:
        task, refiner, splits = self._task, self.grower.refiner, list[Split]()
        ids = iter(refiner.coverage.ask("term_ids", [x for own in member.splits for x in own[3]]))
        for figures, step, variables, terms, measure in member.splits:
            child = Child(self._steps[step], variables, tuple(next(ids) for _ in terms))
            splits.append(Split._make((*figures, Measure(child, *measure) if measure else child)))
        refiner.guarded.update(task.language.relations[index] for index in member.guarded)
        refiner.limits.update(member.limits)
        for notice in member.notices:
            task.prolog.notify(notice)
        return Tree.of(member.order, splits)


def _prepare(
    source: Source, holdout: Holdout, options: Options, growth: Growth
) -> Callable[[int], _Member]:
    opened = OpenTask(source, lambda _: None)
    load_kernels(lambda: None, Clock())
    return Members(replace(opened.fresh(Clock()), holdout=holdout), options, growth).job


def _groups(task: Task) -> Numbers:
    """Numbered from 0. Each is drawn, or left out, as a whole."""
    if task.holdout.group:
        groups = np.unique(
            [own[0] for own in task.entities(task.holdout.group)], return_inverse=True
        )[1]
        if groups.any():
            return groups
    return np.arange(len(task.train.labels) // task.atoms_per_case)
