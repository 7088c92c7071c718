"""FORWARDER"""

from .wire import CHAT as CHAT
from .wire import EMBEDDINGS as EMBEDDINGS
from .wire import OTHER as OTHER
from .wire import RAW as RAW
from .wire import Route as Route
from .wire import is_model_path as is_model_path
from .wire import recognise as recognise
