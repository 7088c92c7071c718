"""Each provider's and framework's format, read in one place."""
