"""The pytest plugin. Every pytest run loads it, so it imports the rest only when that is used."""

from __future__ import annotations

import os
import re
import sys
import traceback
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pytest
from _pytest.config import Config  # public only since pytest 7

if TYPE_CHECKING:
    from .mixin import SemanticAssertionsMixin

# The options of `dshlite run` that pytest takes too, each with its value if it has one.
_OPTIONS = {
    "record": ("DIR", "store the model's replies"),
    "missing-only": (None, "while recording, call only for what is not recorded"),
    "prune": (None, "while recording, delete the recordings that are no longer used"),
    "ignore": ("now|uuid|PATTERN", "while recording, what may differ when a prompt is played"),
    "offline": ("DIR_OR_TRACE", "use stored replies, and call no model"),
    "record-host": ("HOST[:PORT]", "while recording, store every request to it"),
    "allow-host": ("HOST[:PORT]", "never record, play or refuse a request to it"),
    "token-budget": ("N", "start no call once N tokens are spent"),
    "second-opinion": (None, "let a judge settle what words cannot"),
    "no-capture": (None, "leave the app's own model calls out of the trace"),
    "trace": ("FILE", "append the trace here"),
    "json": ("FILE", "write a JSON report"),
    "junit": ("FILE", "write JUnit XML"),
    "html": ("FILE", "write a self-contained page"),
    "markdown": ("FILE", "write a summary for a pull request"),
    "baseline": ("FILE", "flag the tests outside their usual spread"),
}
_VARIABLES = ("DSH_TRACE", "DSH_RECORD", "DSH_OFFLINE")
_RUN = "dshlite-run"  # the name of the plugin that does the work
_MARKER_NAME = r"[^\W_][\w.+/-]*"  # what both pytest's settings and -m can spell


@pytest.fixture
def dsh() -> SemanticAssertionsMixin:
    """dshlite's assertions, and `llm`, for a test function."""
    from .mixin import SemanticAssertionsMixin

    return SemanticAssertionsMixin()


def pytest_addoption(parser: Any) -> None:
    group = parser.getgroup("dshlite", "model calls and their reports (dshlite)")
    for name, (value, purpose) in _OPTIONS.items():
        kind = {"action": "append", "metavar": value} if value else {"action": "store_true"}
        group.addoption(f"--dsh-{name}", help=purpose, **kind)


def pytest_load_initial_conftests(early_config: Any) -> None:
    """Start before any conftest.py, which may import an app that needs a key or calls a model."""
    # pytest would compile every module of a plugin's package anew, to rewrite its asserts.
    getattr(early_config.pluginmanager.rewrite_hook, "_must_rewrite", set()).discard(__package__)
    _start_if_asked(early_config, _given(early_config.known_args_namespace))


@pytest.hookimpl(trylast=True)
def pytest_configure(config: Any) -> None:
    run = config.pluginmanager.get_plugin(_RUN)
    if _given(config.option) != (run.words if run else []):
        raise pytest.UsageError(
            f"dshlite was loaded too late to apply its options; add `-p {__name__}` to the "
            "command, or to addopts"
        )
    _start_if_asked(config, _given(config.option))  # a conftest.py may have set a variable


@pytest.hookimpl(tryfirst=True)
def pytest_collection_finish(session: Any) -> None:
    _start_if_asked(session.config, _given(session.config.option))  # and so may a test module


def _given(options: Any) -> list[str]:
    """The options that were given, as `dshlite run` would get them."""
    words = []
    for name in _OPTIONS:
        values = getattr(options, f"dsh_{name.replace('-', '_')}", None) or []
        words += [f"--{name}"] if values is True else [f"--{name}={value}" for value in values]
    return list(dict.fromkeys(words))  # pytest reads its early options twice


def _start_if_asked(config: Any, words: list[str]) -> None:
    """Start the run, or start it anew if its settings have changed."""
    variables = {name: os.environ[name] for name in _VARIABLES if os.environ.get(name)}
    earlier = config.pluginmanager.get_plugin(_RUN)
    if earlier and earlier.words == words and variables.items() <= earlier.variables.items():
        return
    if earlier:
        earlier.withdraw()
    if words or variables:
        from .cli.under_pytest import PytestRun

        config.pluginmanager.register(PytestRun(config, words, variables), _RUN)


def join_running_pytest() -> bool:
    """Register this plugin if pytest is running, as a copied folder has no entry point to do so.

    `import dshlite` calls this. It returns whether the plugin has the run in hand.
    """
    frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
    modules = [str(frame.f_globals.get("__name__")) for frame in frames]
    pytests = (frame for frame, module in zip(frames, modules) if module.startswith("_pytest."))
    values = (value for frame in pytests for value in frame.f_locals.values())
    config = next((value for value in values if isinstance(value, Config)), None)
    if config is None or config.pluginmanager.is_blocked(__name__):
        return False
    is_being_registered = any(
        frame.f_locals.get("name") == __name__
        for frame, module in zip(frames, modules)
        if "importlib" in module
    )
    if not (is_being_registered or config.pluginmanager.has_plugin(__name__)):
        config.pluginmanager.register(sys.modules[__name__], __name__)
        _start_if_asked(config, [])
    return True


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> Iterator[None]:
    """A tag is a marker only while -m selects, so that `skip` or `flaky` stays a mere label."""
    may_have_tags = config.option.markexpr and f"{__package__}.marks" in sys.modules
    tagged = {item: _marker_names(item) for item in items} if may_have_tags else {}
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
    from .marks import tags_of_item

    return {name for name in tags_of_item(item) if re.fullmatch(_MARKER_NAME, name)}
