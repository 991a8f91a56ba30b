"""Planted rules are recovered, on other seeds than the benchmark's."""

import planted_tasks
import pytest
from helpers import facts, learn, write_task
from planted_tasks import FAMILIES, plant

from ilpbridge import api
from ilpbridge.learn import optimal, sample


@pytest.fixture(autouse=True)
def small_sizes(monkeypatch):
    monkeypatch.setattr(planted_tasks, "N_HELD_OUT", 400)
    monkeypatch.setitem(planted_tasks.SIZES, planted_tasks.million, {"small": (3000, 200)})


@pytest.mark.parametrize(
    ("family", "noise"), [*((family, 0) for family in FAMILIES), ("recursion", 0.1), ("deep", 0.1)]
)
def test_planted_rules_are_recovered(tmp_path, family, noise):
    planted = plant(tmp_path, family, "small", noise, seed=7)
    reading = {"test": planted.held_out, "settings": {"effort": 0.3}, **planted.reading}
    with api.load(planted.task, **reading) as session:
        assert session.learn(noisy=noise > 0).test.accuracy >= 0.98
        assert noise or session.assess(planted.rules).train.accuracy == 1


@pytest.mark.parametrize("engine", ["auto", "prolog"])
def test_a_samples_rules_are_fitted_to_all_examples(tmp_path, monkeypatch, engine):
    """The sample misplaces the cut, and is likely to miss the rare rule."""
    monkeypatch.setattr(sample, "_PER_SIDE", 20)
    monkeypatch.setattr(optimal, "LEAST_TO_SAMPLE", 400)
    modes = ["modeh(1, t(+n))", "modeb(1, +n >= #n)", "modeb(1, rare(+n))"]
    rare = [11, 53, 107, 151]
    background = facts(f":- {mode}" for mode in modes) + facts(f"rare({n})" for n in rare)
    sides = [*rare, *range(377, 600)], set(range(377)) - set(rare)
    task = write_task(tmp_path, background, *([f"t({n})" for n in side] for side in sides))
    assert learn(task, engine=engine).clauses == ["t(N) :- N >= 377.", "t(N) :- rare(N)."]


def test_a_blend_of_two_rules_is_split_without_listing(tmp_path, monkeypatch):
    """`near` saves more than `left` or `right`, and less than both."""
    monkeypatch.setattr(optimal.OptimalLearner, "_list_all", lambda *_: False)
    spans = {"near": range(1300), "left": range(450), "right": range(450, 900)}
    background = facts(f":- modeb(1, {name}(+n))" for name in spans) + ":- modeh(1, t(+n)).\n"
    background += facts(f"{name}({n})" for name, span in spans.items() for n in span)
    sides = range(900), range(900, 2000)
    task = write_task(tmp_path, background, *([f"t({n})" for n in side] for side in sides))
    assert sorted(learn(task, noisy=True).clauses) == ["t(N) :- left(N).", "t(N) :- right(N)."]
