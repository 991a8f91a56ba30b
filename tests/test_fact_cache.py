"""A large file reopens from the cache as it would be read."""

import random

import pytest
from helpers import facts, write_task

import ilpbridge
from ilpbridge.clock import Clock
from ilpbridge.cover.answers import Answers
from ilpbridge.diagnostics import InputError
from ilpbridge.logic.terms import Compound
from ilpbridge.task.locate import locate
from ilpbridge.task.opened import OpenTask, Source

MODES = ":- modeh(1, t(+x)).\n:- modeb(*, p(+x, -y)).\n:- modeb(*, q(+x, #y)).\n"
LISTING = """
system:clauses(Text) :-
    with_output_to(atom(Text), forall(( member(H, [p(_, _), q(_, _)]), clause(user:H, B) ),
                                      write_canonical(H-B))).
"""
PADDING = ("%" + "." * 999 + "\n") * 2000  # makes a file large enough to be cached
VALUES = ["a", "'B c'", "é", "1", "1.0", "0.1", "-0.0", '"s"', "[1, b]", "2r3", "f(x)", "7" * 30]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "ilpbridge" / "facts"


def some_facts(seed, names="pq", count=1500):
    rng = random.Random(seed)
    return facts(f"{rng.choice(names)}(k{n % 99}, {rng.choice(VALUES)})" for n in range(count))


def contents(folder):
    """All clauses in order, the tables' cells and the terms that their ids stand for."""
    opened = OpenTask(Source(locate(folder)), lambda _: None)
    try:
        task = opened.fresh(Clock())
        answers = Answers(task.prolog, task.language, by_prolog=False, only=None)
        work, cells = task.prolog.inferences, answers.tables.facts
        rows = [cells[a : a + 2 * n].tolist() for a, n in answers.tables.relations[:, 3:5]]
        places = [task.prolog.ask("definition_place", Compound("/", (n, 2))) for n in "pq"]
        ids, clauses = task.prolog.ask("ids_hash"), task.prolog.ask("clauses")
        return (clauses, rows, ids, places), work, cells
    finally:
        opened.close()


PIECES = [
    "p(X, Y) :- q(Y, X).\n",
    ":- dynamic p/2.\n",
    ":- retract(q(k3, _)) -> true ; true.\n",
    ":- asserta(p(first, 0)).\n",
    ":- set_prolog_flag(double_quotes, atom).\n",
    ":- if(fail).\np(never, 0).\n:- endif.\n",
    "p(X, X).\n",
    "flag.\n",
    "",
]


@pytest.mark.parametrize("seed", range(6))
def test_a_reopened_task_is_the_one_first_loaded(tmp_path, cache, seed):
    rng = random.Random(seed)
    stretches = [some_facts(rng.random(), rng.choice(["p", "q", "pq", "pqr"])) for _ in range(4)]
    text = (
        LISTING
        + MODES
        + some_facts(seed)
        + "".join(rng.choice(PIECES) + each for each in stretches)
    )
    text = text.replace("\n", "\r\n") if seed % 2 else text
    small = contents(write_task(tmp_path / "t", text, ["t(k1)"]))
    folder = write_task(tmp_path / "t", text + PADDING, ["t(k1)"])
    first, again = contents(folder), contents(folder)
    assert first[0] == again[0]
    assert first[0][0] == small[0][0]
    assert list(cache.glob("*.qlf"))
    assert again[1] < first[1] - 10_000


def two_files(tmp_path, before="", after=""):
    folder = write_task(tmp_path / "t", f"{LISTING}{MODES}{before}:- [data].\n{after}", ["t(k1)"])
    (folder / "data.pl").write_text(some_facts(0) + PADDING, encoding="utf-8")
    return folder


def test_tables_are_mapped_from_the_cache_and_outlast_an_edit_of_the_rules(tmp_path, cache):
    first = contents(two_files(tmp_path))
    kept = sorted(cache.iterdir())
    again = contents(two_files(tmp_path, after="other(X) :- p(X, _).\n"))
    assert again[0][1:] == first[0][1:]
    assert sorted(cache.iterdir()) == kept
    assert again[2].base.filename.parent == cache


@pytest.mark.parametrize(
    "change",
    [
        {"before": ":- set_prolog_flag(double_quotes, codes).\n"},
        {"before": "p(zero, 0).\n"},
        {"before": "term_expansion(p(X, Y), q(Y, X)).\n"},
        {"after": "q(last, 0).\n"},
        {"after": ":- initialization(retractall(p(k1, _))).\n"},
    ],
)
def test_what_the_rest_of_the_task_does_to_the_facts_counts(tmp_path, cache, monkeypatch, change):
    plain = contents(two_files(tmp_path))
    cached = contents(two_files(tmp_path, **change))
    assert contents(two_files(tmp_path))[0] == plain[0] != cached[0]
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null")
    assert contents(two_files(tmp_path, **change))[0] == cached[0]


def test_a_tree_is_learned_from_the_cached_tables_alone(tmp_path, cache):
    folder = two_files(tmp_path)
    (folder / "t.f").write_text(facts(f"t(k{n})" for n in range(50)))
    (folder / "t.n").write_text(facts(f"t(k{n})" for n in range(50, 99)))
    first = ilpbridge.learn(folder, method="tree")
    (image,) = cache.glob("*.qlf")
    image.write_bytes(bytes(image.stat().st_size))  # Prolog could not load this
    assert ilpbridge.learn(folder, method="tree").rules == first.rules


def test_a_term_expansion_applies_to_the_facts_just_after_it(tmp_path):
    text = f"{LISTING}{MODES}q(a, a).\np(a, b).\nterm_expansion(p(X, Y), q(Y, X)).\np(c, d).\n"
    assert "q(d,c)" in contents(write_task(tmp_path / "t", text, ["t(a)"]))[0][0]


def test_a_changed_file_is_read_again(tmp_path):
    folder = two_files(tmp_path)
    contents(folder)
    data = folder / "data.pl"
    data.write_bytes(data.read_bytes().replace(b"(k98,", b"(z98,"))
    assert "z98" in contents(folder)[0][0]


def test_a_damaged_cache_is_made_again(tmp_path, cache):
    folder = two_files(tmp_path)
    whole = contents(folder)[0]
    assert sorted(file.suffix for file in cache.iterdir()) == [".about", ".ids", ".npy", ".qlf"]
    for file in sorted(cache.iterdir()):
        size = file.stat().st_size
        file.write_bytes(file.read_bytes()[: size // 2])
        assert contents(folder)[0] == whole
        assert file.stat().st_size > size // 2


def test_an_error_after_cached_facts_has_its_line(tmp_path):
    folder = write_task(tmp_path / "t", MODES + PADDING + some_facts(0) + ":- true.\np(", ["t(a)"])
    for _ in range(2):
        with pytest.raises(InputError) as raised:
            contents(folder)
        assert raised.value.diagnostic.place.line == 3 + 2000 + 1500 + 2
