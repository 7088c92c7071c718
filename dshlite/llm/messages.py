"""FORWARDER"""

from ..dialects.openai import wire_tool_call as wire_tool_call
from ..dialects.shapes import as_string as as_string
