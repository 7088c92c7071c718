"""FORWARDER"""

from .openai import as_events as as_events
from .openai import assemble as assemble
