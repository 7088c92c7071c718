"""Score one answer against one case, with the same checks as the assertions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import checks
from ..checks.keywords import describe_found, describe_missing, parse_keywords
from ..checks.result import Result, check, read
from ..checks.truncation import hard_evidence
from ..text.display import headline

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..trace.scope import Record

PASS_SCORE = 80
_WEIGHTS = (0.5, 0.3, 0.2)  # keywords, forbidden words, format
_NEAR_MISSES = {"list": 30, "paragraph": 60}  # a miss of any other format fails the case
_NOT_ASKED: Record = {"score": None, "hits": (), "missing": ()}
_NO_FORBIDDEN: Record = {"score": 100, "hits": ()}
_NO_FORBIDDEN_ASKED: Record = {"score": None, "hits": ()}
_NO_FORMAT: Record = {"score": None, "format": None}

# A miss of one of these fails the case, whatever its score.
_GATES: dict[str, Callable[[str, Any, Rubric], Result]] = {
    "no_sensitive_data": lambda text, _, rubric: checks.no_sensitive_data(text),
    "allowed": lambda text, labels, rubric: checks.enum(text, labels),
    "reference": lambda text, reference, rubric: checks.similar(
        text, reference, rubric.threshold, scorer=rubric.scorer or checks.coverage
    ),
    "schema": lambda text, schema, rubric: checks.format(text, "json", schema=schema),
    "should_refuse": lambda text, should, rubric: (
        checks.refusal(text) if should else checks.not_refusal(text)
    ),
    "max_chars": lambda text, most, rubric: checks.length(text, chars=most),
    "sources": lambda text, sources, rubric: checks.cites(text, sources),
}
CHECK_FIELDS = ("expected_keywords", "forbidden_keywords", "required_format", *_GATES)


class Case:
    """A case, ready to score. A field that can check nothing raises ValueError or TypeError."""

    __slots__ = (
        *("id", "index", "question", "context", "answer", "tags", "others"),
        *("keywords", "forbidden", "format", "gates"),
    )

    def __init__(self, index: int, fields: dict[str, Any], others: dict[str, Any]) -> None:
        get = fields.get
        self.id: str = fields["case_id"]
        self.index = index
        self.question: str = get("question", "")
        self.context: str | list[str] = get("context", "")
        self.answer: object = get("answer", "")
        self.tags: list[str] | None = get("tags")
        self.others = others or None
        self.keywords = (wanted := get("expected_keywords")) and parse_keywords(wanted)
        self.forbidden = (unwanted := get("forbidden_keywords")) and parse_keywords(unwanted)
        self.format: str | None = get("required_format")
        self.gates = {} if fields.keys().isdisjoint(_GATES) else self._gates(fields)

    def _gates(self, fields: dict[str, Any]) -> dict[str, Any]:
        gates = {name: fields[name] for name in _GATES if name in fields}
        if gates.get("no_sensitive_data") is False:
            del gates["no_sensitive_data"]
        if "schema" in gates and self.format not in (None, "json"):
            raise ValueError(f"a schema describes JSON, but the format is {self.format}; drop one")
        for name in gates.keys() & {"allowed", "reference", "sources"}:
            _GATES[name]("", gates[name], Rubric())  # a check validates before it reads
        return gates

    @property
    def has_checks(self) -> bool:
        return bool(self.keywords or self.forbidden or self.format or self.gates)


@check
def _usable(answer: object) -> Result:
    return Result(True, value=read(answer))


class Rubric:
    def __init__(
        self, pass_score: float | None = None, scorer: Any = None, threshold: float | None = None
    ) -> None:
        self.pass_score = PASS_SCORE if pass_score is None else pass_score
        self.scorer: Any = scorer
        self.threshold: float | None = threshold

    def score(self, case: Case, answer: object) -> tuple[bool, Record]:
        """Whether the case passes, and the facts for its record."""
        usable = _usable(answer)
        if not usable.passed:
            message = "the answer is blank" if answer == "" else usable.message
            return False, unscored(answer, 0, [_miss("answer", message)])
        text = usable.value
        misses: list[Record] = []
        keywords = _keywords(case, text, misses) if case.keywords else _NOT_ASKED
        forbidden = _forbidden(case, text, misses) if case.forbidden else _NO_FORBIDDEN_ASKED
        form = _format(case.format, text, misses) if case.format else _NO_FORMAT
        clear = forbidden["score"] != 0 and form["score"] != 0
        if cut := hard_evidence(text):
            misses.append(_miss("answer", f"the answer is truncated: {cut}"))
            clear = False
        shown = text
        for name, value in case.gates.items():
            result = _GATES[name](text, value, self)
            if not result.passed:
                misses.append(_miss(name, result.message))
                clear, shown = False, result.masked or shown
        if shown is not text:  # the other messages quote the answer, sensitive data and all
            misses = [m if m["name"] == "no_sensitive_data" else _unquoted(m) for m in misses]
        points = weights = 0.0
        for weight, part in zip(_WEIGHTS, (keywords, forbidden, form)):
            if part["score"] is not None:
                points += weight * part["score"]
                weights += weight
        final = round(points / weights, 2) if weights else 100.0 * clear
        if keywords["missing"]:
            keywords["score"] = round(keywords["score"], 2)
        return clear and final >= self.pass_score, {
            "answer": shown,
            "keyword_result": keywords,
            "forbidden_result": forbidden,
            "format_result": form,
            "final_score": final,
            "failed_checks": misses,
        }


def unscored(answer: object, score: float | None, misses: list[Record]) -> Record:
    """The facts of a case whose answer could not be checked."""
    return {
        "answer": answer if isinstance(answer, str) else None,
        "keyword_result": _NOT_ASKED,
        "forbidden_result": _NO_FORBIDDEN_ASKED,
        "format_result": _NO_FORMAT,
        "final_score": score,
        "failed_checks": misses,
    }


def _miss(name: str, message: str) -> Record:
    return {"name": name, "message": message}


def _unquoted(miss: Record) -> Record:
    return _miss(miss["name"], headline(miss["message"]).partition(', found "')[0])


def _keywords(case: Case, text: str, misses: list[Record]) -> Record:
    wanted = case.keywords or []
    hits, missing = [], []
    for keyword in wanted:
        if keyword.is_in(text):
            hits.append(keyword.label)
        else:
            missing.append(keyword)
    if not missing:
        return {"score": 100, "hits": hits, "missing": missing}
    misses.append(_miss("expected_keywords", describe_missing(missing, wanted)))
    labels = [keyword.label for keyword in missing]
    return {"score": 100 * len(hits) / len(wanted), "hits": hits, "missing": labels}


def _forbidden(case: Case, text: str, misses: list[Record]) -> Record:
    unwanted = case.forbidden or []
    found = [keyword for keyword in unwanted if keyword.is_in(text)]
    if not found:
        return _NO_FORBIDDEN
    misses.append(_miss("forbidden_keywords", describe_found(found, unwanted, text)))
    return {"score": 0, "hits": [keyword.label for keyword in found]}


def _format(name: str, text: str, misses: list[Record]) -> Record:
    result = checks.format(text, name)
    if result.passed:
        return {"score": 100, "format": name}
    misses.append(_miss("required_format", result.message))
    return {"score": _NEAR_MISSES.get(name, 0), "format": name}
