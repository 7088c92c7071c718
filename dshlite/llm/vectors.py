"""FORWARDER"""

from .embeddings import Embedder as Embedder
