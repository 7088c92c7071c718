"""FORWARDER"""

from .endpoint import Connection as Connection
