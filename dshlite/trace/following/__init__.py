"""Carry the running test, and the open `capture()` blocks, to wherever their work is done."""

from .blocks import Block, carried, context, observing, tell_blocks, this_caller
from .handovers import scopes_following_threads

__all__ = [
    "Block",
    "carried",
    "context",
    "observing",
    "scopes_following_threads",
    "tell_blocks",
    "this_caller",
]
