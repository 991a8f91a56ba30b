"""Learning from tables: targets, names, links, rules on top, and new rows."""

import json
import shutil

import pandas as pd
import pytest
from helpers import ROOT, codes, swipl

from ilpbridge import api
from ilpbridge.diagnostics import InputError
from ilpbridge.task.tables.convert import write_task
from ilpbridge.task.tables.options import TableOptions

SECRETION = ROOT / "examples" / "secretion"


def convert(tables, folder, target="y", schema=None, notify=lambda _: None, **options):
    return write_task(tables, TableOptions(target, **options), folder, notify, schema)


def text_of(converted, name=None):
    return converted.main.with_name(name or converted.main.name).read_text("utf-8")


def rules(result):
    return sorted(rule.text for rule in result.rules)


def test_case_13_a_table_needs_no_script_and_no_bias(tmp_path):
    odors = ["foul", "none", "almond"]
    rows = [
        f"m{i},{['flat', 'bell'][i % 2]},{odors[i % 3]},{'edible' if i % 3 else 'poisonous'}"
        for i in range(24)
    ]
    (tmp_path / "m.csv").write_text("\n".join(["id,cap-shape,odor,class", *rows]))
    every = api.learn(tmp_path / "m.csv", target="class")
    assert "class(Row, poisonous) :- odor(Row, foul)." in rules(every)
    one = api.learn(tmp_path / "m.csv", target="CLASS", positive="Poisonous")
    assert rules(one) == ["poisonous(Row) :- odor(Row, foul)."]


def test_the_planted_theory_is_found_in_three_related_tables():
    result = api.learn(SECRETION, target="secreted")
    threshold, lectin = sorted(rules(result), key=lambda text: "lectin" in text)
    assert "charge(Protein, positive)" in threshold and ">= 1.5" in threshold
    assert lectin == "secreted(Protein) :- has_domain(Protein, Domain), kind(Domain, lectin)."


def test_an_ignored_link_takes_the_table_behind_it_out_of_the_modes(tmp_path):
    lines = text_of(convert(SECRETION, tmp_path, "secreted", ignore=("proteins.family",)))
    assert "\n% :- modeb(1, fold(+family, #fold))." in lines
    assert "\n:- modeb(1, kind(+domain, #kind))." in lines


def test_hostile_text_stays_text(tmp_path):
    values = ["'), halt, ('", "<script>", "=1+1", "a\\", "x. :- halt. %", '"', "end_of_file", "is"]
    header = "a'). :- halt.\n:- halt. /*"
    frame = pd.DataFrame({"id": values, "v": values, header: "k", "y": values[:2] * 4})
    converted = convert({"t\n:- halt.": frame}, tmp_path)
    done = swipl("forall(v(K, V), (K == V, writeln(V)))", converted.main.with_name("facts.pl"))
    assert (done.returncode, done.stdout.splitlines()) == (0, values)
    frame = pd.DataFrame({header: values * 4, "y": ["yes", *["no"] * 7] * 4})
    (rule,) = rules(api.learn(frame, target="y"))
    assert "halt, (" in rule


def test_names_clash_with_nothing(tmp_path):
    names = ["length", "Cap-Shape", "cap shape", "member", "prune", "english", "set", "is", "table"]
    frame = pd.DataFrame({name: [2, 3, 5, 5] for name in [*names, "5' UTR", "größe", "%"]})
    frame["number"] = ["yes", "no", "no", "no"]
    converted = convert(frame, tmp_path, "number")
    assert converted.schema["predicate"] == "is_number"
    assert " ".join(converted.predicates.values()) == (
        "length_of cap_shape cap_shape_2 member_of prune_of english_of set_of is_of table_of"
        " x5_utr grosse percent"
    )
    assert swipl("true", converted.main.with_name("facts.pl")).returncode == 0
    assert not codes(api.learn(converted.main))


