"""An answer that must cite its sources, and no others. Whether they support it is not seen."""

from __future__ import annotations

from collections.abc import Iterable

from ...text.display import excerpt, listing
from ..result import Result, check, explain, read
from ..types import Sources
from .marks import citations
from .sources import KnownSources, is_url, key_of

_LONGEST_SHOWN = 80


@check
def cites(answer: object, sources: Sources, *, required: Sources = ()) -> Result:
    """The answer cites something, nothing outside `sources`, and all of `required`.

    The value is the members of `sources` that it cites, each once, in order of appearance.
    """
    members = _members(sources, "sources")
    if not members:
        raise ValueError("sources is empty, so no answer could pass; name at least one source")
    known = KnownSources(members)
    needed = {key_of(str(member)): member for member in _members(required, "required")}
    strangers = [member for key, member in needed.items() if key not in known.by_key]
    if strangers:
        raise ValueError(f"required holds {_listed(strangers)}, which is not in sources; add it")
    text = read(answer)
    places = citations(text, known)
    keys = {cited: known.find(cited) for cited in places}
    found = {key: known.by_key[key] for key in keys.values() if key is not None}
    invented = [cited for cited, key in keys.items() if key is None]
    missing = [member for key, member in needed.items() if key not in found]
    if found and not invented and not missing:
        return Result(True, value=list(found.values()))
    if invented:
        spelling = " as a URL" if is_url(invented[0]) else ", spelt as the prompt spells it"
        message = explain(
            f"expected only the given sources to be cited, found {_listed(invented)}",
            where=excerpt(text, places[invented[0]]),
            sources=_listed(members),
            uncited=_listed(missing),
            fix=f"the model may have invented it; if it is real, add it to sources{spelling}",
        )
    elif found:
        message = explain(
            f"expected a citation of {_listed(missing)}, found only {_listed(found.values())}",
            fix="check that the prompt holds that source",
        )
    else:
        message = explain(
            f"expected a citation of {_listed(missing or members)}, found none: {excerpt(text)}",
            fix="ask the model to cite each source in square brackets, as [1] or [doc-3]",
        )
    return Result(False, message)


def _members(given: object, argument: str) -> list[object]:
    """A source is an ID, a number, a title or a URL. A dict gives its keys."""
    if isinstance(given, str):
        given = [given]
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise TypeError(
            f"{argument} is a list of IDs, numbers or URLs, not {given!r}; "
            "for sources numbered from 1 to n, pass range(1, n + 1)"
        )
    members = list(given)
    for member in members:
        if isinstance(member, bool) or not isinstance(member, (str, int)):
            raise TypeError(f"{argument} holds a {type(member).__name__}; give its ID or URL")
        if not key_of(str(member)):
            raise ValueError(f"{argument} holds the empty source {member!r}; remove it")
    return members


def _listed(members: Iterable[object]) -> str:
    return listing([repr(member)[:_LONGEST_SHOWN] for member in members])
