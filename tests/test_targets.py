"""Targets that are numbers, or classes from a hierarchy."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from helpers import cli, cli_json, facts, swipl, write_task
from sklearn import metrics
from test_ace import models, write_ace

from ilpbridge import api
from ilpbridge.diagnostics import InputError
from ilpbridge.stats.fit import Fit

N = 40
IS_RED = np.arange(N) % 2 == 0
SIZES = np.where(IS_RED, 10, 0) + np.arange(N) / 100
KINDS = np.where(IS_RED, "01/02@14", "01/03").tolist()
KINDS[1] += "@99/01"
MODES = ":- modeh(1, t(+thing, -value)).\n:- modeb(1, red(+thing)).\n:- set(dependent, 2).\n"
RED = facts(f"red(t{n})" for n in np.flatnonzero(IS_RED))
ACE = "predict(t(+thing, -value)).\nrmode(red(+T)).\n"


def frame(target):
    colours = np.where(IS_RED, "red", "blue")
    return pd.DataFrame({"id": [f"t{n}" for n in range(N)], "colour": colours, "t": target})


def written(folder, form, target):
    """The task in one of the formats, and the options that read it."""
    is_number = not isinstance(target[0], str)
    values = [str(x if is_number else x.split("@")) for x in target]
    atoms = [f"t(t{n}, {value})" for n, value in enumerate(values)]
    mode = "tilde_mode(regression).\n" * is_number
    if form == "aleph":
        return write_task(folder, MODES + RED, atoms), {}
    if form == "key":
        return write_ace(folder, ACE + mode, facts(atoms) + RED), {}
    if form == "models":
        data = models(*(f"t({x}). {'red.' * int(r)}" for x, r in zip(values, IS_RED, strict=True)))
        return write_ace(folder, f"{mode}euclid(t(X), X).\nrmode(red).", data), {}
    frame(target).to_csv(folder / "things.csv", index=False)
    return folder / "things.csv", {"target": "t"}


FORMS = pytest.mark.parametrize("form", ["aleph", "key", "models", "table"])


@FORMS
def test_numbers(tmp_path, form):
    task, reading = written(tmp_path, form, SIZES)
    with api.load(task, **reading) as session:
        assert session.current().train.values.tolist() == SIZES.tolist()
        with pytest.raises(InputError, match="is a number") as raised:
            session.learn(method="rules")
        assert "--method tree" in raised.value.diagnostic.help
        result = session.learn()
        assert session.explain(session.example(1).atom).prediction.predicted == "10.19"
    means = np.where(IS_RED, SIZES[IS_RED].mean(), SIZES[~IS_RED].mean())
    assert result.train.measures["r2"] == pytest.approx(metrics.r2_score(SIZES, means))
    assert result.train.baseline["rmse"] == pytest.approx(SIZES.std())
    assert api.predict(result, task).columns()["predicted"] == pytest.approx(means)


@FORMS
def test_paths_of_classes(tmp_path, form):
    task, reading = written(tmp_path, form, KINDS)
    with api.load(task, **reading) as session:
        train = session.current().train
        result = session.learn()
    assert train.hierarchy.names == ("01", "14", "99", "01/02", "01/03", "99/01")
    assert train.hierarchy.parents == ((), (), (), (0,), (0,), (2,))
    assert train.members.sum(axis=0).tolist() == [40, 20, 1, 20, 20, 1]
    found = api.predict(result, task).columns()
    assert found["predicted"][:2] == ["14@01/02", "01/03"]
    assert found["actual"][1] == "01/03@99/01"
    assert result.train.measures["recall"] == 60 / 62


def test_a_dag_from_a_file_or_a_predicate(tmp_path):
    links = {"both": ["left", "right"], "left": ["top"], "right": ["top"], "unused": ["top"]}
    pairs = [(child, parent) for child, parents in links.items() for parent in parents]
    (tmp_path / "dag.tsv").write_text(
        "".join(f"{c}\t{p}\n" for c, p in [("class", "parent"), *pairs])
    )
    frame(np.where(IS_RED, "both", "left")).to_csv(tmp_path / "things.csv", index=False)
    background = facts(f"is_a({c}, {p})" for c, p in pairs) + ":- set(hierarchy, is_a).\n"
    atoms = [f"t(t{n}, {'both' if red else 'left'})" for n, red in enumerate(IS_RED)]
    aleph = write_task(tmp_path / "aleph", MODES + RED + background, atoms)
    table = {"target": "t", "settings": {"hierarchy": str(tmp_path / "dag.tsv")}}
    for task, reading in ((aleph, {}), (tmp_path / "things.csv", table)):
        result = api.learn(task, **reading)
        assert result.about["hierarchy"] == {
            "top": [],
            **{n: links[n] for n in links if n != "unused"},
        }
        assert api.predict(result, task).figures.measures["recall"] == 1
    (tmp_path / "dag.tsv").write_text("class,parent\nboth,left\nleft,both\n")
    with pytest.raises(InputError, match="its own ancestor"):
        api.load(tmp_path / "things.csv", **table)


def test_several_facts_of_one_key_are_one_case(tmp_path):
    data = "t(a, x). t(a, 'y/z'). t(b, y). red(a)."
    with api.load(write_ace(tmp_path, f"{ACE}tilde_mode(hierarchy).", data)) as session:
        assert [each.label for each in session.examples()] == ["x@y/z", "y"]


@pytest.mark.parametrize(("target", "other"), [(SIZES, -1e6), (KINDS, "07/07@01/02/05")])
@pytest.mark.parametrize("form", ["key", "table"])
def test_held_out_values_change_nothing_that_is_learned(tmp_path, form, target, other):
    task, reading = written(tmp_path, form, target)
    before = api.cross_validate(task, 3, jobs=1, **reading)
    is_held = before.fold_of == 0
    written(tmp_path, form, [other if held else x for x, held in zip(target, is_held, strict=True)])
    after = api.cross_validate(task, 3, jobs=1, **reading)
    assert after.folds[0].theory == before.folds[0].theory
    assert after.folds[1].theory != before.folds[1].theory
    assert after.folds[0].test != before.folds[0].test
    assert before.accuracy > 0.9 > next(iter(before.fit.baseline.values()))


def test_pooled_area_is_that_over_all_pairs_of_telling_classes():
    random = np.random.default_rng(0)
    actual, chances = random.random((50, 6)) < 0.3, random.integers(0, 4, (50, 6)) / 4
    actual[:, 0] = True
    expected = metrics.average_precision_score(actual[:, 1:], chances[:, 1:], average="micro")
    assert Fit.of(actual, chances, chances).accuracy == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_the_interpolated_area_is_under_a_curve_with_a_point_for_each_true_pair(seed):
    random = np.random.default_rng(seed)
    actual, chances = random.random((30, 5)) < 0.3, random.integers(0, 40, (30, 5)) / 40
    actual[:, 4] = False
    points, tp, fp = [], 0, 0
    for level in np.unique(chances[:, :4])[::-1]:
        tied = actual[:, :4][chances[:, :4] == level]
        for share in np.arange(1, 1 + tied.sum()) / tied.sum() if tied.any() else [1]:
            true, false = tp + share * tied.sum(), fp + share * (~tied).sum()
            points.append((true / actual.sum(), true / (true + false)))
        tp, fp = tp + tied.sum(), fp + (~tied).sum()
    expected = metrics.auc(*zip((0, points[0][1]), *points, strict=True))
    found = Fit.of(actual, chances, chances).measures["interpolated_auprc"]
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("target", "measure", "answer"),
    [(SIZES, "rmse", "10.19"), (KINDS, "auprc", "['01','14','01/02']")],
)
def test_the_commands(tmp_path, target, measure, answer):
    task, _ = written(tmp_path, "aleph", target)
    theory, page, new = tmp_path / "theory.pl", tmp_path / "page.html", tmp_path / "new.f"
    new.write_text("t(t0, ?).\nt(t1, _).\n")
    done = cli("learn", task, "--test", task / "t.f", "-o", theory, "--report", page)
    assert "training mean" in done.stdout, done.stderr
    assert "for the training mean" in page.read_text()
    found = cli_json("cv", task, "--folds", 2, "--jobs", 1, "--report", page)
    assert found["accuracy"] > 0.9
    assert found[measure] != found["baseline"][measure]
    rows = list(csv.DictReader(io.StringIO(cli("predict", theory, task, "--examples", new).stdout)))
    assert [(row["example"], row["actual"]) for row in rows] == [("t(t0, _)", ""), ("t(t1, _)", "")]
    found = json.loads(cli("predict", theory, task, "--json").stdout)
    assert (len(found["predictions"]), found["test"]["total"]) == (N, N)
    (tmp_path / "red.pl").write_text(RED)
    assert swipl("t(t0, X), writeq(X)", tmp_path / "red.pl", theory).stdout == answer


def test_a_session_starts_from_the_mean(tmp_path):
    task, _ = written(tmp_path, "key", SIZES)
    with api.load(task) as session:
        assert (session.example(2).label, session.assess().train.accuracy) == ("0.01", 0)
        assert session.learn(method="ensemble").train.accuracy > 0.9
        assert session.assess().train == session.predict().figures
        with pytest.raises(InputError, match="plain rules cannot predict"):
            session.test("t(T, 10) :- red(T).")


def test_faults_in_values_are_placed(tmp_path):
    task = write_task(tmp_path, f"{MODES}:- set(tree_type, regression).", ["t(a, 1)", "t(b, high)"])
    with pytest.raises(InputError, match="`high` is not a number") as raised:
        api.load(task)
    assert raised.value.diagnostic.place.line == 2
    table, reading = written(tmp_path, "table", [1.5, *SIZES[2:], ">10"])
    with pytest.raises(InputError, match="`>10` is not a number") as raised:
        api.load(table, **reading)
    assert raised.value.diagnostic.place.line == N + 1


def test_unknown_values_are_predicted_but_not_learned_from():
    table = frame([np.nan, *SIZES[1:]])
    result = api.learn(table, target="t", test=table)
    assert result.train.total == result.test.total == N - 1
    found = api.predict(result, table).columns()
    assert (found["example"][0], found["predicted"][0], found["actual"][0]) == ("t0", 10.2, None)
