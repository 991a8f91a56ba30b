"""What a caller may ask of a run, and which search that comes to."""

from dataclasses import dataclass
from typing import Literal, get_args

from ilpbridge.diagnostics import Diagnostic, InputError
from ilpbridge.learn.programs.universe import MAX_HEAD_COLUMNS
from ilpbridge.task.task import Task

Method = Literal["rules", "tree", "ruleset", "ensemble"]
Search = Literal["optimal", "refine", "exhaustive"]
Engine = Literal["auto", "prolog"]
_CLASSIC_SETTINGS = ("nodes", "search", "minscore", "m")


@dataclass(frozen=True, slots=True)
class Options:
    method: Method | None = None  # by default, the task's own
    search: Search = "optimal"
    noisy: bool = False
    engine: Engine = "auto"
    seed: int = 0
    top: int = 1
    advises: bool = True  # whether to look for a near miss

    def __post_init__(self) -> None:
        kinds = {"search": Search, "engine": Engine} | ({"method": Method} if self.method else {})
        for name, kind in kinds.items():
            if getattr(self, name) not in (choices := get_args(kind)):
                problem = f"`{name}` cannot be `{getattr(self, name)}`"
                raise InputError("option", problem, f"it is one of {', '.join(choices)}")


def choose_search(task: Task, options: Options) -> Search:
    """The search asked for, unless the task needs another."""
    is_exhaustive = task.dialect == "popper" or options.search == "exhaustive"
    if is_exhaustive and task.language.n_columns > MAX_HEAD_COLUMNS:
        problem = f"an exhaustive search takes heads of at most {MAX_HEAD_COLUMNS} arguments in all"
        raise InputError("search", problem, "describe the examples in the background")
    if task.dialect == "popper":
        if options.search == "refine":
            problem = "`--search refine` needs an Aleph or Progol task, and would ignore this bias"
            raise InputError("search", problem, "leave the option out")
        return "exhaustive"
    if options.top > 1 and options.search != "exhaustive":
        raise InputError(
            "search", "`--top` needs an exhaustive search", "add `--search exhaustive`"
        )
    if options.search == "refine":
        return "refine"
    settings = task.settings
    reasons = [f"its `{hook}` hook" for hook in sorted(task.hooks)]
    reasons += ["its lazy predicates"] * task.language.has("lazy")
    reasons += ["its background's side effects"] * task.language.has("stateful")
    reasons += ["its examples' variables"] * (not task.train.ground)
    if task.train.labels.all():
        reasons.append("learning from positives only")
    elif settings.evalfn not in ("coverage", "compression"):
        reasons.append(f"its score `{settings.evalfn}`")
    if reasons:
        message = f"using `--search refine`, which the task needs for {' and '.join(reasons)}"
        task.prolog.notify(Diagnostic("note", "search", message))
        return "refine"
    if unused := [name for name in _CLASSIC_SETTINGS if name in settings.given]:
        names = ", ".join(f"`{name}`" for name in unused)
        message = f"the {options.search} search does not use {names}; `--search refine` does"
        task.prolog.notify(Diagnostic("note", "unused-setting", message))
    return options.search
