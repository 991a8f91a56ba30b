"""Tasks without modes or without negatives, and `ilpbridge init`."""

import json

from helpers import ROOT, cli, codes, facts, running, write_task

from ilpbridge import api

TRAINS = ROOT / "examples" / "trains"


def inferred(path):
    with running(path) as run:
        return {
            f"{mode.name}({', '.join(sign + name for sign, name in mode.arguments)})"
            for mode in run.task.inferred.modes
        }


def bare_trains(folder, swap=False):
    folder.mkdir()
    lines = (TRAINS / "trains.b").read_text().splitlines(keepends=True)
    (folder / "t.pl").write_text("".join(line for line in lines if not line.startswith(":-")))
    for suffix, own in zip("fn", "nf" if swap else "fn", strict=True):
        (folder / f"t.{own}").write_text((TRAINS / f"trains.{suffix}").read_text())
    return folder


def test_facts_without_modes_are_learned_from(tmp_path):
    folder = bare_trains(tmp_path / "a")
    result = api.learn(folder)
    assert (result.train.accuracy, len(result.rules)) == (1, 1)
    assert "inferred-modes" in codes(result)
    modes = inferred(folder)
    assert {"eastbound(+thing)", "has_car(+thing, -car)", "shape(+car, #shape)"} <= modes
    assert not any("#thing" in mode for mode in modes)
    assert inferred(bare_trains(tmp_path / "b", swap=True)) == modes


def test_integer_identifiers_are_told_from_measurements(tmp_path):
    ages = {number: 8 + number * 7 % 11 for number in range(1, 31)}
    background = ":- modeh(1, adult(+person)).\n" + facts(f"age({n}, {a})" for n, a in ages.items())
    examples = (
        [f"adult({n})" for n, a in ages.items() if (a >= 15) == is_old] for is_old in (1, 0)
    )
    result = api.learn(write_task(tmp_path, background, *examples))
    assert [rule.text for rule in result.rules] == ["adult(Person) :- age(Person, Age), Age >= 15."]


def test_a_rule_that_needs_its_input_gets_the_type_that_it_splits(tmp_path):
    background = facts(f"part(w{i}, p{i}). mass(p{i}, {i}.5)" for i in range(8))
    background += "light(P) :- \\+ (mass(P, M), M > 3).\nbig(M) :- M > 5.\nspin(X) :- spin(X).\n"
    folder = write_task(tmp_path, background, ["t(w0)", "t(w1)"], [f"t(w{i})" for i in range(2, 8)])
    modes = inferred(folder)
    assert {"light(+part)", "big(+mass)"} <= modes
    assert not any("spin" in mode for mode in modes)


def test_a_task_with_modes_gets_no_more():
    assert not inferred(TRAINS)


def likes(folder):
    background = ":- modeh(1, likes(+person, +dish)).\n:- modeb(1, vegan(+person)).\n"
    background += (
        ":- modeb(1, green(+dish)).\n:- modeb(1, meaty(+dish)).\n:- modeb(1, tall(+person)).\n"
    )
    background += facts(
        f"{name}({name[0]}{i})" for name in ("vegan", "tall", "green", "meaty") for i in range(4)
    )
    return write_task(
        folder, background, [f"likes(v{i}, g{j})" for i in range(4) for j in range(4)]
    )


def sampled(folder, count):
    with running(folder, closed_world=count) as run:
        train = run.task.train
        return run.task.case_texts(train.ids), train.labels


def test_a_closed_world_adds_distinct_negatives_that_are_not_positives(tmp_path):
    folder = likes(tmp_path)
    atoms, labels = sampled(folder, 2)
    assert (len(set(atoms)), labels.sum(), len(labels)) == (48, 16, 48)
    assert sampled(folder, 2)[0] == atoms
    assert len(set(sampled(folder, "inf")[0])) == 8 * 8
    result = api.learn(folder, settings={"closed_world": 2})
    assert (result.train.accuracy, len(result.rules)) == (1, 1)


def test_a_closed_world_leaves_given_negatives_alone():
    result = api.learn(TRAINS, settings={"closed_world": 3})
    assert result.train.tn == 5 and "unused-setting" in codes(result)


def test_init_writes_a_task_that_learns_and_never_overwrites(tmp_path):
    done = cli("init", tmp_path / "new", "--set", "noise=1", "--json")
    assert done.returncode == 0, done.stderr
    main = tmp_path / json.loads(done.stdout)["files"][0]
    assert main.read_text().endswith(":- set(noise, 1).\n")
    result = api.learn(tmp_path / "new")
    assert (result.train.accuracy, codes(result)) == (1, [])
    main.write_text("% mine")
    again = cli("init", tmp_path / "new")
    assert (again.returncode, main.read_text()) == (2, "% mine")
    assert "file-exists" in again.stderr


def test_init_writes_out_the_modes_inferred_for_facts(tmp_path):
    source = bare_trains(tmp_path / "a")
    assert cli("init", tmp_path / "b", "--from", source).returncode == 0
    assert ":- modeb(1, closed(+car))." in (tmp_path / "b" / "t.b").read_text()
    result = api.learn(tmp_path / "b")
    assert (result.train.accuracy, codes(result)) == (1, [])


def test_init_writes_out_tables_and_the_modes_of_rules_on_top(tmp_path):
    (tmp_path / "r.pl").write_text("sticky(P) :- has_domain(P, D), kind(D, lectin).\n")
    tables = ("--from", ROOT / "examples" / "secretion", "--target", "secreted")
    done = cli("init", tmp_path / "b", *tables, "--background", tmp_path / "r.pl")
    assert done.returncode == 0, done.stderr
    assert ":- modeb(1, sticky(+protein))." in (tmp_path / "b" / "secreted.b").read_text()
    result = api.learn(tmp_path / "b")
    assert "secreted(Protein) :- sticky(Protein)." in [rule.text for rule in result.rules]
    assert not codes(result)
