"""The Python interface, and the scikit-learn estimator."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, colour_task, write_task
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score

import ilpbridge
from ilpbridge import RuleClassifier, Theory


def frame(n=90):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"dose": rng.integers(0, 10, n), "route": rng.choice(["oral", "<skin>", "air"], n)}
    )


def test_results_are_frames_and_show_safely_in_notebooks():
    table = frame().eval("ill = route == '<skin>'")
    with ilpbridge.load(table, target="ill") as session:
        result = ilpbridge.learn(session)
        assert session.predict().to_frame().eval("predicted == actual").all()
        assert session.cross_validate(3, jobs=1).to_frame().loc[1, "value"] == 1
    assert result.to_frame()["positives"].tolist() == [table.ill.sum()]
    assert "&lt;skin&gt;" in result._repr_html_() and "<skin>" not in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)).clauses == result.clauses


def test_a_reload_sees_changes_and_a_failed_one_keeps_the_task(tmp_path):
    background, rule = colour_task(tmp_path) / "t.b", Theory("t(X) :- red(X).")
    with ilpbridge.load(tmp_path) as session:
        assert session.assess(rule).train.fp == 0
        background.write_text(background.read_text() + "red(b1).\n")
        session.reload(noise=1)
        assert session.learn().train.fp == 1
        background.write_text("red(")
        with pytest.raises(ilpbridge.IlpError):
            session.reload()
        assert session.assess(rule).train.fp == 1


def test_jobs_start_from_a_script_without_a_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import sys, time; sys.path.insert(0, {str(ROOT)!r})\n"
        "import os; from ilpbridge.jobs import map_jobs\n"
        "work = lambda n: (time.sleep(0.1), n, os.getpid())[1:]\n"
        "done = map_jobs(work, lambda: work, range(40), 2, id, files=(), keep=lambda *_: None)\n"
        "numbers, pids = zip(*done)\n"
        "print(numbers == tuple(range(40)), len(set(pids)))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True 2\n", "")


def test_a_worker_finds_the_kernels_that_its_parent_compiled():
    code = "from ilpbridge.cover.jit import *; load_kernels(lambda: sys.exit(1), Clock())"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_the_estimator_fits_pickles_and_clones():
    table = frame()
    labels = np.where((table.dose >= 4) & (table.route == "oral"), "sick", "fine")
    model = pickle.loads(pickle.dumps(RuleClassifier().fit(table, labels)))
    assert (model.predict(table) == labels).all() and len(model.result_.rules) == 1
    assert (model.classes_[model.predict_proba(table).argmax(axis=1)] == labels).all()
    assert model.predict(table[:1]).tolist() == labels[:1].tolist()
    assert not hasattr(clone(model), "result_")


def test_the_estimator_takes_arrays_with_gaps_and_many_classes():
    rows = np.array([[i % 3, np.nan if i % 5 else i] for i in range(30)])
    labels = np.array([10, 2, -1])[rows[:, 0].astype(int)]
    rows[0] = np.nan
    model = RuleClassifier().fit(rows, labels)
    assert (model.predict(rows) == labels).all()
    assert (model.classes_[model.predict_proba(rows).argmax(axis=1)] == labels).all()


def test_a_grid_search_chooses_settings():
    table = frame()
    labels = (table.dose >= 4) & (table.route != "air")
    grid = {"settings": [{"clauselength": 2}, {"clauselength": 4}]}
    search = GridSearchCV(RuleClassifier(), grid, cv=2).fit(table, labels)
    assert search.best_params_ == {"settings": {"clauselength": 4}} and search.best_score_ > 0.9


def test_the_estimator_takes_a_tasks_atoms(tmp_path):
    atoms = [f"t({colour}{i})" for i in range(5) for colour in "rb"]
    model, labels = RuleClassifier(colour_task(tmp_path)), [1, 0] * 5
    assert cross_val_score(model, atoms, labels, cv=5, scoring="roc_auc").tolist() == [1] * 5


@pytest.mark.parametrize("classes", [("NA", "EU", "AS"), ("Yes", "yes", "no"), ("", "a", "a")])
def test_the_estimator_keeps_labels_that_a_table_would_merge_or_drop(classes):
    table, labels = pd.DataFrame({"odor": ["foul", "none", "almond"] * 8}), list(classes) * 8
    model = RuleClassifier().fit(table, labels)
    assert model.classes_[model.predict_proba(table).argmax(axis=1)].tolist() == labels


def test_messages_name_keywords_in_place_of_options():
    fix = "use `--min-frequency`, `--method tree`, `--key 'a b'`, `--set depth=5` or `--json`"
    assert str(ilpbridge.IlpError("option", "`--top 2` fails", fix)) == (
        "error[option]: `top=2` fails\nhelp: use `min_frequency`, `method='tree'`,"
        " `key='a b'`, `settings={'depth': 5}` or `--json`"
    )


def test_the_seed_draws_the_sampled_negatives(tmp_path):
    background = ":- modeh(1, t(+x)). :- modeb(1, p(+x)). x(N) :- between(1, 99, N). p(1)."
    task = write_task(tmp_path, background, ["t(1)", "t(2)", "t(3)"])
    with ilpbridge.load(task, settings={"closed_world": 2}) as session:
        drawn = []
        for seed in (0, 1, 0):
            session.learn(seed=seed)
            drawn.append([each.atom for each in session.examples()])
    assert drawn[0] == drawn[2] != drawn[1]
