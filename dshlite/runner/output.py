"""FORWARDER"""

from .threads import output_kept_with_tests as output_kept_with_tests
