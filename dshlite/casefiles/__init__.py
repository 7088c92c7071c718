"""The reader of case files, which `@cases` and `eval` share."""
