"""Reports, all read from the trace's records. Begin with `results.py`."""
