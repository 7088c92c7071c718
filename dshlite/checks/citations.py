"""An answer that must cite its sources, and no others. Whether they support it is not seen."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..text.display import excerpt, listing
from ..text.folding import fold, is_cjk
from ..text.sentences import without_code
from .result import Result, Sources, check, explain, read

# What stands before a source's number or name: [Source 3], 【文档2】, (来源：faq).
SOURCE_LABELS = (
    "sources?|references?|refs?|documents?|docs?|passages?|citations?|cite|context|chunk|snippet|"
    "参考资料|参考文献|来源|出处|引用|参考|文档|文献|资料|段落|片段"
)

# An editor's brackets and a template's placeholders, which stand just where a citation would.
ASIDES = (
    "sic|x|ok|redacted|omitted|truncated|optional|required|edited|updated|inaudible|laughs|tbd|"
    "todo|n/a|citation needed|emphasis added|emphasis mine|原文如此|略|注|注意|提示|可选|必填|"
    "your .*|insert .*|enter .*|您的.*|你的.*|请.*"
)

# Usual names of a variable, for an index written outside code marks: items[2].
VARIABLES = "[a-z]|.*_.*|arr|args|argv|array|buf|dp|idx|items|list|lst|matrix|nums|rows?|str|vec|xs"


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


_URL_PART = r"[^\s<>\"`()\[\]，。；：！？、（）【】“”]"
_URL = rf"(?i:https?://)(?:{_URL_PART}|\({_URL_PART}*\))+"
_MARKS = re.compile(
    r"`[^`\n]+`"
    r"|(?P<image>!)?[\[【［〔](?P<label>[^\[\]【】［］〔〕\n]{1,300})[\]】］〕]"
    r"(?:\]?\(<?(?P<target>(?:[^\s()<>\[]|\([^\s()]*\))+)>?(?: \"[^\"\n]*\")?\))?"
    r"|[(（](?P<aside>(?i:sources?|来源|出处)(?:[:：]|(?=[ \d,]+[)）]))"  # (Source: faq)
    r"[^()（）\[\]【】\n]{1,300})[)）]"
    rf"|(?P<url>{_URL})"
)
_DEFINITION = r"(?m)^[ \t*-]*[\[【]([^\]】\n]{1,40})[\]】][:：]?(.+)"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_SUBSCRIPT = r"0|-\d+|[a-z]|['\"].*|\d*:\d*"
_CODE_AFTER = re.compile(r" ?[=+*/]?= |\.[a-z_]+\(")
_END_OF_CLAUSE = re.compile(r"(?m) ?(?:[.,;。，；\[【]|\r?$)")
_NEAR = 40  # characters before a mark that may say what it is


def citations(text: str, sources: KnownSources) -> dict[str, int]:
    """Each thing that `text` cites, as written, and where first. It may be none of `sources`."""
    prose = without_code(text)
    definitions = _definitions(prose)
    # A reference list's URLs cannot be judged against sources that have none.
    unjudged = set() if sources.has_urls else set(definitions.values())
    places: dict[str, int] = {}
    for mark in _marks_outside_code(prose):
        if mark["url"] and _trimmed(mark["url"]) in unjudged:
            continue
        for cited in _cited_by(mark, sources):
            if not sources.find(cited):
                cited = definitions.get(key_of(cited), cited)
            places.setdefault(cited, mark.start())
    return places


def _marks_outside_code(prose: str) -> Iterator[re.Match[str]]:
    end_of_index = None
    for mark in _MARKS.finditer(prose):
        is_in_brackets = mark["label"] and not mark["target"]
        if is_in_brackets and (mark.start() == end_of_index or _is_index(mark)):
            end_of_index = mark.end()  # the [7] of grid[1][7] is an index too
        elif not mark[0].startswith("`"):
            yield mark


def _cited_by(mark: re.Match[str], sources: KnownSources) -> list[str]:
    if mark["url"]:
        return [_trimmed(mark["url"])]
    if mark["aside"]:
        return cited_in(mark["aside"], sources, may_be_a_name=True)
    if mark["target"]:
        return [] if mark["image"] else _cited_by_link(mark["label"], mark["target"], sources)
    return cited_in(mark["label"], sources, may_be_a_name=sources.has_words and _ends_claim(mark))


def _cited_by_link(label: str, target: str, sources: KnownSources) -> list[str]:
    if sources.find(target):
        return [target]
    if target.startswith(("#", "mailto:", "tel:")):
        return cited_in(label, sources)
    if is_url(target) and (sources.has_urls or not sources.find(label)):
        return [target]
    return cited_in(label, sources) or [target]


def _definitions(prose: str) -> dict[str, str]:
    """What each footnote or entry of a reference list stands for: its URL, or else its text."""
    entries = {}
    for label, rest in re.findall(_DEFINITION, prose):
        url = re.search(_URL, rest)
        if url or label.startswith("^"):
            entries[key_of(label)] = _trimmed(url[0] if url else rest.strip())
    return entries


def _trimmed(url: str) -> str:
    return url.rstrip(".,;:!?'*。")


def _text_before(mark: re.Match[str]) -> str:
    return mark.string[max(mark.start() - _NEAR, 0) : mark.start()]


def _is_index(mark: re.Match[str]) -> bool:
    """Whether these brackets index a variable. "Paris[1]" is a citation, and "a[1]" is not."""
    before = _text_before(mark)
    name = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    if not name[-1:].isalnum() or not mark[0].startswith("[") or mark["label"].startswith("^"):
        return False
    is_possessive = before.endswith("'" + name)  # the s of "Ann's[1]" is no variable
    return bool(
        re.fullmatch(_SUBSCRIPT, mark["label"])
        or _CODE_AFTER.match(mark.string, mark.end())
        or (re.fullmatch(VARIABLES, name) and not is_possessive)
    )


def _ends_claim(mark: re.Match[str]) -> bool:
    """Whether the brackets stand where a citation does: after words, at the end of a clause."""
    line = _text_before(mark).rpartition("\n")[2].strip()
    if not line.strip("-*"):
        return False
    return line[-1] in ".。]】" or _END_OF_CLAUSE.match(mark.string, mark.end()) is not None


_SEPARATOR = r"[,;，；、]| and "
_RANGE = r"(\d{1,9}) ?[-~—] ?(\d{1,9})"
_PAGE = r"(?:pp?\.|pages?|section|§) ?[\d. -]+|第[\d-]+[页节章]"
_SLUG = r"[a-z]+(?:[_-][a-z]+)+"
# Whatever the sources are, only a citation looks like one of these.
_CITATION_SHAPES = re.compile(
    r"(?!(?:19|20)\d\d$)\d+|\d{1,3} ?[-~—] ?\d+"  # a number or a range, but no year
    r"|[a-z][a-z_:#-]*\d[\w-]*"  # an ID: doc-3
    r"|\S+\.(?:pdf|md|txt|docx?|html?|csv|xlsx?|pptx?|json|com|org|net|gov|edu|cn)"
    r"|\D+ et al\b.*|[^\W\d]+(?: (?:&|and) [^\W\d]+)?, ?(?:19|20)\d\d[a-z]?"  # Lee, 2021
    r"|.*†.*"  # OpenAI's file search
)
_LONGEST_NAME = 5  # words


def cited_in(label: str, sources: KnownSources, *, may_be_a_name: bool = False) -> list[str]:
    """The citations in `label`, or none if it is prose.

    A few plain words are taken for a source's name only where the caller allows it.
    """
    label = label.strip("\\ ")
    if sources.find(label):
        return [label]
    folded = fold(label)
    if re.fullmatch(ASIDES, folded):
        return []
    parts = [part.strip() for part in re.split(_SEPARATOR, label) if part.strip()]
    if len(parts) > 1:
        if parts[0] == "0" and not sources.find("0"):  # an interval or an array: [0, 1]
            return []
        if _CITATION_SHAPES.fullmatch(folded):  # [Lee, 2021]
            return [label]
    is_short = len(folded.split()) <= _LONGEST_NAME
    is_name = may_be_a_name and is_short and any(map(str.isalpha, folded))
    # One citation makes citations of its neighbours, which would otherwise hide an invention.
    if not (is_name or any(_is_citation(part, sources) for part in parts)):
        return []
    parts = [part for part in parts if not re.fullmatch(_PAGE, fold(part))]
    return [cited for part in parts for cited in _expanded(part, sources)]


def _is_citation(part: str, sources: KnownSources) -> bool:
    if sources.find(part) or sources.resemble(part) or part.startswith("^") or is_url(part):
        return True
    folded = fold(part)
    name = after_label(part)
    if name and (":" in folded or len(name) == 1 or re.search(r"\d", name)):
        return True  # "Source: blog", "Source B" and "Source 12", but not "source code"
    if sources.has_words and re.fullmatch(_SLUG, folded):
        return True
    return _CITATION_SHAPES.fullmatch(folded) is not None


def _expanded(part: str, sources: KnownSources) -> Iterator[str]:
    """Each number of a range such as 1-3, or else the part itself."""
    ends = re.fullmatch(_RANGE, after_label(part) or fold(part))
    if not ends or int(ends[1]) >= int(ends[2]) or sources.find(part):
        yield part
        return
    for number in map(str, range(int(ends[1]), int(ends[2]) + 1)):
        yield number
        if number not in sources.by_key:  # one is enough to fail, and a range may be huge
            return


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
