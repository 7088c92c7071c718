import os
from contextlib import contextmanager
from unittest import mock

import pytest

from dshlite import capture
from tests.capture.service import Service


@pytest.fixture
def service():
    with Service() as running:
        yield running


class Recordings:
    """A `capture()` block that records into a folder, and one that replays it."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def recording(self):
        return self._block("DSH_RECORD")

    def offline(self):
        return self._block("DSH_OFFLINE")

    @contextmanager
    def _block(self, variable):
        with mock.patch.dict(os.environ, {variable: str(self.folder)}), capture() as calls:
            yield calls


@pytest.fixture
def recorded(tmp_path):
    return Recordings(tmp_path / "recordings")
