"""From a proteome and its classes to tested rules, and predictions for the other genes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ilpbridge.assess.mined_rules import Attributes, in_words, juries
from ilpbridge.assess.mining import MiningOptions, mine
from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.truth import Cases
from ilpbridge.bio import made
from ilpbridge.bio.function import task as written
from ilpbridge.bio.function.evidence import clusters_of, find_homologues
from ilpbridge.bio.function.inputs import Files, Inputs, read_inputs
from ilpbridge.bio.function.levels import Examiner
from ilpbridge.bio.function.result import Function, Level
from ilpbridge.bio.run import Run
from ilpbridge.bio.search.hits import Search
from ilpbridge.bio.search.run import find_hits
from ilpbridge.cover.jit import load_kernels
from ilpbridge.diagnostics import Diagnostic, InputError
from ilpbridge.logic.hierarchy import Members
from ilpbridge.stats.splits import Numbers, stratified
from ilpbridge.task.task import Task

_THIRDS = 3
_LEVEL = re.compile(r", (Level\d*)\)$")
# That a query must hold of. With fewer, no rule could both be learned and be validated.
_LEAST_GENES, _LEAST_SHARE = 5, 0.001


@dataclass(frozen=True, slots=True)
class Protocol:
    search: Search
    aspect: str
    levels: int
    split: str
    min_accuracy: float
    shuffle: bool
    seed: int
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for option, is_right, fix in (
            ("--split", self.split in ("gene", "cluster"), "give `gene` or `cluster`"),
            ("--levels", self.levels >= 1, "give at least 1"),
            ("--min-accuracy", 0 <= self.min_accuracy <= 1, "give a share from 0 to 1"),
            ("--most-hits", (self.search.most_hits or 0) >= 1, "give at least 1"),
        ):
            if not is_right:
                raise InputError("option", f"`{option}` cannot have this value", fix)
        made.check_settings(self.settings)


def run_study(files: Files, protocol: Protocol, run: Run) -> Function:
    """Raises `StoppedError` if the clock stops."""
    clock = run.clock
    run.reserve(written.FILES)
    run.observer.stage("Reading")
    inputs = read_inputs(files, protocol.aspect, run.notify)
    inputs = _shuffled(inputs, protocol.seed) if protocol.shuffle else inputs
    genes, classes, ends = pd.Index(inputs.genes), inputs.classes, {"read": clock.seconds}
    find = partial(find_hits, search=protocol.search, run=run)
    hits = find_homologues(inputs, files.hits, find, run.notify)
    if alone := genes[~genes.isin(hits["query"].unique())].tolist():
        message = f"genes with no hit are known by their sequence alone: {len(alone):,}"
        run.notify(Diagnostic("note", "no-hits", f"{message}, such as `{alone[0]}`"))
    ends["search"] = clock.seconds

    run.observer.stage("Writing facts")
    clusters = clusters_of(hits, genes)
    roles, folds = _split(classes.members, clusters, protocol)
    if protocol.split == "cluster":  # or rules would be validated on help that no test gene has
        cluster = pd.Series(clusters, genes)
        hits = hits[hits["query"].map(cluster) != hits["target"].map(cluster)]
    known = written.known_classes(inputs, hits, roles.train, protocol.levels)
    lent = written.nearest_hits(hits, known).merge(known, left_on="target", right_on="protein")
    examiner = Examiner(genes, classes, roles, clusters, lent, protocol.min_accuracy)
    texts, n_facts = written.task_files(inputs, hits, known, roles)
    with made.in_folder(texts, run.task_folder) as folder:
        del inputs, texts, known  # Prolog needs the room
        # Every gene is mined, and none with its class.
        unlabelled = {"examples": [("pos", folder / written.ALL_GENES)], "is_applied": True}
        with made.opened(folder / written.MAIN, protocol.settings, run.notify, **unlabelled) as own:
            load_kernels(run.observer.compiling, clock)
            run.observer.stage("Loading facts")
            task = own.fresh(clock)
            ends["load"] = clock.seconds
            attributes, n_queries = _mined(task, genes, protocol, run)
            ends["mine"] = clock.seconds
            levels = _levels(task, attributes, examiner, folds, protocol, run)
            recipe = run.recipe(files, Recipe(prolog_version=Recipe.of(task).prolog_version))
    ends["learn"] = clock.seconds
    return Function(
        levels,
        genes={role: len(own) for role, own in roles._asdict().items()},
        held_out=genes[roles.test].tolist(),
        without_hits=alone,
        n_facts=n_facts,
        n_queries=n_queries,
        min_accuracy=protocol.min_accuracy,
        seconds=dict(zip(ends, np.diff([0, *ends.values()]).round(3).tolist(), strict=True)),
        notices=run.notices,
        recipe=recipe,
    )


def _mined(task: Task, genes: pd.Index, protocol: Protocol, run: Run) -> tuple[Attributes, int]:
    """Also the number of queries. They are not kept, as the jobs need the room."""
    usual = min(1, max(_LEAST_SHARE, (_LEAST_GENES - 0.5) / len(genes)))
    options = MiningOptions(None if "minfreq" in protocol.settings else usual, connected=True)
    cases = Cases(genes.tolist(), np.arange(len(genes)), [None] * len(genes))
    patterns = mine(task, cases, options, run.observer)
    run.clock.check()
    patterns = patterns.at(np.flatnonzero([not _equates_levels(x) for x in patterns.literals]))
    return Attributes.of(patterns), len(patterns)


def _equates_levels(literals: Sequence[str]) -> bool:
    """Modes let two measures share a variable, but their being in one tenth means nothing."""
    levels = [found[1] for each in literals if (found := _LEVEL.search(each))]
    return len(set(levels)) < len(levels)


def _levels(
    task: Task,
    attributes: Attributes,
    examiner: Examiner,
    folds: Numbers,
    protocol: Protocol,
    run: Run,
) -> list[Level]:
    classes = examiner.classes
    numbers = range(1, 1 + min(protocol.levels, classes.levels.max()))
    groups = [np.flatnonzero(classes.levels == number) for number in numbers]
    learned = juries(task, attributes, classes.members, groups, folds, protocol.seed, run.observer)
    names = np.array(written.constants(classes), dtype=object)
    return [
        examiner.level(number, jury, in_words(task, attributes, jury.rules, [*names[group]]))
        for number, group, jury in zip(numbers, groups, learned, strict=True)
    ]


def _shuffled(inputs: Inputs, seed: int) -> Inputs:
    members = inputs.classes.members.copy()
    known = np.flatnonzero(members.any(axis=1))
    members[known] = members[np.random.default_rng(seed % 2**32).permutation(known)]
    return replace(inputs, classes=replace(inputs.classes, members=members))


def _split(
    members: Members, clusters: Numbers, protocol: Protocol
) -> tuple[written.Roles, Numbers]:
    """Also each gene's fold, or -1 if it is not for training. Parts are stratified."""

    def thirds(genes: Numbers) -> Numbers:
        groups = clusters[genes] if protocol.split == "cluster" else None
        if groups is not None and len(set(groups.tolist())) < _THIRDS:
            problem = "the genes with a class are in too few homology clusters to split by them"
            raise InputError("too-few-genes", problem, "leave out `--split cluster`")
        return stratified(members[genes].argmax(axis=1), groups, _THIRDS, protocol.seed)

    is_known, folds = members.any(axis=1), np.full(len(members), -1)
    known = np.flatnonzero(is_known)
    is_test = thirds(known) == 0
    train = known[~is_test]
    folds[train] = thirds(train)
    return written.Roles(train, known[is_test], np.flatnonzero(~is_known)), folds
