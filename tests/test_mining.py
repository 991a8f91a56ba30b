"""The search for frequent queries, against brute force and against ACE."""

import itertools
import math
import random
import re
import signal

import numpy as np
import pytest
from brute_queries import assert_same, cover, equivalent, frequent, holds, parsed
from helpers import facts, notice, write_popper, write_task

import ilpbridge
from ilpbridge.assess.observer import Observer

MODES = [
    ("node", [("-", "n")]),
    ("red", [("+", "n")]),
    ("edge", [("+", "n"), ("-", "n")]),
    ("edge", [("-", "n"), ("-", "n")]),
    ("near", [("+", "n"), ("+", "n")]),
    ("kind", [("-", "n"), ("#", "k")]),
    ("kind", [("+", "n"), ("-", "k")]),
    ("big", []),
]
VALUES = {"n": ["a", "b", "c"], "k": ["x", "y"]}


def random_database(seed):
    generator = random.Random(seed)
    modes = [generator.choice([MODES[0], MODES[3], MODES[5]]), *generator.sample(MODES, 2)]
    modes = [each for place, each in enumerate(modes) if each not in modes[:place]]
    return random_facts(generator, modes), modes


def random_facts(generator, modes):
    possible = {
        (name, *args)
        for name, slots in modes
        for args in itertools.product(*(VALUES[kind] for _, kind in slots))
    }
    return {
        f"e{n}": [fact for fact in sorted(possible) if generator.random() < 0.35] for n in range(10)
    }


def fact_texts(database):
    rows = sorted((name, key, *args) for key, own in database.items() for name, *args in own)
    return facts(f"{name}({', '.join(args)})" for name, *args in rows)


def aleph_task(folder, database, modes):
    lines = [":- modeh(1, t(+key))."]
    for name, slots in modes:
        lines.append(f":- modeb(*, {name}({', '.join(['+key', *map(''.join, slots)])})).")
        lines.append(f":- dynamic {name}/{len(slots) + 1}.")
    atoms = [f"t({key})" for key in database]
    return write_task(folder, "\n".join([*lines, fact_texts(database)]), atoms[:4], atoms[4:])


@pytest.mark.parametrize("seed", range(12))
def test_both_engines_equal_brute_force(tmp_path, seed):
    database, modes = random_database(seed)
    max_length = 3 if MODES[3] in modes else 4
    expected = frequent(database, modes, VALUES, 3, max_length)
    with ilpbridge.load(aleph_task(tmp_path, database, modes)) as session:
        found = session.mine(0.3, max_length)
        assert_same(found, expected)
        assert session.mine(0.3, max_length, engine="prolog").queries == found.queries


@pytest.mark.parametrize("seed", [0, 7, 9])
def test_closed_and_maximal_queries_and_rules_follow_their_definitions(tmp_path, seed):
    database, modes = random_database(seed)
    found = ilpbridge.mine(aleph_task(tmp_path, database, modes), min_frequency=0.3, max_length=3)
    bodies = {query: parsed(query) for query in found.queries}
    covers = {query: cover(body, database) for query, body in bodies.items()}
    below = {q: [o for o in bodies if o != q and holds(bodies[q], bodies[o])] for q in bodies}
    assert found.only("maximal").queries == [q for q in bodies if not below[q]]
    closed = [q for q in bodies if all(covers[o] != covers[q] for o in below[q])]
    assert found.only("closed").queries == closed
    assert 0 < len(closed) < len(found)

    rules = found.associations(0.6).to_frame()
    assert rules["confidence"].is_monotonic_decreasing
    listed = set()
    for premise, then, frequency, confidence, lift in rules.iloc[:, 1:].itertuples(index=False):
        body = parsed(f"{premise}, {then}")
        n_both, n_premise = (len(cover(each, database)) for each in (body, parsed(premise)))
        assert (frequency, confidence) == pytest.approx((n_both / 10, n_both / n_premise))
        if not math.isnan(lift or math.nan):
            assert lift == pytest.approx(confidence * 10 / len(cover(parsed(then), database)))
        listed.add(tuple(_named(each, bodies) for each in (parsed(premise), body)))
    expected = {
        (premise, query)
        for query, body in bodies.items()
        for size in range(1, len(body))
        for some in itertools.combinations(body, size)
        if not any(holds(some, fewer) for fewer in itertools.combinations(some, size - 1))
        if (premise := _named(some, bodies)) not in (None, query)
        if len(covers[query]) / len(covers[premise]) >= 0.6
    }
    assert listed == expected
    assert len(rules) == len(expected) > 0


