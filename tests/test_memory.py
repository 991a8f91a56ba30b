"""The budget sizes caches and bounds jobs."""

import resource
import subprocess

import pytest
from helpers import COMMAND, ROOT, cli, cli_json, running

import ilpbridge
from ilpbridge.jobs import count_jobs, map_jobs
from ilpbridge.memory import room

TRAINS = ROOT / "examples" / "trains"


def reserved():
    with running(TRAINS) as run:
        return run.coverage.engine.keys.nbytes + run.coverage.answers.tables.cells.nbytes


def test_caches_shrink_with_the_budget_and_the_theory_stays():
    with ilpbridge.within_memory("512 mb"):
        small = reserved()
    with ilpbridge.within_memory("64G"):
        assert 7 * small < reserved() < 9 * small
    tight, usual = (cli_json("learn", TRAINS, *more) for more in (["--memory", "0.5G"], []))
    assert (tight["clauses"], tight["status"]) == (usual["clauses"], "optimal")


def test_no_more_jobs_run_than_fit(tmp_path):
    with (facts := tmp_path / "facts.pl").open("wb") as file:
        file.truncate(100_000_000)
    with ilpbridge.within_memory("4G"):
        assert (count_jobs(16, 99), count_jobs(16, 99, [facts])) == (8, 2)
    with ilpbridge.within_memory("1G"):
        assert count_jobs(16, 99, [facts]) == 1


def sizing():
    return room


def test_a_job_has_the_budget_of_its_run(monkeypatch):
    def elsewhere(_function, _n_jobs, prepare, items, record):
        with ilpbridge.within_memory("8G"):
            record(0, prepare()(items[0]))

    monkeypatch.setattr("ilpbridge.jobs.run_locally", elsewhere)
    with ilpbridge.within_memory("1G"):
        assert map_jobs(room, sizing, [400], 2, lambda _: None, files=()) == [100]


@pytest.mark.parametrize("size", ["4", "lots", "-1G", "100M"])
def test_a_bad_budget_is_refused(size):
    done = cli("learn", TRAINS, "--memory", size)
    assert done.returncode == 2
    assert f"`--memory` cannot be `{size}`" in done.stderr


def test_a_small_task_is_learned_in_a_gigabyte_of_address_space():
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    done = subprocess.run([*COMMAND, "learn", TRAINS], preexec_fn=limit, capture_output=True)
    assert b"Status: optimal" in done.stdout, done.stderr
