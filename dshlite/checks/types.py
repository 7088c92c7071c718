"""The types of the assertions' arguments, in forms that Python 3.9 can evaluate."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, Optional, Protocol, TypeVar, Union

from ..answer import ToolCall

Item = TypeVar("Item", covariant=True)


class Several(Protocol[Item]):
    """A list, a tuple, a set or the like, but not a `str`, whose `__contains__` is narrower."""

    def __iter__(self) -> Iterator[Item]: ...

    def __contains__(self, value: object, /) -> bool: ...


class Judge(Protocol):
    """A `Client`, or anything else that answers a prompt."""

    def complete(self, prompt: str, /, *, system: str) -> object: ...


Keyword = Union[str, float, re.Pattern[str]]
Keywords = Union[Keyword, Iterable[Union[Keyword, Sequence[Keyword]]]]  # an inner one: any of these
Format = Union[Literal["json", "list", "table", "paragraph", "code"], re.Pattern[str]]
Texts = Union[str, Iterable[str]]
Scorer = Callable[[str, str], float]
Synonyms = Iterable[Several[str]]
Bounds = Union[int, tuple[Optional[int], Optional[int]]]  # a maximum, or (minimum, maximum)
Allowed = Union[str, re.Pattern[str], Iterable[Union[str, re.Pattern[str]]]]
Sources = Union[str, int, Iterable[Union[str, int]]]
ExpectedCall = Union[str, tuple[str, Mapping[str, Any]], ToolCall]
ExpectedCalls = Union[str, Iterable[ExpectedCall]]
