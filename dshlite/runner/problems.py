"""FORWARDER"""

from .entry import describe_problem as describe_problem
