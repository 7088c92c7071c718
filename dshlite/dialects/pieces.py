"""FORWARDER"""

from ..redaction import has_token as has_token
from ..redaction import rewrite as rewrite
