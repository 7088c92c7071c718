"""FORWARDER"""

from .judge import Verdict as Verdict
