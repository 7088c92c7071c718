"""FORWARDER"""

from .scope import HiddenError as HiddenError
from .scope import HiddenErrors as HiddenErrors
