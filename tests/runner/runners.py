"""Run one project under each runner."""

import pytest

_MANAGE = """
    import sys, django.conf, django.core.management
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": "db"}
    django.conf.settings.configure(DATABASES={"default": database})
    if __name__ == "__main__":
        django.core.management.execute_from_command_line(sys.argv)
"""
RUNNERS = {
    "dshlite": "-m dshlite run",
    "threads": "-m dshlite run -j 4",
    "unittest": "-m unittest",
    "pytest": "-m pytest",
    "xdist": "-m pytest -p xdist -n 1",
    "django": "manage.py test",
}


def run_under(runner, project, *words, **env):
    if runner in ("django", "xdist"):
        pytest.importorskip(runner)
    project.write("manage.py", _MANAGE)
    return project.python(*RUNNERS[runner].split(), *words, **env)
