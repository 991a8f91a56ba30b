"""The shell, from scripts and at a terminal, and the session methods under it."""

import json
import os
import pty
import select
import shlex
import shutil
import subprocess
import sys
import time

import pytest
from helpers import COMMAND, ROOT, colour_task, facts, swipl, write_popper, write_task
from typer.testing import CliRunner

from ilpbridge import api
from ilpbridge.commands.app import app
from ilpbridge.diagnostics import InputError
from ilpbridge.logic.source import split_terms

EXAMPLES = ROOT / "examples"
SHORT_AND_CLOSED = "eastbound(T) :- has_car(T, C), short(C), closed(C)."
RED = "t(X) :- red(X)."


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("VISUAL", raising=False)


@pytest.fixture
def colours(tmp_path):
    return colour_task(tmp_path / "task")


def shell(task, script, *options, status=0):
    done = CliRunner().invoke(app, ["shell", str(task), *options], input=script)
    assert done.exit_code == status, done.output
    return done


def appending_editor(tmp_path, text):
    script = tmp_path / "my editor.py"
    script.write_text(f"import sys\nopen(sys.argv[1], 'a').write({text!r})\n")
    return shlex.join([sys.executable, str(script)])


def test_a_script_builds_a_theory_that_plain_prolog_loads(tmp_path):
    script = f"""
        % a comment
        facts east1
        bottom #2
        eastbound(T) :-
            has_car(T, C),  % this. Is no end
            long(C).
        accept
        edit 1 {SHORT_AND_CLOSED}
        drop 1
        undo
        explain 6
        check
        cv --folds 2 --jobs 1
        write theory.pl
        report report.html
        quit
        never reached
    """
    printed = shell(EXAMPLES / "trains", script).stdout
    for expected in (
        "load(car1b, triangle, 1).",
        "shape(Car1, u_shaped)",
        "% A train is eastbound if the train has a car and the car is long.",
        "Covers: 3 positives, 5 negatives",
        "eastbound(west6) is not covered",
        "No faults were found.",
        "Cross-validation: 2 folds",
    ):
        assert expected in printed
    assert "closed(Car)" in (tmp_path / "report.html").read_text()
    assert api.predict("theory.pl", EXAMPLES / "trains").confusion.accuracy == 1
    assert swipl("clause(eastbound(_), (_, short(_), closed(_)))", "theory.pl").returncode == 0


def test_rules_are_tried_accepted_replaced_and_undone():
    with api.load(EXAMPLES / "trains") as session:
        session.accept("eastbound(T) :- has_car(T, C), shape(C, hexagon)")
        trial = session.test(SHORT_AND_CLOSED)
        assert len(trial.covered.positives) == 5
        assert trial.added == ([f"eastbound(east{n})" for n in (1, 2, 4, 5)], [])
        assert (trial.before.train.tp, trial.after.train.tp, len(session.rules)) == (1, 5, 1)
        session.accept(trial)
        with pytest.raises(InputError, match="already"):
            session.accept(SHORT_AND_CLOSED)
        session.replace(1, "eastbound(east1) :- !, fail.")
        assert session.covered()[:2] == [False, True]
        session.learn()
        session.undo()
        assert len(session.rules) == 2


@pytest.mark.parametrize("search", ["optimal", "refine", "exhaustive"])
def test_a_search_counts_only_uncovered_positives(tmp_path, search):
    background = ":- modeh(1, t(+x)).\n:- modeb(1, a(+x)).\n:- modeb(1, b(+x)).\n"
    background += ":- modeb(1, c(+x)).\n" + facts(f"a(p{i})" for i in range(8))
    background += facts(f"b(p{i})" for i in range(1, 9)) + facts(f"c(p{i})" for i in range(8, 13))
    task = write_task(tmp_path, background, [f"t(p{i})" for i in range(13)], ["t(n)"])
    with api.load(task) as session:
        if search != "exhaustive":
            assert session.search("p8", search=search).rules[0].text == "t(X) :- b(X)."
        session.accept("t(X) :- a(X).")
        assert session.search("t(p8)", search=search).rules[0].text == "t(X) :- c(X)."
        with pytest.raises(InputError, match="negative"):
            session.search(14)


