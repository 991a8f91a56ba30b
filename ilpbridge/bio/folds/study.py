"""The whole study: from the user's files, fold by fold, to its result."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ilpbridge.bio.folds.classify import (
    LEAST_CHANCE_OF_CLASS,
    Classified,
    Verdict,
    class_chances,
    classify,
)
from ilpbridge.bio.folds.domains import Domain, check_labelled, read_domains
from ilpbridge.bio.folds.one_fold import FoldResult, Job, Plan, study_fold
from ilpbridge.bio.folds.reading import files_in
from ilpbridge.bio.folds.result import FoldStudy
from ilpbridge.bio.folds.samples import Sample, choose_folds, draw_samples, without_copies
from ilpbridge.bio.folds.strips import Strip
from ilpbridge.bio.folds.task import write_tasks
from ilpbridge.bio.made import check_settings
from ilpbridge.bio.run import Run
from ilpbridge.bio.scop import Scop, read_scop
from ilpbridge.bio.secondary import Chain
from ilpbridge.diagnostics import Diagnostic

_DEFAULT_TOP = 5


class Files(NamedTuple):
    domains: list[Path]
    labels: list[Path]
    classify: list[Path]


def run_study(
    files: Files, asked: Sequence[str], top: int | None, plan: Plan, run: Run
) -> FoldStudy:
    """Of the folds that are `asked` for, and the `top` largest of each class."""
    check_settings(plan.settings)
    files = Files(files_in(files.domains), files.labels, files_in(files.classify))
    scop, seed = read_scop(files.labels), plan.options.seed
    domains = read_domains(files.domains, scop, run)
    new = [x.chain for x in read_domains(files.classify, Scop(), run)] if files.classify else []
    if not any((scop.sccs, files.labels, asked, top, new, run.task_folder)):
        message = "no domain has a fold to learn from, so they are only described"
        fix = "add `--labels` with SCOP's `dir.cla`, or give these files after `--classify`"
        run.notify(Diagnostic("note", "no-labels", message, fix))
        described = Classified([Verdict(Strip.of(each.chain)) for each in domains])
        return FoldStudy([], described, run.notices, run.recipe(files), run.clock.seconds)

    check_labelled(domains, scop, run.notify)
    labelled = without_copies([each for each in domains if each.fold], run.notify)
    chosen = choose_folds(labelled, asked, top or (0 if asked else _DEFAULT_TOP), run.notify)
    samples = draw_samples(labelled, chosen, scop.names, seed)
    # Otherwise, having coordinates at all could pass for a mark of the fold.
    chains = [*(each.chain for sample in samples for each in sample.domains), *new]
    has_contacts = all(each.alpha_carbons is not None for each in chains)
    if run.task_folder:
        run.observer.stage("Writing the task")
        write_tasks(run.task_folder, samples, seed, has_contacts=has_contacts)
    folds, classified = _learn(
        samples, labelled, new, replace(plan, has_contacts=has_contacts), run
    )
    for each in folds:
        for notice in (*each.validation.notices, *each.result.notices):
            run.notify(notice)
    recipe = run.recipe(files, folds[0].result.recipe)
    return FoldStudy(folds, classified, run.notices, recipe, run.clock.seconds)


def _learn(
    samples: Sequence[Sample],
    labelled: Sequence[Domain],
    new: Sequence[Chain],
    plan: Plan,
    run: Run,
) -> tuple[list[FoldResult], Classified]:
    chances = class_chances(labelled, new)

    def job(sample: Sample) -> Job:
        own = zip(new, chances, strict=True)
        asked = [x for x, chance in own if chance.get(sample.fold[0], 0) >= LEAST_CHANCE_OF_CLASS]
        return Job(sample, asked, plan)

    # The largest first, so that no process is left with one at the end.
    jobs = [job(each) for each in sorted(samples, key=lambda each: -len(each.domains))]
    done = {each.fold: each for each in run.learn_each("Learning folds", study_fold, jobs)}
    folds = [done[each.fold] for each in samples]
    return folds, classify(new, chances, folds, labelled)
