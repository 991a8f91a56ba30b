"""The exhaustive search against brute force, on seeded random tasks."""

import itertools
import random

import brute_force
import numpy as np
import pytest
from helpers import colour_task, facts, learn, running, write_popper

from ilpbridge.cover import batch, bits
from ilpbridge.learn.prices import lower_bound

RELATIONS = {"p": 2, "q": 2, "u": 1, "v": 1}


def atom(name, row):
    return f"{name}({','.join(f'c{value}' for value in row)})"


def random_case(seed, relations, n_constants, n_head):
    rng = random.Random(seed)
    database = {
        name: {
            tuple(rng.choices(range(n_constants), k=arity))
            for _ in range(rng.randint(3, 3 + 2 * arity))
        }
        for name, arity in relations.items()
    }
    directions = None
    if rng.random() < 0.4:
        directions = {"f": ["in", rng.choice(["in", "out"])][:n_head]}
        for name, arity in relations.items():
            directions[name] = rng.choices(["in", "out"], [2, 1], k=arity)
    return rng, database, directions, list(itertools.product(range(n_constants), repeat=n_head))


def write(folder, extra, database, directions, n_head, positives, negatives):
    bias = f"head_pred(f,{n_head}).\n{extra}\n"
    bias += facts(f"body_pred({name},{len(min(rows))})" for name, rows in database.items())
    bias += facts(f"direction({name},({','.join(d)},))" for name, d in (directions or {}).items())
    background = facts(atom(name, row) for name, rows in database.items() for row in sorted(rows))
    sides = ([atom("f", row) for row in sorted(side)] for side in (positives, negatives))
    return write_popper(folder, bias, background, *sides)


def check_flat(folder, seed, relations, max_vars, max_body, *, noisy):
    n_head = 1 + (seed % 4 > 0)
    rng, database, directions, atoms = random_case(seed, relations, 9 if n_head == 1 else 5, n_head)
    space = list(brute_force.bodies(relations, n_head, max_vars, max_body, directions))
    planted = rng.sample(space, min(len(space), 3))
    truth = brute_force.least_model(planted, n_head, database)
    shown = rng.sample(atoms, min(len(atoms), 18))
    flipped = rng.sample(shown, 2) if noisy or seed % 5 == 0 else []
    positives = {each for each in shown if (each in truth) != (each in flipped)} or {shown[0]}
    negatives = set(shown) - positives
    best = brute_force.cheapest_flat(space, n_head, database, positives, negatives, noisy=noisy)
    limits = f"max_vars({max_vars}). max_body({max_body})."
    task = write(folder, limits, database, directions, n_head, positives, negatives)
    result = learn(task, noisy=noisy, engine="prolog" if seed % 10 == 3 else "auto")
    if best is None:
        assert (result.status, result.train.fp) == ("no-solution", 0)
    else:
        assert (result.status, result.cost) == ("optimal", best)


@pytest.mark.parametrize("noisy", [False, True])
@pytest.mark.parametrize("seed", range(40))
def test_optimal_is_the_brute_force_optimum(tmp_path, seed, noisy):
    check_flat(tmp_path, seed, RELATIONS, 4, 3, noisy=noisy)


@pytest.mark.parametrize("n_cells", [1 << 16, 400], ids=["roomy", "cramped"])
@pytest.mark.parametrize("seed", range(100, 124))
def test_so_it_is_for_longer_parts_whether_or_not_their_bindings_fit(
    tmp_path, monkeypatch, seed, n_cells
):
    monkeypatch.setattr(batch, "_MAX_CELLS", n_cells)
    check_flat(tmp_path, seed, {"p": 2, "u": 1}, 4, 5, noisy=seed % 3 == 0)


@pytest.mark.parametrize("is_bridge", [False, True])
def test_a_new_variable_need_be_used_only_if_its_literal_rules_nothing_out(tmp_path, is_bridge):
    """`p(B, C)` holds of every `B` and leads to `r(C)`, or it is a test and `C` is never used."""
    bias = "head_pred(t,1). max_vars(4). max_body(4). type(t,(a,)).\n"
    for name, types in (("e", "a,b"), ("p", "b,c"), ("q", "b,d"), ("r", "c,")):
        bias += f"body_pred({name},{len(types.strip(',').split(','))}). type({name},({types})).\n"
    # Only a positive has one `B` with both marks; each negative has them on two.
    marks = {f"y{i}": [(1, 1)] for i in range(4)} | {f"n{i}": [(1, 0), (0, 1)] for i in range(4)}
    known = [] if is_bridge else ["r(none)"]
    for name, own in marks.items():
        for number, (first, second) in enumerate(own):
            b = f"{name}b{number}"
            known += [f"e({name},{b})", *[f"q({b},{b}d)"] * second]
            known += [f"p({b},{b}c)"] * (first or is_bridge) + [f"r({b}c)"] * (first and is_bridge)
    sides = ([f"t({name})" for name in marks if name[0] == side] for side in "yn")
    result = learn(write_popper(tmp_path, bias, facts(sorted(known)), *sides))
    assert (result.status, result.size, result.train.accuracy) == ("optimal", 4 + is_bridge, 1)


