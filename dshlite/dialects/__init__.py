"""Each provider's and framework's format, read in one place and by shape, with no SDK imported.

`objects` reads what a user passes to an assertion, and `wire` what travels over HTTP. Both hand
over to the module of one provider, which is built on `shapes`.
"""
