"""The kernels against Prolog."""

import random

import numpy as np
import pytest
from helpers import codes, facts, learn, running, write_task
from random_tasks import obeys_modes, random_task

from ilpbridge.cover import bits, keys
from ilpbridge.cover.tables import KIND, OPENED, WHOLE
from ilpbridge.logic.clauses import Clause, Literal


def random_clauses(run, rng, count):
    for _ in range(count):
        (bottom,) = run.saturator.bottoms(rng.choice(bits.members(run.examples)))
        space = run.thresholds.space(bottom, bottom.literals, widely=True)
        literals, clause = list(run.coverage.literals(space.literals)), Clause(bottom.head)
        for _ in range(rng.randint(1, 6)):
            rng.shuffle(literals)
            longer = (clause.plus(literal) for literal in literals if literal not in clause.body)
            clause = next((c for c in longer if obeys_modes(run, c, whole=False)), clause)
        yield clause


@pytest.mark.parametrize("seed", range(30))
def test_kernels_agree_with_prolog_on_random_programs(tmp_path, seed):
    with running(random_task(tmp_path, seed, pure=False, n_modes=9), i=3) as run:
        rng, n_compared = random.Random(seed), 0
        for clause in random_clauses(run, rng, 60):
            mask = (
                run.examples
                & bits.pack(np.array([rng.random() < 0.7 for _ in range(128)]))[
                    : run.coverage.n_words
                ]
            )
            (proof,) = run.coverage.prove([clause], mask)
            if not proof.undecided.any():
                assert bits.members(run.coverage.cover(clause, mask)) == bits.members(proof.proved)
                n_compared += 1
        assert n_compared > 10


@pytest.mark.parametrize("search", ["optimal", "refine"])
@pytest.mark.parametrize("seed", range(4))
def test_both_engines_learn_equally_cheap_theories(tmp_path, seed, search):
    task = random_task(tmp_path, seed, pure=False, n_modes=5)
    results = [
        learn(task, search, engine=engine, noise=3, effort=50) for engine in ("auto", "prolog")
    ]
    assert results[0].cost == results[1].cost


@pytest.mark.parametrize(
    ("rules", "may_open"),
    [
        ("p(X, C) :- \\+ w(X, 1), l(X, L), member(C, L).", True),
        ("p(X, C) :- l(X, L), \\+ L = [], in(L, C). in([C|_], C). in([_|T], C) :- in(T, C).", True),
        ("p(X, C) :- \\+ w(X, 1), q(X, C). q(X, C) :- w(X, C). q(X, C) :- w(X, W), W > C.", True),
        ("p(X, C) :- \\+ w(X, 1), w(X, C). p(X, _) :- w(X, 1).", True),
        ("p(X, C) :- w(X, C). p(x3, C) :- between(0, inf, C).", True),
        ("p(X, C) :- w(X, C), !. p(_, 2).", False),
        ("p(X, C) :- l(X, L), memberchk(C, L).", False),
        ("p(X, C) :- q(X, C). q(X, C) :- ( l(X, [C|_]) -> true ; w(X, C) ).", False),
        ("p(X, C) :- Y = C, ( var(Y) -> w(X, C) ; l(X, [_, C]) ).", False),
        ("p(X, C) :- q(X, Y, C, Y). q(X, V, V, Y) :- var(Y), w(X, Y).", False),
    ],
)
def test_one_open_call_answers_as_those_with_constants_do(tmp_path, rules, may_open):
    """Some open calls raise, leave the constant unbound or never end, and are then not used."""
    background = ":- modeh(1, t(+x)). :- modeb(3, p(+x, #c)).\n" + rules + "\n"
    background += facts(f"w(x{n}, {n % 4}). l(x{n}, [{n % 3}, {n % 5}])" for n in range(20))
    atoms = [f"t(x{n})" for n in range(20)]
    with running(write_task(tmp_path, background, atoms[:10], atoms[10:])) as run:
        coverage, (bottom,) = run.coverage, run.saturator.bottoms(0)
        assert bool(coverage.answers.tables.relations[0, OPENED]) == may_open
        for constant in range(5):
            args = 0, ~coverage.ask("term_id", constant)
            clause = Clause(bottom.head, (Literal(coverage.language.relations[0], args),))
            (proof,) = coverage.prove([clause], run.examples)
            assert bits.members(coverage.cover(clause, run.examples)) == bits.members(proof.proved)


