"""FORWARDER"""

from .exchange import AS_RECORDED as AS_RECORDED
from .exchange import FINAL as FINAL
from .exchange import HttpReply as HttpReply
from .exchange import RecordedFault as RecordedFault
from .exchange import encode_reply as encode_reply
from .exchange import error_reply as error_reply
from .exchange import parse_body as parse_body
