"""FORWARDER"""

from .session import Callers as Callers
from .session import counted as counted
from .session import is_counted as is_counted
from .session import is_own_server as is_own_server
from .session import server_at as server_at
from .session import servers as servers
