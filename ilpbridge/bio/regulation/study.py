"""From the files to a model for each step of the ablation, tested on held-out values."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ilpbridge.assess.result import Result
from ilpbridge.bio import made
from ilpbridge.bio.regulation.inputs import Files, read_inputs
from ilpbridge.bio.regulation.protocol import Protocol, divide
from ilpbridge.bio.regulation.result import Regulation, Step, baseline, influences, names_in
from ilpbridge.bio.regulation.task import background, sources_of, task_texts
from ilpbridge.bio.run import Run
from ilpbridge.clock import Clock
from ilpbridge.diagnostics import InputError
from ilpbridge.files import write_new
from ilpbridge.learn.options import Options
from ilpbridge.task.opened import loading_by


def run_study(
    files: Files,
    protocol: Protocol,
    options: Options,
    settings: Mapping[str, Any],
    run: Run,
    *,
    ablation: bool,
) -> Regulation:
    made.check_settings(settings)
    if options.method not in ("tree", "ensemble"):
        fix = "use `tree` or `ensemble`; for others, run `learn` on the `--write-task` folder"
        raise InputError("method", f"this study does not learn with `{options.method}`", fix)
    run.observer.stage("Reading")
    inputs = read_inputs(files, run.notify)
    texts, sources = task_texts(inputs, protocol, divide(inputs, protocol)), sources_of(inputs)
    if run.task_folder:
        write_new(run.task_folder, texts)
    chosen = [sources[:n] for n in range(len(sources), 0, -1)][: None if ablation else 1]
    mains = {f"{own[-1]}_added.b": background(own, protocol) for own in chosen}
    with made.in_folder(texts | mains) as folder:
        del texts
        learn, items = partial(_learn, options, settings), [folder / name for name in mains]
        results = run.learn_each("Learning models", learn, items, sorted(folder.iterdir()))
    result = results[0]
    for notice in result.notices:
        run.notify(notice)
    status = "timeout" if any(each.status == "timeout" for each in results) else result.status
    recipe = run.recipe(files, result.recipe)
    result = replace(result, recipe=recipe, status=status, notices=run.notices)
    pairs = zip(chosen, results, strict=True)
    steps = [Step((*own,), each.test.accuracy) for own, each in pairs if each.test]
    steps, names = [Step((), baseline(result)), *steps[::-1]], names_in(inputs)
    matches = inputs.expression.genes.matches
    return Regulation(result, protocol, steps, influences(result, names), matches, names)


def _learn(
    options: Options, settings: Mapping[str, Any], timeout: float | None, main: Path
) -> Result:
    clock = Clock(timeout)
    with made.opened(main, settings) as opened:
        with loading_by(clock):
            task = opened.fresh(clock)
        return made.learned(task, options)
