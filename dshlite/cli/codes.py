"""Exit codes."""

PASSED = 0
FAILED = 1
MISUSE = 2
NOTHING_SELECTED = 5
# As shells report a process that a signal has ended:
INTERRUPTED = 130
TERMINATED = 143
