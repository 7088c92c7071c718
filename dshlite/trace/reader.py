"""FORWARDER"""

from .file import FAILING as FAILING
from .file import read_trace as read_trace
