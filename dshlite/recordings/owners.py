"""FORWARDER"""

from .matching import short_name as short_name
