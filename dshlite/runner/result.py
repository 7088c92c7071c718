"""FORWARDER"""

from .tracing import TracingResult as TracingResult
