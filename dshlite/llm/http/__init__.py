"""Get a request to a service and its reply back."""
