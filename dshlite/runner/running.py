"""FORWARDER"""

from .tracing import run_suite as run_suite