def _named(body, bodies):
    return next((query for query, other in bodies.items() if equivalent(body, other)), None)


@pytest.mark.parametrize("seed", range(3))
def test_an_ace_task_with_caps_equals_brute_force(tmp_path, seed):
    """Its outputs are always new, and a query uses each declaration twice at most."""
    modes = [MODES[0], ("edge", [("+", "n"), ("-", "n")]), ("edge", [("+", "n"), ("+", "n")])]
    database = random_facts(random.Random(seed), modes)
    declared = "predict(t(+key,-class)). rmode(2: node(+K,-N)). rmode(2: edge(+K,+A,+-B))."
    types = "typed_language(yes). type(node(key,n)). type(edge(key,n,n))."
    (tmp_path / "t.s").write_text(f"{declared}\n{types}\n")
    labels = facts(f"t({key}, {'pos' if key < 'e4' else 'neg'})" for key in database)
    (tmp_path / "t.kb").write_text(labels + fact_texts(database))
    found = ilpbridge.mine(tmp_path, min_frequency=0.2, max_length=6)
    assert_same(found, frequent(database, modes, {}, 2, 6, outputs_may_be_old=False, cap=2))
    assert found.is_exhausted


def test_a_redundant_query_still_grows(tmp_path):
    database = {f"e{n}": [("near", "a", "b"), ("node", "a"), ("node", "b")] for n in range(6)}
    task = aleph_task(tmp_path, database, [MODES[0], MODES[4]])
    assert ilpbridge.mine(task, min_frequency=1, max_length=3).queries == [
        "t(Key) :- node(Key, _).",
        "t(Key) :- node(Key, N1), node(Key, N2), near(Key, N1, N2).",
    ]


def test_queries_that_colours_cannot_tell_apart(tmp_path):
    """Every variable of any union of cycles has the same surroundings."""
    cycles = ["ab", "cde", "fghij"]
    edges = [("edge", own[n - 1], own[n]) for own in cycles for n in range(len(own))]
    task = aleph_task(tmp_path, {f"e{n}": edges for n in range(5)}, [MODES[3]])
    bodies = list(map(parsed, ilpbridge.mine(task, min_frequency=1, max_length=5).queries))
    for chosen in (edges[:5], edges[5:]):
        wanted = tuple((name, a.upper(), b.upper()) for name, a, b in chosen)
        assert sum(equivalent(wanted, body) for body in bodies) == 1


def test_a_call_that_depends_on_its_bindings_is_counted_as_written(tmp_path):
    background = """
    :- modeh(1, t(+thing)). :- modeb(1, size(+thing, -size)). :- modeb(*, likes(+thing, -size)).
    size(X, big) :- heavy(X), !.
    size(_, small).
    heavy(a). heavy(b). likes(a, small). likes(b, big). likes(c, small).
    """
    with ilpbridge.load(write_task(tmp_path, background, ["t(a)", "t(b)", "t(c)"])) as session:
        found = session.mine(0.3, 4)
        proved = [rule.positives for rule in session.assess(found.theory).rules]
    assert found.counts.tolist() == proved


def test_a_comparison_skips_values_that_are_not_numbers(tmp_path):
    background = """
    :- modeh(1, t(+thing)). :- modeb(1, age(+thing, -age)). :- modeb(1, +age >= #age).
    age(a, 1). age(b, 2). age(c, 3). age(d, 4). age(e, unknown).
    """
    with ilpbridge.load(write_task(tmp_path, background, [f"t({x})" for x in "abcde"])) as session:
        found = session.mine(0.2, 2)
        again = session.truth_table(found)
    assert "t(Thing) :- age(Thing, Age), number(Age), Age >= 3." in found.queries
    assert np.array_equal(again.to_numpy(), found.table.to_numpy())


