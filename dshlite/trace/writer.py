"""FORWARDER"""

from .file import Trace as Trace
from .file import holds_other_data as holds_other_data
