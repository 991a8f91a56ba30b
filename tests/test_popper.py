"""Popper tasks: their bias, and what is said of the answer."""

import itertools
import json
import random
import re

import pytest
from helpers import (
    ROOT,
    cli,
    cli_json,
    codes,
    facts,
    learn,
    notice,
    swipl,
    write_popper,
    write_task,
)

from ilpbridge.diagnostics import InputError

LISTS = "head([H|_], H).\ntail([_|T], T).\nempty([]).\n"
LIST_BIAS = """
    enable_recursion. head_pred(f,2). body_pred(head,2). body_pred(tail,2). body_pred(empty,1).
    type(f,(list,item)). type(head,(list,item)). type(tail,(list,list)). type(empty,(list,)).
    direction(f,(in,out)). direction(head,(in,out)). direction(tail,(in,out)).
    direction(empty,(in,)).
"""


def colours(folder, extra=""):
    """Either `red`, or `big` and `soft` together, marks the positives."""
    bias = "head_pred(f,1).\n" + facts(f"body_pred({p},1)" for p in ("red", "big", "soft")) + extra
    background = "red(a). red(b). big(a). big(b). big(c). soft(a). soft(b). soft(d).\n"
    return write_popper(folder, bias, background, ["f(a)", "f(b)"], ["f(c)", "f(d)"])


@pytest.mark.parametrize("max_vars", range(3, 8))
def test_a_larger_space_keeps_the_answer(tmp_path, max_vars):
    bias = f"head_pred(t,3). body_pred(same,2). body_pred(differ,2). max_vars({max_vars})."
    background = "same(X,X).\ndiffer(X,Y) :- X \\= Y.\n"
    result = learn(write_popper(tmp_path, bias, background, ["t(a,a,b)"], ["t(a,a,a)", "t(a,b,c)"]))
    assert (result.size, result.train.accuracy, result.status) == (3, 1, "optimal")


def test_a_test_without_directions_waits_for_its_arguments(tmp_path):
    bias = "head_pred(older,2). body_pred(age,2). body_pred(above,2). max_vars(4)."
    background = "above(X,Y) :- number(X), number(Y), X - Y > 0.\n" + facts(
        f"age(p{i},{i})" for i in range(6)
    )
    pairs = list(itertools.product(range(6), repeat=2))
    sides = ([f"older(p{a},p{b})" for a, b in pairs if (a > b) == side] for side in (True, False))
    result = learn(write_popper(tmp_path, bias, background, *sides))
    assert (result.size, result.train.accuracy) == (4, 1)


def test_a_long_proof_is_counted_and_not_timed(tmp_path):
    rng = random.Random(0)
    lists = [rng.sample(range(100, 9000), n) for n in (1, 2, 3, 4, 6, 5000)]
    positives = [f"f({each},{each[-1]})" for each in lists]
    negatives = [f"f({each},{each[k]})" for each in lists[1:] for k in (0, -2)]
    result = learn(write_popper(tmp_path, LIST_BIAS, LISTS, positives, negatives))
    assert result.size == 7
    assert (result.status, result.train.accuracy) == ("optimal", 1)


def test_max_clauses_holds_without_recursion(tmp_path):
    bias = "head_pred(f,1). max_clauses(2). enable_magic.\n" + facts(
        f"body_pred({p},1)" for p in "pqr"
    )
    task = write_popper(tmp_path, bias, "p(a). q(b). r(c).", ["f(a)", "f(b)", "f(c)"], ["f(d)"])
    result = learn(task)
    assert (len(result.clauses), len(result.uncovered)) == (2, 1)
    assert (result.status, result.exhausted) == ("no-solution", {"max_clauses": 2})
    assert "enable_magic" in notice(result, "unused-setting").message


def test_an_exhausted_space_says_which_limit_to_raise(tmp_path):
    bias = "head_pred(f,2). body_pred(plus,3). body_pred(two,1). max_vars(2)."
    task = write_popper(tmp_path, bias, "two(2).", ["f(1,3)", "f(4,6)"], ["f(1,2)", "f(2,2)"])
    report = cli("learn", task).stdout
    assert "exhausted" in report and "`max_vars` (now 2)" in report
    assert learn(task, max_vars=3).train.accuracy == 1


def test_one_wrong_label_shows_the_near_miss(tmp_path):
    background = facts(f"parent(a{i},b{i}). parent(b{i},c{i})" for i in range(9))
    negatives = [f"g(a{i},{other})" for i in range(8) for other in (f"b{i}", f"c{i + 1}")]
    positives, bias = [f"g(a{i},c{i})" for i in range(8)], "head_pred(g,2). body_pred(parent,2)."
    task = write_popper(tmp_path, bias, background, positives, ["g(a8,c8)", *negatives])
    result = learn(task)
    assert (result.status, result.near_miss.settings) == ("no-solution", {"noise": 1})
    assert result.near_miss.spoilers[0].startswith("g(a8, c8) at ")
    assert learn(task, noise=1).train.tp == 8


