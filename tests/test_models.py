"""What every method that learns a model must do, in every command."""

import json
import random

import numpy as np
import pytest
from helpers import ROOT, facts, swipl, write_task
from test_cv import sides, write_folds
from typer.testing import CliRunner

import ilpbridge
from ilpbridge.assess.models import truths
from ilpbridge.commands.app import app
from ilpbridge.diagnostics import InputError
from ilpbridge.learn.methods import LEARNERS

BODY_MODES = """
:- modeb(*, has(+box, -item)). :- modeb(1, red(+item)). :- modeb(1, round(+item)).
:- modeb(1, heavy(+box)).
:- dynamic has/2, red/1, round/1, heavy/1.
"""
BINARY = ":- modeh(1, t(+box))."
CLASSES = ":- modeh(1, t(+box, #kind)). :- set(dependent, 2)."
every_method = pytest.mark.parametrize("method", LEARNERS)

GIVEN = """
ilp_model(ruleset, mean, [0.75, 0.25]).
ilp_query(1, t(B)) :- has(B, I), red(I), round(I).
ilp_query(2, t(B)) :- heavy(B).
ilp_rule([1, -2], [0.1, 0.9]).
"""


def boxes(n=120):
    """A box is `light` if it is not heavy and has a red round item; else `heavy` or `'no one'`."""
    chance, known, kinds = random.Random(1), [], {}
    for box in range(n):
        items = [(f"i{box}_{i}", chance.random() < 0.6, chance.random() < 0.6) for i in range(2)]
        is_heavy = chance.random() < 0.3
        known += [f"heavy(b{box})"] * is_heavy
        for item, is_red, is_round in items:
            known += [f"has(b{box}, {item})", *[f"red({item})"] * is_red]
            known += [f"round({item})"] * is_round
        has_both = any(is_red and is_round for _, is_red, is_round in items)
        kinds[f"b{box}"] = "heavy" if is_heavy else "light" if has_both else "'no one'"
    return facts(sorted(known)), kinds


def binary_task(folder):
    background, kinds = boxes()
    labelled = {f"t({box})": kind == "light" for box, kind in kinds.items()}
    return write_task(folder, BINARY + BODY_MODES + background, *sides(labelled))


def class_task(folder):
    background, kinds = boxes()
    atoms = [f"t({box}, {kind})" for box, kind in kinds.items()]
    return write_task(folder, CLASSES + BODY_MODES + background, atoms)


def run(*args, script=None, status=0):
    done = CliRunner().invoke(app, list(map(str, args)), input=script)
    assert done.exit_code == status, done.output
    return done


@every_method
@pytest.mark.parametrize("make", [binary_task, class_task])
def test_a_saved_model_predicts_the_same_here_and_in_plain_prolog(tmp_path, method, make):
    task, saved = make(tmp_path / "task"), tmp_path / "model.pl"
    result = ilpbridge.learn(task, method=method)
    saved.write_text(result.theory.text)
    with ilpbridge.load(task) as session:
        found, again = session.predict(saved), session.assess(saved)
    assert result.train.accuracy > 0.95 and found.confusion == result.train
    assert again.model == result.model and again.rules == result.rules

    (tmp_path / "facts.pl").write_text(boxes()[0])
    answer = (
        "t(B, C), Atom = t(B, _)"
        if make is class_task
        else "Atom = t(B), \
        ( Atom -> C = positive ; C = negative )"
    )
    names = [text.partition("(")[2].partition(",")[0].rstrip(")") for text in found.examples]
    goal = f"forall(member(B, [{','.join(names)}]), ({answer}, ilp_outputs(Atom, P), \
        format('~w;~w~n', [C, P])))"
    done = swipl(goal, tmp_path / "facts.pl", saved)
    assert done.returncode == 0, done.stderr
    classes, chances = zip(*(line.split(";") for line in done.stdout.splitlines()), strict=True)
    assert list(classes) == found.columns()["predicted"]
    assert np.allclose(list(map(json.loads, chances)), found.probabilities, atol=1e-5)


