"""FORWARDER"""

from .exchange import AppExchange as AppExchange
from .exchange import shown_url as shown_url
