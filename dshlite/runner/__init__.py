"""Run unittest suites, on threads where that is safe, and record what happens in the trace."""
