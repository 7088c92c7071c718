"""FORWARDER"""

from .outputs import add_reports as add_reports
