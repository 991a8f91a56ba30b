"""Trees find what was planted, agree with ACE, and mean the same everywhere."""

import json
import random

import numpy as np
import pytest
from helpers import facts, running, swipl, write_task
from random_tasks import random_task
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from test_models import run
from test_report import assert_sound, browse  # noqa: F401

import ilpbridge
from ilpbridge.diagnostics import InputError
from ilpbridge.learn.trees import grow, method
from ilpbridge.learn.trees.choice import HEURISTICS, Growth
from ilpbridge.learn.trees.tree import pessimistic

MODES = facts(
    f":- modeb(*, {mode})"
    for mode in (
        "has(+box, -toy)",
        "colour(+toy, #colour)",
        "mass(+toy, -mass)",
        "width(+box, -width)",
        "+mass >= #mass",
        "+mass < #mass",
        "+width >= #width",
        "+width =< #width",
    )
)
AGGREGATES = {"aggregates": ["count", "min", "max", "mean"]}


def boxes(seed, n, missing=0.0):
    """Their facts, and for each its width and its toys' colours and masses."""
    chance, known, found = random.Random(seed), [], {}

    def shown(value):
        return "?" if chance.random() < missing else value

    for box in (f"b{number}" for number in range(n)):
        width = chance.randint(0, 40)
        toys = [
            (chance.choice(["red", "blue", "'Off white'"]), round(chance.uniform(-2, 8), 2))
            for _ in range(chance.randint(0, 4))
        ]
        known += [f"width({box}, {shown(width)})"] * (chance.random() >= missing)
        for place, (colour, mass) in enumerate(toys):
            toy = f"{box}_{place}"
            known += [f"has({box}, {toy})", f"colour({toy}, {colour})"]
            known.append(f"mass({toy}, {shown(mass)})")
        found[box] = width, toys
    return facts(sorted(known)), found


def box_task(folder, target, seed=0, n=150, missing=0.0, n_labelled=None, extra=""):
    known, found = boxes(seed, n, missing)
    atoms = [f"t({box}, {target(*found[box])})" for box in found][:n_labelled]
    head = ":- modeh(1, t(+box, #value)). :- set(dependent, 2).\n"
    write_task(folder, head + MODES + extra + known, atoms)
    (folder / "facts.pl").write_text(known)
    return folder


def learn(task, engine="auto", **settings):
    return ilpbridge.learn(task, method="tree", engine=engine, settings=settings)


def bodies(result):
    return [", ".join(query.literals[1:]) for query in result.model.queries]


@pytest.mark.parametrize(
    ("name", "n_right", "most_tests"),
    [
        ("bongard_keys", 392, 7),
        ("bongard_models", 392, 7),
        ("machines_keys", 15, 2),
        ("machines_models", 15, 2),
        ("muta230", 180, 8),
    ],
)
def test_trees_are_as_good_and_as_small_as_those_of_ace(data, name, n_right, most_tests):
    result = ilpbridge.learn(data / "ace" / name)
    assert result.model.method == "tree"
    assert result.train.correct >= n_right
    assert result.n_rules - 1 <= most_tests


def test_the_estimate_of_errors_is_that_of_ace():
    errors = pessimistic(np.array([6.0, 6.0, 3.0]), np.zeros(3), 0.25)
    assert errors.sum() == pytest.approx(3.585712)


def noisy(seed, kind):
    chance = random.Random(seed)

    def target(width, toys):
        masses = [mass for _, mass in toys]
        score = width / 10 + len(toys) + np.mean(masses or [0]) + chance.gauss(0, 0.5)
        score += 3 * any(colour == "red" and mass > 3 for colour, mass in toys)
        if kind == "hierarchy":
            return f"['{'a/x' if score > 8 else 'a/y' if score > 5 else 'b'}', 'c/{width // 20}']"
        return round(score, 2) if kind == "number" else f"k{min(3, int(max(score, 0) // 3))}"

    return target


