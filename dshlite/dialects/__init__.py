"""Each provider's and framework's format, read in one place and by shape, with no SDK imported.

`objects` reads what a user passes to an assertion. `routes` tells a model call from other HTTP
traffic, and `wire` reads and writes its bodies and streams. Both hand over to the module of one
provider or framework, which is loaded only when it is needed.
"""
