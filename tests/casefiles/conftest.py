import pytest

from tests.support import QuickProject


@pytest.fixture
def project(tmp_path):
    return QuickProject(tmp_path)
