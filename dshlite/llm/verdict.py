"""FORWARDER"""

from .judge import Verdict as Verdict
from .judge import read_verdict as read_verdict
