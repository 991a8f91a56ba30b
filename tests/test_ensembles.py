"""Weighted rules, boosted trees, forests and rule sets, on tasks whose truth is known."""

import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, colour_task, facts, notice, write_popper, write_task
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from test_cv import sides
from test_models import binary_task

import ilpbridge
from ilpbridge import clock
from ilpbridge.assess.models import outcome
from ilpbridge.diagnostics import InputError
from ilpbridge.learn.ensembles import parts
from ilpbridge.learn.ensembles.listed import gather_listed


def flags(n_rows, n_columns=6, seed=0):
    chance = np.random.default_rng(seed)
    table = pd.DataFrame(chance.integers(2, size=(n_rows, n_columns)))
    return table.add_prefix("q"), chance


def labelled(table, is_positive):
    return table.assign(y=np.where(is_positive, "yes", "no"))


def test_weights_speak_for_both_classes_and_are_calibrated():
    table, chance = flags(1200)
    truth = 1 / (1 + np.exp(-(2 * table.q0 - table.q1 - 0.5)))
    with ilpbridge.load(labelled(table, chance.random(1200) < truth), target="y") as session:
        result, found = session.learn(method="ensemble"), session.predict()
    assert np.abs(found.probabilities[:, 1] - truth).mean() < 0.04
    assert [rule.literals[1][:2] for rule in result.rules[:2]] == ["q0", "q1"]
    assert all(len(rule.vote.conditions) == 1 for rule in result.rules)


def test_trees_are_boosted_where_weights_cannot_fit():
    table, _ = flags(300)
    task = labelled(table, table.q0 != table.q1)
    boosted, plain = (
        ilpbridge.learn(task, target="y", method="ensemble", settings={"trees": n}) for n in (30, 0)
    )
    assert boosted.train.accuracy == 1 and plain.train.accuracy < 0.65


def test_every_rule_is_listed_once(monkeypatch):
    monkeypatch.setattr(outcome, "MOST_DESCRIBED", 3)
    table, chance = flags(300, 2)
    table = table.assign(x=chance.integers(6, size=300))
    task = labelled(table, (table.q0 != table.q1) != table.x.isin([2, 3]))
    for settings in ({"trees": 30}, {"ensemble": "forest", "trees": 8, "max_depth": 1}):
        result = ilpbridge.learn(task, target="y", method="ensemble", settings=settings)
        assert len(set(result.clauses)) == result.n_rules > len(result.rules)


def test_modes_beyond_i_are_named(tmp_path):
    task = colour_task(tmp_path, ":- modeb(1, in(+thing, -box)). :- modeb(1, big(+box)).")
    (task / "t.b").write_text((task / "t.b").read_text() + "in(r0, b). big(b).")
    result = ilpbridge.learn(task, method="ensemble", settings={"i": 1})
    assert notice(result, "unreachable-mode").help == "add `:- set(i, 2).`"


def test_labels_that_are_noise_get_no_confidence():
    table, chance = flags(200, 40)
    with ilpbridge.load(labelled(table, chance.random(200) < 0.5), target="y") as session:
        session.learn(method="ensemble")
        assert np.abs(session.predict().probabilities - 0.5).mean() < 0.1


def test_a_rule_set_recovers_short_rules_from_a_noisy_boolean_table():
    table, chance = flags(1000, 10)
    is_positive = (table.q0 > table.q1) | (table.q2 + table.q3 + table.q4 == 3)
    task = labelled(table, is_positive != (chance.random(1000) < 0.05))
    with ilpbridge.load(task, target="y") as session:
        result, found = session.learn(method="ruleset"), session.predict()
    assert (found.predicted == is_positive).all()
    assert {frozenset(rule.literals[1:]) for rule in result.rules} == {
        frozenset({"q0(Row, 1)", "q1(Row, 0)"}),
        frozenset({"q2(Row, 1)", "q3(Row, 1)", "q4(Row, 1)"}),
    }
    for rule in result.rules:
        laplace = (rule.positives + 1) / (rule.positives + rule.negatives + 2)
        assert rule.vote.outputs[1] == pytest.approx(laplace, abs=1e-5)


def test_a_rule_set_uses_the_absence_of_a_query(tmp_path):
    result = ilpbridge.learn(binary_task(tmp_path), method="ruleset")
    assert result.train.accuracy == 1 and any("\\+ " in clause for clause in result.clauses)


def test_a_forest_of_classes_is_calibrated_and_repeats_with_its_seed(tmp_path):
    settings = {"ensemble": "forest", "trees": 8}
    with ilpbridge.load(binary_task(tmp_path), settings=settings) as session:
        other, first, second = (session.learn(method="ensemble", seed=n) for n in (1, 0, 0))
        found = session.predict()
    assert first.model == second.model != other.model
    assert found.probabilities[np.arange(120), found.actual].mean() > 0.9


