"""See, record and replay the model calls that an app makes through its own SDK.

`hooks` lists what is patched as each library is loaded. The file for that library turns its request
into a plain one. `traffic` decides what becomes of it, and copies a live reply while the app reads
it. The budget, the recordings and the trace are the business of `llm.exchange`.
"""

from .._lazy import export_lazily

export_lazily(__name__)
