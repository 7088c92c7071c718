"""Regression evaluation: case files, their scores, and what changed between runs."""
