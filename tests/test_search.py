"""Bottom clauses, the refinement operator and the optimal search, against brute force."""

import itertools
import random

import numpy as np
import pytest
from helpers import learn, running, write_task
from random_tasks import all_clauses, modes_of, obeys_modes, random_task

from ilpbridge.cover import bits
from ilpbridge.learn import refinement as r
from ilpbridge.learn.clause import OptimalSearch, best_join
from ilpbridge.learn.lister import Lister
from ilpbridge.learn.scores import is_acceptable, saving
from ilpbridge.learn.theory import Chooser
from ilpbridge.logic.clauses import Clause
from ilpbridge.logic.modes import CONSTANT, INPUT


@pytest.mark.parametrize("seed", range(15))
def test_bottom_clauses_obey_their_modes(tmp_path, seed):
    layers = 1 + seed % 3
    with running(random_task(tmp_path, seed, pure=False, n_modes=6), i=layers) as run:
        for example in bits.members(run.positives)[:8]:
            (bottom,) = run.saturator.bottoms(example)
            space = run.thresholds.space(bottom, bottom.literals, widely=False)
            body = run.coverage.literals(space.literals)
            assert obeys_modes(run, Clause(bottom.head, body), whole=False)
            types, depths = {}, dict.fromkeys(bottom.head.variables, 0)
            for literal in (bottom.head, *body):
                for arg, name in zip(literal.args, literal.relation.types, strict=True):
                    assert arg < 0 or types.setdefault(arg, name) == name
            for literal in body:
                modes = modes_of(run, literal)
                assert [arg < 0 for arg in literal.args] == [s == CONSTANT for s in modes[0].signs]
                layer = 1 + min(
                    max(depths.get(literal.args[slot], 99) for slot in mode.slots(INPUT))
                    for mode in modes
                )
                assert layer <= layers
                for variable in literal.variables:
                    depths[variable] = min(layer, depths.get(variable, layer))


@pytest.mark.parametrize("seed", range(8))
def test_a_pure_bottom_clause_covers_its_seed(tmp_path, seed):
    with running(random_task(tmp_path, seed, pure=True), i=1) as run:
        for example in bits.members(run.positives)[:10]:
            (bottom,) = run.saturator.bottoms(example)
            clause = Clause(bottom.head, run.coverage.literals(bottom.literals))
            assert bits.contains(run.coverage.prove([clause], run.positives)[0].proved, example)


@pytest.mark.parametrize("seed", range(10))
def test_the_operator_meets_each_legal_body_once(tmp_path, seed):
    with running(random_task(tmp_path, seed, pure=True)) as run:
        (bottom,) = run.saturator.bottoms(0)
        rows = np.random.default_rng(seed).permutation(bottom.literals[:14])
        literals, walk, met, standing = run.coverage.literals(rows), run.walk, [], 0
        r.begin_bodies(walk, rows)
        paths = [()]
        for path in paths:
            r.retrace(walk, rows, standing, np.array(path, dtype=np.int32), True)
            standing, step = len(path), walk.steps[len(path)]
            met.append(sorted(walk.order[: len(path)].tolist()))
            if len(path) < 3:
                paths += [(*path, p) for p in range(step[r.POSITION] + 1, step[r.QUEUE_END])]
        legal = all_clauses(run, bottom.head, literals, 3, whole=False)
        assert sorted(met) == sorted(sorted(map(literals.index, c.body)) for c in legal)


def acceptable_rules(run, seed, longest):
    (bottom,) = run.saturator.bottoms(seed)
    clauses = list(all_clauses(run, bottom.head, run.coverage.literals(bottom.literals), longest))
    for clause, proof in zip(clauses, run.coverage.prove(clauses, run.examples), strict=True):
        p, n = run.counts(proof.proved, run.positives)
        if is_acceptable(run.criteria, p, n):
            yield clause, proof.proved, saving(run.criteria, p, n, clause.size)


def random_limits(seed):
    rng = random.Random(seed)
    return {
        "noise": rng.choice([0, 2, 100]),
        "minacc": rng.choice([0, 0.7]),
        "minpos": rng.choice([1, 4]),
        "fn_cost": rng.choice([1, 2.5]),
        "fp_cost": rng.choice([1, 1, 3]),
    }


