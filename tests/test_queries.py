"""The children of a query are those that the modes allow, and cover what Prolog proves."""

import contextlib
import random

import pytest
from helpers import colour_task, facts, notice, running, write_task
from random_tasks import random_task

import ilpbridge
from ilpbridge.cover import bits
from ilpbridge.learn.queries import bindings
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.logic.clauses import variable_names


@contextlib.contextmanager
def refining(path, by_prolog=False, **options):
    with running(path) as run:
        yield Refiner(run.task, by_prolog=by_prolog, **options)


def text(refiner, query):
    clause = refiner.clause(query)
    names = [[list(each) for each in variable_names(clause).items()]]
    return ", ".join(refiner.coverage.prolog.ask("clause_texts", [[clause.code, *names]])[0][1:])


def descent(refiner, seed, depth=3):
    """Every child of each query on a random path, as text with its cases."""
    rng, query, cases, met = random.Random(seed), refiner.root, refiner.cases, []
    for _ in range(depth):
        children, covers = refiner.children(query, cases, least=2)
        if not children:
            break
        clauses = [refiner.clause(query.plus(child)) for child in children]
        for proof, cover in zip(refiner.coverage.prove(clauses, cases), covers, strict=True):
            assert bits.members(proof.proved) == bits.members(cover)
        met += [
            (text(refiner, query.plus(child)), bits.members(cover))
            for child, cover in zip(children, covers, strict=True)
        ]
        growing = [i for i, child in enumerate(children) if child.step.news] or [0]
        chosen = rng.choice(growing)
        query, cases = query.plus(children[chosen]), covers[chosen]
    return met


@pytest.mark.parametrize("seed", range(8))
def test_both_engines_give_the_children_that_prolog_proves(tmp_path, seed):
    task = random_task(tmp_path, seed, pure=seed < 2, n_modes=5)
    found = []
    for by_prolog in (False, True):
        with refining(task, by_prolog, lookahead=seed % 2, levels=3) as refiner:
            found.append(descent(refiner, seed))
    assert found[0]
    assert found[0] == found[1]


@pytest.mark.parametrize(("rows_per_case", "cells"), [(0, bindings.MAX_CELLS), (0, 40)])
def test_bindings_that_do_not_fit_change_nothing(tmp_path, monkeypatch, rows_per_case, cells):
    task = random_task(tmp_path, 1, pure=True, n_modes=7)
    with refining(task) as refiner:
        expected = descent(refiner, 0)
    monkeypatch.setattr(bindings.solve, "ROWS_PER_CASE", rows_per_case)
    monkeypatch.setattr(bindings, "MAX_CELLS", cells)
    with refining(task) as refiner:
        assert descent(refiner, 0) == expected


def test_lookahead_brings_in_only_what_a_test_needs(tmp_path):
    modes = ["has(+box, -toy)", "mass(+toy, -mass)", "+mass >= #mass", "red(+toy)"]
    background = facts([":- modeh(1, t(+box))", *(f":- modeb(*, {mode})" for mode in modes)])
    background += facts(["has(a, x)", "has(b, y)", "mass(x, 1)", "mass(y, 2)", "red(x)"])
    task = write_task(tmp_path, background, ["t(a)"], ["t(b)"])
    with refining(task, lookahead=2, levels=2) as refiner:
        children, covers = refiner.children(refiner.root, refiner.cases)
        texts = [text(refiner, refiner.root.plus(child)) for child in children]
    assert dict(zip(texts, map(bits.members, covers), strict=True)) == {
        "has(Box, _)": [0, 1],
        "has(Box, Toy), mass(Toy, _)": [0, 1],
        "has(Box, Toy), red(Toy)": [0],
        "has(Box, Toy), mass(Toy, Mass), Mass >= 2": [1],
    }


@pytest.mark.parametrize("n_links", [1, 3])
def test_a_threshold_behind_a_constant_and_a_chain_is_found(tmp_path, n_links):
    modes = ["modeh(1, t(+e))", "modeb(*, has(+e, -a0, #k))", f"modeb(1, +a{n_links} >= #n)"]
    modes += [f"modeb(1, q{i}(+a{i}, -a{i + 1}))" for i in range(n_links)]
    background = facts(f":- {mode}" for mode in modes) + facts(
        f"has(e{e}, {e}, c)" for e in range(20)
    )
    background += facts(f"q{i}({e}, {e})" for i in range(n_links) for e in range(20))
    task = write_task(
        tmp_path, background, *([f"t(e{e})" for e in r] for r in (range(10, 20), range(10)))
    )
    mined = ilpbridge.mine(task, min_frequency=0.5, max_length=n_links + 2).to_frame()
    assert mined["query"].str.contains(">= 10").any()
    if n_links == 1:
        assert ilpbridge.learn(task, method="tree").train.accuracy == 1


def test_a_method_names_the_settings_that_it_does_not_use(tmp_path):
    result = ilpbridge.learn(colour_task(tmp_path), method="tree", settings={"fn_cost": 9})
    assert "does not use `fn_cost`" in notice(result, "unused-setting").message
