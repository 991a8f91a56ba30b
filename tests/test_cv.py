"""Cross-validation: its splits, its measures, and that nothing held out reaches training."""

import csv
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, cli_json, colour_task, facts, write_task
from scipy.stats import binomtest, chi2_contingency
from sklearn.metrics import average_precision_score, roc_auc_score

import ilpbridge
from ilpbridge.assess.folds import fold_files
from ilpbridge.diagnostics import InputError
from ilpbridge.stats import metrics, significance
from ilpbridge.stats.confusion import Confusion
from ilpbridge.stats.ranking import areas
from ilpbridge.stats.splits import splits

SECRETION = ROOT / "examples" / "secretion"


def numbers_task(n=120):
    """Its background, and each atom with its label: a band of one number, with some noise."""
    rng = random.Random(1)
    values = [[round(rng.uniform(0, 10), 2) for _ in "ab"] for _ in range(n)]
    background = """
        :- modeh(1, t(+s)). :- modeb(1, a(+s, -a)). :- modeb(1, b(+s, -b)). :- set(noise, 10).
        :- modeb(1, +a >= #a). :- modeb(1, +a =< #a). :- modeb(1, +b >= #b).
    """
    for column, name in enumerate("ab"):
        background += facts(f"{name}(s{i}, {row[column]})" for i, row in enumerate(values))
    return background, {f"t(s{i})": (3 < a < 7) != (i % 13 == 0) for i, (a, _) in enumerate(values)}


def recursive_task():
    background = ":- modeh(1, t(+n, +n)). :- modeb(*, e(+n, -n)). :- modeb(*, t(+n, +n)).\n"
    background += facts(f"e({i}, {i + 1})" for i in range(7))
    return background, {f"t({a}, {b})": a < b for a in range(8) for b in range(8)}


def sides(labelled):
    return ([atom for atom, label in labelled.items() if label == side] for side in (True, False))


def test_folds_may_have_any_name_but_that_of_training_sets(tmp_path):
    def found(*names):
        for name in names:
            (tmp_path / name).touch()
        return [(path.name, number) for (_, path), number in fold_files(tmp_path).items()]

    assert found("s2.f", "s10.f", "train1.f") == [("s2.f", 2), ("s10.f", 10)]
    with pytest.raises(InputError, match="both `other` and `s`"):
        found("other1.f")
    assert found("s_test1.f", "s_test2.f") == [("s_test1.f", 1), ("s_test2.f", 2)]


def write_folds(folder, background, folds):
    write_task(folder, background, *sides({k: v for fold in folds for k, v in fold.items()}))
    (folder / "folds").mkdir()
    for number, fold in enumerate(folds, 1):
        for suffix, atoms in zip("fn", sides(fold), strict=True):
            (folder / "folds" / f"fold{number}.{suffix}").write_text(facts(atoms))
    return folder


@pytest.mark.parametrize(
    ("make", "settings"),
    [(numbers_task, {}), (numbers_task, {"levels": 5}), (recursive_task, {})],
)
def test_held_out_labels_never_change_the_theory(tmp_path, make, settings):
    background, labelled = make()
    first, second = (dict(list(labelled.items())[start::2]) for start in (0, 1))
    flipped = {atom: not label for atom, label in second.items()}
    theories = []
    for name, held_out in (("true", second), ("flipped", flipped)):
        task = write_folds(tmp_path / name, background, [first, held_out])
        found = ilpbridge.cross_validate(task, task / "folds", settings=settings, jobs=1)
        theories.append(found.folds[1].clauses)
    alone = write_task(tmp_path / "alone", background, *sides(first))
    assert theories == [ilpbridge.learn(alone, settings=settings).clauses] * 2
    assert theories[0]


def test_levels_are_fitted_on_the_training_examples(tmp_path):
    background = ":- modeh(1, t(+s)). :- modeb(1, v(+s, -v)). :- modeb(1, +v >= #v).\n"
    background += facts(f"v({i}, {i})" for i in range(1000))
    task = write_task(tmp_path, background, *sides({f"t({i})": i >= 47 for i in range(100)}))
    assert ilpbridge.learn(task, settings={"levels": 4}).clauses == ["t(S) :- v(S, V), V >= 50."]


