"""Modes, hooks and scores, each on a task that needs it."""

import random

import pytest
from helpers import ROOT, codes, colour_task, facts, learn, write_task

from ilpbridge import api
from ilpbridge.task.settings import SCORES, SEARCHES

BOTH = pytest.mark.parametrize("search", ["optimal", "refine"])
TRAINS = ROOT / "examples" / "trains"
TWO_WAYS = ":- modeb(1, round(+thing)).\n" + facts(f"round(r{i})" for i in range(4))


@BOTH
def test_a_negated_mode_with_a_constant(tmp_path, search):
    background = ":- modeh(1, t(+x)). :- modeb(*, not(has(+x, #part))).\n"
    background += facts(f"has(n{i}, rust). has(p{i}, wheel{i})" for i in range(5))
    task = write_task(tmp_path, background, *([f"t({c}{i})" for i in range(5)] for c in "pn"))
    assert learn(task, search).clauses == ["t(X) :- not(has(X, rust))."]


@BOTH
def test_nested_modes_and_recursion_over_lists(tmp_path, search):
    background = """
        :- mode(*, member(+any, +list)). :- mode(1, (+list) = [-any|-list]). :- set(i, 3).
        :- determination(member/2, member/2). :- determination(member/2, (=)/2).
    """
    rng = random.Random(0)
    lists = [rng.sample(range(6), rng.randint(1, 4)) for _ in range(8)]
    lists = sorted({tuple(each[start:]) for each in lists for start in range(len(each))})
    examples = (
        [f"member({x}, {list(each)})" for each in lists for x in range(6) if (x in each) == side]
        for side in (True, False)
    )
    assert learn(write_task(tmp_path, background, *examples), search).clauses == [
        "member(Any, List) :- List = [Any|_].",
        "member(Any, List1) :- List1 = [_|List2], member(Any, List2).",
    ]


@BOTH
def test_several_targets_and_head_constants(tmp_path, search):
    background = """
        :- modeh(1, kind(+x, #kind)). :- modeh(1, small(+x)).
        :- modeb(1, flies(+x)). :- modeb(1, swims(+x)).
    """ + facts(f"flies(b{i}). swims(f{i})" for i in range(5))
    examples = (
        [
            atom
            for i in range(5)
            for atom in (f"kind(b{i}, {b})", f"kind(f{i}, {f})", f"small({s}{i})")
        ]
        for b, f, s in (("bird", "fish", "b"), ("fish", "bird", "f"))
    )
    assert sorted(learn(write_task(tmp_path, background, *examples), search).clauses) == [
        "kind(X, bird) :- flies(X).",
        "kind(X, fish) :- swims(X).",
        "small(X) :- flies(X).",
    ]


@pytest.mark.parametrize("tests", [(">=", "=<"), (">", "<")])
def test_thresholds_are_exact_among_many_values(tmp_path, tests):
    rng = random.Random(1)
    points = [(round(rng.random(), 4), round(rng.random(), 4)) for _ in range(1500)]
    background = ":- modeh(1, t(+p)). :- modeb(1, at(+p, -x, -y)).\n"
    background += facts(f":- modeb(1, +{axis} {test} #float)" for axis in "xy" for test in tests)
    background += facts(f"at({i}, {x}, {y})" for i, (x, y) in enumerate(points))
    examples = (
        [f"t({i})" for i, (x, y) in enumerate(points) if (x > 0.37 and y < 0.61) == side]
        for side in (True, False)
    )
    result = learn(write_task(tmp_path, background, *examples))
    assert (result.size, result.train.accuracy) == (4, 1)


def test_positives_alone_give_a_specific_rule(tmp_path):
    background = ":- modeh(1, t(+thing)). :- modeb(1, red(+thing)). :- modeb(1, solid(+thing)).\n"
    background += facts(f"thing({i}). solid({i})" for i in range(60))
    background += facts(f"red({i})" for i in range(12))
    result = learn(write_task(tmp_path, background, [f"t({i})" for i in range(10)]))
    assert (result.clauses, result.search) == (["t(Thing) :- red(Thing)."], "refine")
    assert (result.train.tp, result.train.tn) == (10, 0)


def test_noisy_lifts_the_limits(tmp_path):
    task = colour_task(tmp_path, "red(b0).")
    assert learn(task).clauses == []
    assert learn(task, noisy=True).train.tp == 5
    assert learn(task, noisy=True, fp_cost=4).clauses == []


@pytest.mark.parametrize(
    "hook",
    [
        "prune((_ :- red(_))).",
        "prune(_, red(_)).",
        "false :- hypothesis(_, red(_), _).",
        "aleph_false :- hypothesis(_, _, [5, 0, _]).",
        "false :- t(r4).",
        ":- set(evalfn, user).\ncost(_, [P, N, _], C) :- C is abs(P - 4) + N.",
        ":- set(refine, user).\nrefine(false, t(_)).\nrefine(t(X), (t(X) :- round(X))).",
    ],
)
def test_hooks_steer_the_search(tmp_path, hook):
    result = learn(colour_task(tmp_path, TWO_WAYS + hook))
    assert (result.rules[0].positives, result.search) == (4, "refine")
    assert "round" in result.clauses[0] and "search" in codes(result)


