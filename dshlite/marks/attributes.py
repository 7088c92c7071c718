"""Where marks are kept on a test or its class, and how they are read back."""

from __future__ import annotations

from typing import Any

TAGS = "__dshlite_tags__"
SERIAL = "__dshlite_serial__"


def tags_of(test: Any) -> set[str]:
    """The tags of a unittest test."""
    return tags_on(type(test), _method(test))


def tags_of_item(item: Any) -> set[str]:
    """The tags of a test that pytest has collected."""
    return tags_on(getattr(item, "cls", None), getattr(item, "function", None))


def tags_on(kind: type | None, function: object) -> set[str]:
    """The tags of a test's function, and of its class and that class's bases."""
    tags = set(getattr(function, TAGS, ()))
    if kind and hasattr(kind, TAGS):
        for base in kind.__mro__:
            tags.update(getattr(base, TAGS, ()))
    return tags


def is_serial(test_or_class: Any) -> bool:
    return hasattr(test_or_class, SERIAL) or hasattr(_method(test_or_class), SERIAL)


def _method(test: Any) -> Any:
    return getattr(test, getattr(test, "_testMethodName", None) or "", None)
