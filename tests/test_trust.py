"""What a background may do without `--trust`."""

import pytest
from helpers import cli, colour_task, write_popper

import ilpbridge

REFUSED = [
    ("ilp_source:as_ourselves(open(out, write, _))", "write or delete `out`"),
    ("shell('touch made')", "start a process"),
    ("atom_concat(she, ll, P), catch(call(P, 'touch made'), _, true)", "start a process"),
    ("open(pipe('touch made'), read, _)", "start a process"),
    ("see(pipe('touch made'))", "start a process"),
    ("process_create(path(touch), [made], [])", "`process`"),
    ("use_module(library(socket))", "`socket`"),
    ("open_shared_object('./made.so', _)", "foreign library `made`"),
    ("open(made, write, _)", "write or delete `made`"),
    ("open('t.f', update, _, [])", "write or delete `t.f`"),
    ("tell(made)", "write or delete `made`"),
    ("delete_file('t.f')", "write or delete `t.f`"),
    ("rename_file('t.f', made)", "write or delete `t.f`"),
    ("make_directory(made)", "write or delete `made`"),
    ("copy_file('t.f', made)", "write or delete `made`"),
    ("link_file('t.f', made, symbolic)", "write or delete `made`"),
    ("chmod('t.f', +x)", "write or delete `t.f`"),
    ("unwrap_predicate(system:shell/2, ilp_trust)", "remove the guard"),
    ("tmp_file_stream(text, _, _)", "temporary file"),
]


@pytest.mark.parametrize(("goal", "expected"), REFUSED)
def test_a_directive_cannot_reach_outside(tmp_path, goal, expected):
    task = colour_task(tmp_path, f":- {goal}.")
    with pytest.raises(ilpbridge.IlpError, match=expected) as caught:
        ilpbridge.load(task)
    diagnostic = caught.value.diagnostic
    assert (diagnostic.code, diagnostic.place.line) == ("untrusted", 3)
    assert sorted(each.name for each in task.iterdir()) == ["t.b", "t.f", "t.n"]


def test_a_rule_is_stopped_when_it_is_called_unless_it_is_trusted(tmp_path):
    task = colour_task(tmp_path, ":- modeb(1, odd(+thing)).\nodd(_) :- shell('touch made'), fail.")
    done = cli("learn", task)
    assert done.returncode == 2
    assert "t.b:4: error[untrusted]" in done.stderr
    assert not (task / "made").exists()
    assert cli("learn", task, "--trust").returncode == 0
    assert (task / "made").exists()


def test_a_background_may_print_and_read_data_which_counts_as_input(tmp_path):
    (tmp_path / "more.csv").write_text("r0\n")
    goals = (
        "directory_file_path('.', 'more.csv', F), csv_read_file(F, [row(X)]), assertz(first(X)),"
        " tell(user), print(X), told, open('/dev/null', write, S), close(S)"
    )
    with ilpbridge.load(colour_task(tmp_path, f":- {goals}.")) as session:
        assert sorted(each.name for each in session.inputs) == ["more.csv", "t.b", "t.f", "t.n"]
        assert session.learn().clauses == ["t(Thing) :- red(Thing)."]


def test_a_bias_runs_no_script(tmp_path):
    bias = "head_pred(t,1).\nbody_pred(p,1).\n#script (python)\nprint(1)\n#end.\n"
    with pytest.raises(ilpbridge.IlpError, match="python support not available"):
        ilpbridge.load(write_popper(tmp_path, bias, "p(a).", ["t(a)"], ["t(b)"]))
