"""The exhaustive search against brute force, on seeded random tasks."""

import itertools
import random

import brute_force
import pytest
from helpers import facts, learn, write_popper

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


@pytest.mark.parametrize("noisy", [False, True])
@pytest.mark.parametrize("seed", range(40))
def test_optimal_is_the_brute_force_optimum(tmp_path, seed, noisy):
    n_head = 1 + (seed % 4 > 0)
    rng, database, directions, atoms = random_case(seed, RELATIONS, 9 if n_head == 1 else 5, n_head)
    space = list(brute_force.bodies(RELATIONS, n_head, 4, 3, directions))
    planted = rng.sample(space, min(len(space), 3))
    truth = brute_force.least_model(planted, n_head, database)
    shown = rng.sample(atoms, min(len(atoms), 18))
    flipped = rng.sample(shown, 2) if noisy or seed % 5 == 0 else []
    positives = {each for each in shown if (each in truth) != (each in flipped)} or {shown[0]}
    negatives = set(shown) - positives
    best = brute_force.cheapest_flat(space, n_head, database, positives, negatives, noisy=noisy)
    limits = "max_vars(4). max_body(3)."
    task = write(tmp_path, limits, database, directions, n_head, positives, negatives)
    result = learn(task, noisy=noisy, engine="prolog" if seed % 10 == 3 else "auto")
    if best is None:
        assert (result.status, result.train.fp) == ("no-solution", 0)
    else:
        assert (result.status, result.cost) == ("optimal", best)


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
