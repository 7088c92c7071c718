"""Every assertion as a plain function, for code without a `TestCase`.

Each takes the arguments of its assertion and returns a `Result`, which is true if it passed.
They are listed in `__init__.pyi`.
"""

from .._lazy import export_lazily

export_lazily(__name__)