@pytest.mark.parametrize(
    ("values", "positive", "classes", "is_binary"),
    [
        ([True, False, None], None, ["false", "true"], True),
        ([1.0, 0.0, None], None, ["0", "1"], True),
        (["pos", "neg", "POS"], None, ["neg", "pos"], True),
        (["+", "-", "+"], None, ["-", "+"], True),
        (["M", "F", "F"], None, ["F", "M"], False),
        ([10, 2, -1], None, ["-1", "2", "10"], False),
        ([1, 0, -1], None, ["-1", "0", "1"], False),
        (["b", "c", "a"], "B", ["other", "b"], True),
        (["yes", "no", "no"], "no", ["yes", "no"], True),
    ],
)
def test_the_classes_of_a_target(tmp_path, values, positive, classes, is_binary):
    converted = convert(pd.DataFrame({"x": 1, "y": values}), tmp_path, positive=positive)
    assert (converted.schema["classes"], converted.schema["is_binary"]) == (classes, is_binary)
    assert set(converted.labels) - {None} == set(classes)
    assert converted.main.with_suffix(".n").exists() == is_binary
    assert converted.atoms[0].endswith("(row1)" if is_binary else "(row1, _)")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": None}, "the columns are `id`, `x`, `y`"),
        ({"positive": "maybe"}, "the values are `no`, `yes`"),
        ({"key": "y"}, "both the key and the target"),
        ({"key": "id"}, "`a` on row 1 and row 2"),
        ({"ignore": ("z",)}, "no column `z`"),
        ({"decimal": ";"}, "decimal mark"),
    ],
)
def test_bad_options_are_explained(tmp_path, options, message):
    frame = pd.DataFrame({"id": "a", "x": [i / 7 for i in range(20)], "y": ["yes", "no"] * 10})
    with pytest.raises(InputError, match=message):
        convert(frame, tmp_path, **options)


def test_labels_reach_only_the_example_files(tmp_path):
    tables = {path.stem: pd.read_csv(path) for path in SECRETION.glob("*.csv")}
    proteins = tables["proteins"]
    tables["domains"] = tables["domains"].merge(proteins[["protein", "secreted"]])
    first = convert(tables, tmp_path / "a", "proteins.secreted")
    proteins["secreted"] = proteins["secreted"].to_numpy()[::-1]
    second = convert(tables, tmp_path / "b", "proteins.secreted")
    assert (first.schema, text_of(first)) == (second.schema, text_of(second))
    assert text_of(first, "facts.pl") == text_of(second, "facts.pl")
    assert "yes" not in text_of(first, "facts.pl")
    assert first.labels != second.labels


def test_a_renamed_copy_under_a_link_is_left_out(tmp_path):
    genes = pd.DataFrame({"gene": list("abcd"), "y": ["yes", "no"] * 2})
    calls = pd.DataFrame({"gene": list("badc"), "verdict": ["N", "Y"] * 2, "lab": "x"})
    notices = []
    converted = convert({"genes": genes, "calls": calls}, tmp_path, notify=notices.append)
    assert [each.code for each in notices] == ["target-copy"]
    assert "verdict" not in text_of(converted, "facts.pl")
    assert ":- modeb(1, lab(+gene, #lab))." in text_of(converted)


def test_a_copy_beside_the_target_is_left_out_unless_it_may_be_a_cause(tmp_path):
    y = ["yes", "no", "yes", None]
    frame = pd.DataFrame({"Y flag": [1, 0, 1, 0], "call": y, "smokes": [*y[:3], "no"], "y": y})
    notices = []
    assert [*convert(frame, tmp_path, notify=notices.append).predicates] == ["smokes"]
    assert [each.code for each in notices[:3]] == ["target-copy"] * 3


def test_integer_keys_link_by_name_and_counts_do_not(tmp_path):
    people = pd.DataFrame(
        {
            "id": range(1, 7),
            "mother": [None, None, 1, 1, 2, 3],
            "clinic_id": [1, 2] * 3,
            "clinic_visits": [2, 1, 2, 2, 1, 2],
            "y": [0, 1] * 3,
        }
    )
    tables = {
        "patients": people,
        "clinics": pd.DataFrame({"id": [1, 2], "town": ["ely", "rye"]}),
        "contacts": pd.DataFrame({"patient_a": [1, 1, 2, 2], "patient_b": [2, 3, 3, 4]}),
        "symptoms": pd.DataFrame({"patient_id": [1, 1, 5], "symptom": ["cough", "rash", "rash"]}),
        "weather": pd.DataFrame({"rain": [1.5, 2.5]}),
    }
    notices = []
    converted = convert(tables, tmp_path, notify=notices.append)
    for mode in (
        "mother(+patient, -patient)",
        "mother(-patient, +patient)",
        "has_clinic(+patient, -clinic)",
        "town(+clinic, #town)",
        "+clinic_visits >= #clinic_visits",
        "contacts(+patient, -patient)",
        "contacts(-patient, +patient)",
        "*, symptom(+patient, #symptom)",
    ):
        assert mode in text_of(converted)
    assert "mother(3, 1).\n" in text_of(converted, "facts.pl")
    assert [each.code for each in notices] == ["unlinked-table"]


