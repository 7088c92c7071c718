"""FORWARDER"""

from .openai import Vector as Vector
from .openai import embeddings_body as embeddings_body
from .openai import texts_in as texts_in
from .openai import vectors_in as vectors_in
