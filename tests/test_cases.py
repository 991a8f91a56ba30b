"""Faults that users have met in other ILP systems, each with its right result."""

import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import ROOT, cli, cli_json, codes, colour_task, facts, learn, notice, write_task

SEARCHES = pytest.mark.parametrize("search", ["optimal", "refine"])


def test_nothing_leaks_between_fits(tmp_path):
    modes = ":- modeh(1, t(+x)).\n:- modeb(1, red(+x)).\n"
    old, new = ([f"({name}{i})" for i in range(5)] for name in "ab")
    learn(write_task(tmp_path, modes + facts(f"red{x}" for x in old), [f"t{x}" for x in old], []))
    examples = [f"t{x}" for x in new], [f"t{x}" for x in old]
    result = learn(write_task(tmp_path, modes + facts(f"red{x}" for x in new), *examples))
    assert (result.clauses, result.train.fp) == (["t(X) :- red(X)."], 0)


def test_fits_in_threads_equal_fits_in_turn():
    tasks = [ROOT / "examples" / name for name in ("trains", "family", "proteins")]
    with ThreadPoolExecutor(3) as pool:
        together = [result.clauses for result in pool.map(learn, tasks)]
    assert together == [learn(task).clauses for task in tasks]


def test_examples_and_their_names_survive(tmp_path):
    odd = ["'BRCA1'", "'β-actin'", "'5''-UTR'"]
    positives, negatives = odd + [f"p{i}" for i in range(397)], [f"n{i}" for i in range(600)]
    background = ":- modeh(1, t(+gene)).\n:- modeb(1, in(+gene, #set)).\n"
    background += facts(f"in({gene}, 'Δ [b]')" for gene in positives[3:])
    task = write_task(
        tmp_path, background, *([f"t({g})" for g in s] for s in (positives, negatives))
    )
    theory = tmp_path / "out.pl"
    result = cli_json("learn", task, "-o", theory, LC_ALL="C", PYTHONUTF8="0")
    train = result["train"]
    assert (train["tp"] + train["fn"], train["fp"] + train["tn"]) == (400, 600)
    assert result["uncovered"] == ["t('BRCA1')", "t('β-actin')", "t('5\\'-UTR')"]
    assert "'Δ [b]'" in theory.read_text(encoding="utf-8")
    report = cli("learn", task, LC_ALL="C").stdout
    assert all(name in report for name in ("'Δ [b]'", "'β-actin'", "'BRCA1'"))


def test_contradictory_labels_name_both_lines(tmp_path):
    colour_task(tmp_path, ":- set(noise, 1).")
    (tmp_path / "t.n").write_text("t(b0).\nt(b1).\nt(r3).\n")
    result = learn(tmp_path)
    said = str(notice(result, "contradiction"))
    assert "t.n:3" in said and "t.f:4" in said
    assert result.clauses == ["t(Thing) :- red(Thing)."]


@SEARCHES
def test_a_relation_may_be_used_in_both_directions(tmp_path, search):
    background = """
        :- modeh(1, putative(+gene, -fn)). :- set(i, 3).
        :- modeb(*, family(+gene, -fam)). :- modeb(*, family(-gene, +fam)).
        :- modeb(*, role(+gene, -fn)).
    """ + facts(f"family(g{i}, f{i}). family(h{i}, f{i}). role(h{i}, r{i})" for i in range(8))
    examples = ([f"putative(g{i}, r{(i + d) % 8})" for i in range(8)] for d in (0, 1))
    assert learn(write_task(tmp_path, background, *examples), search).clauses == [
        "putative(Gene1, Fn) :- family(Gene1, Fam), family(Gene2, Fam), role(Gene2, Fn)."
    ]


@pytest.mark.parametrize(
    "loop",
    [
        "spin(X) :- spin(X).",
        "spin(X) :- spin(X).\n:- set(depth, inf).",
        "spin(_) :- repeat, fail.\n:- set(inferences, inf).",
    ],
)
def test_a_looping_predicate_is_named(tmp_path, loop):
    task = colour_task(tmp_path, f":- modeb(1, spin(+thing)).\n{loop}")
    done = cli("learn", task, "--timeout", 2, "--json")
    assert done.returncode == 0
    assert re.search(r"t\.b:4: warning.*`spin/1`", done.stderr)
    assert '"status": "optimal"' not in done.stdout
    if "inferences" not in loop:
        assert "red(Thing)" in done.stdout


def test_a_loop_that_swallows_the_stop_is_killed(tmp_path):
    loop = "spin(_) :- repeat, G = catch(( repeat, fail ), _, fail), G."
    result = cli_json(
        "learn", colour_task(tmp_path, f":- modeb(1, spin(+thing)).\n{loop}"), "--timeout", 1
    )
    assert (result["status"], result["reproved"]) == ("timeout", False)


