"""FORWARDER"""

from .loading import in_shard as in_shard
from .loading import keep_last_failed as keep_last_failed
from .loading import keep_replayed as keep_replayed
from .loading import keep_shard as keep_shard
from .loading import keep_tagged as keep_tagged
from .loading import tags_match as tags_match
