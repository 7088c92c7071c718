"""FORWARDER"""

from .job import add_call_options as add_call_options
from .job import model_calls as model_calls
