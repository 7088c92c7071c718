"""FORWARDER"""

from ...dialects.wire import quote as quote
from ...dialects.wire import service_message as service_message
from ..retries import Fault as Fault
from ..retries import http_fault as http_fault