def test_a_runaway_proof_may_be_ended_by_another_clause(tmp_path):
    """Counting up never ends without the base case, which applies to no example itself."""
    bias = """head_pred(f,1). body_pred(up,2). body_pred(top,1). enable_recursion. max_vars(2).
        direction(f,(in,)). direction(up,(in,out)). direction(top,(in,))."""
    background = "up(X,Y) :- integer(X), Y is X + 1.\nup(a,b).\ntop(20)."
    result = learn(write_popper(tmp_path, bias, background, ["f(1)", "f(4)"], ["f(a)"]))
    assert (result.size, result.status, result.train.accuracy) == (5, "optimal", 1)


def test_constants_need_no_predicate_each(tmp_path):
    bias = "head_pred(tf,1). body_pred(loc,2). constants(loc,2)."
    background = "loc(p1,nucleus). loc(p2,nucleus). loc(p3,membrane)."
    task = write_popper(tmp_path, bias, background, ["tf(p1)", "tf(p2)"], ["tf(p3)"])
    assert learn(task).clauses == ["tf(X) :- loc(X, nucleus)."]


def test_thresholds_are_part_of_the_optimum(tmp_path):
    bias = """head_pred(f,1). body_pred(ph,2). body_pred(gteq,2). body_pred(lteq,2).
        constants(gteq,2). constants(lteq,2)."""
    values = [6.8, 7.0, 7.4, 5.1, 6.0, 8.2, 9.0]
    background = """gteq(X,Y) :- number(X), number(Y), X >= Y.
        lteq(X,Y) :- number(X), number(Y), X =< Y.
    """ + facts(f"ph(s{i},{value})" for i, value in enumerate(values))
    sides = ([f"f(s{i})" for i in side] for side in (range(3), range(3, 7)))
    result = learn(write_popper(tmp_path, bias, background, *sides))
    assert (result.size, result.train.accuracy, result.status) == (4, 1, "optimal")


@pytest.mark.parametrize(
    "constraint",
    [
        "bad_body(red,Vars) :- vars(_,Vars).",
        ":- body_literal(_,red,_,_).",
        ":- body_size(_,1).",
        ":- clause(C), #count{P : body_literal(C,P,_,_)} != 2.",
    ],
)
def test_the_constraints_of_a_bias_hold(tmp_path, constraint):
    result = learn(colours(tmp_path, constraint))
    assert (result.size, result.train.accuracy, result.status) == (3, 1, "optimal")


def test_alternatives_come_in_order_of_cost(tmp_path):
    rng = random.Random(2)
    names = [f"p{i}" for i in range(9)]
    background = facts(f"{p}({i})" for p in names for i in rng.sample(range(6), 3))
    bias = "head_pred(f,1).\n" + facts(f"body_pred({p},1)" for p in names)
    task = write_popper(tmp_path, bias, background, [f"f({i})" for i in range(6)], ["f(9)"])
    result = learn(task, top=4)
    theories = [result.rules, *(each.rules for each in result.runners_up)]
    costs = [result.cost, *(each.cost for each in result.runners_up)]
    assert len({frozenset(rule.text for rule in each) for each in theories}) == 4
    assert costs == sorted(costs) and all(each.train.accuracy == 1 for each in result.runners_up)


def test_a_rule_of_over_twenty_literals(tmp_path):
    """Each positive has seven kinds of piece, and each negative lacks one."""
    kinds = range(7)
    bias = "head_pred(f,1). body_pred(piece,2). max_vars(8). max_body(25).\n"
    bias += "type(f,(s,)). type(piece,(s,p)).\n"
    bias += facts(f"body_pred({p}{k},1). type({p}{k},(p,))" for p in "ab" for k in kinds)
    lines = []
    for scene in range(10):
        for k in kinds:
            pieces = [(k, (k + 1) % 7), *[(k, k)] * (scene != k)]
            for n, (a, b) in enumerate(pieces):
                lines.append(
                    f"piece(s{scene},X). a{a}(X). b{b}(X)".replace("X", f"x{scene}_{k}_{n}")
                )
    sides = ([f"f(s{i})" for i in side] for side in (range(7, 10), range(7)))
    result = learn(write_popper(tmp_path, bias, facts(lines), *sides))
    assert (result.size, len(result.clauses), result.train.accuracy) == (22, 1, 1)


def grandparents(folder, extra_bias="", extra_background=""):
    bias = (
        extra_bias
        + "head_pred(g,2). body_pred(m,2). body_pred(d,2). enable_pi. max_vars(3). max_body(2)."
    )
    background = facts(
        f"{p}(a{i},b{i}). {q}(b{i},c{i})"
        for i, (p, q) in enumerate(itertools.product("md", repeat=2))
    )
    negatives = [f"g(a{i},{x})" for i in range(4) for x in (f"b{i}", f"c{(i + 1) % 4}")]
    positives = [f"g(a{i},c{i})" for i in range(4)]
    return write_popper(folder, bias, background + extra_background, positives, negatives)


