"""FORWARDER"""

from .entry import run_header as run_header
