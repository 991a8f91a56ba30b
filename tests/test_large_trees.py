"""Trees on many cases: shared keys, boosting, the budget, and rules without redundant bounds."""

import json
import random
import re

import numpy as np
import pytest
from helpers import facts, swipl, write_task
from scipy.stats import f
from test_trees import AGGREGATES, box_task, learn, noisy

import ilpbridge
from ilpbridge.cover import rows
from ilpbridge.learn.trees import choice, grow

PAIR_MODES = """
:- modeh(1, t(+gene, +day, #value)). :- set(dependent, 3).
:- modeb(*, site(+gene, -site)). :- modeb(1, kind(+site, #kind)). :- modeb(1, on(+day, +site)).
:- modeb(1, heat(+day, -heat)). :- modeb(1, +heat >= #heat). :- modeb(1, wet(+day)).
"""


def pair_task(folder, seed, kind):
    """Tests of the gene, of the day and of both all matter."""
    chance, known, atoms = random.Random(seed), [], []
    sites = [chance.sample(range(9), chance.randint(0, 3)) for _ in range(30)]
    known += [f"site(g{gene}, s{site})" for gene, own in enumerate(sites) for site in own]
    known += [f"kind(s{site}, k{site % 4})" for site in range(9)]
    for day in range(14):
        heat, active = chance.randint(0, 30), chance.sample(range(9), 2)
        known += [f"on(d{day}, s{site})" for site in active] + [f"wet(d{day})"] * (day % 2)
        known += [f"heat(d{day}, {heat})"] * (day != 3)
        for gene, own in enumerate(sites):
            score = heat / 15 + len({*own} & {*active}) + any(site % 4 == 1 for site in own)
            score += chance.gauss(0, 0.3)
            value = round(score, 2) if kind == "number" else f"k{int(min(max(score, 0), 2))}"
            atoms.append(f"t(g{gene}, d{day}, {value})")
    chance.shuffle(atoms)
    write_task(folder, PAIR_MODES + facts(sorted(known)), atoms[:330])
    (folder / "facts.pl").write_text(facts(sorted(known)))
    (folder / "new.f").write_text(facts(atoms[330:]))
    return folder


@pytest.fixture
def sharing(monkeypatch):
    monkeypatch.setattr(rows, "LEAST_CASES_TO_SHARE", 10)


@pytest.mark.parametrize(("seed", "kind"), [(0, "class"), (1, "number")])
def test_shared_keys_give_the_tree_that_prolog_does(tmp_path, monkeypatch, sharing, seed, kind):
    task, views, original = pair_task(tmp_path, seed, kind), [], grow.views_of
    monkeypatch.setattr(
        grow, "views_of", lambda *a, **k: views.append(original(*a, **k)) or views[-1]
    )
    settings = {"test_pos": str(task / "new.f"), "minimal_cases": 4, **AGGREGATES}
    fast, slow = (learn(task / "t.b", engine, **settings) for engine in ("auto", "prolog"))
    assert [[view.column for view in own] for own in views] == [[None, 0, 1], [None]]
    assert fast.n_rules > 5
    assert fast.clauses == slow.clauses
    assert [x.positives for x in fast.rules] == [x.positives for x in slow.rules]
    assert fast.test.accuracy == pytest.approx(slow.test.accuracy)
    assert sum(fast.model.importances) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("kind", ["class", "number"])
def test_boosted_trees_predict_alike_in_plain_prolog(tmp_path, sharing, kind):
    task, saved = pair_task(tmp_path, 2, kind), tmp_path / "model.pl"
    settings = {"ensemble": "boost", "trees": 8}
    result = ilpbridge.learn(
        task / "t.b", method="ensemble", settings=settings, test=task / "new.f"
    )
    assert result.test.accuracy > 0.7
    saved.write_text(result.theory.text)
    first = "k0" if kind == "class" else "?"
    goal = f"forall(between(0, 29, N), (atom_concat(g, N, G), ilp_outputs(t(G, d1, {first}), P)"
    done = swipl(f"{goal}, print(P), nl))", task / "facts.pl", saved)
    assert done.returncode == 0, done.stderr
    found = ilpbridge.predict(saved, task / "t.b", [f"t(g{n}, d1, _)" for n in range(30)])
    outputs = [json.loads(line) for line in done.stdout.splitlines()]
    assert np.allclose(outputs, found.probabilities if kind == "class" else found.outputs)


def test_the_quick_f_test_is_exact():
    shares = np.geomspace(1e-5, 0.999, 300)
    for n_cases in (3, 4, 10, 100, 10_000):
        chances = f.sf(shares * (n_cases - 2) / (1 - shares), 1, n_cases - 2)
        for level in (0.001, 0.05, 0.5):
            found = [choice.is_significant.py_func(share, n_cases, level) for share in shares]
            assert found == (chances <= level).tolist()


def test_a_tree_without_effort_is_whole_and_the_same_with_both_engines(tmp_path):
    task = box_task(tmp_path, noisy(0, "class"))
    settings = {"effort": 0.001, "lookahead": 3, "pruning": "none", "minimal_cases": 1}
    fast, slow = (learn(task, engine, **settings) for engine in ("auto", "prolog"))
    assert (fast.status, fast.limits) == ("best-found", ["effort"])
    assert fast.clauses == slow.clauses
    assert fast.train.accuracy > 0.8


def test_rules_keep_only_the_tightest_bounds_and_cover_the_same(tmp_path):
    task = box_task(tmp_path / "t", noisy(5, "number"), 5)
    result = learn(task, ftest=1, aggregates=["count"])
    widths = [re.findall(r"(\\\+ \()?width\(Box, \w+\), \w+ (>=|=<)", x) for x in result.clauses]
    assert max(map(len, widths)) > 1
    assert all(len(set(own)) == len(own) for own in widths)
    for rule in result.rules:
        for literal in [*rule.literals[1:], ", ".join(x for x in rule.literals if x[0] != "\\")]:
            bounds = re.findall(r"(\w+ (?:>=|=<|<)) ", literal)
            assert len(set(bounds)) == len(bounds), rule.text
    bodies = (", ".join(rule.literals[1:]) for rule in result.rules)
    (saved := tmp_path / "rules.pl").write_text(
        facts(f"r(Box, {n}) :- {x}" for n, x in enumerate(bodies))
    )
    goal = "forall((between(0, 149, N), atom_concat(b, N, B), setof(R, r(B, R), Rs)), writeln(Rs))"
    met = [json.loads(line) for line in swipl(goal, task / "facts.pl", saved).stdout.splitlines()]
    assert np.bincount([rule for (rule,) in met]).tolist() == [x.positives for x in result.rules]
