"""FORWARDER"""

from .result import name_of as name_of
from .result import run_check as run_check
