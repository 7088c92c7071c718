"""Stand in for other libraries' methods, for a time."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType
from typing import Any

Wrap = Callable[[Any], Any]  # is given the original, and returns what stands in for it


class Patches:
    def __init__(self) -> None:
        self._made: dict[tuple[Any, str], tuple[Any, Any]] = {}  # each original and its stand-in

    def wrap(self, owner: Any, method: str, wrap: Wrap) -> None:
        """Wrap a method, unless that is done already or a test has put a `Mock` in its place."""
        original = getattr(owner, method, None)
        is_real = isinstance(original, (FunctionType, MethodDescriptorType, BuiltinFunctionType))
        if original and is_real and (owner, method) not in self._made:
            stand_in = wraps(original)(wrap(original))
            self._made[owner, method] = (original, stand_in)
            setattr(owner, method, stand_in)

    def undo(self) -> None:
        while self._made:
            (owner, method), (original, stand_in) = self._made.popitem()
            if getattr(owner, method) is stand_in:  # if not, a mock has come or gone since
                setattr(owner, method, original)