@pytest.mark.parametrize("seed", range(25))
def test_each_seeds_clause_is_as_good_as_brute_force(tmp_path, seed):
    with running(random_task(tmp_path, seed, pure=True, n_modes=3), **random_limits(seed)) as run:
        search = OptimalSearch(run, Lister(run), 1e9)
        for example in bits.members(run.positives)[:5]:
            best = max((saved for *_, saved in acceptable_rules(run, example, 3)), default=-1)
            rule = search(example, run.positives)
            if rule is None:
                assert best < 0
                continue
            proved = run.coverage.prove([rule.clause], run.examples)[0].proved
            p, n = run.counts(proved, run.positives)
            assert rule.is_optimal and obeys_modes(run, rule.clause) and rule.clause.size <= 4
            assert is_acceptable(run.criteria, p, n) and bits.contains(proved, example)
            # Renaming parts apart can give a clause that is no subset, and is better.
            assert saving(run.criteria, p, n, rule.clause.size) >= best


@pytest.mark.parametrize("seed", range(15))
def test_clingo_alone_finds_the_clause_that_the_kernels_do(tmp_path, seed):
    with running(random_task(tmp_path, seed, pure=True), **random_limits(seed)) as run:
        lister = Lister(run)
        search = OptimalSearch(run, lister, 1e9)
        for example in bits.members(run.positives)[:4]:
            rule = search(example, run.positives)
            ((head, space),) = search.spaces(example)
            aim = lister.aim(head, run.positives, seeks_best=False)
            lister.list_clauses([space], aim, 3)
            clauses, is_proved = best_join(
                run, lister.listing, head, space.needs, aim, lister.listing.undominated()
            )
            savings = [
                saving(run.criteria, *run.counts(each.covered, run.positives), each.clause.size)
                for each in (*map(run.rule, clauses), *filter(None, [rule]))
            ]
            assert is_proved
            assert savings[0] == savings[1] if rule else max(savings, default=-1) < 0


def cheapest(criteria, candidates, positives, negatives):
    """By dynamic programming over every union of the candidates, which are sizes and sets."""
    least = {0: 0}
    for size, covered in candidates:
        for union, total in list(least.items()):
            least[union | covered] = min(least.get(union | covered, 10**9), total + size)
    return min(
        criteria.cost(size, (union & negatives).bit_count(), (positives & ~union).bit_count())
        for union, size in least.items()
    )


def as_int(bitset):
    return int.from_bytes(bitset.tobytes(), "little")


@pytest.mark.parametrize("seed", range(30))
def test_clingos_theory_is_as_cheap_as_brute_force(tmp_path, seed):
    rng = np.random.default_rng(seed)
    examples = ([f"t({i})" for i in side] for side in (range(55), range(55, 90)))
    task = write_task(tmp_path, ":- modeh(1, t(+x)).", *examples)
    with running(task, fn_cost=rng.choice([1, 2.5]), fp_cost=rng.choice([0.5, 1])) as run:
        chances = 0.1 + 0.15 * run.task.train.labels
        covers = np.array([bits.pack(rng.random(90) < chances) for _ in range(12)])
        sizes = rng.integers(1, 5, 12)
        chosen = Chooser(covers, sizes, run).best()
        p, n = run.counts(np.bitwise_or.reduce(covers[chosen.rows], axis=0), run.positives)
        candidates = zip(sizes.tolist(), map(as_int, covers), strict=True)
        best = cheapest(run.criteria, candidates, as_int(run.positives), as_int(run.negatives))
        assert chosen.is_optimal
        assert run.criteria.cost(sizes[chosen.rows].sum(), n, 55 - p) == best == chosen.lower_bound


@pytest.mark.parametrize("seed", range(20))
def test_an_optimal_theory_is_as_cheap_as_brute_force(tmp_path, seed):
    task, limits = random_task(tmp_path, seed, pure=True, n_modes=2), random_limits(seed)
    limits |= {"clauselength": 3, "noise": min(limits["noise"], 2), "fn_cost": 1}
    with running(task, **limits) as run:
        found = itertools.chain(*(acceptable_rules(run, e, 2) for e in bits.members(run.positives)))
        useful = {
            (clause.size, as_int(covered))
            for clause, covered, _ in found
            if bits.count(covered & run.positives) > clause.size
        }
        best = cheapest(run.criteria, useful, as_int(run.positives), as_int(run.negatives))
        unit = run.criteria.literal_cost
    result = learn(task, **limits)
    assert result.status == "optimal"
    assert result.cost <= best / unit
    assert all(rule.negatives <= limits["noise"] for rule in result.rules)