@pytest.mark.parametrize(
    ("seed", "kind", "missing", "settings"),
    [
        (0, "class", 0, {"pruning": "none"}),
        (1, "class", 0.15, {"heuristic": "gain", **AGGREGATES}),
        (2, "number", 0.15, {}),
        (3, "number", 0, AGGREGATES),
        (4, "hierarchy", 0.1, {"levels": 4, **AGGREGATES}),
    ],
)
def test_plain_prolog_and_both_engines_agree_with_the_tree(
    tmp_path, monkeypatch, seed, kind, missing, settings
):
    task = box_task(tmp_path / "t", noisy(seed, kind), seed, 130, missing, n_labelled=90)
    grown, original = [], grow.Grower.grow
    monkeypatch.setattr(grow.Grower, "grow", lambda *a: grown.append(original(*a)) or grown[-1])
    labels, of = [], method.labels_of
    monkeypatch.setattr(method, "labels_of", lambda own: labels.append(of(own)) or labels[-1])
    result = learn(task, **settings)
    assert result.n_rules > 3
    assert result.limits == []
    assert learn(task, "prolog", **settings).clauses == result.clauses

    saved = tmp_path / "tree.pl"
    saved.write_text(result.theory.text)
    first = result.about["classes"][0] if kind == "class" else "?"
    goal = (
        "forall(between(0, 129, N), (atom_concat(b, N, B), findall(V, t(B, V), [V]), t(B, V),"
        f" \\+ t(B, none), \\+ t(B, k9), ilp_outputs(t(B, {first}), P), print(P), nl))"
    )
    done = swipl(goal, task / "facts.pl", saved)
    assert done.returncode == 0, done.stderr
    outputs = np.array([json.loads(line) for line in done.stdout.splitlines()])
    tree = grown[0]
    tree = tree.valued(*labels[0][:2]).pruned(0.25) if len(tree.leaves) > result.n_rules else tree
    votes = np.array([rule.vote.outputs for rule in result.rules])
    assert np.allclose(outputs[:90], votes[tree.leaf_of()])
    found = ilpbridge.predict(saved, task, [f"t(b{n}, _)" for n in range(130)])
    assert np.allclose(outputs, found.probabilities if kind == "class" else found.outputs)


@pytest.mark.parametrize("seed", range(4))
def test_the_engines_agree_on_backgrounds_with_cuts_and_negation(tmp_path, seed):
    task = random_task(tmp_path, seed, pure=False, n_modes=7)
    fast, slow = (learn(task, engine, pruning="none", lookahead=1) for engine in ("auto", "prolog"))
    assert fast.n_rules > 1
    assert fast.rules == slow.rules


@pytest.mark.parametrize(
    ("holds", "expected"),
    [
        (lambda masses: len(masses) >= 3, "aggregate_all(count, [Toy], has(Box, Toy), Count)"),
        (lambda masses: masses and np.mean(masses) > 3, "aggregate_all(sum(Mass)/count"),
        (lambda masses: masses and min(masses) > 1, "aggregate_all(min(Mass)"),
        (lambda masses: masses and max(masses) < 5, "aggregate_all(max(Mass)"),
    ],
)
def test_one_aggregate_finds_what_was_planted(tmp_path, holds, expected):
    task = box_task(tmp_path, lambda _, toys: "yes" if holds([m for _, m in toys]) else "no")
    result = learn(task, **AGGREGATES)
    (body,) = bodies(result)
    assert body.startswith(expected)
    assert result.train.accuracy == 1


def test_lookahead_reaches_a_threshold_two_literals_away(tmp_path):
    task = box_task(tmp_path, lambda _, toys: "yes" if any(m > 6 for _, m in toys) else "no")
    assert bodies(learn(task)) == ["has(Box, Toy), mass(Toy, Mass), Mass >= 6.0"]
    assert learn(task, lookahead=0).n_rules == 1