def test_a_forest_predicts_numbers_better_than_their_mean():
    table, chance = flags(200)
    task = table.assign(y=3 * table.q0 + table.q1 * table.q2 + chance.normal(0, 0.2, 200))
    with ilpbridge.load(task, target="y", settings={"trees": 10}) as session:
        session.learn(method="ensemble")
        assert np.abs(session.predict().outputs[:, 0] - task.y).mean() < 0.3
        with pytest.raises(InputError, match="is a number"):
            session.learn(method="ruleset")


def test_widened_modes_take_constants(tmp_path):
    background = ":- modeh(1, t(+s)). :- modeb(1, hue(+s, -hue)).\n"
    background += facts(f"hue(s{i}, h{i % 3})" for i in range(30))
    task = write_task(tmp_path, background, *sides({f"t(s{i})": i % 3 == 1 for i in range(30)}))
    assert not ilpbridge.learn(task, method="ruleset").clauses
    for method in ("rules", "ensemble"):
        wide = ilpbridge.learn(task, method=method, settings={"widen": True})
        assert wide.clauses[0] == "t(S) :- hue(S, h1)."
        assert ilpbridge.predict(wide, task).confusion.accuracy == 1


def test_a_popper_task_gets_its_parts_by_refinement(tmp_path):
    bias = "head_pred(t, 1). body_pred(has, 2). body_pred(red, 1)."
    bias += " type(t, (a,)). type(has, (a, b)). type(red, (b,))."
    known = facts([*(f"has(s{i}, p{i})" for i in range(20)), *(f"red(p{i})" for i in range(9))])
    task = write_popper(tmp_path, bias, known, *sides({f"t(s{i})": i < 9 for i in range(20)}))
    assert ilpbridge.learn(task, method="ensemble").train.accuracy == 1


@pytest.mark.parametrize("method", ["ensemble", "ruleset"])
def test_a_stopped_run_gives_a_model_and_one_class_is_refused(tmp_path, monkeypatch, method):
    def interrupted(task, options, found):
        gather_listed(task, options, found)
        task.prolog.clock.interrupted = True

    monkeypatch.setattr(parts, "gather_listed", interrupted)
    stopped = ilpbridge.learn(colour_task(tmp_path), method=method)
    assert stopped.status == "interrupted" and stopped.train.accuracy == 1
    (tmp_path / "t.n").unlink()
    with pytest.raises(InputError, match="two classes"):
        ilpbridge.learn(tmp_path, method=method)


def test_a_timeout_leaves_time_to_fit_the_parts_found(tmp_path, monkeypatch):
    now = SimpleNamespace(seconds=0.0)

    def endless(task, options, found):
        gather_listed(task, options, found)
        while True:
            now.seconds += 1
            task.prolog.clock.check()

    monkeypatch.setattr(parts, "gather_listed", endless)
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    result = ilpbridge.learn(colour_task(tmp_path), method="ensemble", timeout=100)
    assert (result.status, result.train.accuracy) == ("timeout", 1) and now.seconds < 60


def test_a_forest_predicts_classes_of_a_hierarchy():
    table, _ = flags(120, 3)
    task = table.assign(y=np.where(table.q0, np.where(table.q1, "a/x", "a/y"), "b"))
    with ilpbridge.load(task, target="y", settings={"tree_type": "hierarchy", "trees": 6}) as own:
        own.learn(method="ensemble")
        found = own.predict()
    assert found.hierarchy.names == ("a", "b", "a/x", "a/y")
    assert ((found.outputs >= 0.5) == found.actual).all()
    assert (found.outputs[:, :1] >= found.outputs[:, 2:]).all()


@pytest.mark.parametrize("name", ["TreeClassifier", "RuleSetClassifier", "EnsembleClassifier"])
def test_a_classifier_fits_a_sparse_table_and_pickles(name):
    table, _ = flags(90, 3)
    rows, labels = csr_array(table.to_numpy(bool)), (table.q0 + table.q1).to_numpy()
    model = pickle.loads(pickle.dumps(clone(getattr(ilpbridge, name)(seed=1)).fit(rows, labels)))
    chances = model.predict_proba(rows)
    assert name.lower().startswith(model.result_.model.method)
    assert (model.classes_[chances.argmax(axis=1)] == labels).all()
    assert np.allclose(chances.sum(axis=1), 1, rtol=1e-12)


@pytest.mark.parametrize("name", ["TreeRegressor", "EnsembleRegressor"])
def test_a_regressor_predicts_new_rows(name):
    table, _ = flags(120, 3)
    values = 3 * table.q0 - table.q1
    model = getattr(ilpbridge, name)(settings={"trees": 5}).fit(table[:80], values[:80])
    assert model.score(table[80:], values[80:]) > 0.9


def test_a_rule_set_learns_from_mined_queries():
    trains = ROOT / "examples" / "trains"
    own = [(trains / f"trains.{end}").read_text().split() for end in "nf"]
    atoms, labels = [*own[0], *own[1]], [0] * len(own[0]) + [1] * len(own[1])
    model = make_pipeline(ilpbridge.QueryTransformer(trains), ilpbridge.RuleSetClassifier())
    assert model.fit(atoms, labels).score(atoms, labels) == 1
