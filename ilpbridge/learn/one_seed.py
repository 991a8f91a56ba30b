"""The best rule for one seed, beside a theory that a user is building."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from ilpbridge.clock import StoppedError
from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.learn.budget import Budget, budget_for
from ilpbridge.learn.classic import ClassicSearch
from ilpbridge.learn.clause import OptimalSearch
from ilpbridge.learn.lister import Lister
from ilpbridge.learn.options import Options, choose_search
from ilpbridge.learn.programs.findings import Findings
from ilpbridge.learn.programs.search import search_programs
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.scores import COMPRESSION, COVERAGE
from ilpbridge.learn.start import start_run
from ilpbridge.logic.clauses import Clause
from ilpbridge.task.task import Task


def search_from(
    task: Task, options: Options, seed: int, theory: Sequence[Clause], covered: Bits
) -> list[Rule]:
    """No rule, one, or several that only work together. Positives that are `covered` do not count.

    If the clock stops, it is the best so far.
    """
    search, best = choose_search(task, options), list[Rule]()
    budget = budget_for(len(task.train.labels), task.settings.effort)
    with contextlib.suppress(StoppedError):
        run = start_run(task, replace(options, search=search), lambda *_: None)
        meter, n_words = run.coverage.meter, run.coverage.n_words
        live = run.positives & ~bits.from_members(bits.members(covered), n_words)
        live |= bits.from_members([seed], n_words)
        if search == "exhaustive":
            return _exhaustively(run, budget, seed, live)
        if search == "optimal":
            with meter.allowing(budget.covering):
                rule = OptimalSearch(run, Lister(run), budget.seed)(seed, live)
        else:
            with meter.allowing(budget.classic / 8):
                rule = ClassicSearch(run, run.criteria)(seed, live)
        best = [rule] if rule else []
        if task.language.has("recursive"):
            with meter.allowing(budget.covering):
                best = _with_recursion(run, seed, live, list(theory), best)
    return best


def _exhaustively(run: Run, budget: Budget, seed: int, live: Bits) -> list[Rule]:
    """This search has no seeds. So take the seed's rule in the best theory for what is left."""
    criteria = run.criteria._replace(n_positives=bits.count(live))
    rest = run.aside(positives=live, criteria=criteria)
    with contextlib.suppress(StoppedError):
        search_programs(rest, budget, Findings(1))
    own = [rule for rule in rest.theory if bits.contains(rule.covered, seed)]
    is_program = any(rule.clause.has("recursive") for rule in rest.theory)
    return rest.theory if own and is_program else own[:1]


def _with_recursion(
    run: Run, seed: int, live: Bits, theory: list[Clause], flat: list[Rule]
) -> list[Rule]:
    """A base case need not pay for itself, since a recursive rule may follow it."""
    criteria = run.criteria
    if criteria.evalfn == COVERAGE:
        criteria = criteria._replace(evalfn=COMPRESSION)
    search = ClassicSearch(run, criteria, thrifty=False)
    found = flat or [rule for rule in [search(seed, live)] if rule]
    run.task.prolog.run("offer_examples", bits.members(run.positives))
    if rule := search(seed, live, theory):
        found = [*found, rule]

    def cost(rule: Rule) -> int:
        proof = run.coverage.prove_together([*theory, rule.clause], run.examples)
        return run.cost([rule], run.coverage.at_worst(proof))

    return sorted(found, key=cost)[:1]
