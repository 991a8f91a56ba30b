"""Terms written to Prolog and read back."""

import pytest
from helpers import ROOT, swipl
from hypothesis import given, settings
from hypothesis import strategies as st

from ilpbridge.clock import Clock
from ilpbridge.logic.terms import Compound, String, Var
from ilpbridge.solvers.prolog import Prolog

texts = st.text(st.characters(exclude_categories=["Cs"]), max_size=8)
terms = st.recursive(
    texts
    | st.sampled_from(["'), halt, ('", "[]", "end_of_file", "\\", "%"])
    | st.integers(-(2**70), 2**70)
    | st.floats(allow_nan=False)
    | st.fractions().filter(lambda fraction: fraction.denominator > 1)
    | texts.map(String),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.builds(Compound, texts, st.lists(inner, max_size=3).map(tuple))
    ),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def prolog():
    with Prolog(lambda _: None, Clock()) as started:
        yield started


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(terms)
def test_a_term_comes_back_as_it_was_sent(prolog, term):
    assert repr(prolog.ask("=", term)) == repr(term)


def test_shared_variables_stay_shared(prolog):
    assert prolog.run("=", Var(0), [Var(1), Var(2), Var(1)])[0] == [Var(0), Var(1), Var(0)]


@pytest.mark.parametrize(
    "path", sorted((ROOT / "prolog").glob("*.plt")), ids=lambda path: path.name
)
def test_plunit(path):
    done = swipl("run_tests", path)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_prolog_modules_call_nothing_undefined():
    done = swipl("list_undefined", ROOT / "prolog" / "server.pl")
    assert done.returncode == 0, done.stderr
