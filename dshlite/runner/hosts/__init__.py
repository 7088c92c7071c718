"""FORWARDER"""

from ..under_unittest import attach as attach
