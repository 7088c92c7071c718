"""FORWARDER"""

from .file import new_trace_path as new_trace_path
from .file import stored_traces as stored_traces
