"""Read case files through `@cases`."""

import json

from dshlite import cases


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
