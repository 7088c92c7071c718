"""Trace the tests that another runner runs."""
