"""FORWARDER"""

from ..children import join_at_startup as join_at_startup
