"""Reports, all read from the trace's records."""