def test_a_link_table_is_a_relation_with_only_positives(tmp_path):
    names = [f"p{i}" for i in range(12)]
    tables = {
        "proteins": pd.DataFrame({"name": names, "role": ["kinase", "substrate", "inert"] * 4}),
        "binds": pd.DataFrame(
            [(a, b) for a in names[::3] for b in names[1::3]], columns=["a", "b"]
        ),
    }
    converted = convert(tables, tmp_path, "binds")
    assert converted.atoms[0] == "binds(p0, p1)"
    assert "binds" not in text_of(converted, "facts.pl")
    for settings in ({}, {"closed_world": 5}):
        (rule,) = rules(api.learn(tables, target="binds", settings=settings))
        assert "kinase" in rule and "substrate" in rule


def test_rules_on_top_get_modes_and_may_use_ignored_columns(tmp_path):
    rows = [(f"s{i}", 3 + i * 7 % 11, 2 + i * 5 % 13) for i in range(40)]
    frame = pd.DataFrame(rows, columns=["id", "width", "height"])
    frame.assign(y=frame.width > frame.height).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "rules.pl").write_text("wide(X) :- width(X, W), height(X, H), W > H.\n")
    (tmp_path / "saved.pl").write_text("% ilpbridge theory, format 1\ny(_).\n")
    result = api.learn(tmp_path, target="y", ignore=["width", "height"])
    assert rules(result) == ["y(Row) :- wide(Row)."]


def test_new_rows_are_converted_by_the_saved_schema(tmp_path):
    old = pd.DataFrame({"id": list("abc"), "ph": [6.5, 7, 8], "gene": ["TP53", "TP53", "MYC"]})
    first = convert(old.assign(y=["hot", "cold", "cold"]), tmp_path / "old")
    schema = json.loads(json.dumps(first.schema))
    new = pd.DataFrame({"GENE": ["tp53", None], "pH": [7, None], "ID": ["d", "e"], "extra": 1})
    second = convert(new, tmp_path / "new", None, schema)
    assert text_of(second) == text_of(first)
    assert (second.atoms, second.labels) == (["y(d, _)", "y(e, _)"], [None, None])
    assert all(fact in text_of(second, "facts.pl") for fact in ("ph(d, 7.0).", "gene(d, 'TP53')."))
    with pytest.raises(InputError, match="no column `ph`"):
        convert(new.drop(columns="pH"), tmp_path / "new", None, schema)
    with pytest.raises(InputError, match="`acid` is not a number"):
        convert(new.assign(pH="acid"), tmp_path / "new", None, schema)
    with pytest.raises(InputError, match="damaged"):
        convert(new, tmp_path / "new", None, {"version": schema["version"]})


def test_a_repeated_key_and_a_dangling_link_are_placed(tmp_path):
    folder = shutil.copytree(SECRETION, tmp_path / "tables")
    with (folder / "domains.csv").open("a") as file:
        file.write("P999,lectin,50\n")
    notices = []
    convert(folder, tmp_path / "out", "secreted", notify=notices.append)
    (place,) = [each.place for each in notices if each.code == "dangling-link"]
    assert place.line == len(place.path.read_text().splitlines())
    with (folder / "proteins.csv").open("a") as file:
        file.write("P002,fam01,100,1.0,neutral,gut,no\n")
    with pytest.raises(InputError, match="`P002` on line 3 and line 160"):
        convert(folder, tmp_path / "out", "secreted")
