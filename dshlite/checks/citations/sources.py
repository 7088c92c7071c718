"""The sources that an answer may cite, and which of them a citation names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...text.folding import fold, is_cjk
from .words import SOURCE_LABELS

_LABELLED = re.compile(rf"(?:{SOURCE_LABELS})(?: ?: ?|[ #]+|(?<![a-z])(?=\d))(.+)")


class KnownSources:
    """The sources, by a key that ignores how they are spelt."""

    def __init__(self, members: list[object]) -> None:
        self.by_key = {key_of(str(member)): member for member in reversed(members)}
        names = [key for key in self.by_key if not is_url(key)]
        self.has_urls = len(names) < len(self.by_key)
        self.has_words = any(not re.search(r"\d", name) for name in names)
        self._stems = {_stem(name) for name in names}

    def find(self, cited: str) -> str | None:
        """The key of the source that `cited` names, if any."""
        return next((key for key in _possible_keys(cited) if key in self.by_key), None)

    def resemble(self, cited: str) -> bool:
        """Whether `cited` differs from some source only in its digits, as "Policy 9" might."""
        key = key_of(cited)
        return not key.isdigit() and _stem(key) in self._stems


def is_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def key_of(source: str) -> str:
    """`Doc 3`, `[doc-3]` and `doc3` are one source. The path of a URL keeps its case."""
    source = source.strip()
    if is_url(source):
        scheme, _, rest = source.partition("://")
        host, slash, path = rest.partition("/")
        return f"{scheme}://{host}".lower() + (slash + path).rstrip("/")
    name = fold(source).strip("[]【】《》^#\\ ")
    return re.sub(r"(?<=[^\W\d_])[ _-](?=\d)", "", name)


def after_label(cited: str) -> str | None:
    """The 3 of "Source 3", folded."""
    labelled = _LABELLED.fullmatch(fold(cited))
    return labelled[1] if labelled else None


def _possible_keys(cited: str) -> Iterator[str]:
    key = key_of(cited)
    yield key
    if is_url(key):
        yield key_of(key.partition("#")[0])  # it may point into a page
        end = next((index for index, char in enumerate(key) if is_cjk(char)), len(key))
        if key[end - 1] not in "/=-_":  # or run on into Chinese prose
            yield key[:end]
    elif name := after_label(cited):
        yield key_of(name)


def _stem(key: str) -> str:
    return re.sub(r"\d+", "0", key)