def test_a_search_finds_a_recursive_rule_beside_its_base_case():
    printed = shell(EXAMPLES / "family", "search 1\naccept\nsearch 3\naccept\n").stdout
    assert "Theory: 2 rules, accuracy 100.0%, cost 5" in printed


def test_tabling_ends_with_the_rules_that_asked_for_it():
    rules = "ancestor(X, Y) :- ancestor(X, Z), parent(Z, Y).\nancestor(X, Y) :- parent(X, Y)."
    with api.load(EXAMPLES / "family") as session:
        session.accept(f":- table ancestor/2.\n{rules}")
        assert session.assess().train.accuracy == 1
        assert ":- table ancestor/2." in session.theory.text
        session.undo()
        assert session.query("predicate_property(ancestor(_, _), tabled)").answers == []


def test_a_popper_task_without_directions(tmp_path):
    bias = "head_pred(f, 1).\nbody_pred(has, 2).\nbody_pred(red, 1).\n"
    background = facts(f"has(e{i}, x{i})" for i in range(6)) + facts(["red(x0)", "red(x1)"])
    task = write_popper(tmp_path / "task", bias, background, ["f(e0)", "f(e1)"], ["f(e2)"])
    with api.load(task) as session:
        assert session.facts("e0") == ["has(e0, x0)", "red(x0)"]
        assert session.bottom(1) == ["f(X1) :-\n    has(X1, X2),\n    red(X2)."]
        assert session.search(1).after.train.accuracy == 1


def test_a_progol_task(tmp_path):
    (tmp_path / "t.pl").write_text(
        ":- modeh(1, t(+thing))?\n:- modeb(1, red(+thing))?\n:- t(b).\n"
        + facts(f"{name}(r{i})" for name in ("red", "t") for i in range(5))
    )
    printed = shell("t.pl", "show t(r0)\nsearch r0\naccept\n").stdout
    assert "red(r0)." in printed
    assert "Theory: 1 rule, accuracy 100.0%" in printed


def test_a_table_with_classes_names_rows_as_written(tmp_path, monkeypatch):
    kinds = {"red": "[bold]", "green": "b", "blue": "c"}
    rows = [f"{30 - n:03},{colour},{kinds[colour]}" for n, colour in enumerate([*kinds] * 6)]
    (tmp_path / "rows.csv").write_text("\n".join(["id,colour,kind", *rows]))
    monkeypatch.setenv("EDITOR", appending_editor(tmp_path, "warm(X) :- colour(X, red).\n"))
    script = "facts 029\nexamples b\nsearch 030\naccept\nexplain #1\nbackground rules.pl\nsave s\n"
    printed = shell("rows.csv", script, "--target", "kind", "--key", "id").stdout
    assert "#2, kind('029', b), is b" in printed
    assert printed.count("uncovered  kind(") == 6
    assert "kind('030', '[bold]') is covered" in printed
    assert "X = '030'" in shell("s", "?- warm(X), kind(X, '[bold]').\n").stdout


def test_a_query_sees_the_theory_and_leaves_no_change(colours):
    with api.load(colours) as session:
        session.accept(RED)
        found = session.query("t(X), Y = f(X, _, Z), _Hidden = 1.", limit=2)
        assert found.answers == [{"X": f"r{i}", "Y": f"f(r{i}, _G1, Z)"} for i in range(2)]
        assert (found.end, found.was_undone) == ("limit", False)
        changes = "maplist(assertz, [red(b0)]), t(b0), op(700, xfx, likes)"
        assert session.query(changes).answers == [{}]
        assert session.query("red(b0) ; current_op(_, _, likes)").answers == []
        assert session.test(RED).covered.negatives == []
        assert "halt" in session.query("halt").error
        assert "oops" in session.query("throw(oops)").error
        found = session.query("X = 1 ; repeat, fail", timeout=0.3)
        assert (found.answers, found.end) == ([{"X": "1"}], "timeout")


