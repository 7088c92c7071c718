import os

import pytest
from hypothesis import settings

from tests.support import Project, QuickProject

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# Read before any test runs: only the tests of a live service may use these.
LIVE_SETTINGS = {name: value for name, value in os.environ.items() if name.startswith("DSH_")}


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in LIVE_SETTINGS:
        monkeypatch.delenv(name)


@pytest.fixture
def project(tmp_path):
    """A user's folder, in which each command is a process of its own."""
    return Project(tmp_path)


@pytest.fixture
def quick(tmp_path):
    """The same folder, for `dshlite` commands that can run inside this process."""
    return QuickProject(tmp_path)
