"""FORWARDER"""

from ..switches import PROXY_VARIABLES as PROXY_VARIABLES
from ..switches import ca_bundle as ca_bundle
from ..switches import describe_environment as describe_environment
from ..switches import describe_network as describe_network
from ..switches import number as number
from ..switches import setting as setting
