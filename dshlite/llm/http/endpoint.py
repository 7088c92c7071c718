"""FORWARDER"""

from ..endpoint import CHAT_PATH as CHAT_PATH
from ..endpoint import EMBEDDINGS_PATH as EMBEDDINGS_PATH
from ..endpoint import Endpoint as Endpoint
from ..endpoint import File as File
