"""Tuning on examples that are held out: those of `--valid`, or whole groups."""

import numpy as np
import pandas as pd
import pytest
from helpers import codes, colour_task, facts, notice
from test_ace import write_ace

import ilpbridge
from ilpbridge.diagnostics import InputError


def held(session):
    task = session.current()
    return task.case_texts(task.holdout.valid.tolist())


def test_validation_examples_in_each_format(tmp_path):
    aleph = colour_task(tmp_path / "aleph", "red(r9).")
    (tmp_path / "v.f").write_text("t(r9).")
    (tmp_path / "v.n").write_text("t(b9).")
    with ilpbridge.load(aleph, valid=tmp_path / "v") as session:
        assert held(session) == ["t(r9)", "t(b9)"]
        result = session.learn()
        assert result.train.total == 12 and "not-tuned" in codes(result)
        session.save(tmp_path / "saved.json")
    with ilpbridge.resume(tmp_path / "saved.json") as session:
        assert len(held(session)) == 2
    (tmp_path / "v.n").unlink()
    with pytest.raises(InputError, match="all of one class"):
        ilpbridge.load(aleph, valid=tmp_path / "v")

    known = facts(["t(a, x)", "t(b, y)", "red(a)"])
    ace = write_ace(tmp_path / "ace", "predict(t(+thing, -class)).\nrmode(red(+T)).\n", known)
    (tmp_path / "v.kb").write_text(facts(["t(c, x)", "t(e, ?)", "t(d, y)", "red(c)"]))
    with ilpbridge.load(ace, valid=tmp_path / "v.kb") as session:
        assert held(session) == ["t(c, _)", "t(d, _)"]
        assert session.learn().train.accuracy == 1


def test_validation_tables_bring_their_related_rows():
    def tables(ids):
        genes = pd.DataFrame({"gene": ids, "kind": ["a", "b"] * 2, "y": ["yes", "no"] * 2})
        return {"genes": genes, "kinds": pd.DataFrame({"kind": ["a", "b"], "size": [1, 2]})} | {
            "motifs": pd.DataFrame({"gene": ids[::2] * 2, "motif": ["m", "m", "n", "n"]})
        }

    train, valid = tables(["g1", "g2", "g3", "g4"]), tables(["g5", "g6", "g7", "g8"])
    with ilpbridge.load(train, target="y", valid=valid) as session:
        assert held(session) == ["y(g5)", "y(g7)", "y(g6)", "y(g8)"]
        assert session.assess(ilpbridge.Theory("y(G) :- motif(G, m).")).train.tp == 4
    with pytest.raises(InputError, match="row 4 and row 1 of the validation table"):
        ilpbridge.load(train, target="y", valid=tables(["g4", "g6", "g7", "g8"]))
    with pytest.raises(InputError, match="are the test examples"):
        ilpbridge.load(train, target="y", valid=valid, test=valid)


def test_a_tree_is_trusted_as_far_as_the_validation_examples_bear_it_out():
    x = np.arange(60)
    train = pd.DataFrame({"x": x, "y": 10 * (x // 15 % 2) + x / 100})
    alike, unlike = (
        ilpbridge.learn(train, target="y", valid=train.assign(y=y), settings={"ftest": 1})
        for y in (train.y, 10 - train.y)
    )
    assert notice(alike, "tuned").message.endswith("chose `shrinkage=0`")
    assert notice(unlike, "tuned").message.endswith("chose `shrinkage=1000`")
    assert alike.train.total == 120 and alike.train.accuracy > 0.99


def test_an_ensemble_stops_where_the_validation_examples_say():
    train = pd.DataFrame({"x": ["a", "b"] * 100, "y": ["yes", "no"] * 100})
    for labels, is_sure in ((["yes", "no"] * 2, True), (["no", "yes"] * 2, False)):
        valid = train[:4].assign(y=labels)
        with ilpbridge.load(train, target="y", valid=valid) as session:
            session.learn(method="ensemble")
            assert (session.predict().probabilities.max() > 0.7) == is_sure


def test_an_ensemble_is_not_sure_of_what_holds_only_within_groups():
    chance = np.random.default_rng(0)
    families = pd.DataFrame(chance.integers(2, size=(30, 20))).add_prefix("q")
    families = families.assign(family=[f"f{n}" for n in range(30)], y=["yes", "no"] * 15)
    table = families.loc[families.index.repeat(6)].reset_index(drop=True)
    found = ilpbridge.cross_validate(
        table, 2, target="y", group="family", method="ensemble", jobs=1
    )
    assert found.held_out.probabilities.max(axis=1).mean() < 0.75
