"""FORWARDER"""

from .session import Host as Host
from .session import note_bound as note_bound
from .session import note_childs as note_childs
from .session import note_listening as note_listening
