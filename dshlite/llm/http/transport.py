"""FORWARDER"""

from ..transport import LARGEST_BODY as LARGEST_BODY
from ..transport import Response as Response
from ..transport import close_connections as close_connections
from ..transport import manager_for as manager_for
from ..transport import post as post
