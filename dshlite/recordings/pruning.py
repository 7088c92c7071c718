"""FORWARDER"""

from .cassette import Finished as Finished
from .cassette import Pruning as Pruning
from .cassette import Test as Test
