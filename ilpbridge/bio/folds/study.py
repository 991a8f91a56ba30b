"""The whole study: from the user's files, fold by fold, to its result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ilpbridge.assess.observer import Observer
from ilpbridge.assess.recipe import Recipe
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
from ilpbridge.bio.scop import Scop, read_scop
from ilpbridge.bio.secondary import Chain
from ilpbridge.clock import Clock
from ilpbridge.cover.jit import load_kernels
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.files import hashes
from ilpbridge.jobs import count_jobs, map_jobs, time_for_each

_DEFAULT_TOP = 5


@dataclass(frozen=True, slots=True)
class Request:
    """`new` domains are to be classified. The task is written to `task_folder`."""

    domains: list[Path]
    labels: list[Path]
    new: list[Path]
    folds: Sequence[str]
    top: int | None
    task_folder: Path | None


class _Noting(Observer):
    """Keeps the notices that it passes on."""

    def __init__(self, observer: Observer) -> None:
        self._observer, self.notices = observer, list[Diagnostic]()

    def notice(self, diagnostic: Diagnostic) -> None:
        if diagnostic not in self.notices:
            self.notices.append(diagnostic)
            self._observer.notice(diagnostic)

    def stage(self, what: str, n_done: int = 0, n_all: int = 0) -> None:
        self._observer.stage(what, n_done, n_all)


def run_study(request: Request, plan: Plan, observer: Observer) -> FoldStudy:
    """The folds share the plan's `timeout` and `jobs`."""
    clock, heard, seed = Clock(), _Noting(observer), plan.options.seed
    paths, new_paths = files_in(request.domains), files_in(request.new)
    scop = read_scop(request.labels)
    domains = read_domains(paths, scop, heard)
    new = [each.chain for each in read_domains(new_paths, Scop(), heard)] if new_paths else []
    inputs = hashes([*paths, *request.labels, *new_paths])
    if not any((scop.sccs, request.labels, request.folds, request.top, new, request.task_folder)):
        message = "no domain has a fold to learn from, so they are only described"
        fix = "add `--labels` with SCOP's `dir.cla`, or give these files after `--classify`"
        heard.notice(Diagnostic("note", "no-labels", message, fix))
        described = Classified([Verdict(Strip.of(each.chain)) for each in domains])
        return FoldStudy([], described, heard.notices, Recipe(inputs=inputs), clock.seconds)

    check_labelled(domains, scop, heard.notice)
    labelled = without_copies([each for each in domains if each.fold], heard.notice)
    top = request.top or (0 if request.folds else _DEFAULT_TOP)
    chosen = choose_folds(labelled, request.folds, top, heard.notice)
    samples = draw_samples(labelled, chosen, scop.names, seed)
    # Otherwise, having coordinates at all could pass for a mark of the fold.
    chains = [*(each.chain for sample in samples for each in sample.domains), *new]
    has_contacts = all(each.alpha_carbons is not None for each in chains)
    if request.task_folder:
        observer.stage("Writing the task")
        write_tasks(request.task_folder, samples, seed, has_contacts=has_contacts)
    load_kernels(observer.compiling, clock)
    left = plan.timeout and max(0.0, plan.timeout - clock.seconds)
    plan = replace(plan, has_contacts=has_contacts, timeout=left)
    folds, classified = _learn(samples, labelled, new, plan, observer)
    for each in folds:
        for notice in (*each.validation.notices, *each.result.notices):
            heard.notice(notice)
    recipe = replace(folds[0].result.recipe, inputs=inputs)
    return FoldStudy(folds, classified, heard.notices, recipe, clock.seconds)


def _learn(
    samples: Sequence[Sample],
    labelled: Sequence[Domain],
    new: Sequence[Chain],
    plan: Plan,
    observer: Observer,
) -> tuple[list[FoldResult], Classified]:
    n_jobs = count_jobs(plan.jobs, len(samples))
    share = time_for_each(plan.timeout, len(samples), n_jobs)
    plan = replace(plan, timeout=share, jobs=plan.jobs if len(samples) == 1 else 1)
    chances = class_chances(labelled, new)

    def job(sample: Sample) -> Job:
        own = zip(new, chances, strict=True)
        asked = [x for x, chance in own if chance.get(sample.fold[0], 0) >= LEAST_CHANCE_OF_CLASS]
        return Job(sample, asked, plan)

    def tell(n_done: int) -> None:
        observer.stage("Learning folds", n_done, len(samples))

    tell(0)
    # The largest first, so that no process is left with one at the end.
    jobs = [job(each) for each in sorted(samples, key=lambda each: -len(each.domains))]
    done = {
        each.fold: each for each in map_jobs(study_fold, _prepare, jobs, n_jobs, tell, files=())
    }
    folds = [done[each.fold] for each in samples]
    return folds, classify(new, chances, folds, labelled)


def _prepare() -> Callable[[Job], FoldResult]:
    load_kernels(Observer().compiling, Clock())
    return study_fold
