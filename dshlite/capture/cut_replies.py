"""FORWARDER"""

from .block import cut_reply as cut_reply
