"""Task files as people write them, and what is said when they are wrong."""

import codecs
import re

import pytest
from helpers import ROOT, cli, codes, colour_task, facts, learn, notice, spawned, write_task

from ilpbridge.diagnostics import InputError

RED = ["t(Thing) :- red(Thing)."]
TRAINS = ROOT / "examples" / "trains"


@pytest.mark.parametrize("given", ["", "trains", "trains.b", "trains.f", "trains.n"])
def test_a_task_is_found_from_any_of_its_names(given):
    assert learn(TRAINS / given).train.tp == 5


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.strip().encode(),
        lambda text: ("% café\n" + text).encode("latin-1"),
        lambda text: ("% Title\n\n" + text.replace("\n", " \t\n\n")).encode(),
    ],
)
def test_files_saved_in_other_ways_give_the_same_theory(tmp_path, save):
    for source in TRAINS.iterdir():
        (tmp_path / source.name.upper()).write_bytes(save(source.read_text()))
    assert learn(tmp_path).clauses == learn(TRAINS).clauses


def test_the_pack_form_loads(tmp_path):
    (tmp_path / "task.pl").write_text(
        """
        :- use_module(library(aleph)).
        :- if(current_predicate(use_rendering/1)).
        :- use_rendering(prolog).
        :- elif(true).
        :- aleph_set(clauselength, 1 + 1).
        :- else.
        :- halt.
        :- endif.
        :- aleph.
        :- modeh(1, t(+thing)), modeb(1, red(+thing)).
        :- begin_bg.
        red(a). red(b). red(c).
        :- end_bg.
        :- begin_in_pos.
        t(a). t(b). t(c).
        :- end_in_pos.
        :- begin_in_neg.
        t(d).
        :- end_in_neg.
        :- aleph_read_all.
        :- induce(Program), print(Program).
        :- halt.
        """
    )
    result = learn(tmp_path)
    assert result.clauses == RED and "command-skipped" in codes(result)


@pytest.mark.parametrize("given", ["", "all.pl", "modes.pl"])
def test_progol_files_load(tmp_path, given):
    (tmp_path / "modes.pl").write_text(
        """
        :- modeh(1, t(+thing)), modeb(*, has(+thing, #part))?  % really?
        :- set(c, 1), set(noise, 25)?
        part(wheel). part('why?').
        """
    )
    (tmp_path / "all.pl").write_text(
        facts(f"t(p{i}). has(p{i}, 'why?'). has(p{i}, junk)" for i in range(6))
        + ":- [modes]?\n:- t(n0).\n:- t(n1).\n:- t(n2).\n:- t(n3).\nhas(n0, 'why?').\n"
    )
    # `junk` would fit better, but its type does not list it; and one negative in seven is allowed.
    assert learn(tmp_path / given).clauses == ["t(Thing) :- has(Thing, 'why?')."]


def test_any_prolog_program_is_background(tmp_path):
    (tmp_path / "more.pl").write_text("edge(b, c).\nmember(X, [X|_]).\n")
    (tmp_path / "helper.pl").write_text(":- module(helper, [ok/1]).\nok(X) :- X \\== z.\n")
    extra = """
        :- op(700, xfx, is_a), use_module(library(clpfd)), use_module(helper).
        :- table path/2.
        edge(a, b).
        :- [more].
        edge(c, a).
        path(X, Y) :- edge(X, Y).
        path(X, Z) :- path(X, Y), edge(Y, Z).
        greeting --> [hi].
        positive(N), N > 0 => true.
        length(mine, 1).
        X is_a rose :- red(X), path(a, c), phrase(greeting, [hi]), N #= 1 + 2, ok(N), positive(N),
            numlist(1, 500, L), sum_list(L, _), length(mine, 1).
        :- modeb(1, +thing is_a #kind).
        :- determination(t/1, (is_a)/2).
        :- format("loading~n").
    """
    done = spawned("learn", colour_task(tmp_path, extra), "--json")
    assert done.stdout.startswith('{"clauses": ["t(Thing) :- Thing is_a rose."]')
    assert "loading" in done.stderr and "warning" not in done.stderr


