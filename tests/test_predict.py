"""Saved theories, and labelling examples with them."""

import csv
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, cli_json, colour_task, facts, running, spawned, write_task
from random_tasks import all_clauses, random_task

import ilpbridge
from ilpbridge import Theory
from ilpbridge.assess.covers import joined, proved
from ilpbridge.assess.reprove import Assessor
from ilpbridge.diagnostics import InputError
from ilpbridge.report.tables import to_csv

HOSTILE = ["'), halt, ('", "<script>", "=1+1", "007", "-2+3", "@x", "line\r\nend"]


def rows_of(text):
    return list(csv.DictReader(text.splitlines(keepends=True)))


def write_rows(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.mark.parametrize("seed", range(12))
def test_written_clauses_read_back_and_the_kernels_agree_with_prolog(tmp_path, seed):
    with running(random_task(tmp_path, seed, pure=False, n_modes=6)) as run:
        task, bottom = run.task, run.saturator.bottoms(0)[0]
        literals = run.coverage.literals(bottom.literals)[:9]
        clauses = list(all_clauses(run, bottom.head, literals, 3, whole=False))[-25:]
        result = Assessor(task).given(clauses)
        read = result.theory.clauses(task)
        again = [each.clause for each in read]
        assert [each.counts for each in read] == [(r.positives, r.negatives) for r in result.rules]
        expected = proved(task, clauses, task.train)
        assert (proved(task, again, task.train) == expected).all()
        assert (joined(task, again) == expected).all()


def test_many_examples_get_prologs_answers_also_when_a_call_raises(tmp_path):
    background = ":- modeh(1, t(+n)). :- modeb(1, v(+n, -v)). :- modeb(1, +v >= #v).\n"
    task = write_task(
        tmp_path, background + "v(X, Y) :- numlist(1, 99, _), Y is X mod 7.\nv(0, na).", ["t(1)"]
    )
    theory = Theory("t(X) :- v(X, V), V >= 5.\nt(X) :- v(X, 0).")
    for first in (1, 0):
        numbers = np.arange(first, 10_000)
        found = ilpbridge.predict(theory, task, [f"t({n})" for n in numbers])
        assert (found.predicted == np.isin(numbers % 7, [0, 5, 6]) & (numbers > 0)).all()


def test_a_saved_theory_labels_new_examples_in_a_new_process(tmp_path):
    task, theory = colour_task(tmp_path / "task", "red(x)."), tmp_path / "theory.pl"
    assert cli("learn", task, "-o", theory).returncode == 0
    (tmp_path / "new.txt").write_text("t(x).\nt('y z').\n")
    rows = rows_of(spawned("predict", theory, task, "--examples", tmp_path / "new.txt").stdout)
    assert [list(row.values()) for row in rows] == [
        ["t(x)", "positive", "0.8571", "0.8571", "1", ""],
        ["t('y z')", "negative", "0.8571", "0.1429", "", ""],
    ]
    assert cli_json("predict", theory, task)["test"]["accuracy"] == 1
    assert cli("predict", theory, task, "-o", tmp_path / "out.json").stdout == ""
    assert len(json.loads((tmp_path / "out.json").read_text())["predictions"]) == 10
    assert cli("predict", theory, task, "-o", theory).returncode == 2


def test_a_format_1_file_opens(tmp_path):
    path = tmp_path / "theory.pl"
    path.write_bytes(
        b"\xef\xbb\xbf% ilpbridge theory, format 1\r\n:- encoding(utf8).\r\n:- multifile t/1.\r\n"
        b"% 7 positive, 1 negative\r\nt(Thing) :-\r\n    red(Thing).\r\n"
        b'% For prediction: {"classes": [], "otherwise": [0.75, 0.25]}\r\n'
    )
    found = ilpbridge.predict(path, colour_task(tmp_path / "task"), ["t(r1)", "t(b1)"])
    assert found.columns()["score"] == [0.8, 0.25]


def test_a_recursive_theory_predicts(tmp_path):
    family = ROOT / "examples" / "family"
    assert ilpbridge.predict(ilpbridge.learn(family), family).confusion.accuracy == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t(X) :- red(X).\nt(X) :- green(X).", r"pl:2: .*`green/1`"),
        ("\nt(X) :- red(X", r"pl:2:\d+: error\[syntax\]"),
        (":- shell('touch x').", "cannot hold this directive"),
        ("u(X) :- red(X).", "not about"),
        ("% ilpbridge theory, format 3", "upgrade"),
        ("% For prediction: {", "damaged"),
    ],
)
def test_a_faulty_theory_is_refused(tmp_path, text, cause):
    (tmp_path / "theory.pl").write_text(text)
    with pytest.raises(InputError, match=cause):
        ilpbridge.predict(tmp_path / "theory.pl", colour_task(tmp_path / "task"))


def test_a_new_table_is_read_as_the_old_one_and_its_text_stays_text(tmp_path):
    kinds = {"007": "=a", "x": "<b>", HOSTILE[0]: "c"}
    old = [[f"r{i}", code, kind] for i, (code, kind) in enumerate([*kinds.items()] * 6)]
    table, theory = write_rows(tmp_path / "old.csv", ["id", "code", "kind"], old), tmp_path / "t.pl"
    result = cli_json("learn", table, "--target", "kind", "-o", theory)
    assert (len(result["clauses"]), result["train"]["accuracy"]) == (3, 1)
    new = write_rows(tmp_path / "new.csv", ["ID", "Code"], [[key, "007"] for key in HOSTILE[:-1]])
    rows = rows_of(cli("predict", theory, new).stdout)
    assert [row["example"] for row in rows] == [*HOSTILE[:2], "'=1+1", "007", "'-2+3", "'@x"]
    assert {row["predicted"] for row in rows} == {"'=a"}
    listed = cli_json("predict", theory, new)["predictions"]
    assert [row["example"] for row in listed] == HOSTILE[:-1]


