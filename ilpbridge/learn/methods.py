"""The methods that learn a `Model`. `docs/architecture.md` says how to add one."""

from collections.abc import Callable

from ilpbridge.diagnostics import Diagnostic, InputError
from ilpbridge.learn.ensembles.ensemble import learn_ensemble
from ilpbridge.learn.ensembles.ruleset import learn_ruleset
from ilpbridge.learn.model import Fitted
from ilpbridge.learn.options import Method, Options
from ilpbridge.learn.trees.method import learn_tree
from ilpbridge.task.task import Task

# When the clock stops, each returns the best model so far.
LEARNERS: dict[Method, Callable[[Task, Options], Fitted]] = {
    "tree": learn_tree,
    "ruleset": learn_ruleset,
    "ensemble": learn_ensemble,
}
# These also learn a number, or the classes of a hierarchy.
LEARN_VALUES = ("tree", "ensemble")


def choose_method(task: Task, options: Options) -> Method:
    """The one asked for, or else the task's own."""
    is_for_trees = task.dialect == "ace" or task.train.kind != "class"
    method = options.method or ("tree" if is_for_trees else "rules")
    if method != "rules" and (unused := _for_rules_alone(task, options, method)):
        message = f"`--method {method}` does not use {', '.join(unused)}"
        task.prolog.notify(Diagnostic("warning", "unused-setting", message, "plain rules do"))
    if task.holdout.valid is not None and method in ("rules", "ruleset"):
        message = f"`--method {method}` tunes nothing, so it only learns from `--valid`'s examples"
        task.prolog.notify(Diagnostic("note", "not-tuned", message))
    return method


def _for_rules_alone(task: Task, options: Options, method: Method) -> list[str]:
    """Limits on a clause are named only if they come from the command line: most tasks set some."""
    given = task.settings.given
    limits = ["noise", "minacc", "minpos", *["clauselength"] * (method == "tree")]
    names: list[str] = [name for name in ("fp_cost", "fn_cost", "max_clauses") if name in given]
    names += [name for name in limits if name in given and given[name] is None]
    names += ["--noisy"] * options.noisy + ["--search"] * (options.search != "optimal")
    return [*(f"`{name}`" for name in names), *clause_constraints(task)]


def clause_constraints(task: Task) -> list[str]:
    """What the task says of clauses, and only the searches for plain rules obey."""
    hooks = [f"the `{hook}` hook" for hook in sorted(task.hooks)]
    return hooks + ["the bias's constraints"] * bool(task.clause_bias)


def need_classes(task: Task, what: str = "plain rules") -> None:
    if task.train.kind != "class":
        target = "a number" if task.train.kind == "number" else "a set of classes from a hierarchy"
        problem = f"the target is {target}, which {what} cannot predict"
        raise InputError("method", problem, "learn with `--method tree`")
