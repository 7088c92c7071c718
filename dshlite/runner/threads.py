"""Moved to `trace.following`."""

from ..trace.following import scopes_following_threads

__all__ = ["scopes_following_threads"]
