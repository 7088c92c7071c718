"""FORWARDER"""

from .columns import bounds_a_call as bounds_a_call
