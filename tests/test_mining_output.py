"""Mining as a user meets it: the command, its files, the shell, tables and the transformer."""

import csv
import json
import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
from helpers import COMMAND, ROOT, cli, swipl
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import ilpbridge
from ilpbridge.diagnostics import InputError

TRAINS = ROOT / "examples" / "trains"
PETS = pd.DataFrame(
    {
        "name": ["=rex", "tom", "kit", "bo", "al", "zed"],
        "kind": ["dog", "cat", "cat", "dog", "cat", "dog"],
        "coat": ["<b>", "long", "long", "<b>", "long", "long"],
        "sick": ["no", "yes", "no", "yes", "yes", "no"],
    }
)
IS_CAT = "example(Row) :- kind(Row, cat)."


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_command_prints_and_saves(tmp_path):
    files = {"-o": "q.pl", "--rules": "r.csv", "--table": "t.npz", "--report": "p.html"}
    outputs = [word for option, name in files.items() for word in (option, tmp_path / name)]
    done = cli("mine", TRAINS, "--min-frequency", 0.5, "--max-length", 3, "--json", *outputs)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    patterns = found["patterns"]
    assert (found["status"], {each["length"] for each in patterns}) == ("complete", {1, 2, 3})
    assert len(read_csv(tmp_path / "r.csv")) == len(found["associations"]) > 0
    table = sparse.load_npz(tmp_path / "t.npz")
    assert table.mean(axis=0).tolist() == pytest.approx([each["frequency"] for each in patterns])
    assert np.load(tmp_path / "t.npz")["queries"].tolist() == [each["query"] for each in patterns]
    assert swipl("true", tmp_path / "q.pl").returncode == 0
    page = (tmp_path / "p.html").read_text(encoding="utf-8")
    assert f"{len(patterns)} frequent queries" in page
    assert 'class="english"' in page and "--min-frequency" in page and "Confidence" in page


def test_a_table_with_no_target_and_risky_text(tmp_path):
    PETS.to_csv(tmp_path / "pets.csv", index=False)
    outputs = ("--table", tmp_path / "t.csv", "--report", tmp_path / "p.html")
    done = cli("mine", tmp_path / "pets.csv", "--key", "name", "--min-frequency", 0.3, *outputs)
    assert f"% the kind of the row is cat\n% 50.0%: 3 examples\n{IS_CAT}" in done.stdout
    rows = read_csv(tmp_path / "t.csv")
    assert [row["example"] for row in rows] == ["'=rex", *PETS["name"][1:]]
    assert [row[IS_CAT] for row in rows] == list("011010")
    assert "is <b>" not in (tmp_path / "p.html").read_text(encoding="utf-8")


def test_rows_keep_their_order_and_the_target_is_in_no_query():
    found = ilpbridge.mine(PETS, target="sick", key="name", min_frequency=0.3, english=True)
    frame, table = found.to_frame().set_index("query"), found.table.to_frame()
    assert all("sick" not in query.partition(":-")[2] for query in found.queries)
    cats = "sick(Row) :- kind(Row, cat)."
    assert frame.loc[cats].tolist() == [1, 0.5, 3, 1, 2, "the kind of the row is cat"]
    assert table.index.tolist() == PETS["name"].tolist()
    assert table[cats].tolist() == (PETS["kind"] == "cat").tolist()


def test_a_number_has_one_bound_on_each_side():
    found = ilpbridge.mine(pd.DataFrame({"age": np.arange(40) * 1.5}), min_frequency=0.2)
    bodies = [each[1:] for each in found.literals if sum("age(" in text for text in each) == 1]
    assert max(map(len, bodies)) == 3


def test_the_transformer_is_pickled_and_applied_to_new_rows():
    rows = PETS[["kind", "coat"]]
    steps = ilpbridge.QueryTransformer(min_frequency=0.3, sparse=True), LogisticRegression()
    model = pickle.loads(pickle.dumps(make_pipeline(*steps).fit(rows, PETS["kind"])))
    new = pd.DataFrame({"kind": ["cat", "fox", "dog"], "coat": ["long", None, "<b>"]})
    table = model[0].transform(new).toarray()
    assert table[:, model[0].get_feature_names_out().tolist().index(IS_CAT)].tolist() == [1, 0, 0]
    assert not table[1].any()
    assert model.predict(new.iloc[[0, 2]]).tolist() == ["cat", "dog"]


def test_the_transformer_takes_a_tasks_atoms():
    with ilpbridge.load(TRAINS) as session:
        atoms = [each.atom for each in session.examples()]
    transformer = ilpbridge.QueryTransformer(TRAINS, min_frequency=0.4, max_length=3, only="closed")
    mined = transformer.fit_transform(atoms[:7])
    applied = transformer.transform(atoms[::-1])
    assert applied.shape == (len(atoms), len(transformer.queries_))
    assert np.array_equal(applied[::-1][:7], mined)


def test_the_shell_mines(tmp_path):
    script = f"mine --min-frequency 0.9 --max-length 2 -o {tmp_path / 'q.csv'}\nmine --what\n"
    done = subprocess.run(
        [*COMMAND, "shell", str(TRAINS)], input=script, capture_output=True, encoding="utf-8"
    )
    assert f"{len(read_csv(tmp_path / 'q.csv'))} frequent queries" in done.stdout
    assert "no such option" in done.stderr


@pytest.mark.parametrize(
    "options",
    [
        {"min_frequency": 0},
        {"min_frequency": 20},
        {"max_length": 0},
        {"max_length": 63},
        {"max_queries": 0},
        {"only": "open"},
        {"engine": "fast"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=r"error\[option\].*\nhelp: "):
        ilpbridge.mine(TRAINS, **options)


def test_several_tables_need_to_say_which_holds_the_examples():
    tables = {"pets": PETS, "visits": pd.DataFrame({"name": ["tom", "tom"], "vet": ["a", "b"]})}
    with pytest.raises(InputError, match=r"key=TABLE\.COLUMN"):
        ilpbridge.mine(tables)
    assert ilpbridge.mine(tables, key="pets.name", max_length=1).table.examples[1] == "tom"
