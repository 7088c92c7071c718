"""An answer that must cite its sources, and no others. Whether they support it is not seen.

The work is to tell a citation, which may be invented, from the other uses of brackets.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..text.display import excerpt, listing
from ..text.folding import fold, is_cjk
from ..text.sentences import without_code
from .result import Result, Sources, check, failed, read

# What stands before a source's number or name: [Source 3], 【文档2】, (来源：faq).
SOURCE_LABELS = (
    "sources?|references?|refs?|documents?|docs?|passages?|citations?|cite|context|chunk|snippet|"
    "参考资料|参考文献|来源|出处|引用|参考|文档|文献|资料|段落|片段"
)
_LABELLED = rf"(?:{SOURCE_LABELS})(?: ?: ?|[ #]+|(?<![a-z])(?=\d))(.+)"
_URL_PART = r"[^\s<>\"`()\[\]，。；：！？、（）【】“”]"
_URL = rf"(?i:https?://)(?:{_URL_PART}|\({_URL_PART}*\))+"
_AFTER_A_URL = ".,;:!?'*。"
_MARKS = (
    r"`[^`\n]+`"
    r"|(?P<image>!)?[\[【［〔](?P<label>[^\[\]【】［］〔〕\n]{1,300})[\]】］〕]"
    r"(?:\]?\(<?(?P<target>(?:[^\s()<>\[]|\([^\s()]*\))+)>?(?: \"[^\"\n]*\")?\))?"
    r"|[(（](?P<aside>(?i:sources?|来源|出处)(?:[:：]|(?=[ \d,]+[)）]))"  # (Source: faq)
    r"[^()（）\[\]【】\n]{1,300})[)）]"
    rf"|(?P<url>{_URL})"
)
_DEFINITION = r"(?m)^[ \t*-]*[\[【]([^\]】\n]{1,40})[\]】][:：]?(.+)"
# Whatever the sources are, only a citation looks like one of these.
_CITATION_SHAPES = (
    r"(?!(?:19|20)\d\d$)\d+|\d{1,3} ?[-~—] ?\d+"  # a number or a range, but no year
    r"|[a-z][a-z_:#-]*\d[\w-]*"  # an ID: doc-3
    r"|\S+\.(?:pdf|md|txt|docx?|html?|csv|xlsx?|pptx?|json|com|org|net|gov|edu|cn)"
    r"|\D+ et al\b.*|[^\W\d]+(?: (?:&|and) [^\W\d]+)?, ?(?:19|20)\d\d[a-z]?"  # Lee, 2021
    r"|.*†.*"  # OpenAI's file search
)
_RANGE = r"(\d{1,9}) ?[-~—] ?(\d{1,9})"
_PAGE = r"(?:pp?\.|pages?|section|§) ?[\d. -]+|第[\d-]+[页节章]"
# An editor's brackets and a template's placeholders, which stand just where a citation would.
_ASIDES = (
    "sic|x|ok|redacted|omitted|truncated|optional|required|edited|updated|inaudible|laughs|tbd|"
    "todo|n/a|citation needed|emphasis added|emphasis mine|原文如此|略|注|注意|提示|可选|必填|"
    "your .*|insert .*|enter .*|您的.*|你的.*|请.*"
)
# The signs of an index written outside code marks, as in items[2].
_VARIABLE = "[a-z]|.*_.*|arr|args|argv|array|buf|dp|idx|items|list|lst|matrix|nums|rows?|str|vec|xs"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_SUBSCRIPT = r"0|-\d+|[a-z]|['\"].*|\d*:\d*"
_CODE_AFTER = r" ?[=+*/]?= |\.[a-z_]+\("
_END_OF_CLAUSE = r"(?m) ?(?:[.,;。，；\[【]|\r?$)"

_NEAR = 40  # characters before a mark that may say what it is
_LONGEST_NAME = 5  # words
_LONGEST_SHOWN = 80


@check
def cites(answer: object, sources: Sources, *, required: Sources = ()) -> Result:
    """The answer cites something, nothing outside `sources`, and all of `required`.

    The value is the members of `sources` that it cites, each once, in order of appearance.
    """
    members = _members(sources, "sources")
    if not members:
        raise ValueError("sources is empty, so no answer could pass; name at least one source")
    reader = _CitationReader(members)
    needed = {_key(str(member)): member for member in _members(required, "required")}
    if strangers := [member for key, member in needed.items() if key not in reader.sources]:
        raise ValueError(f"required holds {_listed(strangers)}, which is not in sources; add it")
    text = read(answer)
    places = reader.citations(text)
    keys = {cited: reader.find(cited) for cited in places}
    found = {key: reader.sources[key] for key in keys.values() if key is not None}
    missing = [member for key, member in needed.items() if key not in found]
    if invented := [cited for cited, key in keys.items() if key is None]:
        return failed(
            f"expected only the given sources to be cited, found {_listed(invented)}",
            where=excerpt(text, places[invented[0]]),
            sources=_listed(members),
            fix="the model may have invented it; if it is real, add it to sources as it is cited",
        )
    if found and not missing:
        return Result(True, value=list(found.values()))
    seen = f"only {_listed(found.values())}" if found else f"none: {excerpt(text)}"
    fix = "put each source in the prompt, and ask for citations such as [1] or [doc-3]"
    return failed(f"expected a citation of {_listed(missing or members)}, found {seen}", fix=fix)


def _members(given: object, argument: str) -> list[object]:
    """A source is an ID, a number, a title or a URL. A dict gives its keys."""
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise TypeError(
            f"{argument} is a list of IDs, numbers or URLs, not {given!r}; "
            "for sources numbered from 1 to n, pass range(1, n + 1)"
        )
    members: list[object] = [given] if isinstance(given, str) else list(given)
    for member in members:
        if isinstance(member, bool) or not isinstance(member, (str, int)):
            raise TypeError(f"{argument} holds a {type(member).__name__}; give its ID or URL")
        if not _key(str(member)):
            raise ValueError(f"{argument} holds the empty source {member!r}; remove it")
    return members


def _listed(members: Iterable[object]) -> str:
    return listing([repr(member)[:_LONGEST_SHOWN] for member in members])


class _CitationReader:
    """Finds what an answer cites. What counts as a citation depends on what the sources are."""

    def __init__(self, members: list[object]) -> None:
        self.sources = {_key(str(member)): member for member in reversed(members)}
        names = [key for key in self.sources if not _is_url(key)]
        self._has_urls = len(names) < len(self.sources)
        self._has_words = any(not re.search(r"\d", name) for name in names)
        self._stems = {re.sub(r"\d+", "0", name) for name in names}

    def find(self, cited: str) -> str | None:
        """The key of the source that `cited` names, if any."""
        return next((key for key in _possible_keys(cited) if key in self.sources), None)

    def citations(self, text: str) -> dict[str, int]:
        """Each thing that `text` cites, as written, and where first. It may be no source."""
        prose = without_code(text)
        definitions = _definitions(prose)
        # A reference list's URLs cannot be judged against sources that have none.
        unjudged = set() if self._has_urls else set(definitions.values())
        places: dict[str, int] = {}
        for mark in _marks_outside_code(prose):
            if mark["url"] and mark["url"].rstrip(_AFTER_A_URL) in unjudged:
                continue
            for cited in self._cited_by(mark):
                meant = cited if self.find(cited) else definitions.get(_key(cited), cited)
                places.setdefault(meant, mark.start())
        return places

    def _cited_by(self, mark: re.Match[str]) -> list[str]:
        label, target = mark["label"], mark["target"]
        if mark["url"]:
            return [mark["url"].rstrip(_AFTER_A_URL)]
        if mark["aside"]:
            return self._cited_in(mark["aside"], may_be_a_name=True)
        if not target:
            return self._cited_in(label, may_be_a_name=self._has_words and _ends_claim(mark))
        if mark["image"]:
            return []
        if self.find(target) or (_is_url(target) and (self._has_urls or not self.find(label))):
            return [target]
        is_no_page = target.startswith(("#", "mailto:", "tel:"))
        return self._cited_in(label) or ([] if is_no_page else [target])

    def _cited_in(self, label: str, *, may_be_a_name: bool = False) -> list[str]:
        """The citations in one pair of brackets, or none if it holds prose."""
        label = label.strip("\\ ")
        if self.find(label):
            return [label]
        folded = fold(label)
        parts = [part.strip() for part in re.split(r"[,;，；、]| and ", label) if part.strip()]
        is_interval = len(parts) > 1 and parts[0] == "0" and not self.find("0")  # [0, 1]
        if is_interval or re.fullmatch(_ASIDES, folded):
            return []
        if len(parts) > 1 and re.fullmatch(_CITATION_SHAPES, folded):  # [Lee, 2021]
            return [label]
        is_short = len(folded.split()) <= _LONGEST_NAME
        is_name = may_be_a_name and is_short and any(map(str.isalpha, folded))
        # One citation makes citations of its neighbours, which would otherwise hide an invention.
        if not (is_name or any(map(self._is_citation, parts))):
            return []
        parts = [part for part in parts if not re.fullmatch(_PAGE, fold(part))]
        return [cited for part in parts for cited in self._expanded(part)]

    def _is_citation(self, part: str) -> bool:
        if self.find(part) or part.startswith("^") or _is_url(part):
            return True
        key, folded, name = _key(part), fold(part), _after_label(part)
        if not key.isdigit() and re.sub(r"\d+", "0", key) in self._stems:
            return True  # it differs from a source only in its digits, as "Policy 9" might
        if name and (":" in folded or len(name) == 1 or re.search(r"\d", name)):
            return True  # "Source: blog", "Source B" and "Source 12", but not "source code"
        is_slug = self._has_words and re.fullmatch(r"[a-z]+(?:[_-][a-z]+)+", folded)
        return bool(is_slug or re.fullmatch(_CITATION_SHAPES, folded))

    def _expanded(self, part: str) -> list[str]:
        """Each number of a range such as 1-3, or else the part itself."""
        ends = re.fullmatch(_RANGE, _after_label(part) or fold(part))
        if not ends or int(ends[1]) >= int(ends[2]) or self.find(part):
            return [part]
        numbers = []
        for number in range(int(ends[1]), int(ends[2]) + 1):
            numbers.append(str(number))
            if numbers[-1] not in self.sources:  # one is enough to fail, and a range may be huge
                break
        return numbers


def _is_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def _key(source: str) -> str:
    """`Doc 3`, `[doc-3]` and `doc3` are one source. The path of a URL keeps its case."""
    source = source.strip()
    if _is_url(source):
        scheme, _, rest = source.partition("://")
        host, slash, path = rest.partition("/")
        return f"{scheme}://{host}".lower() + (slash + path).rstrip("/")
    return re.sub(r"(?<=[^\W\d_])[ _-](?=\d)", "", fold(source).strip("[]【】《》^#\\ "))


def _possible_keys(cited: str) -> Iterator[str]:
    key = _key(cited)
    yield key
    if _is_url(key):
        yield _key(key.partition("#")[0])  # it may point into a page
        end = next((index for index, char in enumerate(key) if is_cjk(char)), len(key))
        if key[end - 1] not in "/=-_":  # or run on into Chinese prose
            yield key[:end]
    elif name := _after_label(cited):
        yield _key(name)


def _after_label(cited: str) -> str | None:
    """The 3 of "Source 3", folded."""
    labelled = re.fullmatch(_LABELLED, fold(cited))
    return labelled[1] if labelled else None


def _definitions(prose: str) -> dict[str, str]:
    """What each footnote or entry of a reference list stands for: its URL, or else its text."""
    entries = {}
    for label, rest in re.findall(_DEFINITION, prose):
        url = re.search(_URL, rest)
        if url or label.startswith("^"):
            entries[_key(label)] = (url[0] if url else rest.strip()).rstrip(_AFTER_A_URL)
    return entries


def _marks_outside_code(prose: str) -> Iterator[re.Match[str]]:
    end_of_index = None
    for mark in re.finditer(_MARKS, prose):
        is_in_brackets = mark["label"] and not mark["target"]
        if is_in_brackets and (mark.start() == end_of_index or _is_index(mark)):
            end_of_index = mark.end()  # the [7] of grid[1][7] is an index too
        elif not mark[0].startswith("`"):
            yield mark


def _is_index(mark: re.Match[str]) -> bool:
    """Whether these brackets index a variable. "Paris[1]" is a citation, and "a[1]" is not."""
    before = mark.string[max(mark.start() - _NEAR, 0) : mark.start()]
    name = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    if not name[-1:].isalnum() or not mark[0].startswith("[") or mark["label"].startswith("^"):
        return False
    # The s of "Ann's[1]" is no variable.
    is_variable = re.fullmatch(_VARIABLE, name) and not before.endswith("'" + name)
    is_in_code = re.compile(_CODE_AFTER).match(mark.string, mark.end())
    return bool(is_variable or is_in_code or re.fullmatch(_SUBSCRIPT, mark["label"]))


def _ends_claim(mark: re.Match[str]) -> bool:
    """Whether the brackets stand where a citation does: after words, at the end of a clause."""
    line = mark.string[max(mark.start() - _NEAR, 0) : mark.start()].rpartition("\n")[2].strip()
    ends_clause = re.compile(_END_OF_CLAUSE).match(mark.string, mark.end())
    return bool(line.strip("-*") and (line[-1] in ".。]】" or ends_clause))
