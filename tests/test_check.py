"""Each kind of finding, and silence on sound tasks."""

import json

import pytest
from helpers import ROOT, cli, colour_task, facts, write_popper, write_task

from ilpbridge import api

# Each test's own lines come first, so that they are numbered from 1.
SOUND = """
:- modeh(1, ill(+patient)).
:- modeb(*, sample(+patient, -sample)).
:- modeb(1, cloudy(+sample)).
sample(p1, s1).  sample(p2, s2).  sample(p3, s3).  cloudy(s1).  cloudy(s2).
"""


def findings(path, **reading):
    with api.load(path, observer=api.Observer(), **reading) as session:
        return session.check()


def warnings(folder, lines="", positives=("ill(p1)", "ill(p2)"), negatives=("ill(p3)",)):
    found = findings(write_task(folder, lines + SOUND, positives, negatives))
    return [each for each in found if each.level == "warning"]


FAULTS = {
    "undefined mode": (":- modeb(1, clowdy(+sample)).", "undefined-predicate", "mean `cloudy/1`"),
    "undefined call": (
        "odd(P) :- sample(P) ; P = p1.\n:- modeb(1, odd(+patient)).",
        "undefined-predicate",
        "mean `sample/2`",
    ),
    "no facts": (":- modeb(1, odd(+sample)).\n:- dynamic odd/1.", "never-succeeds", "`odd/1`"),
    "other names": (":- modeb(1, odd(+sample)).\nodd('S1').", "never-succeeds", "`'S1'` where"),
    "negated": (":- modeb(1, \\+ odd(+sample)).\nodd(s9).", "never-succeeds", "`odd/1`"),
    "wrong type": (":- modeb(1, odd(+patient)).\nodd(s1).", "type-clash", "type to `sample`"),
    "numbers for atoms": (":- modeb(1, odd(+sample)).\nodd(1).", "type-clash", "such as `1`"),
    "threshold on atoms": (":- modeb(1, +sample >= #float).", "type-clash", "takes numbers"),
    "quoted number": (
        ":- modeb(1, ph(+sample, -ph)).\nph(s1, 7).  ph(s2, '6.5').",
        "type-clash",
        "the text `'6.5'`",
    ),
    "output that fits nothing": (
        ":- modeb(1, ward(+patient, -sample)).\nward(p1, w1).",
        "type-clash",
        "such as `w1`",
    ),
    "one name for two types": (
        ":- modeb(1, ward(+patient, -sample)).\n:- modeb(1, big(+sample)).\nward(p1, w).  big(w).",
        "mixed-type",
        "`w` from `ward/2`",
    ),
    "misspelt output": (
        ":- modeb(1, last(+patient, -samples)).\nlast(p1, s1).",
        "similar-types",
        "mean `sample`",
    ),
    "misspelt input": (":- modeb(1, odd(+sampel)).\nodd(s1).", "unreachable-mode", "mean `sample`"),
    "too far": (
        ":- modeb(1, +ph >= #float).\n:- modeb(1, ph(+sample, -ph)).\nph(s1, 7).",
        "unreachable-mode",
        "set(i, 3)",
    ),
    "endless answers": (
        "n(_, N) :- between(1, inf, N).\n:- modeb(1, n(+sample, -n)).",
        "looping-predicate",
        "`n(s1, _)`",
    ),
    "recursion": ("spin(X) :- spin(X).\n:- modeb(1, spin(+sample)).", "depth-limit", "`spin/1`"),
    "slow": (
        "hard(_) :- forall(between(1, 200000, N), atomic_list_concat([N], _)).\n"
        ":- modeb(1, hard(+sample)).",
        "slow-predicate",
        "`hard(s1)`",
    ),
    "error": ("big(S) :- S > 3.\n:- modeb(1, big(+sample)).", "proof-error", "`big(s1)`"),
    "halt": ("stop(_) :- halt.\n:- modeb(1, stop(+sample)).", "proof-error", "`halt`"),
    "template text": ('english(cloudy(_), "S is cloudy").', "bad-template", "not a list"),
    "template variable": ("english(cloudy(S), [Z, is, dim]).", "bad-template", "not an argument"),
    "template name": ("english(clody(S), [S, is, dim]).", "bad-template", "mean `cloudy/1`"),
}


