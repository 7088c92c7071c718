"""One module for each HTTP library. Its `hook` is given the library once that is loaded."""