def test_a_literal_may_wait_for_two_chains(tmp_path):
    pairs = {(x, y) for x in range(4) for y in range(4)}
    database = {
        "p": {(x, x + 10) for x in range(4)} | {(x, x + 10) for x in range(10, 14)},
        "q": {(x + 20, y + 20) for x, y in pairs if x < y},
    }
    directions = {"f": ["in", "in"], "p": ["in", "out"], "q": ["in", "in"]}
    positives = {(x, y) for x, y in pairs if x < y}
    result = learn(write(tmp_path, "", database, directions, 2, positives, pairs - positives))
    assert (result.status, result.cost) == ("optimal", 6)


@pytest.mark.parametrize("seed", range(30))
def test_prices_bound_every_theory_and_each_that_holds_a_clause(tmp_path, seed):
    rng = np.random.default_rng(seed)
    labels = np.arange(90) < 50
    table = rng.random((9, 90)) < np.where(labels, rng.uniform(0.1, 0.5), rng.uniform(0, 0.2))
    sizes, (per_literal, per_fp, per_fn) = rng.integers(2, 6, 9), rng.integers(1, 4, 3).tolist()
    picks = np.array(list(itertools.product([False, True], repeat=9)))
    errors = (picks @ table != labels) @ np.where(labels, per_fn, per_fp)
    costs = per_literal * picks @ sizes + errors
    with running(colour_task(tmp_path)) as run:
        least, holding = lower_bound(
            np.array([bits.pack(row) for row in table]),
            per_literal * sizes,
            (bits.pack(labels), bits.pack(~labels)),
            run.criteria._replace(fp_cost=per_fp, fn_cost=per_fn),
            run.coverage.meter,
            goal=1000,
        )
    assert 0.9 * costs.min() <= least <= costs.min()
    assert all(holding[clause] <= costs[picks[:, clause]].min() for clause in range(9))


def recursive_case(folder, seed, n_flipped):
    """A task with a planted recursive program, and the brute force's view of it."""
    relations = {"p": 2, "u": 1} if seed % 2 else {"p": 2, "q": 2}
    n_head = 1 if seed % 2 else 2
    rng, database, directions, atoms = random_case(seed, relations, 7 if seed % 2 else 5, n_head)
    space = list(brute_force.bodies(relations | {"f": n_head}, n_head, 3, 3, directions))
    recursive = [body for body in space if any(name == "f" for name, _ in body) and len(body) > 1]
    bases = [body for body in space if all(name != "f" for name, _ in body) and len(body) < 3]
    if not (recursive and bases):
        space = list(brute_force.bodies(relations | {"f": n_head}, n_head, 3, 3))
        directions, recursive, bases = None, space[20:], space[:1]
    plants = ([rng.choice(bases), rng.choice(recursive)] for _ in range(30))
    models = ((brute_force.least_model(each, n_head, database), each) for each in plants)
    truth, _ = max(
        models,
        key=lambda m: min(
            len(atoms) - len(m[0]), len(m[0] - brute_force.least_model(m[1][:1], n_head, database))
        ),
    )
    positives = set(truth) ^ set(rng.sample(atoms, n_flipped)) or {atoms[0]}
    negatives = set(atoms) - positives
    limits = "enable_recursion. max_vars(3). max_body(3). max_clauses(2)."
    task = write(folder, limits, database, directions, n_head, positives, negatives)
    return task, (space, n_head, database, positives, negatives)


@pytest.mark.parametrize("seed", range(30))
def test_optimal_is_the_brute_force_optimum_with_recursion(tmp_path, seed):
    task, case = recursive_case(tmp_path, seed, n_flipped=0)
    result = learn(task, tabling="true")  # the brute force works out least models
    is_solved = result.status == "optimal"
    assert result.train.accuracy == 1 if is_solved else result.status == "no-solution"
    below = result.size if is_solved else 8
    assert brute_force.cheapest_recursive(*case, below, noisy=False) == below
    if is_solved:
        plain = learn(task)
        assert plain.train.accuracy == 1 and result.size <= plain.size <= 1.5 * result.size + 2


@pytest.mark.parametrize("seed", range(20))
def test_claims_hold_against_brute_force_with_recursion_and_noise(tmp_path, seed):
    task, case = recursive_case(tmp_path, seed, n_flipped=1 + seed % 3 // 2)
    result = learn(task, noisy=True, tabling="true", effort=0.05)
    best = brute_force.cheapest_recursive(*case, int(result.cost) + 1, noisy=True)
    assert result.lower_bound <= best <= result.cost
    assert (result.status == "optimal") == (result.lower_bound == result.cost)
