"""The trace, dshlite's only record: every report, replay and comparison is read from it."""
