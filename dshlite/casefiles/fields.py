"""FORWARDER"""

from .columns import FIELDS as FIELDS
from .columns import plain_name as plain_name