@pytest.mark.parametrize(("lines", "code", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named_once_with_its_place_and_fix(tmp_path, lines, code, words):
    (found,) = warnings(tmp_path, lines)
    assert (found.code, found.place.path.name, found.place.line) == (code, "t.b", 1)
    assert words in str(found)
    assert found.help


def test_a_later_template_has_its_own_line_and_other_uses_are_left_alone(tmp_path):
    lines = "english(chat, cat).\nenglish(ill(P), [P, ails]).\nenglish(cloudy/1, [dim]).\n"
    assert [(each.code, each.place.line) for each in warnings(tmp_path, lines)] == [
        ("bad-template", 3)
    ]


def test_faults_in_the_examples(tmp_path):
    found = warnings(tmp_path, "", ["ill(p1)", "ill(p2)", "ill(p1)", "ill('P3')"], ["ill(p2)"])
    assert [(each.code, each.place.path.name, each.place.line) for each in found] == [
        ("duplicate-example", "t.f", 3),
        ("unknown-example", "t.f", 4),
        ("contradiction", "t.n", 1),
    ]


def test_a_head_output_that_nothing_gives(tmp_path):
    task = write_task(tmp_path, ":- modeh(1, t(+a, -b)).\n:- modeb(1, p(+a)).\np(x).", ["t(x, y)"])
    assert "unreachable-output" in [each.code for each in findings(task)]


def test_a_progol_type_that_rejects_all_answers(tmp_path):
    (task := tmp_path / "t.pl").write_text(
        ":- modeh(1, t(+a))?\n:- modeb(1, p(+a, -b))?\na(x).  b(z).  p(x, y).\nt(x).\n"
    )
    assert [(each.code, each.place.line) for each in findings(task)] == [("type-clash", 2)]


def test_a_popper_fault_is_placed_in_the_bias(tmp_path):
    bias = "head_pred(f, 1).\nbody_pred(p, 1).\nbody_pred(q, 1).\ndirection(q, (in,)).\n"
    task = write_popper(tmp_path, bias, "p(a).  p(b).  q(z).", ["f(a)"], ["f(b)"])
    (found,) = findings(task)
    assert (found.code, found.place.path.name, found.place.line) == ("never-succeeds", "bias.pl", 3)


@pytest.mark.parametrize("name", ["trains", "family", "proteins", "starter", "secretion"])
def test_bundled_examples_are_sound(name):
    reading = {"target": "secreted"} if name == "secretion" else {}
    found = findings(ROOT / "examples" / name, **reading)
    assert [each for each in found if each.level == "warning"] == []


@pytest.mark.parametrize("name", ["aleph/mutagenesis", "aleph/mesh", "popper/synthesis-dropk"])
def test_public_tasks_raise_no_false_alarm(data, name):
    assert findings(data / name) == []


def test_checking_changes_no_later_result(tmp_path):
    extra = ":- modeb(1, big(+thing)).\nbig(X) :- X > 3.\n" + facts(["big(none)"])
    with api.load(colour_task(tmp_path, extra), observer=api.Observer()) as session:
        before, found, after = session.learn(), session.check(), session.learn()
        assert session.check() == found
    assert (after.clauses, after.notices) == (before.clauses, before.notices)


def test_the_command_and_its_exit_status(tmp_path):
    task = write_task(tmp_path, f":- modeb(1, clowdy(+sample)).{SOUND}", ["ill(p1)"], ["ill(p3)"])
    plain, strict = cli("check", task), cli("check", task, "--strict", "--json")
    assert (plain.returncode, strict.returncode) == (0, 1)
    assert (plain.stdout + plain.stderr).count("undefined-predicate") == 1
    assert json.loads(strict.stdout)["warnings"] == 1
    (task / "t.b").write_text("oops(")
    assert cli("check", task).returncode == 2
