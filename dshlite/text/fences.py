"""FORWARDER"""

from .sentences import CodeBlock as Block
from .sentences import fenced_blocks as fenced_blocks
from .sentences import without_code as without_code

__all__ = ["Block", "fenced_blocks", "without_code"]