@SEARCHES
def test_a_runaway_recursive_candidate_does_no_harm(tmp_path, search):
    background = """
        :- modeh(1, less(+n, +n)). :- modeb(*, next(+n, -n)). :- modeb(*, less(+n, -n)).
        :- determination(less/2, next/2). :- determination(less/2, less/2).
    """ + facts(f"next({i}, {i + 1})" for i in range(1, 5))
    pairs = [(a, b) for a in range(1, 6) for b in range(1, 6)]
    examples = ([f"less({a}, {b})" for a, b in pairs if (a < b) == side] for side in (1, 0))
    result = learn(write_task(tmp_path, background, *examples), search)
    assert result.clauses == [
        "less(N1, N2) :- next(N1, N2).",
        "less(N1, N2) :- next(N1, N3), less(N3, N2).",
    ]
    assert result.train.accuracy == 1


@pytest.mark.parametrize(
    "tests",
    [
        """:- modeb(1, gteq(+ph, #float)). :- modeb(1, lteq(+ph, #float)).
           gteq(X, Y) :- number(Y), !, X >= Y.  gteq(X, X).
           lteq(X, Y) :- number(Y), !, X =< Y.  lteq(X, X).""",
        ":- modeb(1, +ph >= #float). :- modeb(1, +ph =< #float).",
        ":- modeb(1, #float =< +ph). :- modeb(1, #float >= +ph).",
    ],
)
def test_an_interval_is_learned(tmp_path, tests):
    sides = [6.8, 7.0, 7.4] * 3, [5.1, 6.0, 8.2, 9.0] * 3
    background = f":- modeh(1, t(+x)). :- modeb(1, ph(+x, -ph)).\n{tests}\n"
    background += facts(
        f"ph({c}{i}, {v})" for c, s in zip("pn", sides, strict=True) for i, v in enumerate(s)
    )
    examples = ([f"t({c}{i})" for i in range(len(s))] for c, s in zip("pn", sides, strict=True))
    result = learn(write_task(tmp_path, background, *examples))
    (clause,) = result.clauses
    assert sorted(re.findall(r"\d\.\d", clause)) == ["6.4", "8.0"]
    assert result.train.accuracy == 1


def test_valid_prolog_loads_quietly(tmp_path):
    result = learn(
        colour_task(
            tmp_path,
            ":- determination(t/1, red/1).\nstart(span(S,_),S).\nmass(p1,12.5).\ngene('TP53').",
        )
    )
    assert (result.notices, result.status) == ([], "optimal")


def test_a_real_error_names_file_line_and_goal(tmp_path):
    done = cli("learn", colour_task(tmp_path, ":- X is foo + 1, print(X)."))
    assert done.returncode == 2
    assert re.search(r"t\.b:3: error.*is foo\+1", done.stderr)


@SEARCHES
def test_one_wrong_label_shows_the_near_miss(tmp_path, search):
    background = ":- modeh(1, grandparent(+p, +p)). :- modeb(*, parent(+p, -p)).\n"
    background += facts(f"parent(a{i}, b{i}). parent(b{i}, c{i})" for i in range(9))
    negatives = [
        f"grandparent(a{i}, {other})" for i in range(8) for other in (f"b{i}", f"c{i + 1}")
    ]
    task = write_task(
        tmp_path,
        background,
        [f"grandparent(a{i}, c{i})" for i in range(8)],
        ["grandparent(a8, c8)", *negatives],
    )
    report = cli("learn", task, "--search", search).stdout
    assert "parent(P3, P2)" in report and "--set noise=1" in report
    assert re.search(r"grandparent\(a8, c8\) at \S*t\.n:1\n", report)
    assert learn(task, search, noise=1).train.tp == 8


def test_determinations_are_derived_and_examples_are_not_rules(tmp_path):
    task = shutil.copytree(ROOT / "examples" / "trains", tmp_path / "trains")
    background = task / "trains.b"
    background.write_text(re.sub(r":- determination.*", "", background.read_text()))
    with (task / "trains.f").open("a") as file:
        file.write("eastbound(ghost).\n")
    result = learn(task)
    assert "derived-determinations" in codes(result)
    assert (len(result.clauses), result.uncovered) == (1, ["eastbound(ghost)"])


def test_a_wrong_prolog_home_gets_one_line(tmp_path):
    done = cli("learn", colour_task(tmp_path), SWI_HOME_DIR="/nowhere", LIBSWIPL_PATH="/no.so")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and "unset SWI_HOME_DIR" in line


def test_an_unusable_prolog_gets_one_line(tmp_path):
    static_build = tmp_path / "swipl"
    static_build.write_text("#!/bin/sh\necho 'PLSHARED=\"no\";'\n")
    static_build.chmod(0o755)
    done = cli("learn", colour_task(tmp_path), PATH=str(tmp_path))
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert ("brew install" if sys.platform == "darwin" else "apt install") in line


@SEARCHES
def test_a_rare_class_gets_a_rule_once_it_is_worth_one(tmp_path, search):
    background = ":- modeh(1, t(+x)). :- modeb(1, odd(+x)). :- set(noise, 2).\n"
    background += facts(f"odd({x})" for x in ("p0", "p1", "p2", "n0", "n1"))
    examples = [f"t(p{i})" for i in range(3)], [f"t(n{i})" for i in range(100)]
    task = write_task(tmp_path, background, *examples)
    assert learn(task, search).clauses == []
    assert learn(task, search, fn_cost=5).clauses == ["t(X) :- odd(X)."]
