import os
from pathlib import Path

import pytest

from ilpbridge import jobs
from ilpbridge.clock import Clock
from ilpbridge.cover.jit import load_kernels

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_configure():
    load_kernels(lambda: None, Clock())


@pytest.fixture(autouse=True)
def keeping_every_job(monkeypatch):
    """So that each kind of outcome is written as a checkpoint by some test."""
    monkeypatch.setattr(jobs, "SECONDS_BEFORE_KEEPING", 0)


@pytest.fixture
def data():
    if not SHARED.is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"{SHARED} is missing")
        pytest.skip("needs the public data sets in ../shared")
    return SHARED / "data"
