"""Let `pytest -m` select by `@tag`, with no setting. Loaded only once pytest is."""

from __future__ import annotations

import re
import sys
import traceback
from collections.abc import Iterator
from typing import Any

import pytest
from _pytest.config import Config  # public only since pytest 7

from .attributes import tags_on

_PLUGIN_NAME = "dshlite-tags"
_MARKER_NAME = r"[^\W_][\w.+/-]*"  # what both pytest's settings and -m can spell


def running_config() -> Any:
    """pytest's settings, if it is what runs this code.

    They are found on the stack, so that a copied folder needs no entry point to be a plugin.
    """
    for frame, _ in traceback.walk_stack(sys._getframe()):
        is_pytests = frame.f_globals.get("__name__", "").startswith("_pytest.")
        if is_pytests and isinstance(frame.f_locals.get("config"), Config):
            return frame.f_locals["config"]
    return None


def show_tags() -> None:
    config = running_config()
    if config and not config.pluginmanager.has_plugin(_PLUGIN_NAME):
        config.pluginmanager.register(_TagsAsMarkers(), _PLUGIN_NAME)


def tags_of_item(item: Any) -> set[str]:
    return tags_on(getattr(item, "cls", None), getattr(item, "function", None))


class _TagsAsMarkers:
    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> Iterator[None]:
        """A tag is a marker only while -m selects, so that `skip` or `flaky` stays a mere label."""
        tagged = {item: _marker_names(item) for item in items} if config.option.markexpr else {}
        for name in sorted(set().union(*tagged.values())):
            config.addinivalue_line("markers", f"{name}: a tag of dshlite's")
        lent = []
        for item, names in tagged.items():
            for name in names:
                marker = getattr(pytest.mark, name).mark
                item.own_markers.append(marker)
                lent.append((item, marker))
        yield
        for item, marker in lent:
            item.own_markers[:] = [own for own in item.own_markers if own is not marker]


def _marker_names(item: Any) -> set[str]:
    return {name for name in tags_of_item(item) if re.fullmatch(_MARKER_NAME, name)}
