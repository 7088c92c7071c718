import pytest

from tests.support import QuickProject


@pytest.fixture
def quick(tmp_path):
    return QuickProject(tmp_path)