def test_a_cut_keeps_its_meaning(tmp_path):
    """`size(a, S)` gives only `big`, yet `size(a, small)` succeeds."""
    background = """
        :- modeh(1, t(+x)). :- modeb(1, wants(+x, -s)). :- modeb(1, size(+x, -s)).
        size(X, big) :- w(X, W), W > 5, !.
        size(_, small).
        w(a, 9). w(b, 1). w(c, 1). wants(a, small). wants(b, small). wants(c, big).
    """
    with running(write_task(tmp_path, background, ["t(b)", "t(a)"], ["t(c)"])) as run:
        (bottom,) = run.saturator.bottoms(0)
        wants, size = run.coverage.literals(bottom.literals)
        for body, covered in (((wants, size), [0, 1]), ((size, wants), [0])):
            assert bits.members(run.rule(Clause(bottom.head, body)).covered) == covered


def test_numbers_atoms_and_strings_stay_apart(tmp_path):
    values = ["1", "1.0", "'1'", '"1"']
    background = ":- modeh(1, t(+x)). :- modeb(1, v(+x, #value)).\n"
    background += facts(f"v(e{i}, {values[i % 4]})" for i in range(20))
    for wanted, value in enumerate(values):
        split = ([f"t(e{i})" for i in range(20) if (i % 4 == wanted) == side] for side in (1, 0))
        assert learn(write_task(tmp_path, background, *split)).clauses == [
            f"t(X) :- v(X, {value})."
        ]


def test_recall_does_not_cap_coverage(tmp_path):
    background = ":- modeh(1, t(+x)). :- modeb(1, has(+x, #part)).\nhas(p0, key).\n"
    background += facts(f"has({c}{i}, junk{i})" for c in "pn" for i in range(1, 5))
    background += facts(f"has(p{i}, key)" for i in range(1, 5))
    task = write_task(tmp_path, background, *([f"t({c}{i})" for i in range(5)] for c in "pn"))
    assert learn(task).train.tp == 5


def test_pure_rules_are_listed_whole_and_others_are_not(tmp_path):
    background = """
        :- modeh(1, t(+x)). :- modeb(*, two(+x, -x)). :- modeb(*, first(+x, -x)).
        :- modeb(*, member(+x, -list)).
        two(X, Z) :- e(X, Y), e(Y, Z).
        first(X, Y) :- e(X, Y), !.
        e(a, b). e(b, c).
    """
    with running(write_task(tmp_path, background, ["t(a)"], ["t(b)"])) as run:
        kinds = run.coverage.answers.tables.relations[:, KIND]
        assert (kinds == WHOLE).tolist() == [True, False, False]


def test_an_undecided_call_is_not_taken_for_false(tmp_path):
    """`slow/1` holds of the negatives too, only too late, so no rule may rely on its failing."""
    background = """
        :- modeh(1, t(+x)). :- modeb(1, slow(+x)). :- set(inferences, 2000).
        slow(X) :- ( X < 5 -> true ; forall(between(1, 100000, N), N > 0) ).
    """
    task = write_task(tmp_path, background, *([f"t({i + d})" for i in range(5)] for d in (0, 5)))
    result = learn(task)
    assert (result.clauses, result.status) == ([], "best-found")
    assert "inference-limit" in codes(result)


def test_a_user_catch_cannot_hide_the_inference_limit(tmp_path):
    background = """
        :- modeh(1, t(+x)). :- modeb(1, sly(+x)). :- set(inferences, 2000).
        sly(X) :- X < 5, catch(( repeat, fail ), _, true).
    """
    task = write_task(tmp_path, background, *([f"t({i + d})" for i in range(5)] for d in (0, 5)))
    assert learn(task).clauses == []


def test_emptying_the_caches_changes_no_answer(tmp_path):
    with running(random_task(tmp_path, 3, pure=False, n_modes=9)) as run:
        clauses = list(random_clauses(run, random.Random(0), 20))
        before = [run.rule(clause).covered.tolist() for clause in clauses]
        run.coverage.answers.clear()
        keys.clear(run.coverage.engine.keys)
        run.coverage.engine.entries[0] = 0
        assert [run.rule(clause).covered.tolist() for clause in clauses] == before