def test_missing_values_go_to_the_side_that_suits_them(tmp_path):
    widths = [-0.0, *range(1, 19), 10**20, *["?"] * 6]
    known = facts(f"width(b{n}, {width})" for n, width in enumerate(widths))
    wide, narrow = ([f"t(b{n})" for n in part] for part in (range(10, 30), range(10)))
    result = learn(write_task(tmp_path, ":- modeh(1, t(+box)).\n" + MODES + known, wide, narrow))
    assert bodies(result) == ["width(Box, Width), number(Width), Width =< 9.0"]
    assert result.rules[0].english.endswith("if the width of the box is at most 9.0.")
    assert result.train.accuracy == 1


def test_the_f_test_stops_at_noise(tmp_path):
    chance = random.Random(0)
    task = box_task(tmp_path, lambda width, _: 1e6 + 10 * (width > 20) + chance.random())
    result = learn(task, ftest=0.00001)
    assert bodies(result) == ["width(Box, Width), Width >= 21"]
    assert [rule.vote.outputs[0] - 1e6 for rule in result.rules] == pytest.approx(
        [10.5, 0.5], abs=0.1
    )
    assert learn(task, ftest=1).n_rules > 20


def test_a_leaf_never_makes_a_class_likelier_than_its_parents(tmp_path):
    links = facts(["is_a(both, red)", "is_a(both, wide)", ":- set(hierarchy, is_a)"])

    def classes(width, toys):
        is_red = any(colour == "red" for colour, _ in toys)
        return ["[plain]", "[red]", "[wide]", "[both]"][is_red + 2 * (width > 20)]

    result = learn(box_task(tmp_path, classes, extra=links))
    names = list(result.about["hierarchy"])
    found = {frozenset(np.compress(rule.vote.outputs, names)) for rule in result.rules}
    assert found == set(map(frozenset, [["plain"], ["red"], ["wide"], ["both", "red", "wide"]]))


@pytest.mark.parametrize("heuristic", ["gain", "variance"])
def test_weighted_splits_are_those_of_scikit_learn(tmp_path, heuristic):
    chance = np.random.default_rng(0)
    flags = chance.random((300, 8)) < 0.5
    numbers = flags @ chance.normal(size=(8, 3)) + chance.normal(size=(300, 3))
    weights = chance.random(300) * (chance.random(300) < 0.8)
    modes = ":- modeh(1, t(+row)). :- modeb(*, on(+row, #flag)).\n"
    known = facts(f"on({row}, {flag})" for row, flag in np.argwhere(flags))
    task = write_task(tmp_path, modes + known, [f"t({row})" for row in range(300)])
    if heuristic == "gain":
        outputs = np.eye(3, dtype=bool)[numbers.argmax(axis=1)]
        peer = DecisionTreeClassifier(criterion="entropy", max_depth=3)
        expected = peer.fit(flags, numbers.argmax(axis=1), weights).predict_proba(flags)
    else:
        outputs = numbers
        expected = DecisionTreeRegressor(max_depth=3).fit(flags, numbers, weights).predict(flags)
    with running(task) as loaded:
        grower = grow.Grower(loaded.task, by_prolog=False, least=1)
        growth = Growth(HEURISTICS[heuristic], 1, max_depth=3)
        tree = grower.grow(outputs, weights, growth, chance).valued(outputs, weights)
        growth = growth._replace(max_depth=1, share=0.01)
        drawn = {grower.grow(outputs, weights, growth, chance).splits[0].test for _ in range(60)}
    assert sorted(tree.order) == list(range(300))
    assert np.allclose(expected, tree.means[tree.leaves[tree.leaf_of()]])
    assert len(drawn) > 1