def test_shuffled_labels_score_at_chance(tmp_path):
    (background, labelled), scores = numbers_task(200), []
    for seed in range(4):
        labels = random.Random(seed).sample([True, False] * 100, 200)
        shuffled = sides(dict(zip(labelled, labels, strict=True)))
        task = write_task(tmp_path, background, *shuffled)
        found = ilpbridge.cross_validate(task, 3, jobs=1, settings={"effort": 0.1})
        scores.append([found.folds[0].train.accuracy, found.accuracy, found.metrics["auroc"].value])
    train, *held_out = np.mean(scores, axis=0)
    assert train > 0.57 and held_out == pytest.approx([0.5, 0.5], abs=0.05)


def test_case_11_threads_and_jobs_change_nothing(tmp_path):
    background, labelled = numbers_task(200)
    task = write_task(tmp_path / "numbers", background, *sides(labelled))
    tasks = [task, ROOT / "examples" / "trains"]
    with ThreadPoolExecutor(2) as pool:
        together = [result.clauses for result in pool.map(ilpbridge.learn, tasks)]
    assert together == [ilpbridge.learn(each).clauses for each in tasks]
    one, two = (cli_json("cv", task, "--folds", 20, "--jobs", n) | {"seconds": 0} for n in (1, 2))
    assert one == two and one["accuracy"] > 0.85 and len(one["folds"]) == 20


def test_a_run_that_ends_on_its_budget_does_not_depend_on_earlier_runs(data):
    settings = {"effort": 0.05}
    with ilpbridge.load(data / "aleph" / "carcinogenesis", settings=settings) as session:
        first = session.learn()
        session.cross_validate(2, jobs=1)
        assert "effort" in first.limits and session.learn().clauses == first.clauses


def test_cv_reports_measures_recurrence_and_predictions(tmp_path):
    background, labelled = numbers_task()
    task, saved = write_task(tmp_path / "t", background, *sides(labelled)), tmp_path / "out.csv"
    found = cli_json("cv", task, "--folds", 4, "--jobs", 1, "-o", saved)
    rows = list(csv.DictReader(saved.read_text().splitlines()))
    assert {row["example"]: row["actual"] == "positive" for row in rows} == labelled
    assert found["accuracy"] == np.mean([row["predicted"] == row["actual"] for row in rows])
    assert all(bool(row["rule"]) == (row["predicted"] == "positive") for row in rows)
    assert found["baseline"] == np.mean([not label for label in labelled.values()])
    assert found["rules"][0]["folds"] == 4  # though its cuts move
    assert all(low <= found[name] <= high for name, (low, high) in found["intervals"].items())
    assert max(found["p_values"].values()) < 0.001


def test_a_group_is_never_on_both_sides_and_never_in_a_rule():
    found = ilpbridge.cross_validate(SECRETION, 5, target="secreted", group="Family", jobs=1)
    with (SECRETION / "proteins.csv").open() as file:
        rows = list(csv.DictReader(file))
    family, labels = (
        {row["protein"]: row[name] for row in rows} for name in ("family", "secreted")
    )
    pairs = zip(found.held_out.examples, found.fold_of, strict=True)
    places = {(family[example], fold) for example, fold in pairs}
    assert found.held_out.examples[:2] == [key for key in family if labels[key] == "yes"][:2]
    assert len(places) == len(dict(places)) > 5
    assert not any("fam" in rule.text for rule, _ in found.recurring)


def test_a_held_out_entity_is_in_no_training_example():
    pairs = [[0, 1], [1, 0], [1, 2], [2, 3], [3, 2], [3, 2]]
    first, second = splits(np.array([0, 0, 0, 1, 1, 1]), pairs)
    assert (first.train.tolist(), first.test.tolist()) == ([3, 4, 5], [0, 1, 2])
    assert second.train.tolist() == [0, 1]