def test_settings_that_are_not_used_are_named(tmp_path):
    result = learn(
        colour_task(tmp_path, ":- set(splitvars, true).\n:- set(nosie, 1).\n:- set(nodes, 9).")
    )
    said = "\n".join(map(str, result.notices))
    assert re.search(r"t\.b:3.*`splitvars`", said) and "did you mean `noise`" in said
    assert "does not use `nodes`" in said


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ("red(a) red(b).", r"t\.b:3:\d+: error\[syntax\]"),
        ("Red.", r"t\.b:3: error\[syntax\]"),
        ("red(a), red(b).", r"t\.b:3: error\[bad-clause\]"),
        (":- halt.", r"t\.b:3: error\[halt\]"),
        (":- modeb(1, stop(+thing)).\nstop(_) :- halt(0).", r"t\.b:4: error\[halt\].*stop/1"),
        (":- length(_, 1000000000).", r"t\.b:3: error.*stack overflow"),
        (":- modeb(1, stop(+thing)).\nstop(_) :- abort.", r"t\.b:4: error\[halt\].*stop/1"),
        ("false :- red(r0).", r"t\.b:3: error\[constraint\]"),
        (":- [nowhere].", r"t\.b:3: error\[missing-file\]"),
        (":- set(noise, lots).", r"t\.b:3: error\[setting\]"),
        (":- set(evalfn, user).", r"t\.b:3: error\[missing-hook\]"),
        (":- modeb(0, red(+thing)).", r"t\.b:3: error\[bad-mode\]"),
        (":- modeb(1, red(+Thing)).", r"t\.b:3: error\[bad-mode\]"),
        (":- determination(t, red).", r"t\.b:3: error\[bad-determination\]"),
    ],
)
def test_bad_background_gets_its_place_and_a_fix(tmp_path, extra, expected):
    done = cli("learn", colour_task(tmp_path, extra))
    assert done.returncode == 2
    assert re.search(expected, done.stderr) and "\nhelp: " in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("extra", "code", "line"),
    [
        (":- modeb(1, green(+thing)).", "undefined-predicate", 3),
        (":- modeb(1, a(+thing)).\na(X) :- b(X).", "undefined-predicate", 4),
        (":- modeb(1, a(+thing)).\na(_) :- length(_, 1000000000).", "stack-overflow", 4),
        (":- modeb(1, a(+thing)).\na(X) :- X > 1.", "proof-error", 4),
        (":- modeb(1, a(+thing, -thing)).\na(_, Y) :- Y = f(Y).", "proof-error", 4),
        (":- modeb(1, a(+thnig)).\na(_).", "unreachable-mode", 3),
    ],
)
def test_a_faulty_predicate_is_named_and_learning_goes_on(tmp_path, extra, code, line):
    result = learn(colour_task(tmp_path, extra))
    said = notice(result, code)
    assert (said.place.path.name, said.place.line, bool(said.help)) == ("t.b", line, True)
    assert result.clauses == RED


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", r"t\.f: error\[no-examples\]"),
        (b"% Mine\rt(r0).\r", r"t\.f: error\[line-ends\]"),
        (b"t(r0).\nu(r1).\n", r"t\.f:2: error\[no-head-mode\]"),
        (b"t(r0).\nt(X) :- red(X).\n", r"t\.f:2: error\[bad-example\]"),
        ("t(r0).\nt('café').\n".encode("latin-1"), r"t\.f:2: error\[encoding\]"),
        ("t(r0).\nt(café).\n".encode("latin-1"), r"t\.f:2.*error\[encoding\]"),
    ],
)
def test_bad_examples_get_their_place_and_a_fix(tmp_path, content, expected):
    (colour_task(tmp_path) / "t.f").write_bytes(content)
    with pytest.raises(InputError, match=expected + ".*\nhelp: "):
        learn(tmp_path)


def test_example_files_are_never_run(tmp_path):
    witness = tmp_path / "ran"
    with (colour_task(tmp_path) / "t.n").open("a") as file:
        file.write(f":- open('{witness}', write, S), close(S).\n")
    assert "directive-in-data" in codes(learn(tmp_path))
    assert not witness.exists()


def test_two_tasks_in_a_folder_are_told_apart(tmp_path):
    (colour_task(tmp_path) / "other.b").write_text(":- modeh(1, u(+x)).")
    with pytest.raises(InputError, match=r"`other\.b`, `t\.b`"):
        learn(tmp_path)
    assert learn(tmp_path / "t").clauses == RED


def test_a_deeper_proof_than_the_bound_is_reported(tmp_path):
    background = """:- modeh(1, t(+n)). :- modeb(1, even(+n)).
        even(0).
        even(N) :- N > 1, M is N - 2, even(M)."""
    task = write_task(tmp_path, background, *([f"t({n})" for n in range(d, 40, 2)] for d in (0, 1)))
    shallow, deep = learn(task), learn(task, depth=30)
    assert "`even/1`" in notice(shallow, "depth-limit").message
    assert (shallow.train.tp, shallow.limits) == (10, ["depth"])
    assert (deep.train.tp, deep.status) == (20, "optimal")


@pytest.mark.parametrize("call", [":- read_all(t).", "go :- read_all('t', [t]).\n:- go."])
def test_an_aleph_script_is_a_task_with_its_settings(tmp_path, call):
    colour_task(tmp_path, "red(b0). :- set(verbosity, 0). :- set(recordfile, log).")
    script = f":- consult('~/aleph/aleph.pl').\n{call}\n:- set(noise, 1), induce.\n"
    (tmp_path / "t.pl").write_text(script + ":- test('t.f', show, C, _), print(C).\n:- halt.\n")
    result = learn(tmp_path / "t.pl")
    assert (result.train.tp, result.train.fp) == (5, 1) and "unused-setting" not in codes(result)
    assert not learn(tmp_path).rules


def test_a_run_of_marked_examples_may_be_broken_by_anything(tmp_path):
    marked = "t(r0).\nt(r1).\n:- set(c, 2)?\nt(r2).\n:- t(b0).\n:- t(b1).\n"
    marked += "neg(t(b2)).\nneg(t(r4)).\npos(t(r3)).\npos(t(b3)).\nt(b4).\n"
    (tmp_path / "held.pl").write_text(marked)
    test = learn(colour_task(tmp_path / "t"), test=tmp_path / "held.pl").test
    assert (test.tp, test.fn, test.fp, test.tn) == (4, 2, 1, 3)
