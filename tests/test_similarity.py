"""The part of a hierarchy's ensemble that predicts from similar examples."""

import json
import re

import numpy as np
import pytest
from helpers import facts, swipl, write_task
from sklearn.kernel_ridge import KernelRidge

import ilpbridge
from ilpbridge.clock import Clock
from ilpbridge.diagnostics import InputError
from ilpbridge.learn.ensembles.axes import find_axes, rungs_of
from ilpbridge.learn.ensembles.ridge import Regression
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.learn.similarity import nearness

MODES = """
:- modeh(1, t(+row, #class)). :- set(dependent, 2).
:- modeb(1, value(+row, #column, -number)). :- modeb(1, odd(+row)).
:- modeb(1, above(+number, #number)).
above(X, Y) :- number(X), number(Y), X >= Y.
"""
BELOW = ":- modeb(1, below(+number, #number)).\nbelow(X, Y) :- number(X), number(Y), X < Y.\n"


def slanted(folder, modes):
    """The classes depend on sums of columns, which trees fit badly."""
    chance = np.random.default_rng(0)
    values = chance.normal(size=(160, 6)).round(2)
    cells = [f"value(r{r}, c{c}, {x})" for (r, c), x in np.ndenumerate(values) if (r + c) % 19]
    background = facts([*cells, *(f"odd(r{row})" for row in range(1, 160, 2))])
    sums = values @ [[1, 1], [1, -1], [1, 1], [1, -1], [1, 1], [1, -1]]
    atoms = [f"t(r{r}, ['{'ab'[int(x > 0)]}/{int(y > 0)}'])" for r, (x, y) in enumerate(sums)]
    (folder / "plain.pl").write_text(re.sub(r":- (mode|set).*", "", modes) + background)
    return write_task(folder, modes + background, atoms)


def test_it_beats_the_forest_and_plain_prolog_agrees(tmp_path):
    with ilpbridge.load(slanted(tmp_path, MODES + BELOW), settings={"trees": 5}) as session:
        result, found = session.learn(method="ensemble"), session.predict()
        explained = session.explain("t(r0, _)").prediction
        damaged = result.theory.text.replace("ilp_prototype(1,[", "ilp_prototype(1,[0,", 1)
        with pytest.raises(InputError, match="do not fit together"):
            session.predict(ilpbridge.Theory(damaged))
    assert result.model.similar_share == explained.similar_share > 0.5
    assert list(explained.outputs.values()) == pytest.approx(found.outputs[0])
    assert found.figures == result.train and found.figures.accuracy > 0.95
    for place, parents in enumerate(found.hierarchy.parents):
        assert (found.outputs[:, [place]] <= found.outputs[:, parents]).all()
    (tmp_path / "model.pl").write_text(result.theory.text)
    goal = "findall(O, (member(R, [r0, r1, r19]), ilp_outputs(t(R, _), O)), All), print(All)"
    done = swipl(goal, tmp_path / "plain.pl", tmp_path / "model.pl")
    assert np.allclose(json.loads(done.stdout), found.outputs[[0, 1, 19]]), done.stderr


def test_a_smoothed_tree_gives_consistent_probabilities(tmp_path):
    settings = {"smoothing": True, "minimal_cases": 10}
    with ilpbridge.load(slanted(tmp_path, MODES + BELOW), settings=settings) as session:
        result, found = session.learn(), session.predict()
    assert result.model.tree and result.train.accuracy > 0.7 and found.outputs.min() > 0
    assert (found.outputs[:, [0, 0, 1, 1]] >= found.outputs[:, 2:]).all()


@pytest.mark.parametrize("modes", [MODES, MODES + BELOW])
def test_an_axis_puts_each_case_where_its_queries_do(tmp_path, modes):
    with ilpbridge.load(slanted(tmp_path, modes)) as session:
        task = session.loaded.fresh(Clock())
        refiner = Refiner(task, by_prolog=False, lookahead=2)
        axes = [(rungs_of(refiner, each), each.places) for each in find_axes(refiner, np.std)]
        assert sum(len(rungs) > 5 for rungs, _ in axes) == 6
        for rungs, places in axes:
            codes = [query.code for query, _ in rungs]
            proofs = task.prolog.ask("prove", codes, "none", list(range(160)))
            truths = np.array([np.isin(range(160), proved) for proved, _, _ in proofs])
            assert ([step for _, step in rungs] @ truths == places).all()


@pytest.mark.parametrize("size", [1, 4])
def test_unseen_predictions_are_those_of_fitting_without_the_group(size):
    chance = np.random.default_rng(0)
    points, members = chance.integers(-9, 9, (24, 5)), chance.random((24, 3)) < 0.4
    groups = np.arange(24) // size
    fit = Regression(members, groups, None, Clock(), 0).fit(points, 24, 1.5, (0.7,))
    near, residuals = nearness(points, points, fit.scale), members - members.mean(axis=0)
    for group in np.unique(groups):
        rest = groups != group
        other = KernelRidge(0.7, kernel="precomputed").fit(near[rest][:, rest], residuals[rest])
        assert np.allclose(other.predict(near[~rest][:, rest]), fit.unseen[~rest], atol=0.01)
