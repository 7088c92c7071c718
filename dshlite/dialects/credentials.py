"""FORWARDER"""

from ..redaction import keep_those_in_text_secret as keep_those_in_text_secret
from ..redaction import mask_fields as masked
from ..redaction import without_signing as without_signing

__all__ = ["keep_those_in_text_secret", "masked", "without_signing"]
