"""FORWARDER"""

from .endpoint import Settings as Connection

__all__ = ["Connection"]
