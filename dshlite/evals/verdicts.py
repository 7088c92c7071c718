"""FORWARDER"""

from .statistics import PASS_RATE as PASS_RATE
from .statistics import decide as decide
