"""Offline, SDKs still want a key to exist. Give them a dummy where the user has none.

`traffic` answers any request that carries the dummy, so it never leaves the process.
"""

from __future__ import annotations

import os
import re
import sys
from _thread import allocate_lock
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..trace.patches import Patches
from .importing import ImportWatcher

DUMMY = "sk-dummy-of-an-offline-dshlite-run-0000"

_GOOGLE_KEYS = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_GOOGLE_CLOUD = ("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_ENTERPRISE")
_AZURE_LOGIN = ("AZURE_OPENAI_AD_TOKEN", "AZURE_AD_TOKEN")
_ANTHROPIC_LOGIN = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "ANTHROPIC_FEDERATION_RULE_ID")
# Each variable that gets a dummy, and the signs of other credentials that it would displace.
_RIVALS: dict[str, tuple[str, ...]] = {
    "OPENAI_API_KEY": (),
    "AZURE_OPENAI_API_KEY": (*_AZURE_LOGIN, "AZURE_API_KEY"),
    "AZURE_API_KEY": (*_AZURE_LOGIN, "AZURE_OPENAI_API_KEY"),
    "ANTHROPIC_API_KEY": _ANTHROPIC_LOGIN,
    "GEMINI_API_KEY": (*_GOOGLE_KEYS, *_GOOGLE_CLOUD),
    "GOOGLE_API_KEY": (*_GOOGLE_KEYS, *_GOOGLE_CLOUD),
    "DASHSCOPE_API_KEY": (),
    "DEEPSEEK_API_KEY": (),
    "GROQ_API_KEY": (),
    "MISTRAL_API_KEY": (),
    "MOONSHOT_API_KEY": (),
    "OPENROUTER_API_KEY": (),
    "TOGETHER_API_KEY": (),
    "XAI_API_KEY": (),
}
_DOTENV_ENTRY = r"(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*['\"]?[^\s'\"#]"

_patches = Patches()
_supplying = allocate_lock()


@contextmanager
def supplied() -> Iterator[None]:
    """Supply dummies while the block lasts, unless an enclosing one does."""
    if not _supplying.acquire(blocking=False):
        yield
        return
    before = {variable: os.environ.get(variable) for variable in _variables_without_a_key()}
    for variable in before:
        os.environ[variable] = DUMMY
    stop_inheritance()
    watcher = ImportWatcher(_ADAPTERS, lambda name: _ADAPTERS[name](sys.modules[name]))
    try:
        watcher.start()
        yield
    finally:
        watcher.stop()
        _patches.undo()
        for variable, value in before.items():
            _take_back(variable, value)
        _supplying.release()


def stop_inheritance() -> None:
    """Leave the dummies in `os.environ` only: no hook guards a child that is not Python."""
    for variable in _RIVALS:
        if os.environ.get(variable) == DUMMY:
            os.unsetenv(variable)


def _take_back(variable: str, earlier: str | None) -> None:
    if os.environ.get(variable) != DUMMY:
        return
    if earlier is None:
        del os.environ[variable]
    else:
        os.environ[variable] = earlier


def _variables_without_a_key() -> list[str]:
    given = _given_variables()
    if _has_anthropic_profile():
        given.add("ANTHROPIC_PROFILE")
    return [name for name, rivals in _RIVALS.items() if given.isdisjoint((name, *rivals))]


def _given_variables() -> set[str]:
    """Those with a value, also in a `.env` file: its loaders yield to the environment."""
    given = {name for name, value in os.environ.items() if value and value != DUMMY}
    folder = os.getcwd()
    while not os.path.isfile(os.path.join(folder, ".env")):
        if folder == os.path.dirname(folder):
            return given
        folder = os.path.dirname(folder)
    try:
        with open(os.path.join(folder, ".env"), encoding="utf-8-sig", errors="replace") as file:
            return given.union(re.findall(_DOTENV_ENTRY, file.read()))
    except OSError:  # then the app cannot read it either
        return given


def _has_anthropic_profile() -> bool:
    settings = os.environ.get("APPDATA") or os.path.expanduser("~/.config")
    folder = os.environ.get("ANTHROPIC_CONFIG_DIR") or os.path.join(settings, "anthropic")
    return os.path.isdir(os.path.join(folder, "configs"))


def _end_aws_search_with_a_dummy(credentials: Any) -> None:
    """A dummy in AWS's variables would beat profiles and roles, so it comes after them all."""

    def wrap(load_credentials: Any) -> Any:
        return lambda resolver: load_credentials(resolver) or credentials.Credentials(DUMMY, DUMMY)

    _patches.wrap(credentials.CredentialResolver, "load_credentials", wrap)


def _choose_between_openai_and_azure(openai: Any) -> None:
    """`openai.chat…`, called with no client, raises if it finds a key for each of them."""
    keys = [os.environ.get(name) for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY")]
    if DUMMY in keys and getattr(openai, "api_type", "") is None:
        signs_of_azure = {"AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", *_AZURE_LOGIN}
        openai.api_type = "azure" if signs_of_azure & _given_variables() else "openai"


_ADAPTERS = {
    "botocore.credentials": _end_aws_search_with_a_dummy,
    "openai": _choose_between_openai_and_azure,
}
