import json
import os
import signal
import subprocess

import pytest
from helpers import COMMAND, ROOT, cli, cli_json, colour_task, swipl


@pytest.mark.parametrize("example", ["trains", "family", "proteins"])
def test_each_demo_learns(example):
    assert cli_json("demo", example)["train"]["accuracy"] >= 0.99


def test_the_readme_shows_real_output():
    shown = (ROOT / "README.md").read_text().split("```text\n")[1].split("```")[0]
    report = "\n".join(line.rstrip() for line in cli("demo").stdout.splitlines())
    assert shown.strip() in report


def test_json_has_its_promised_keys(tmp_path):
    result = cli_json("learn", colour_task(tmp_path))
    assert result["clauses"] == ["t(Thing) :- red(Thing)."]
    assert (result["size"], result["status"]) == (2, "optimal")
    assert result["train"] == {"accuracy": 1, "tp": 5, "fp": 0, "fn": 0, "tn": 5}
    assert result["seconds"].keys() == {"load", "learn"}


@pytest.mark.parametrize("given", ["held", "held.f", "marked.pl", "wrapped.pl"])
def test_test_examples_are_scored_and_do_not_train(tmp_path, given):
    task = colour_task(tmp_path / "task", "red(x). red(y).")
    (tmp_path / "held.f").write_text("t(x).\nt(z).\n")
    (tmp_path / "held.n").write_text("t(y).\n")
    (tmp_path / "marked.pl").write_text("t(x).\nt(z).\n:- t(y).\n")
    (tmp_path / "wrapped.pl").write_text("pos(t(x)).\npos(t(z)).\nneg(t(y)).\n")
    result = cli_json("learn", task, "--test", tmp_path / given)
    assert result["clauses"] == ["t(Thing) :- red(Thing)."]
    assert [result["test"][cell] for cell in ("tp", "fp", "fn", "tn")] == [1, 1, 1, 0]


def test_plain_swipl_loads_the_theory_in_either_order(tmp_path):
    background = tmp_path / "knowledge.pl"
    background.write_text(":- op(700, xfx, is_a).\nX is_a 'a rose' :- atom_concat(r, _, X).\n")
    extra = ":- [knowledge].\n:- modeb(1, +thing is_a #kind).\n:- determination(t/1, (is_a)/2)."
    theory = tmp_path / "theory.pl"
    assert cli("learn", colour_task(tmp_path, extra), "-o", theory).returncode == 0
    for files in ((background, theory), (theory, background)):
        done = swipl("t(r1), \\+ t(b1)", *files)
        assert (done.returncode, done.stderr) == (0, "")


def test_output_never_replaces_an_input(tmp_path):
    background = colour_task(tmp_path) / "t.b"
    before = background.read_text()
    assert cli("learn", tmp_path, "-o", background).returncode == 2
    assert background.read_text() == before


@pytest.mark.parametrize(
    "options",
    [["--set", "nosie=1"], ["--set", "noise"], ["--set", "i=-1"], ["--test", "no"], ["-o", "no/x"]],
)
def test_bad_options_exit_with_2(tmp_path, options):
    done = cli("learn", colour_task(tmp_path), *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert "help: " in done.stderr


def start_endless_run(folder):
    """Returns once Prolog is in a loop, with its process id."""
    loop = """
        :- modeb(1, spin(+thing)). :- set(inferences, inf).
        spin(_) :- current_prolog_flag(pid, Pid), format("pid ~d~n", Pid), flush_output,
                   repeat, fail.
    """
    command = [*COMMAND, "learn", str(colour_task(folder, loop)), "--json"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    return process, int(next(line for line in process.stderr if line.startswith("pid ")).split()[1])


def test_ctrl_c_reports_and_exits_with_130(tmp_path):
    process, _ = start_endless_run(tmp_path)
    process.send_signal(signal.SIGINT)
    output, _ = process.communicate(timeout=60)
    assert (process.returncode, json.loads(output)["status"]) == (130, "interrupted")


def test_prolog_does_not_outlive_a_killed_parent(tmp_path):
    process, _ = start_endless_run(tmp_path)
    process.kill()
    process.communicate(timeout=60)  # Prolog holds standard error open for as long as it lives
    assert process.returncode == -signal.SIGKILL


def test_a_killed_prolog_is_reported(tmp_path):
    process, prolog = start_endless_run(tmp_path)
    os.kill(prolog, signal.SIGKILL)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 1 and "prolog-died" in errors


def test_a_timeout_keeps_the_best_theory_so_far(data):
    result = cli_json(
        "learn", data / "aleph" / "carcinogenesis", "--set", "effort=1000", "--timeout", 4
    )
    assert result["status"] == "timeout" and result["clauses"]
    assert result["lower_bound"] is None


def test_an_empty_theory_fails_in_plain_swipl(tmp_path):
    theory = tmp_path / "theory.pl"
    assert cli_json("learn", colour_task(tmp_path, "red(b0)."), "-o", theory)["clauses"] == []
    assert swipl("\\+ t(r0)", theory).returncode == 0
