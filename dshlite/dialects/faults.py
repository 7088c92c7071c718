"""FORWARDER"""

from .wire import FAULT_REASONS as FAULT_REASONS
from .wire import ServiceError as ServiceError
from .wire import blocked_answer as blocked_answer
from .wire import error_in as error_in
from .wire import is_blocked_prompt as is_blocked_prompt
from .wire import native_reason as native_reason
from .wire import raise_service_fault as raise_service_fault
