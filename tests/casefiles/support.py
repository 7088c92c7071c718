"""Read case files through `@cases`, and run commands without a process of their own."""

import contextlib
import io
import json
import os
import sys

from dshlite import cases
from dshlite.cli import main
from tests.support import Done, Project


def rows_of(path, **options):
    class Suite:
        @cases(path, **options)
        def test(self, row):
            return row

    return [test(None) for name, test in vars(Suite).items() if name.startswith("test")]


def load(project, name, content, **options):
    content = content if isinstance(content, bytes) else content.encode()
    return rows_of(project.folder / project.write(name, content), **options)


def read_cell(project, field, cell):
    (row,) = load(project, "cell.json", json.dumps([{field: cell}]))
    return row[field]


class QuickProject(Project):
    """Runs `dshlite` in this process, which is a hundred times quicker than starting one."""

    def dshlite(self, *words, **env):
        output = io.StringIO()
        with contextlib.ExitStack() as stack:
            stack.enter_context(self._as_a_process(env))
            stack.enter_context(contextlib.redirect_stdout(output))
            stack.enter_context(contextlib.redirect_stderr(output))
            try:
                code = main([str(word) for word in words])
            except SystemExit as refusal:  # from argparse
                code = refusal.code
        return Done(output.getvalue(), code)

    @contextlib.contextmanager
    def _as_a_process(self, env):
        folder, environment, path = os.getcwd(), dict(os.environ), list(sys.path)
        os.chdir(self.folder)
        os.environ.update(env)
        try:
            yield
        finally:
            os.chdir(folder)
            os.environ.clear()
            os.environ.update(environment)
            sys.path[:] = path
            for module in self.folder.glob("*.py"):
                sys.modules.pop(module.stem, None)
