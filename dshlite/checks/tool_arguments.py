"""FORWARDER"""

from .tool_calls import tool_arguments as tool_arguments
