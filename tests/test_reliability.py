"""A little of each long test in docs/reliability.md, and the faults that those have found."""

import gc
import os
import subprocess
import sys

import pytest
from fuzz import fuzz
from helpers import COMMAND, ROOT, colour_task, write_popper
from many_fits import fit, held
from samples import ACE

import ilpbridge
from ilpbridge.solvers import bias
from ilpbridge.task.tables.read import read_table

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def test_damaged_files_give_results_or_clear_errors(tmp_path):
    faults = []
    counts = fuzz(range(300), tmp_path, on_fault=faults.append)
    assert not faults
    assert counts["FASTA", "result"] and counts["FASTA", "refused"]


@on_linux
def test_a_few_fault_trials():
    script = [sys.executable, ROOT / "tests" / "fault_trials.py"]
    done = subprocess.run(
        [*script, "3", "2263", "ctrl-c", "kill-main", "full-disk"],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
    )
    assert done.returncode == 0, done.stdout + done.stderr


@on_linux
def test_a_fit_leaves_nothing_open_for_the_collector():
    fit(0)
    gc.collect()
    gc.disable()
    try:
        before = held()
        fit(0), fit(3)
        after = held()
    finally:
        gc.enable()
    assert [after[x] - before[x] for x in ("Open files", "Threads", "Processes")] == [0, 0, 0]


@on_linux
def test_a_full_disk_for_the_results_is_an_error():
    with open("/dev/full", "w") as full:
        command = [*COMMAND, "check", ROOT / "examples" / "trains"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr[:14]) == (1, "error[no-room]")
    assert "Exception" not in done.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('% café\np("é").\nbody_pred(“p”,1).', r"bias\.pl:3:11: .* unexpected character"),
        ("p(a).\0 q(b).", "unexpected character"),
        ("n(0). n(N+1) :- n(N).", "over 1,000 facts"),
    ],
)
def test_a_bias_cannot_end_or_hang_the_process(tmp_path, monkeypatch, text, expected):
    monkeypatch.setattr(bias, "MAX_RULES", 1000)
    with pytest.raises(ilpbridge.IlpError, match=expected):
        bias.UserProgram(write_popper(tmp_path, text, "", [], []) / "bias.pl").ground()


@pytest.mark.parametrize(
    "about", ['{"otherwise": [0.5, {}]}', '{"otherwise": [0, 0]}', '{"classes": 1}', "[" * 5000]
)
def test_a_theorys_damaged_comment_is_refused(about):
    with pytest.raises(ilpbridge.IlpError, match="damaged"):
        ilpbridge.Theory(f"% For prediction: {about}").about  # noqa: B018


def test_odd_atoms_are_refused(tmp_path):
    with ilpbridge.load(colour_task(tmp_path)) as session:
        with pytest.raises(ilpbridge.IlpError, match="empty brackets"):
            session.test("t() :- red(a).")
        for rule in ("[](A) :- red(A).", "t(A) :- red(A), A:2.5."):
            with pytest.raises(ilpbridge.IlpError, match="cannot be a rule"):
                session.test(rule)
        with pytest.raises(ilpbridge.IlpError, match="is not an atom"):
            session.explain("t\0(\0a\0)\0")


@pytest.mark.parametrize(("width", "height"), [(100_000, 1), (50_000, 5000)])
def test_a_table_that_is_too_wide_is_refused(tmp_path, width, height):
    (tmp_path / "t.csv").write_text("a," * width + "\n1" * height)
    with pytest.raises(ilpbridge.IlpError, match="table-too-large"):
        read_table(tmp_path / "t.csv", print)


def test_a_mode_whose_type_gets_no_values_is_named(tmp_path):
    for name, text in ACE.items():
        (tmp_path / name).write_text(text.replace("rmode(2: (has(-P, #[a, b]))).", ""))
    with ilpbridge.load(tmp_path) as session:
        assert "never-succeeds" in [each.code for each in session.check()]
