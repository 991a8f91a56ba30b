"""A user's Prolog query, which leaves the task as it was."""

from dataclasses import dataclass
from typing import Literal

from ilpbridge.assess.draft import TYPED
from ilpbridge.assess.theory import Theory
from ilpbridge.clock import StoppedError
from ilpbridge.diagnostics import InputError, Place
from ilpbridge.logic.source import closed, split_terms
from ilpbridge.logic.terms import String
from ilpbridge.task.task import Task


@dataclass(frozen=True, slots=True)
class Solutions:
    """Each answer has the text of each variable that it binds.

    `end` says why there are no more, and `error` is the message if the query `raised`.
    `was_undone` if the query could have changed Prolog's state, so that Prolog was restarted.
    """

    answers: list[dict[str, str]]
    end: Literal["exhausted", "limit", "raised", "interrupted", "timeout"]
    error: str = ""
    was_undone: bool = False


def run_query(task: Task, theory: Theory, goal: str, limit: int) -> Solutions:
    """Flags, operators and loaded files outlive any transaction. So unless the query is known
    to call nothing that has an effect, its process is closed, and the task is loaded again.
    """
    prolog, text = task.prolog, closed(goal)
    if len(split_terms(text)) != 1:
        problem, fix = "a query is one goal", "write it as in `?- parent(X, Y), female(Y).`"
        raise InputError("bad-query", problem, fix, Place(TYPED, 1))
    query = String(text), str(TYPED), [each.clause.code for each in theory.clauses(task)]
    has_effects = prolog.ask("query_effects", *query) != "none"
    try:
        found, end, error = prolog.ask("query_answers", *query, task.train.ids, limit + 1)
    except StoppedError:
        found, end, error = [], "stopped", ""
    finally:
        if has_effects:
            prolog.close()
    if end == "stopped":
        end = "interrupted" if prolog.clock.interrupted else "timeout"
    answers = [dict(answer) for answer in found[:limit]]
    return Solutions(answers, "limit" if len(found) > limit else end, error, has_effects)
