"""Trees on many cases: shared keys, boosting, the budget, and rules without redundant bounds."""

import json
import pickle
import random
import re

import numpy as np
import pytest
from helpers import facts, running, swipl, write_task
from scipy.stats import f
from test_trees import AGGREGATES, box_task, learn, noisy

import ilpbridge
from ilpbridge import jobs
from ilpbridge.assess.models import truths
from ilpbridge.cover import rows
from ilpbridge.learn.ensembles import members
from ilpbridge.learn.trees import choice, grow, subtree
from ilpbridge.learn.trees.method import labels_of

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


@pytest.mark.parametrize("settings", [{}, {"ensemble": "boost", "trees": 4}])
def test_frames_and_threads_change_no_tree(tmp_path, monkeypatch, sharing, settings):
    """Every node that may have a frame gets one, and all are scored on threads."""
    task, method = pair_task(tmp_path, 3, "number"), "ensemble" if settings else "tree"
    usual = ilpbridge.learn(task / "t.b", method=method, settings=settings, jobs=1)
    monkeypatch.setattr(subtree, "SIZES", subtree.Sizes(nodes=5, for_frame=0, for_threads=0))
    assert usual.n_rules > 10
    assert (
        ilpbridge.learn(task / "t.b", method=method, settings=settings, jobs=3).rules == usual.rules
    )


def test_a_lone_error_is_spared_and_a_tuned_tree_cut_back_without_any_change(tmp_path):
    for kind, rule in (("class", choice.GAIN_RATIO), ("number", choice.VARIANCE)):
        with running(box_task(tmp_path / kind, noisy(1, kind), missing=0.1)) as loaded:
            grower, labels = grow.Grower(loaded.task, by_prolog=False), labels_of(loaded.task)[:2]
            whole, spared, strict = (
                grower.grow(*labels, choice.Growth(rule, **own), np.random.default_rng(0))
                for own in ({}, {"spared": 1.0}, {"ftest": 0.01})
            )
        whole, spared = whole.valued(*labels), spared.valued(*labels)
        pairs = [(whole.significant(0.01), strict)]
        if kind == "class":
            assert len(spared.splits) < len(whole.splits)
            pairs = [(whole.pruned(level), spared.pruned(level)) for level in (0.25, 0.5)]
        for one, other in pairs:
            assert 2 < len(one.splits) < len(whole.splits)
            assert [x[:4] for x in one.splits] == [x[:4] for x in other.splits]


def test_a_query_of_a_few_examples_is_joined_for_those_alone(tmp_path, monkeypatch):
    task = box_task(tmp_path, noisy(2, "number"), n=400)
    usual = learn(task)
    monkeypatch.setattr(truths, "_FEW_WORDS", -50)
    assert learn(task).rules == usual.rules


def test_a_forest_is_the_same_from_other_processes_and_when_resumed(tmp_path, monkeypatch):
    task = box_task(tmp_path, noisy(3, "number"), missing=0.1, n=60)
    monkeypatch.setattr(jobs, "SECONDS_BEFORE_KEEPING", 0)
    grown, grow_one = [], members.Members.grow

    def forest():
        return ilpbridge.learn(task, method="ensemble", settings={"trees": 6, **AGGREGATES})

    def counted(self, number):
        self.grower._clock.interrupted |= number == 4 and 4 not in grown
        grown.append(number)
        return grow_one(self, number)

    def elsewhere(_, prepare, items, *__, done, **___):
        done.update(enumerate(map(pickle.loads(pickle.dumps(prepare))(), items)))

    whole = forest()
    with monkeypatch.context() as patch:
        patch.setattr(members, "map_jobs", elsewhere)
        assert forest().theory.text == whole.theory.text
    monkeypatch.setattr(members.Members, "grow", counted)
    assert forest().status == "interrupted"
    assert forest().theory.text == whole.theory.text
    assert grown == [0, 1, 2, 3, 4, 0, 4, 5]
