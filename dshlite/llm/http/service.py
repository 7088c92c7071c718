"""FORWARDER"""

from ..retries import Service as Service
from ..retries import service_for as service_for
