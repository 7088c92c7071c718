"""Read case files through `@cases`."""

import json

from dshlite import cases


def rows_of(path, **options):
    class Suite:
        @cases(path, **options)
        def test(self, row):
            return row

    return [test(None) for name, test in vars(Suite).items() if name.startswith("test")]


def load(quick, name, content, **options):
    content = content if isinstance(content, bytes) else content.encode()
    return rows_of(quick.folder / quick.write(name, content), **options)


def read_cell(quick, field, cell):
    (row,) = load(quick, "cell.json", json.dumps([{field: cell}]))
    return row[field]