def test_labels_play_no_part(tmp_path):
    database, modes = random_database(2)
    task = aleph_task(tmp_path, database, modes)
    labelled = ilpbridge.mine(task, min_frequency=0.3, max_length=3)
    assert (sum(labelled.class_counts.values()) == labelled.counts).all()
    (task / "t.f").write_text(facts(f"t({key})" for key in database))
    (task / "t.n").unlink()
    for settings in ({}, {"closed_world": 2}):
        plain = ilpbridge.mine(task, min_frequency=0.3, max_length=3, settings=settings)
        assert (plain.queries, plain.class_counts) == (labelled.queries, {})
        assert np.array_equal(plain.table.to_numpy(), labelled.table.to_numpy())


def test_a_popper_task(tmp_path):
    bias = "head_pred(f,1). body_pred(has,2). body_pred(long,1)."
    background = facts(["has(t1,c1)", "has(t2,c2)", "has(t3,c3)", "long(c1)", "long(c2)"])
    task = write_popper(tmp_path, bias, background, ["f(t1)"], ["f(t2)", "f(t3)"])
    found = ilpbridge.mine(task, min_frequency=0.5, max_length=2)
    assert [[each.partition("(")[0] for each in own[1:]] for own in found.literals] == [
        ["has"],
        ["has", "long"],
    ]
    assert (found.counts.tolist(), found.notices) == ([3, 2], [])
    (task / "bias.pl").write_text(bias + " :- body_literal(_, long, _, _).")
    assert "the bias's constraints" in ilpbridge.mine(task).notices[0].message


def test_a_limit_keeps_the_finished_levels(tmp_path):
    with ilpbridge.load(aleph_task(tmp_path, *random_database(7))) as session:
        whole, found = session.mine(0.1, 3), session.mine(0.1, 9, max_queries=100)
    assert (whole.status, found.status) == ("complete", "limit")
    assert 0 < found.max_length <= 3
    assert found.queries == whole.head((whole.lengths <= found.max_length).sum()).queries
    stopped = notice(found, "mining-stopped")
    assert "over 100 queries" in stopped.message
    assert f"--max-length {found.max_length}" in stopped.help


def test_ctrl_c_and_a_timeout_keep_the_finished_levels(tmp_path):
    class Interrupting(Observer):
        def level_done(self, length, n_queries):
            if length == 2:
                signal.raise_signal(signal.SIGINT)

    task = aleph_task(tmp_path, *random_database(7))
    found = ilpbridge.mine(task, min_frequency=0.1, max_length=9, observer=Interrupting())
    assert (found.status, found.max_length) == ("interrupted", 2)
    with ilpbridge.load(task) as session:
        assert found.queries == session.mine(0.1, 2).queries
        late = session.mine(0.1, 40, engine="prolog", timeout=1)
    assert late.status == "timeout"
    assert late.queries[: len(found)] == found.queries
    assert "--timeout" in notice(late, "mining-stopped").help


def test_bongard_has_all_of_aces_queries_and_is_as_brute_force_has_it(data):
    folder = data / "ace" / "bongard_keys"
    found = ilpbridge.mine(folder)
    assert (found.min_frequency, found.status) == (0.2, "complete")
    ours = list(zip(map(parsed, found.queries), found.frequencies, strict=True))
    listed = re.findall(r"freq\(\d+,\d+,\[bongard\(A,B\),(.*)\],(.*)\)", _read(folder, "out.warmr"))
    assert len(listed) == 40
    for query, frequency in listed:
        own = [each for body, each in ours if equivalent(body, parsed(query))]
        assert own == [pytest.approx(float(frequency))]

    database = {}
    for name, key, args in re.findall(r"(\w+)\((\d+), ?(.*)\)\.", _read(folder, "kb")):
        database.setdefault(key, []).append((name, *args.split(",")))
    modes = [(name, [(sign, "o")]) for name in ("triangle", "square", "circle") for sign in "+-"]
    modes += [("in", [("+", "o"), (sign, "o")]) for sign in "+-"]
    modes += [("config", [("+", "o"), ("#", "c")])]
    expected = frequent(database, modes, {"c": ["up", "down"]}, 79, 4, outputs_may_be_old=False)
    assert_same(found.head((found.lengths <= 4).sum()), expected)


def _read(folder, suffix):
    return (folder / f"bongard.{suffix}").read_text()