def test_editing_the_background_leaves_nothing_stale(colours, tmp_path, monkeypatch):
    monkeypatch.setenv("EDITOR", appending_editor(tmp_path, "red(b0).\n"))
    script = f"search 1\naccept\n{RED}\nbackground\n{RED}\ndrop 1\nsearch 1\nset noise 1\nlearn\n"
    before, after = shell(colours, script).stdout.split("Theory: 1 rule, accuracy 90.0%", 1)
    assert "Covers: 5 positives, 0 negatives" in before
    assert "Covers: 5 positives, 1 negative" in after
    assert "No clause for t(r0)" in after
    assert "% 5 positives, 1 negative" in after.split("No clause")[1]


def test_a_failed_reload_keeps_the_task_and_broken_rules_can_be_removed(colours):
    text = (colours / "t.b").read_text()
    with api.load(colours) as session:
        session.accept(f"{RED}\nt(X) :- red(X), red(_).")
        (colours / "t.b").write_text(text + "red(b0")
        with pytest.raises(InputError, match="syntax"):
            session.reload(noise=3)
        assert (session.assess().train.accuracy, session.current().settings.noise) == (1, 0)
        (colours / "t.b").write_text(text.replace("red(", "pink("))
        session.reload()
        assert session.recount() is None
        session.save("s.json")
        session.replace(1, "t(X) :- pink(X).")
        session.remove(2)
        assert session.assess().clauses == ["t(Thing) :- pink(Thing)."]
    done = shell("s.json", f"theory\n{RED}\n", status=2)
    assert "% Rule 2" in done.stdout
    assert "<stdin>:2: error[undefined-predicate]: rule 1: " in done.stderr


def test_a_saved_session_resumes_after_a_move(tmp_path):
    (tmp_path / "old").mkdir()
    colour_task(tmp_path / "old" / "task")
    shell("old/task", f"set noise 2\naccept {RED}\ndrop 1\nsave old/s.json\n", "--noisy")
    shutil.move("old", "new")
    done = shell("new/s.json", "undo\nsettings\nsave\n")
    assert "Theory: 1 rule, accuracy 100.0%" in done.stdout
    assert "noisy true" in done.stdout
    assert "changed-file" not in done.stderr
    with (tmp_path / "new/task/t.n").open("a") as file:
        file.write("t(b9).\n")
    assert "t.n: warning[changed-file]" in shell("new/s.json", "").stderr
    with api.resume("new/s.json") as session:
        assert (session.current().settings.noise, len(session.rules)) == (2, 1)


def test_a_damaged_or_newer_session_is_refused(colours, tmp_path):
    shell(colours, "save s.json\n")
    text = (tmp_path / "s.json").read_text()
    for damaged, expected in (
        (text[:80], "not valid JSON"),
        ("[]", "not a saved session"),
        ({"version": 2}, "newer"),
        ({"history": [{"rules": [1], "directives": []}]}, "`history`"),
        ({"learning": {"search": "best"}}, "'best'"),
    ):
        whole = damaged if isinstance(damaged, str) else json.dumps(json.loads(text) | damaged)
        (tmp_path / "s.json").write_text(whole)
        assert expected in shell("s.json", "", status=2).stderr


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("t(X) :-\n  red(X) red(X).", "script:4:9: error[syntax]"),
        ("test t(X) :- blue(X).", "script:3: error[undefined-predicate]"),
        ("thoery", "did you mean `theory`?"),
        ("facts 11", "a number from 1 to 10"),
        ("drop 2", "there is no rule 2"),
        ("edit 1 end_of_file.", "cannot be read as rules"),
        ("edit 1", "cannot run the editor"),
        ("learn --fast", "no such option"),
        ("set noize 1", "did you mean `noise`?"),
        ("set =", "write `set NAME VALUE`"),
        ("test :- halt. t(_).", "error[bad-directive]"),
        ("?- X is foo + 1.", "error[query]"),
        ("save task/t.b", "not overwritten"),
        ("write task/t.f", "not overwritten"),
    ],
)
def test_an_error_names_its_line(colours, tmp_path, monkeypatch, command, expected):
    monkeypatch.setenv("EDITOR", "no-such-editor; true")
    (tmp_path / "script").write_text(f"accept {RED}\n\n{command}\nwrite late.pl\n")
    errors = shell(colours, "", "--script", "script", status=2).stderr
    assert expected in errors
    assert "script:3" in errors or "script:4" in expected
    assert not (tmp_path / "late.pl").exists()


