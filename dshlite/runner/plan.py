"""FORWARDER"""

from .loading import Plan as Plan