def test_the_bias_binds_invented_predicates_too(tmp_path):
    result = learn(grandparents(tmp_path, ":- body_literal(_,d,_,_).\nmax_clauses(2).\n"))
    assert result.status == "no-solution" and "d(" not in "".join(result.clauses)


@pytest.mark.parametrize("clash", ["", "inv1(a0,a0). inv1(b0,b0)."])
def test_a_predicate_is_invented_where_that_is_smaller(tmp_path, clash):
    result = learn(grandparents(tmp_path, extra_background=clash))
    assert (result.size, result.status, result.train.accuracy) == (7, "optimal", 1)
    assert "inv" in result.clauses[0]


def test_recursion_over_a_cycle_is_saved_with_tabling(tmp_path):
    edges = [(0, 1), (1, 2), (2, 3), (3, 0), (3, 4), (5, 6)]
    reach = {(a, b) for a in range(4) for b in range(5)} | {(5, 6)}
    sides = (
        [f"f({a},{b})" for a in range(7) for b in range(7) if ((a, b) in reach) == s]
        for s in (1, 0)
    )
    bias = "head_pred(f,2). body_pred(e,2). enable_recursion. max_vars(3)."
    task = write_popper(tmp_path, bias, facts(f"e({a},{b})" for a, b in edges), *sides)
    result = cli_json("learn", task, "-o", tmp_path / "out.pl")
    assert (result["size"], result["train"]["accuracy"]) == (5, 1)
    done = swipl("f(0,4), \\+ f(0,5)", task / "bk.pl", tmp_path / "out.pl")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ("body_pred(x 1).", r"bias\.pl:5:\d+: error\[bias\]: syntax error"),
        ("\nbody_pred(P,1) :- not red(P).", r"bias\.pl:6:\d+: error\[bias\]: unsafe"),
        ("type(red,(a,b)).", r"bias\.pl:5: error\[bias\]: the type of `red/1`"),
        ("direction(red,(inn,)).", r"bias\.pl:5: error\[bias\]"),
        ("max_body(lots).", r"bias\.pl:5: error\[setting\]"),
        ("head_pred(g,1).", r"bias\.pl: error\[bias\]"),
    ],
)
def test_an_error_in_the_bias_has_its_line(tmp_path, extra, expected):
    with pytest.raises(InputError, match=expected):
        learn(colours(tmp_path, extra))


def test_a_bias_saved_on_windows_is_the_same(tmp_path):
    for path in colours(tmp_path).iterdir():
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    result = learn(tmp_path / "exs.pl")
    assert (result.clauses, codes(result)) == (["f(X) :- red(X)."], [])


def test_aleph_modes_can_be_searched_exhaustively():
    result = learn(ROOT / "examples" / "trains", "exhaustive")
    assert (result.cost, result.status, result.search) == (4, "optimal", "exhaustive")


def test_an_exhaustive_search_owns_up_to_leaving_out_repeats(tmp_path):
    sides = ([f"t({i},{i + d})" for i in range(5)] for d in (0, 1))
    result = learn(write_task(tmp_path, ":- modeh(1, t(+n, +n)).", *sides), "exhaustive")
    assert (result.status, result.limits) == ("best-found", ["repeats"])


def test_a_search_cut_short_gives_a_bound_and_a_gap(data):
    done = cli("learn", data / "popper" / "1d_flip", "--set", "effort=0.1", "--json")
    result = json.loads(done.stdout)
    assert result["status"] == "best-found" and 2 < result["lower_bound"] < result["cost"]
    assert result["gap"] == result["cost"] - result["lower_bound"]


def test_a_timeout_gives_a_bound_too(data):
    result = cli_json("learn", data / "popper" / "1d_flip", "--set", "effort=1000", "--timeout", 4)
    assert result["status"] == "timeout" and result["lower_bound"] >= 3


@pytest.mark.parametrize(
    ("name", "cost"),
    [
        ("iggp-buttons-next", 52),
        ("iggp-connect4team-next-control", 16),
        ("iggp-eight-puzzle-legal-move", 20),
        ("iggp-horseshoe-next-cell", 71),
        ("kinship-pi", 7),
        ("noisy-alzheimer_toxic", 151),
        ("noisy-zendo2-10", 33),
        ("robots-recursion", 6),
        ("synthesis-contains", 9),
        ("synthesis-reverse", 8),
        ("trains4", 26),
    ],
)
def test_public_tasks_are_solved_optimally(data, name, cost):
    result = learn(data / "popper" / name, noisy=bool(re.match("noisy", name)))
    assert (result.cost, result.status) == (cost, "optimal")


def test_filter_is_solved(data):
    result = learn(data / "popper" / "synthesis-filter")
    assert result.train.accuracy == 1 and result.size <= 14
