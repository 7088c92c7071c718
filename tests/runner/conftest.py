import sys

import pytest

from tests.support import Project, QuickProject

# These leave an audit hook or a thread behind, or end the process.
_NEED_A_PROCESS = {"-j", "--test-timeout"}


class ThriftyProject(Project):
    """Runs a `dshlite` command in this process where that gives the same result."""

    def dshlite(self, *words, **env):
        if _NEED_A_PROCESS.intersection(words):
            return super().dshlite(*words, **env)
        loaded = set(sys.modules)
        try:
            return QuickProject(self.folder).dshlite(*words, **env)
        finally:
            own = {path.stem for path in self.folder.rglob("*")}
            for name in sys.modules.keys() - loaded:
                if name.partition(".")[0] in own:
                    del sys.modules[name]


@pytest.fixture
def project(tmp_path):
    return ThriftyProject(tmp_path)