@every_method
def test_held_out_labels_never_change_the_model(tmp_path, method):
    background, kinds = boxes()
    labelled = [(f"t({box})", kind == "light") for box, kind in kinds.items()]
    first, second = dict(labelled[::2]), dict(labelled[1::2])
    programs = []
    for name, held_out in (("true", second), ("flipped", {a: not x for a, x in second.items()})):
        task = write_folds(tmp_path / name, BINARY + BODY_MODES + background, [first, held_out])
        found = ilpbridge.cross_validate(task, task / "folds", method=method, jobs=1)
        programs.append(found.folds[1].model.program)
    assert programs[0] == programs[1] and found.folds[1].model.queries


@every_method
def test_both_engines_learn_the_same_model(tmp_path, method):
    with ilpbridge.load(binary_task(tmp_path)) as session:
        first, second = (session.learn(method=method, engine=e) for e in ("auto", "prolog"))
    assert first.model == second.model


@every_method
def test_every_command_takes_a_model(tmp_path, monkeypatch, method):
    monkeypatch.chdir(tmp_path)
    task, chosen = binary_task(tmp_path / "task"), ("--method", method)
    learned = run("learn", task, *chosen, "-o", "m.pl", "--test", task / "t", "--json")
    fields = json.loads(learned.stdout)
    assert fields["method"] == method and fields["test"] == fields["train"]
    assert fields["clauses"] and fields["size"] > len(fields["clauses"])
    assert "recur" in run("cv", task, *chosen, "--folds", 2, "--jobs", 1).stdout
    assert run("predict", "m.pl", task).stdout.count("\n") == 121
    script = f"learn --method {method}\ntheory\nexamples\nexplain 1\nreport r.html\nsave s.json\n"
    assert "is predicted to be positive" in run("shell", task, script=script).stdout
    assert f"--method</span> <span>{method}" in (tmp_path / "r.html").read_text()
    with ilpbridge.resume("s.json") as session:
        assert session.theory.text.count("ilp_rule(") == (tmp_path / "m.pl").read_text().count(
            "ilp_rule("
        )
        assert session.query(session.example(1).atom).answers
        with pytest.raises(InputError, match="one by one"):
            session.remove(1)


@every_method
def test_a_model_of_tables_labels_new_rows(method):
    with ilpbridge.load(ROOT / "examples" / "secretion", target="secreted") as session:
        result = session.learn(method=method)
        found = session.predict()
    assert found.confusion == result.train and result.train.accuracy > 0.9
    assert (found.actual == -1).sum() == 8


def test_a_rule_may_ask_that_a_query_fail(tmp_path, monkeypatch):
    with ilpbridge.load(binary_task(tmp_path)) as session:
        theory = ilpbridge.Theory(GIVEN)
        result, by_prolog = session.assess(theory), session.predict(theory)
        monkeypatch.setattr(truths, "INFERENCES_TO_START", -1)
        by_tables = session.predict(theory)
        why = session.explain(session.example(1).atom, theory)
    assert result.train.accuracy == 1
    assert result.clauses == ["t(Box) :- has(Box, Item), red(Item), round(Item), \\+ heavy(Box)."]
    assert result.rules[0].english.endswith("round; and it is not so that the box is heavy.")
    assert set(by_prolog.probabilities[:, 1]) == {0.25, 0.9}
    assert (by_prolog.probabilities == by_tables.probabilities).all()
    assert [query.verdict for query in why.rules] == ["covered", "failed"]
    assert why.prediction.outputs == {"negative": 0.1, "positive": 0.9}


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("[1, -2]", "[1, -3]", 5),
        ("[0.1, 0.9]", "[0.1]", 5),
        ("0.9]", "most]", 5),
        ("ilp_query(2", "ilp_query(7", 4),
        ("mean", "median", 1),
        ("ilp_query(2, t(B))", "t(B)", 4),
    ],
)
def test_a_damaged_model_is_refused_with_its_line(tmp_path, old, new, line):
    with pytest.raises(InputError) as raised:
        ilpbridge.predict(ilpbridge.Theory(GIVEN.replace(old, new)), binary_task(tmp_path))
    found = raised.value.diagnostic
    assert (found.code, found.place.line) == ("theory-format", line)
