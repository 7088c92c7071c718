"""Carry the running test, and the open `capture()` blocks, to wherever their work is done."""

from .blocks import Block, Caller, carried, observing, open_blocks, this_caller
from .handovers import scopes_following_threads

__all__ = [
    "Block",
    "Caller",
    "carried",
    "observing",
    "open_blocks",
    "scopes_following_threads",
    "this_caller",
]
