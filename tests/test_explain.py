"""Proofs and failures, against real execution."""

import random
import re

import pytest
from helpers import ROOT, cli, cli_json, colour_task, facts, write_task
from random_tasks import random_task
from written_rules import with_rules

from ilpbridge import api
from ilpbridge.assess.covers import proved
from ilpbridge.assess.explanation import MOST_GOALS, MOST_LEVELS, explain
from ilpbridge.diagnostics import InputError

EAST = "eastbound(T) :- has_car(T, C), short(C), closed(C)."
TRAINS = ROOT / "examples" / "trains"


def explained(folder, background, rules, example="t(a)", **settings):
    task = write_task(folder, f":- modeh(1, t(+thing)).\n{background}", ["t(a)"], ["t(b)"])
    with with_rules(task, rules, **settings) as (loaded, clauses):
        return explain(loaded, clauses, example)


def walk(step):
    yield step
    for child in step.steps:
        yield from walk(child)


def goals(rule):
    return [step.goal for step in walk(rule.proof)][1:]


def test_a_proof_goes_through_recursion_to_the_facts():
    rules = "ancestor(X, Y) :- parent(X, Y).  ancestor(X, Y) :- parent(X, Z), ancestor(Z, Y)."
    with with_rules(ROOT / "examples" / "family", rules) as (task, clauses):
        found = explain(task, clauses, "ancestor(gaia, zeus).")
    base, step = found.rules
    assert (found.covered, found.labels, base.verdict) == (True, ("positive",), "failed")
    assert [(each.english, each.kind) for each in walk(step.proof)] == [
        ("gaia is an ancestor of zeus", "rule"),
        ("gaia is a parent of cronus", "fact"),
        ("cronus is an ancestor of zeus", "rule"),
        ("cronus is a parent of zeus", "fact"),
    ]


def test_control_constructs_give_the_proof_that_prolog_finds(tmp_path):
    background = r"""
        w(a, 1).  w(a, 9).
        size(X, big) :- w(X, W), !, W > 5.
        size(_, small).
        kind(X, K) :- ( w(X, 7) -> K = odd ; once(w(X, W)), K = W ).
        safe(X) => catch(w(X, 9), _, fail).
    """
    rules = r"t(X) :- size(X, big).  t(X) :- size(X, small), kind(X, _), \+ w(X, 2), safe(X)."
    cut, covering = explained(tmp_path, background, rules).rules
    assert cut.verdict == "failed"
    assert goals(covering) == [
        *("size(a, small)", "kind(a, 1)", r"\+w(a, 7)", "w(a, 1)", "1 = 1"),
        *(r"\+w(a, 2)", "safe(a)", "w(a, 9)"),
    ]


def test_a_tabled_goal_is_not_proved_from_itself(tmp_path):
    background = """
        :- table path/2.
        path(X, Z) :- path(X, Y), edge(Y, Z).
        path(X, Y) :- edge(X, Y).
        edge(c, c).  edge(c, b).  edge(b, c).  edge(a, b).
    """
    (rule,) = explained(tmp_path, background, "t(X) :- path(X, c).").rules
    assert goals(rule) == ["path(a, c)", "path(a, b)", "edge(a, b)", "edge(b, c)"]


def test_a_failure_is_at_the_end_of_the_longest_prefix(tmp_path):
    background = """
        :- modeb(*, sample(+thing, -sample)).  :- modeb(1, age(+sample, -age)).
        sample(a, s1).  sample(a, s2).  age(s2, 31).  colour(a, red).
    """
    rules = r"""
        t(X) :- sample(X, S), age(S, A), A >= 40, colour(X, red).
        t(X) :- colour(X, blue).  t(X) :- \+ colour(X, _).  t(b).
    """
    age, colour, negated, head = (
        rule.failure for rule in explained(tmp_path, background, rules).rules
    )
    assert (age.position, age.literal) == (3, "Age >= 40")
    assert age.bindings == {"Thing": "a", "Sample": "s2", "Age": "31"}
    assert [each.english for each in age.tries] == ["age is 31, not at least 40"]
    assert colour.tries[0].instead == negated.tries[0].instead == ("colour(a, red)",)
    assert head.position == 0


def test_running_out_is_undecided_and_ends_the_theorys_proof(tmp_path):
    rules = "t(X) :- ok(X), spin(X).  t(X) :- X > 3.  t(X) :- ok(X)."
    found = explained(tmp_path, "ok(a).  spin(_) :- repeat, fail.", rules, inferences=5000)
    assert [each.verdict for each in (found, *found.rules)] == [
        *("undecided", "undecided", "raised", "covered")
    ]
    assert (found.rules[0].failure.position, found.cause) == (2, "no end after 5,000 inferences")


def test_the_depth_bound_holds_inside_a_proof(tmp_path):
    background = ":- modeb(1, up(+thing)).  up(X) :- up(X).  up(a)."
    covered = explained(tmp_path, background, "t(X) :- up(X).", depth=3)
    assert goals(covered.rules[0]) == ["up(a)"] * 3
    failed = explained(tmp_path, background, "t(X) :- up(X).", "t(b)", depth=3)
    assert (failed.verdict, failed.cause) == ("failed", "the depth bound cut off `up/1`")


