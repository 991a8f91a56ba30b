"""The one place that tells plain rules from a model, for learning, scoring and explaining."""

from dataclasses import replace

from ilpbridge.assess.explanation import Explanation, explain
from ilpbridge.assess.models.outcome import lost_prolog, model_result, rule_patterns
from ilpbridge.assess.models.program import read_model
from ilpbridge.assess.models.reasons import explain_model
from ilpbridge.assess.models.values import about_values, as_learned
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.reprove import Assessor, learn_and_prove
from ilpbridge.assess.result import Result
from ilpbridge.assess.theory import Theory
from ilpbridge.clock import StoppedError
from ilpbridge.diagnostics import InputError
from ilpbridge.learn.methods import LEARN_VALUES, LEARNERS, choose_method, need_classes
from ilpbridge.learn.model import Fitted, Model
from ilpbridge.learn.options import Options
from ilpbridge.logic.clauses import Clause
from ilpbridge.task.task import Task

_SHARE_TO_LEARN = 0.8  # of a timeout; the rest is for scoring a model and writing it out


def learn_theory(task: Task, options: Options, observer: Observer) -> Result:
    method = choose_method(task, options)
    if method not in LEARN_VALUES:
        need_classes(task, f"`--method {method}`")
    if method == "rules":
        return learn_and_prove(task, options, observer)
    if options.top > 1:
        raise InputError("option", f"`--top` is for rules, not `--method {method}`", "leave it out")
    with (clock := task.prolog.clock).allowing(_SHARE_TO_LEARN):
        try:
            fitted = LEARNERS[method](task, options)
        except StoppedError:
            raise lost_prolog(task) from None
    fitted = fitted._replace(was_stopped=fitted.was_stopped or clock.has_run_out)
    return model_result(task, fitted, by_prolog=options.engine == "prolog")


def assess_theory(task: Task, theory: Theory) -> Result:
    if theory.is_model:
        task = as_learned(task, theory)
        return model_result(task, Fitted(read_model(task, theory)), by_prolog=False, given=theory)
    if task.train.kind != "class" and not theory.clauses(task):
        mean = Model.of("tree", "mean", about_values(task.train)["mean"], [])
        return model_result(task, Fitted(mean), by_prolog=True, given=theory)
    need_classes(task)
    return Assessor(task).given(_clauses(task, theory))


def explain_theory(task: Task, theory: Theory, example: str) -> Explanation:
    if theory.is_model:
        return explain_model(as_learned(task, theory), read_model(task, theory), example)
    need_classes(task)
    found = explain(task, _clauses(task, theory), example)
    return replace(found, default_class=theory.default_class)


def theory_patterns(task: Task, theory: Theory) -> list[str]:
    """A text for each rule, by which it is known in other folds."""
    if theory.is_model:
        return rule_patterns(task, read_model(task, theory))
    return task.prolog.ask("clause_patterns", [each.code for each in _clauses(task, theory)])


def _clauses(task: Task, theory: Theory) -> list[Clause]:
    return [each.clause for each in theory.clauses(task)]
