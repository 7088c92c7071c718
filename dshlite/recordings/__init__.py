"""Store a model's replies, and answer later calls from them.

`calls` has the values. `library` finds a request's recording, `play` answers from it, and `write`
keeps a folder up to date. `owners` says whose a recording is.
`files`, `version1` and `traces` read what was stored.
"""
