"""FORWARDER"""

from .file import encode as encode
