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

from ..trace.patches import ImportWatcher, Patches

DUMMY = "sk-dummy-of-an-offline-dshlite-run-0000"

_GOOGLE_KEYS = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_GOOGLE_CLOUD = ("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_ENTERPRISE")
_AZURE_LOGIN = ("AZURE_OPENAI_AD_TOKEN", "AZURE_AD_TOKEN")
_ANTHROPIC_LOGIN = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "ANTHROPIC_FEDERATION_RULE_ID")
# Each variable that gets a dummy, and the signs of other credentials that it would displace.
_VARIABLES: dict[str, tuple[str, ...]] = {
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

were_given = False  # ever, in this process
_supplying = allocate_lock()


@contextmanager
def supplied() -> Iterator[None]:
    """Supply dummies while the block lasts, unless an enclosing one does."""
    global were_given
    were_given = True
    if not _supplying.acquire(blocking=False):
        yield
        return
    before = {variable: os.environ.get(variable) for variable in _variables_without_a_key()}
    os.environ.update(dict.fromkeys(before, DUMMY))
    stop_inheritance()
    for_aws = {"botocore.credentials": {"CredentialResolver.load_credentials": _ending_in_a_dummy}}
    for_openai = ImportWatcher(["openai"], _choose_between_openai_and_azure)
    try:
        for_openai.start()
        with Patches(for_aws).applied():
            yield
    finally:
        for_openai.stop()
        restore({name: value for name, value in before.items() if os.environ.get(name) == DUMMY})
        _supplying.release()


def stop_inheritance() -> None:
    """Leave the dummies in `os.environ` only: no hook guards a child that is not Python."""
    for variable in _VARIABLES:
        if os.environ.get(variable) == DUMMY:
            os.unsetenv(variable)


def restore(before: dict[str, str | None]) -> None:
    """Give these variables their earlier values, and empty `before`. None stands for no value."""
    while before:
        name, value = before.popitem()
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _variables_without_a_key() -> list[str]:
    given = _given_variables()
    settings = os.environ.get("APPDATA") or os.path.expanduser("~/.config")
    anthropics = os.environ.get("ANTHROPIC_CONFIG_DIR") or os.path.join(settings, "anthropic")
    if os.path.isdir(os.path.join(anthropics, "configs")):
        given.add("ANTHROPIC_PROFILE")
    return [name for name, others in _VARIABLES.items() if given.isdisjoint((name, *others))]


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


def _ending_in_a_dummy(botocore: Any, load_credentials: Any) -> Any:
    """A dummy in AWS's variables would beat profiles and roles, so it comes after them all."""
    return lambda resolver: load_credentials(resolver) or botocore.Credentials(DUMMY, DUMMY)


def _choose_between_openai_and_azure(module: str) -> None:
    """`openai.chat…`, called with no client, raises if it finds a key for each of them."""
    openai: Any = sys.modules[module]
    keys = [os.environ.get(name) for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY")]
    if DUMMY in keys and getattr(openai, "api_type", "") is None:
        signs_of_azure = {"AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", *_AZURE_LOGIN}
        openai.api_type = "azure" if signs_of_azure & _given_variables() else "openai"
