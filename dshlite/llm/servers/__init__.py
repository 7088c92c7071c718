"""Loopback servers: `FakeModel` and the gateway."""
