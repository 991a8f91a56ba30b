"""The methods that learn a `Model`. To add one, name it here and in both enumerations."""

from collections.abc import Callable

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


def choose_method(task: Task, options: Options) -> Method:
    """The one asked for, or else the task's own."""
    is_for_trees = task.dialect == "ace" or task.train.kind != "class"
    return options.method or ("tree" if is_for_trees else "rules")