def test_declared_lookahead_caps_and_distinct_variables(tmp_path):
    """A case is positive if it has two different red toys."""
    chance, known = random.Random(0), []
    for box in range(60):
        colours = chance.choices(["red", "blue"], k=3)
        known.append(f"t({box}, {'pos' if colours.count('red') > 1 else 'neg'})")
        known += [f"toy({box}, t{place}, {colour})" for place, colour in enumerate(colours)]
    (tmp_path / "t.kb").write_text(facts(known))

    def accuracy(cap, *more):
        declared = ["predict(t(+box, -class))", "typed_language(yes)", "type(toy(box, toy, hue))"]
        modes = [f"rmode({cap}: toy(+B, \\T, -H))", "lookahead(toy(B, T, H), H = #[red, blue])"]
        (tmp_path / "t.s").write_text(facts([*declared, "type(X = X)", *modes, *more]))
        return ilpbridge.learn(tmp_path).train.accuracy

    assert accuracy(2) == 1
    assert accuracy(2, "max_lookahead(0)") < accuracy(1) < 1


def test_a_stopped_tree_is_kept_as_it_stands(tmp_path, monkeypatch):
    task, n_calls, split = (
        box_task(tmp_path, noisy(0, "class")),
        iter(range(99)),
        grow.Grower._framed,
    )

    def interrupted(self, *args):
        self._clock.interrupted |= next(n_calls) == 1
        return split(self, *args)

    monkeypatch.setattr(grow.Grower, "_framed", interrupted)
    result = learn(task, pruning="none")
    assert result.status == "interrupted"
    assert 2 <= result.n_rules < learn(task, pruning="none").n_rules


def test_a_tree_is_shown_as_a_tree(tmp_path, browse):  # noqa: F811
    def kind(width, toys):
        if any(colour == "red" for colour, _ in toys):
            return "'<b>'" if any(c == "red" and mass > 3 for c, mass in toys) else "light"
        return "wide" if width > 30 else "plain"

    task, saved, page = box_task(tmp_path / "t", kind), tmp_path / "tree.pl", tmp_path / "t.html"
    printed = run("learn", task, "--method", "tree", "-o", saved, "--report", page).stdout
    assert [line.partition("  (")[0] for line in printed.splitlines()[:7]] == [
        "Tree: 3 tests",
        "├── if has(Box, Toy), colour(Toy, red)",
        "│   ├── if mass(Toy, Mass), Mass >= 2.9: <b>",
        "│   └── else: light",
        "├── else if width(Box, Width), Width >= 31: wide",
        "└── else: plain",
        "",
    ]
    shown = browse(page)
    assert_sound(shown)
    assert shown.all("*[@id='tree']/ul/li/ul/li//b") == ["<b>", "light"]
    assert shown.all("*[@id='tree']/ul/li/div//code")[1] == "width(Box, Width), Width >= 31"

    lines = saved.read_text().splitlines()
    saved.write_text("\n".join(each for each in lines if not each.startswith("ilp_rule([1, 2]")))
    with ilpbridge.Session(task) as session:
        whole = session.learn(method="tree")
        assert session.assess(whole.theory).model.tree == whole.model.tree
        assert session.assess(saved).model.tree == []


@pytest.mark.parametrize("setting", [{"aggregates": "count,median"}, {"max_depth": 10_000}])
def test_bad_settings_are_refused(tmp_path, setting):
    with pytest.raises(InputError, match="cannot be"):
        learn(box_task(tmp_path, lambda *_: "a", n=3), **setting)


@pytest.mark.parametrize(
    ("positives", "negatives", "problem"),
    [(["t(a)"], None, "needs negative"), (["t(a)", "u(b)"], ["t(c)"], "one head mode")],
)
def test_tasks_that_no_tree_fits_are_refused(tmp_path, positives, negatives, problem):
    modes = facts([":- modeh(1, t(+x))", ":- modeh(1, u(+x))"])
    with pytest.raises(InputError, match=problem):
        learn(write_task(tmp_path, modes, positives, negatives))
