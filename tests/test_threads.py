"""A search gives the same result, for the same work, on any number of threads."""

import random

import pytest
from helpers import facts, write_task

import ilpbridge
from ilpbridge.cover import lanes, meter, team

pytestmark = pytest.mark.skipif(lanes.MOST_THREADS < 2, reason="needs two cores")
MARKS = "abcdefgh"


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    """Noisy labels on a random graph. `near/2` has a cut, so Prolog is asked about each call."""
    chance, nodes = random.Random(0), range(1500)
    marks = {(name, n) for name in MARKS for n in nodes if chance.random() < 0.4}
    edges = {n: chance.sample(nodes, 3) for n in nodes}
    labels = [
        any(("a", m) in marks and ("b", m) in marks for m in edges[n]) != (chance.random() < 0.2)
        for n in nodes
    ]
    modes = ["modeh(1, t(+x))", "modeb(*, edge(+x, -x))", "modeb(1, near(+x, -x))"]
    modes += [f"modeb(1, {name}(+x))" for name in MARKS]
    background = (
        facts(f":- {each}" for each in [*modes, "set(noise, 300)", "set(effort, 0.02)"])
        + facts(f"{name}(x{n})" for name, n in sorted(marks))
        + facts(f"edge(x{n}, x{m})" for n in nodes for m in edges[n])
        + "near(X, Y) :- edge(X, Y), !.\n"
    )
    atoms = ([f"t(x{n})" for n in nodes if labels[n] == side] for side in (True, False))
    return write_task(tmp_path_factory.mktemp("threads") / "task", background, *atoms)


@pytest.fixture
def watched(monkeypatch):
    """Helpers come at once, whatever the load. Gives the runs' meters, and each shift's work."""
    meters, shifts, begin, help_ = [], [], meter.Meter.__init__, team._help
    for name in ("_SECONDS_ALONE", "_SHORTEST_REST", "_LONGEST_REST"):
        monkeypatch.setattr(team, name, 0)
    monkeypatch.setattr(meter.Meter, "__init__", lambda *x: meters.append(x[0]) or begin(*x))
    monkeypatch.setattr(team, "_help", lambda *x: shifts.append(help_(*x)) or shifts[-1])
    return meters, shifts


@pytest.mark.parametrize("search", ["optimal", "refine", "exhaustive"])
def test_learning_does_not_depend_on_the_threads(task, watched, search):
    meters, shifts = watched
    alone = ilpbridge.learn(task, search=search, jobs=1)
    work = [each.work for each in meters]
    assert alone.clauses
    assert not shifts
    meters.clear()
    helped = ilpbridge.learn(task, search=search, jobs=2)
    assert (helped.clauses, [each.work for each in meters]) == (alone.clauses, work)
    assert shifts


def test_mining_does_not_depend_on_the_threads(task, watched):
    alone, helped = (ilpbridge.mine(task, max_length=3, jobs=jobs) for jobs in (1, 2))
    assert helped.queries == alone.queries
    assert list(helped.frequencies) == list(alone.frequencies)
    assert watched[1]


def test_no_cores_are_refused(task):
    with pytest.raises(ilpbridge.IlpError, match="`jobs` cannot be 0"):
        ilpbridge.learn(task, jobs=0)
