"""Calls to OpenAI-compatible services. Nothing here loads `requests` before the first call."""
