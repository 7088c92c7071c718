"""Regression evaluation: cases, their scores, and what changed between runs. See `scoring.py`."""
