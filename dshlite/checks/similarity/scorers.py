"""FORWARDER"""

from . import bag_of_words as bag_of_words
from . import coverage as coverage