def test_a_repeated_example_is_not_trained_on_when_its_twin_is_held_out(tmp_path):
    positives, negatives = ([f"t({c}{i})" for i in range(6)] * 5 for c in "rb")
    task = write_task(tmp_path, ":- modeh(1, t(#x)).", positives, negatives)
    assert ilpbridge.learn(task).train.accuracy == 1
    assert ilpbridge.cross_validate(task, 10, jobs=1).confusion.tp == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"folds": 11}, "10 examples cannot make 11 folds"),
        ({"folds": "nowhere"}, "no such folder"),
        ({"folds": 2, "group": "kind"}, "`kind` gives no example a group"),
    ],
)
def test_impossible_folds_are_refused(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        ilpbridge.cross_validate(colour_task(tmp_path), **options)


def test_leaving_one_out(tmp_path):
    done = cli("cv", colour_task(tmp_path), "--jobs", 1)
    assert done.returncode == 0 and "% 10 of 10 folds" in done.stdout


def test_the_intervals_and_tests_have_their_textbook_values():
    wilson = binomtest(81, 263).proportion_ci(method="wilson")
    assert metrics.proportion(81 / 263, 263)[1:] == pytest.approx(tuple(wilson))
    right = np.array([1] * 9 + [0] + [1] * 5, bool), np.array([0] * 9 + [1] + [1] * 5, bool)
    assert significance.mcnemar(*right) == pytest.approx(22 / 1024)
    table = Confusion(((20, 10), (10, 20)))
    assert significance.chi_square(table) == pytest.approx(0.02014, abs=1e-5)
    assert significance.binomial(Confusion(((2, 0), (0, 3))), 0.5) == pytest.approx(1 / 32)


@pytest.mark.parametrize("seed", range(30))
def test_areas_and_tests_equal_the_libraries(seed):
    rng = np.random.default_rng(seed)
    actual, first, second = rng.random((3, 2 + seed * 3)) < 0.5
    actual[:2] = True, False
    scores, weights = rng.integers(0, 6, (2, len(actual))) + 1
    expected = [
        f(actual, scores, sample_weight=weights) for f in (roc_auc_score, average_precision_score)
    ]
    assert areas(actual, scores, weights) == pytest.approx(expected)
    wins, n = (first & ~second).sum(), (first ^ second).sum()
    assert significance.mcnemar(first, second) == pytest.approx(
        binomtest(wins, n).pvalue if n else 1
    )
    counts = rng.integers(1, 9, (2 + seed % 2,) * 2)
    table = Confusion(tuple(map(tuple, counts)))
    assert significance.chi_square(table) == pytest.approx(chi2_contingency(counts).pvalue)


def test_the_intervals_hold_the_truth_about_95_times_in_100():
    rng = np.random.default_rng(0)

    def measured(n):
        actual = rng.random(n) < 0.4
        scores = rng.normal(actual, 1)
        return metrics.one_class(actual, scores > 0.5, scores)

    truth, samples = measured(200_000), [measured(150) for _ in range(200)]
    for name, (value, _, _) in truth.items():
        assert np.mean([each[name].low <= value <= each[name].high for each in samples]) >= 0.9


def test_copies_within_groups_add_no_certainty():
    values = np.random.default_rng(0).random(50) < 0.7
    assert metrics.design_effect(values, np.arange(50)) == pytest.approx(1)
    assert metrics.design_effect(values.repeat(4), np.arange(200) // 4) == pytest.approx(4, 0.02)
    rows = pd.DataFrame({"family": np.arange(60) // 10, "colour": np.repeat(["red", "blue"], 30)})
    with ilpbridge.load(rows.assign(y=rows.colour == "red"), target="y") as session:
        alone, grouped = (session.cross_validate(3, group=x, jobs=1) for x in (None, "family"))
    assert grouped.metrics["accuracy"] == metrics.proportion(1, 6)
    assert alone.tests["mcnemar"] < 1e-6 < 0.05 < grouped.tests["mcnemar"]
