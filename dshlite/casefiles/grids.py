"""What CSV files and workbooks share: a header among the first rows, and a name for each column."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ..errors import ConfigError

Rows = Iterator[tuple[str, dict[str, Any]]]  # where each row is, and its cells
IsField = Callable[[str], bool]

MOST_TITLE_ROWS = 30


class HeaderFit(NamedTuple):
    """How much a row looks like the header. The greatest is taken."""

    known_names: int
    has_several_cells: bool
    earliness: int


def header_fit(cells: Sequence[str], index: int, is_field: IsField) -> HeaderFit:
    distinct = set(cells)
    return HeaderFit(sum(map(is_field, distinct)), len(distinct) > 1, -index)


def is_filled(cells: Sequence[str]) -> bool:
    return any(map(str.strip, cells))


def column_names(header: Sequence[str], source: str) -> list[str]:
    names = [name.strip() or f"column {number}" for number, name in enumerate(header, 1)]
    seen = set()
    for name in names:
        if name in seen:
            raise ConfigError(
                f"{source}: two columns are called {name!r}; merge them or rename one"
            )
        seen.add(name)
    return names


def no_rows(source: str) -> ConfigError:
    return ConfigError(f"{source} is empty; add a header row, then one row for each case")
