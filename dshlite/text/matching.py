"""FORWARDER"""

from .search import Phrase as Phrase
