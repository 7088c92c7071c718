"""FORWARDER"""

from dshlite.recordings.matching import same_reply as same_reply
from dshlite.recordings.matching import without_volatile as without_volatile