def test_classes_are_learned_tested_and_cross_validated(tmp_path):
    background = ":- modeh(1, kind(+x, #kind)). :- modeb(1, legs(+x, #n)). :- set(dependent, 2).\n"
    kinds = [(2, "bird"), (6, "insect"), (8, "spider")] * 6 + [(n, "insect") for n in (10, 12, 14)]
    background += facts(f"legs({i}, {n})" for i, (n, _) in enumerate(kinds))
    task = write_task(tmp_path, background, [f"kind({i}, {k})" for i, (_, k) in enumerate(kinds)])
    result = ilpbridge.learn(task, test=task / "t.f")
    assert result.train == result.test and result.train.counts == ((6, 0, 0), (0, 9, 0), (0, 0, 6))
    assert ilpbridge.cross_validate(task, 3, jobs=1).by_class["bird"]["recall"].value == 1
    found = ilpbridge.predict(result, task, ["kind(2, _)", "kind(99, _)", "kind(0, spider)"])
    assert found.columns()["predicted"] == ["spider", "insect", "bird"]
    assert found.columns()["actual"] == [None, None, "spider"]
    assert found.probabilities.sum(axis=1) == pytest.approx(1)


def test_predictions_saved_beside_the_tables_do_not_train(tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "secretion", tmp_path / "tables")
    before = ilpbridge.learn(folder, target="secreted")
    (folder / "out.csv").write_text(to_csv(ilpbridge.predict(before, folder).columns()))
    after = ilpbridge.learn(folder, target="secreted")
    assert (after.clauses, after.notices) == (before.clauses, before.notices)


def test_new_rows_with_other_words_values_and_labels():
    old = pd.DataFrame({"ring": [True, False] * 6, "kind": ["toxic", "safe"] * 6})
    result, heard = ilpbridge.learn(old, target="kind"), ilpbridge.Observer()
    heard.notice = (notices := []).append
    new = pd.DataFrame({"ring": ["1", "no", "WAHR", "treu"]})
    found = ilpbridge.predict(result, new, observer=heard)
    assert found.columns()["predicted"][:3] == ["toxic", "safe", "toxic"]
    assert [(each.code, each.help) for each in notices] == [("new-value", "did you mean `true`?")]
    with pytest.raises(InputError, match="`toxik` is not one of the classes"):
        ilpbridge.predict(result, old.replace("toxic", "toxik"))


def test_a_new_row_may_have_no_related_rows():
    folder = ROOT / "examples" / "secretion"
    tables = {path.stem: pd.read_csv(path) for path in folder.glob("*.csv")}
    new = tables | {"proteins": tables["proteins"][:1], "domains": tables["domains"][:0]}
    found = ilpbridge.predict(ilpbridge.learn(tables, target="secreted"), new)
    assert (found.examples, found.predicted.tolist()) == (["P001"], [0])


def test_new_tables_need_only_what_the_theory_uses():
    days = pd.date_range("2024-05-22", periods=20).strftime("%m/%d/%Y")
    shops = pd.DataFrame({"shop": ["north", "south"], "kind": ["mall", "street"]})
    sales = pd.DataFrame({"id": range(20), "Sold": days, "shop": ["north", "south"] * 10, "n": 1})
    sales["Late?"] = (sales.index >= 10) & (sales.shop == "north")
    sales = pd.concat([sales, sales.assign(id=sales.id + 20)])
    old = {"sales": sales, "shops": shops, "notes": pd.DataFrame({"sale_id": [1, 1], "by": "x"})}
    result = ilpbridge.learn(old, target="late")
    assert re.search(
        "sold date of the sale is on or after 2024-0(5-31|6-01)", result.rules[0].english
    )
    new = pd.DataFrame({"id": [1, 2], "sold": ["07/01/2024", "01/07/2024"], "shop": "north"})
    assert ilpbridge.predict(result, old, new).columns()["predicted"] == ["true", "false"]
    with pytest.raises(InputError, match="no column `Sold`, which the theory needs"):
        ilpbridge.predict(result, old, new.drop(columns="sold"))
    with pytest.raises(InputError, match="no table `shops`"):
        ilpbridge.predict(ilpbridge.Theory(result.theory.text + "x :- kind(_, mall)."), new)


def test_an_edited_task_labels_new_tables(tmp_path):
    rows = [[f"r{i}", i, "yes" if i % 2 else "no"] for i in range(12)]
    old, task = write_rows(tmp_path / "old.csv", ["id", "n", "odd"], rows), tmp_path / "task"
    assert cli("init", task, "--from", old, "--target", "odd").returncode == 0
    with (task / "odd.b").open("a") as file:
        file.write(":- modeb(1, rest(+row)). :- determination(odd/1, rest/1). :- [mine].\n")
    (task / "mine.pl").write_text("rest(R) :- n(R, N), N mod 2 =:= 1.\n")
    result = ilpbridge.learn(task)
    new = write_rows(tmp_path / "new.csv", ["id", "n"], [["r0", 101], ["r1", 100]])
    assert ilpbridge.predict(result, task, new).columns()["predicted"] == ["yes", "no"]
    with pytest.raises(InputError, match="--examples"):
        ilpbridge.predict(result, new)
