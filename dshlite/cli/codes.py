"""Exit codes."""

PASSED = 0
FAILED = 1
MISUSE = 2
NOTHING_SELECTED = 5
INTERRUPTED = 130  # as shells report Ctrl-C