def test_terms_end_where_prolog_ends_them():
    terms = [
        "a('. ', \"x. y\", 'it''s. ').",
        "b(0'., 0''', 1.5) :- X =.. Y /* . */ .",
        r"c('\x41\').",
    ]
    found = split_terms("% a. b\n" + "\n".join(terms) + " d('. ")
    assert [term.text for term in found] == [*terms, "d('. "]
    assert [(term.line, term.is_closed) for term in found[-2:]] == [(4, True), (4, False)]


class Terminal:
    def __init__(self, task, state):
        self._own, other = pty.openpty()
        environment = {"TERM": "xterm", "NO_COLOR": "1", "PROMPT_TOOLKIT_NO_CPR": "1"}
        environment |= {"XDG_STATE_HOME": str(state)}
        as_leader = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
        self.process = subprocess.Popen(
            [sys.executable, "-c", as_leader, *COMMAND, "shell", str(task), "--trust"],
            stdin=other,
            env=os.environ | environment,
        )
        os.close(other)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._own)

    def type(self, keys, *expected):
        """Then wait for each expected text in turn."""
        os.write(self._own, keys.encode())
        screen, deadline = b"", time.monotonic() + 60
        for text in expected:
            while text.encode() not in screen:
                assert time.monotonic() < deadline, screen
                if select.select([self._own], [], [], 0.1)[0]:
                    screen += os.read(self._own, 1 << 16)
            screen = screen.split(text.encode(), 1)[1]


def test_at_a_terminal_nothing_but_leaving_ends_the_shell(tmp_path):
    prompt, up, interrupt, end = "ilp>", "\x1b[A", "\x03", "\x04"
    with Terminal(EXAMPLES / "trains", tmp_path) as terminal:
        terminal.type("", prompt)
        for start, rest in (
            ("set clausel", "ength"),
            ("facts eastbound(west1", "0)"),
            ("bot", "tom"),
        ):
            terminal.type(start, start[-1])
            terminal.type("\t", rest)
            terminal.type(interrupt, "\n", prompt)
        terminal.type("eastbound(T) :-\rhas_c\t", "ar")
        terminal.type("(T, C), short(C).\r", "5 positives, 5 negatives", prompt)
        terminal.type("accept\r", "1 rule", prompt)
        terminal.type("edit 1\r", "short(Car).")
        terminal.type("\x7f, closed(Car).\r", "100.0%", prompt)
        terminal.type("?- X is 6 * 7, writeln(X), flush_output, repeat, fail.\r", "42\r\n")
        terminal.type(interrupt, "Interrupted.", prompt)
        terminal.type("?- halt.\r", "error[query]", prompt)
        die = "?- current_prolog_flag(pid, P), process_kill(P, kill), sleep(9).\r"
        terminal.type(die, "error[prolog-died]", prompt)
        terminal.type(end, "anyway?")
        terminal.type("n\r", prompt)
        terminal.type("theory\r", "closed(Car)", "100.0%", prompt)
        terminal.type("quit\r", "anyway?")
        terminal.type("y\r", "\n")
        assert terminal.process.wait(30) == 0
    with Terminal(EXAMPLES / "trains", tmp_path) as terminal:
        terminal.type("", prompt)
        terminal.type(up, "quit")
        terminal.type(up, "theory")
    assert "+has_car(T, C), short(C)." in (tmp_path / "ilpbridge" / "history").read_text()