def test_pruning_drops_refinements_and_a_constraint_does_not(tmp_path):
    pruned = learn(colour_task(tmp_path, "prune((_ :- true))."))
    constrained = learn(colour_task(tmp_path, "false :- hypothesis(_, true, _)."))
    assert (len(pruned.clauses), len(constrained.clauses)) == (0, 1)


def test_a_hook_leaves_no_rule_that_later_ones_make_redundant(tmp_path):
    background = ":- modeh(1, t(+n)). :- modeb(1, +n >= #n).\nprune(_) :- fail.\n"
    task = write_task(tmp_path, background, [f"t({n})" for n in (7, 8, 9, 4, 5, 6)], ["t(1)"])
    assert learn(task).clauses == ["t(N) :- N >= 4."]
    assert len(learn(task, "refine").clauses) == 2


def test_a_lazy_predicate_computes_its_constant(tmp_path):
    background = """
        :- modeh(1, t(+n)). :- modeb(1, above(+n, #n)). :- lazy_evaluate(above/2).
        above([Pos, Neg], Cut) :- !, min_list(Pos, P), max_list(Neg, N), Cut is (P + N) / 2.
        above(X, Cut) :- X > Cut.
    """
    task = write_task(tmp_path, background, *([f"t({n + d})" for n in range(5)] for d in (10, 0)))
    assert learn(task).clauses == ["t(N) :- above(N, 7)."]


def test_side_effects_send_clauses_to_prolog(tmp_path):
    extra = ":- modeb(1, noted(+thing)).\n:- determination(t/1, noted/1).\n"
    result = learn(colour_task(tmp_path, extra + "noted(X) :- red(X), flag(calls, N, N + 1)."))
    assert (result.clauses, result.search) == (["t(Thing) :- noted(Thing)."], "refine")


def test_what_the_background_proves_needs_no_rule(tmp_path):
    result = learn(colour_task(tmp_path, "t(r0). t(r1). t(r2). t(r3)."))
    assert (result.clauses, result.train.tp) == ([], 4)


@pytest.mark.parametrize("evalfn", [name for name in SCORES if name != "user"])
def test_each_score_finds_the_trains_rule(evalfn):
    result = learn(TRAINS, "refine", evalfn=evalfn)
    assert result.train.fp == 0 and result.train.tp >= 2


@pytest.mark.parametrize("strategy", SEARCHES)
def test_each_strategy_finds_the_trains_rule(strategy):
    result = api.learn(TRAINS, search="refine", settings={"search": strategy})
    assert result.train.accuracy == 1


def test_nodes_ends_only_the_classic_search():
    assert learn(TRAINS, "refine", nodes=3).limits == ["nodes"]
    assert learn(TRAINS, nodes=3).status == "optimal"


def chain_task(folder, n_edges, extra=""):
    """`t/2` is the transitive closure of a chain of edges."""
    background = extra + ":- modeh(1, t(+n, +n)). :- modeb(*, e(+n, -n)). :- modeb(*, t(+n, +n)).\n"
    background += facts(f"e({i}, {i + 1})" for i in range(n_edges))
    pairs = [(a, b) for a in range(n_edges + 1) for b in range(n_edges + 1)]
    sides = ([f"t({a}, {b})" for a, b in pairs if (a < b) == side] for side in (1, 0))
    return write_task(folder, background, *sides)


def test_a_learned_recursion_that_ends_has_no_default_depth_bound(tmp_path):
    task = chain_task(tmp_path, 15)
    result = learn(task)
    assert (result.size, result.train.accuracy) == (5, 1)
    assert "depth" in learn(task, depth=5).limits


def test_a_tabled_target_keeps_no_stale_answers(tmp_path):
    result = learn(chain_task(tmp_path, 5, ":- table t/2. "))
    assert (result.size, result.train.accuracy) == (5, 1)


def test_two_targets_may_define_each_other(tmp_path):
    background = """
        :- mode(1, even(+n)). :- mode(1, odd(+n)). :- modeb(1, zero(+n)). :- modeb(1, prev(+n, -n)).
        zero(0).
        prev(X, Y) :- X > 0, Y is X - 1.
    """
    sides = ([f"{('even', 'odd')[(n + d) % 2]}({n})" for n in range(10)] for d in (0, 1))
    result = learn(write_task(tmp_path, background, *sides))
    assert (result.size, result.train.accuracy) == (8, 1)


def test_a_missing_value_costs_no_rule(tmp_path):
    background = ":- modeh(1, t(+s)). :- modeb(1, v(+s, -v)). :- modeb(1, +v >= #v).\nv(99, na).\n"
    background += facts(f"v({i}, {1.5 * i})" for i in range(20))
    sides = ([f"t({i})" for i in side] for side in (range(10, 20), [*range(10), 99]))
    result = learn(write_task(tmp_path, background, *sides))
    assert (result.clauses, result.train.accuracy) == (["t(S) :- v(S, V), V >= 14.0."], 1)
