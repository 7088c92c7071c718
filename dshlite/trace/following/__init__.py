"""Carry the running test, and the open `capture()` blocks, to wherever their work is done."""

from .blocks import Block, carried, observing, open_blocks
from .handovers import scopes_following_threads

__all__ = ["Block", "carried", "observing", "open_blocks", "scopes_following_threads"]