def test_a_large_proof_is_cut_to_size(tmp_path):
    background = "wide(0).  wide(N) :- N > 0, M is N - 1, wide(M), wide(M).\n"
    background += "deep(0).  deep(N) :- N > 0, M is N - 1, deep(M)."
    wide, deep = explained(tmp_path, background, "t(_) :- wide(10).  t(_) :- deep(900).").rules
    assert MOST_GOALS - 10 < len(goals(wide)) <= MOST_GOALS
    assert sum(step.kind == "rule" for step in walk(deep.proof)) == 1 + MOST_LEVELS
    assert all("omitted" in {step.kind for step in walk(each.proof)} for each in (wide, deep))


def test_the_backgrounds_own_clauses_may_be_the_proof(tmp_path):
    found = explained(tmp_path, "t(X) :- ok(X).  ok(a).", "t(b).")
    assert [step.goal for step in walk(found.background)] == ["t(a)", "ok(a)"]


def test_the_example_is_data():
    faults = {
        "eastbound(": "syntax",
        "eastbound(a). halt": "syntax",
        "eastbound(a), halt": "bad-example",
        "halt": "bad-example",
        "eastbound(a, b)": "bad-example",
        "X": "bad-example",
    }
    with with_rules(TRAINS, EAST) as (task, clauses):
        for text, code in faults.items():
            with pytest.raises(InputError) as caught:
                explain(task, clauses, text)
            assert caught.value.diagnostic.code == code
        assert explain(task, clauses, "eastbound(halt)").verdict == "failed"
        assert explain(task, clauses, "eastbound(X)").rules[0].proof.goal == "eastbound(east1)"
        assert explain(task, clauses, "west6").labels == ("negative",)


LITERALS = [
    *("edge({}, {})", "link({}, {})", "hop({}, {})", "reaches({}, {})", "any_of({}, {})"),
    *("differ({}, {})", "t({}, {})", "mark({})", "\\+ mark({})", "size({}, blue)", "size({}, S)"),
    *("colour({}, red)", "weight({}, W), gteq(W, 2)", "( mark({}) -> true ; edge({}, _) )"),
]


@pytest.mark.parametrize("seed", range(12))
def test_verdicts_are_prologs_on_random_programs(tmp_path, seed):
    rng = random.Random(seed)

    def rule():
        body = (each.format(*rng.sample("ABC", 2)) for each in rng.sample(LITERALS, 2))
        return f"t(A, B) :- {', '.join(body)}.\n"

    folder = random_task(tmp_path, seed, pure=False)
    stated = set((folder / "t.b").read_text().splitlines())
    with with_rules(folder, rule() + rule() + rule(), inferences=20_000) as (task, clauses):
        whole, *each = proved(task, clauses, task.train)
        for number, text in enumerate(task.case_texts(task.train.ids)):
            found = explain(task, clauses, text)
            assert found.covered == whole[number]
            if found.verdict in ("covered", "failed"):
                assert [own.verdict == "covered" for own in found.rules] == [
                    row[number] for row in each
                ]
            for step in (s for own in found.rules if own.proof for s in walk(own.proof)):
                if re.match("edge|link|mark|colour|weight", step.goal):
                    assert f"{step.goal}." in stated
                assert step.kind != "rule" or step.steps


def test_a_row_is_named_by_its_identifier(tmp_path):
    rows = [(f"{n:03}", odor, kind) for n, (odor, kind) in enumerate([("foul", "bad")] * 8)]
    rows += [
        (f"{n + 10:03}", *pair) for n, pair in enumerate([("none", "ok"), ("nut", "good")] * 8)
    ]
    table = tmp_path / "caps.csv"
    table.write_text("id,odor,class\n" + "".join(f"{','.join(row)}\n" for row in rows))
    with api.load(table, target="class") as session:
        result = session.learn()
        found = session.explain("007")
    with api.Session(table, theory=result) as session:
        assert session.explain("007") == found
    assert found.labels == ("bad",)
    assert [rule.proof.english for rule in found.rules if rule.proof] == ["the class of 007 is bad"]


def test_a_name_that_only_the_facts_hold_stands_for_its_atom(tmp_path):
    with api.load(colour_task(tmp_path, "red(new).")) as session:
        assert session.explain("new", session.learn()).covered


def test_the_command_works_from_a_saved_theory(tmp_path):
    (theory := tmp_path / "east.pl").write_text(facts([EAST[:-1]]))
    found = cli_json("explain", theory, TRAINS, "eastbound(west6)")
    assert (found["covered"], found["rules"][0]["failure"]["literal"]) == (False, "closed(Car)")
    shown = cli("explain", theory, TRAINS, "eastbound('[bold]é')")
    assert "eastbound('[bold]é') is not covered" in shown.stdout
    refused = cli("explain", theory, TRAINS, "westbound(x)")
    assert (refused.returncode, "Traceback" in refused.stderr) == (2, False)
