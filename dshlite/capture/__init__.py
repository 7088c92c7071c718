"""See, record and replay the model calls that an app makes through its own SDK.

`hooks` wraps each HTTP library as it is loaded. A module of `transports` turns that library's
request into a plain one, and `traffic` decides what becomes of it. `tap` copies a live reply while
the app reads it. Providers' formats are in `dialects`, and the budget, the recordings and the
trace are in `llm.exchange`.
"""

from .._lazy import export_lazily

export_lazily(__name__)
