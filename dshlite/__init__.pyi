# The public names. Each is imported when it is first used.
from . import checks as checks
from .answer import Answer as Answer
from .answer import ToolCall as ToolCall
from .capture import capture as capture
from .checks import Result as Result
from .checks import bag_of_words as bag_of_words
from .checks import coverage as coverage
from .errors import ConfigError as ConfigError
from .errors import DshliteError as DshliteError
from .errors import ModelError as ModelError
from .errors import TruncatedError as TruncatedError
from .llm.client import Client as Client
from .llm.embeddings import Embeddings as Embeddings
from .llm.fake import FakeModel as FakeModel
from .marks import cases as cases
from .marks import repeat as repeat
from .marks import serial as serial
from .marks import tag as tag
from .mixin import SemanticAssertionsMixin as SemanticAssertionsMixin

__version__: str
