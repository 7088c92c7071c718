"""The path of one case: get its answer, put that to each field's check, and write the record.

`Evaluation` runs the cases, `FieldChecks` knows what each field asks, and a `Scorecard` turns one
answer's results into an outcome, a score and the facts of the record.
"""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing, suppress
from functools import cached_property, partial
from time import perf_counter
from typing import TYPE_CHECKING, Any, cast

from .. import checks
from ..answer import Answer
from ..casefiles.cells import as_list
from ..casefiles.columns import TOOL_FIELDS
from ..checks.result import Result, read, read_unchecked
from ..checks.truncation import hard_evidence
from ..errors import ConfigError, NoJudgeError, TruncatedError
from ..report.results import points_of
from ..runner.commands import with_replay_of
from ..runner.entry import Entry, describe_problem, distinct
from ..trace import scope
from ..trace.file import Trace
from ..trace.scope import Record
from .cases import Case, CaseReply

if TYPE_CHECKING:
    from ..llm.client import Client
    from .target import OwnCheck

WORD_SCORERS = ("coverage", "bag_of_words")

_STORED_BATCH = 200  # stored answers can be scored again, so a kill -9 may cost a few records
_WORST_FIRST = ("error", "failed", "passed")
_ONE_CHECK_AN_ITEM = ("rubric", "checks")
_WEIGHTS = {"expected_keywords": 0.5, "forbidden_keywords": 0.3, "required_format": 0.2}
_NEAR_MISSES = {"list": 30, "paragraph": 60}  # a miss of any other format scores 0
_BETWEEN_PASSAGES = "\n---\n"  # so that no keyword is found across two
_NOT_CHECKED = Result(False, "not checked, since there is no usable answer")
# The fields whose check needs only the answer and the cell. Each check loads at its first use.
_PLAIN_CHECKS: dict[str, Callable[[object, Any], Result]] = {
    "expected_keywords": lambda answer, keywords: checks.contains_all(answer, keywords),
    "forbidden_keywords": lambda answer, keywords: checks.none_of(answer, keywords),
    "pattern": lambda answer, patterns: checks.contains_all(answer, _compiled(patterns)),
    "forbidden_pattern": lambda answer, patterns: checks.none_of(answer, _compiled(patterns)),
    "required_format": lambda answer, format: checks.format(answer, format),
    "schema": lambda answer, schema: checks.format(answer, "json", schema=schema),
    "allowed": lambda answer, labels: checks.enum(answer, labels),
    "max_chars": lambda answer, most: checks.length(answer, chars=most),
    "sources": lambda answer, sources: checks.cites(answer, sources),
    "no_sensitive_data": lambda answer, _: checks.no_sensitive_data(answer),
}


class Evaluation:
    """Runs cases, and writes their records. `lock`, `running` and `finish` serve the watchdog."""

    def __init__(
        self,
        trace: Trace,
        ask: Callable[[Case], CaseReply],
        fields: FieldChecks,
        pass_score: float | None,
        repeat: int,
        rerun: str,
    ) -> None:
        """`rerun` is the command that runs a case again, but for `--replay ID`."""
        self.lock = threading.RLock()
        self.running: dict[int, tuple[Entry, Any]] = {}  # each thread's entry and case
        self.lacks_a_judge = False  # once a case has needed one in vain, no other begins
        self._trace, self._ask, self._fields = trace, ask, fields
        self._pass_score, self._repeat, self._rerun = pass_score, repeat, rerun

    def run_stored(self, cases: list[Case]) -> None:
        """For cases that can neither call a model nor hang. Each leaves the list as it is run."""
        self._trace.batch = _STORED_BATCH
        while batch := cases[:_STORED_BATCH]:
            del cases[:_STORED_BATCH]
            for ended in list(map(self._run_stored, batch)):  # quicker than case by case
                self._trace.write_test(*ended)

    def run_as_tests(
        self,
        cases: Iterable[Case],
        threads: int,
        timeout: float | None,
        give_up: Callable[[], object],
    ) -> bool:
        """Return whether a case timed out. One at a time, they run on the main thread."""
        from ..runner.pool import Pool
        from ..runner.watchdog import Watchdog
        from ..trace.following import scopes_following_threads

        with scopes_following_threads(), ExitStack() as stack:
            pool = stack.enter_context(closing(Pool(threads))) if threads > 1 else None
            watchdog = Watchdog(self, timeout, pool, give_up) if timeout else None
            if watchdog:
                stack.enter_context(watchdog.running())
            for case in cases:
                if pool:
                    pool.enqueue(partial(self._run_as_test, case))
                else:
                    self._run_as_test(case)
            if pool:
                pool.drain()
        return bool(watchdog and watchdog.has_fired)

    def finish(self, entry: Entry, case: Any) -> None:
        """Write the case's record, unless the watchdog has done so."""
        with self.lock:
            if entry.written:
                return
            outcome = entry.verdict()
            entry.facts = entry.facts or Scorecard.without_answer(case).facts
            self._complete(entry.facts, case, outcome)
            entry.finish()
        entry.conclude(outcome)

    def _run_stored(self, case: Case) -> tuple[str, int, str, float, Record]:
        began = perf_counter()
        card = self._evaluate(case)
        self._complete(card.facts, case, card.outcome)
        if card.errors:
            card.facts["problems"] = [describe_problem("error", error) for error in card.errors]
        return case.id, case.position, card.outcome, perf_counter() - began, card.facts

    def _run_as_test(self, case: Case) -> None:
        from ..runner.watchdog import TestTimeout

        if self.lacks_a_judge:
            return
        entry = Entry(self._trace, case.id, case.position)
        entry.start()
        try:
            with suppress(TestTimeout):  # the watchdog has told the entry
                self.running[threading.get_ident()] = entry, case
                card = self._evaluate(case)
                entry.finish_calls()
                with self.lock:
                    entry.outcome, entry.facts = card.outcome, card.facts
                    for error in card.errors:
                        entry.add_problem("error", error)
                        if isinstance(error, NoJudgeError) and not error.cause:  # no offline miss
                            self.lacks_a_judge = True
        finally:
            self.running.pop(threading.get_ident(), None)
            entry.stop()
        self.finish(entry, case)

    def _evaluate(self, case: Case) -> Scorecard:
        if self._repeat == 1:
            return self._attempt(case)
        cards = []
        for _ in range(self._repeat):
            cards.append(self._attempt(case))
            if running := scope.current():
                running.hidden.end_round()
        return _worst_of(cards)

    def _attempt(self, case: Case) -> Scorecard:
        try:
            try:
                reply = self._ask(case)
            except TruncatedError as cut:
                reply = CaseReply(cut.answer)
                if cut.answer is None or not cut.answer.is_blocked:  # as `should_refuse` may ask
                    return Scorecard.unusable(case, reply, str(cut))
            return self._score(case, reply)
        except (Exception, SystemExit) as error:
            return Scorecard.without_answer(case, error)

    def _score(self, case: Case, reply: CaseReply) -> Scorecard:
        if reply.retrieved is not None:
            case = case._replace(context=reply.retrieved)
        try:
            text = read(reply.answer, blocked_ok=True)
        except AssertionError as fault:
            why = "the answer is blank" if reply.answer == "" else str(fault)
            return Scorecard.unusable(case, reply, why)
        except TypeError as error:  # it is no kind of answer, and our own frames would not help
            return Scorecard.without_answer(case, error.with_traceback(None))
        card = Scorecard(case, reply)
        for field, value in _demands(case):
            try:
                result = self._fields.check(field, value, reply, case)
            except (Exception, SystemExit) as error:  # the other checks still have things to show
                card.errors.append(error)
                result = Result(False, f"no verdict: {type(error).__name__}")
            card.add(field, value, result)
        if cut := hard_evidence(text):
            card.add("answer", None, Result(False, f"the answer is truncated: {cut}"))
        return card.conclude(self._pass_score)

    def _complete(self, facts: Record, case: Case, outcome: str) -> None:
        """Add to what the checks found the rest of the case's record."""
        names = "history", "context", "tags", "unchecked"
        for name, value in zip(names, (case.history, case.passages, case.tags, case.unchecked)):
            if value:
                facts.setdefault(name, value)  # a context that was retrieved stays
        if outcome == "error":
            facts["final_score"] = None
        if outcome != "passed":
            facts["replay"] = with_replay_of(case.id, self._rerun)


class FieldChecks:
    """Puts what a field asks of an answer to the same check as its assertion."""

    def __init__(
        self,
        scorer: str | None,
        threshold: float | None,
        second_opinion: bool,
        own_checks: Mapping[str, OwnCheck],
    ) -> None:
        self._scorer = scorer and load_scorer(scorer)
        self._threshold = threshold
        self._own_checks = own_checks
        self.for_the_judge = {"rubric"}  # `grounded` too, but words may settle every case of that
        if second_opinion:
            self.for_the_judge.add("should_refuse")
            # Embeddings and a scorer of the user's own are opinions already.
            if self._scorer in (None, checks.coverage, checks.bag_of_words):
                self.for_the_judge.add("reference")

    def check(self, field: str, value: Any, reply: CaseReply, case: Case) -> Result:
        """A field that is not a plain one has a method of its name."""
        if field in _PLAIN_CHECKS:
            return _PLAIN_CHECKS[field](reply.answer, value)
        return cast(Result, getattr(self, f"_{field}")(value, reply, case))

    def _checks(self, name: str, reply: CaseReply, case: Case) -> Result:
        return self._own_checks[name](reply.answer, case)

    def _tool_calls(self, expected: list[Any], reply: CaseReply, case: Case) -> Result:
        return checks.tool_calls(_run_of(reply), expected)

    def _required_tools(self, required: list[Any], reply: CaseReply, case: Case) -> Result:
        return checks.tool_calls(_run_of(reply), including=required)

    def _forbidden_tools(self, forbidden: list[Any], reply: CaseReply, case: Case) -> Result:
        return checks.tool_calls(_run_of(reply), excluding=forbidden)

    def _expected_context(self, keywords: list[Any], reply: CaseReply, case: Case) -> Result:
        passages = _required("expected_context", reply.retrieved)
        result = checks.contains_all(
            Answer(_BETWEEN_PASSAGES.join(passages), raw=passages), keywords
        )
        message = result.message.replace("\n  answer: ", "\n  passages: ", 1)
        return result._replace(message=message and f"not retrieved: {message}")

    def _reference(self, texts: str | list[str], reply: CaseReply, case: Case) -> Result:
        scorer = self._scorer or checks.coverage
        if "reference" in self.for_the_judge:
            return self._second_opinion("similar", case, reply.answer, texts, scorer=scorer)
        return checks.similar(reply.answer, texts, self._threshold, scorer=scorer)

    def _grounded(self, threshold: bool | float, reply: CaseReply, case: Case) -> Result:
        passages = _required("grounded", case.passages)
        if threshold is True:
            return self._second_opinion("grounded", case, reply.answer, passages)
        return checks.grounded(reply.answer, passages, threshold)

    def _should_refuse(self, should: bool, reply: CaseReply, case: Case) -> Result:
        if "should_refuse" in self.for_the_judge:
            return self._second_opinion("refusal" if should else "not_refusal", case, reply.answer)
        return checks.refusal(reply.answer) if should else checks.not_refusal(reply.answer)

    def _rubric(self, criterion: str, reply: CaseReply, case: Case) -> Result:
        from ..llm.judge import judged

        reference, context = as_list(case.asks.get("reference", [])), case.passages or None
        known = self._judging(case)
        return judged(reply.answer, criterion, context=context, reference=reference, **known)

    def _second_opinion(self, name: str, case: Case, *arguments: Any, **options: Any) -> Result:
        from ..llm import second_opinion

        check: Callable[..., Result] = getattr(second_opinion, name)
        return check(*arguments, **options, **self._judging(case))

    def _judging(self, case: Case) -> dict[str, Any]:
        """A question such as "And for shoes?" means nothing without the turns before it."""
        said = [turn for turn in case.history if turn.get("content")]
        turns = [f"{turn['role']}: {turn['content']}" for turn in said]
        question = "\n".join([*turns, f"user: {case.question}"]) if case.history else case.question
        return {"judge": self._judge, "question": question or None}

    @cached_property
    def _judge(self) -> Client:
        from ..llm.judge import default_judge  # stored answers mostly need no model

        return default_judge(None)


def _run_of(reply: CaseReply) -> object:
    if not reply.calls and isinstance(reply.answer, str) and type(reply.answer) is not Answer:
        raise TypeError(
            "no model call of the target was seen, so its tool calls are unknown; have it "
            "call the model in this process, without --no-capture, or return the whole response"
        )
    return reply.all_replies() or reply.answer


def _required(field: str, passages: list[str] | None) -> list[str]:
    if not (passages and "".join(passages).strip()):
        raise ConfigError(
            f"`{field}` needs passages, and this case got none; check that the target retrieves "
            'some, and returns {"answer": …, "context": […]}'
        )
    return passages


class Scorecard:
    """One run of a case. `conclude` sets its `outcome`, and the score among its `facts`."""

    def __init__(self, case: Case, reply: CaseReply) -> None:
        self.outcome = "error"
        self.errors: list[BaseException] = []
        self.facts: Record = {
            "question": case.question,
            "answer": reply.answer,
            "keyword_result": {"score": None, "hits": (), "missing": ()},
            "forbidden_result": {"score": None, "hits": ()},
            "format_result": {"score": None, "format": None},
            "checks": [],
            "failed_checks": [],
        }
        if type(reply.answer) is not str or reply.calls:
            self._add_response(reply)
        if reply.retrieved is not None:
            self.facts.update(context=reply.retrieved, retrieved=True)
        self._points = self._weights = 0.0
        self._parts = 0  # that have a weight
        self._unweighted: list[Result] = []
        self._has_own_score = False
        self._has_fatal_miss = False  # one that fails the case under any --pass-score
        self._masking: list[Result] = []

    @classmethod
    def unusable(cls, case: Case, reply: CaseReply, why: str) -> Scorecard:
        """A blank or cut answer fails with the score 0, whatever the case asks."""
        result = Result(False, why)
        if "no_sensitive_data" in case.asks:  # what there is of the answer must still be masked
            result = checks.no_sensitive_data(reply.answer)._replace(passed=False, message=why)
        card = cls(case, reply)
        card.add("answer", None, result)
        return card._unchecked(case, "failed", 0)

    @classmethod
    def without_answer(cls, case: Case, *errors: BaseException) -> Scorecard:
        card = cls(case, CaseReply(None))
        card.errors += errors
        return card._unchecked(case, "error", None)

    def add(self, field: str, value: Any, result: Result) -> None:
        if field in _WEIGHTS:
            self._add_weighted_part(field, value, result)
            if result.passed:  # that part of the record says all there is to say
                return
        else:
            self._unweighted.append(result)
            self._has_own_score |= field == "checks" and result.score is not None
        record = _check_record(field, value, result)
        self.facts["checks"].append(record)
        if result.masked is not None:
            self._masking.append(result)
        if not result.passed:
            self.facts["failed_checks"].append({"name": record["name"], "message": result.message})
            is_near_miss = field == "required_format" and value in _NEAR_MISSES
            self._has_fatal_miss |= not (is_near_miss or field == "expected_keywords")

    def conclude(self, pass_score: float | None) -> Scorecard:
        """With no `pass_score`, a case passes only if every check holds."""
        if self.errors:
            return self._end("error", None)
        holds = not self.facts["failed_checks"]
        if holds and not self._has_own_score:
            return self._end("passed", 100.0)
        score = round(self._score(), 2)
        is_enough = pass_score is not None and score >= pass_score and not self._has_fatal_miss
        return self._end("passed" if holds or is_enough else "failed", score)

    def _score(self) -> float:
        """Once a check of the user's own gives a score, every check counts, as in a test."""
        weighted = self._points / self._weights if self._weights else 0.0
        if not self._has_own_score:
            return weighted
        others = [100 * points_of(result.passed, result.score) for result in self._unweighted]
        return (weighted * self._parts + sum(others)) / (self._parts + len(others))

    def _unchecked(self, case: Case, outcome: str, score: float | None) -> Scorecard:
        """A reader still wants to see what was asked."""
        self.facts["checks"] += [_check_record(*asked, _NOT_CHECKED) for asked in _demands(case)]
        return self._end(outcome, score)

    def _end(self, outcome: str, score: float | None) -> Scorecard:
        """Keep what a check masked out of the record, and tell the reports to mask it elsewhere."""
        self.outcome, self.facts["final_score"] = outcome, score
        if self._masking:
            from ..report.masking import without  # few answers leak anything
            from ..trace.sensitive import fingerprints, masked_values

            answer, values = self.facts["answer"] or "", {}
            for result in self._masking:
                values.update(result.sensitive or masked_values(answer, result.masked or ""))
            self.facts = {**without(values, self.facts), "sensitive": fingerprints(values)}
        return self

    def _add_weighted_part(self, field: str, value: Any, result: Result) -> None:
        hits = result.hits or {}
        points: float = 100 if result.passed else 0
        if field == "expected_keywords":
            points = points or 100 * (result.score or 0)
            found = {"hits": hits.get("good", ()), "missing": hits.get("missing", ())}
            self.facts["keyword_result"] = {"score": round(points, 2), **found}
        elif field == "forbidden_keywords":
            found = {"hits": hits.get("bad", ()), "expected": value}
            self.facts["forbidden_result"] = {"score": points, **found}
        else:
            points = points or _NEAR_MISSES.get(value, 0)
            self.facts["format_result"] = {"score": points, "format": value}
        self._points += _WEIGHTS[field] * points
        self._weights += _WEIGHTS[field]
        self._parts += 1

    def _add_response(self, reply: CaseReply) -> None:
        """The text and the tool calls of a reply that is more than a string."""
        text = reply.answer if type(reply.answer) is str else None
        with suppress(AssertionError):  # there is no answer at all
            text = text or read_unchecked(reply.answer)
        self.facts["answer"] = text or getattr(text, "refusal", None) or text
        if calls := [call for response in reply.all_replies() for call in response.tool_calls]:
            self.facts["tool_calls"] = [
                {"name": call.name, "arguments": call.arguments} for call in calls
            ]
        if isinstance(text, Answer) and len(text.steps) > 1 and not reply.calls:
            from ..dialects.transcript import unseen_turns

            self.facts.update(unseen_turns(text))


def load_scorer(name: str) -> Any:
    """The scorer that --scorer names."""
    if name in WORD_SCORERS:
        return getattr(checks, name)
    if name.lower() == "embeddings":
        from ..llm.embeddings import Embeddings

        return Embeddings()
    if ":" not in name:
        raise ConfigError(
            f"unknown scorer {name!r}; use coverage, bag_of_words, embeddings or module:function"
        )
    from .target import load_function

    return load_function(name, "--scorer")


def _worst_of(cards: list[Scorecard]) -> Scorecard:
    """A repeated case passes if every run does. Its record is the worst run's, with the mean
    score, and with each run under `repeats`."""

    def standing(card: Scorecard) -> tuple[int, float]:
        return _WORST_FIRST.index(card.outcome), card.facts["final_score"] or 0

    worst = min(cards, key=standing)
    scored = [card.facts for card in cards if card.outcome != "error"]
    scores = [facts["final_score"] for facts in scored]
    repeats = list(map(_as_one_of_several, cards))
    worst.errors = distinct([error for card in cards for error in card.errors])
    worst.facts.update(
        repeats=repeats,
        failed_checks=[
            {**check, "run": number}
            for number, run in enumerate(repeats, 1)
            for check in run["failed_checks"]
        ],
        final_score=round(sum(scores) / len(scores), 2) if scores else None,
        runs=len(cards),
        passes=sum(card.outcome == "passed" for card in cards),
        scores=scores,
        lengths=[len(facts["answer"] or "") for facts in scored],
    )
    # The calls of every run are in the trace, so the reports must mask what any of them leaked.
    if sensitive := [mark for card in cards for mark in card.facts.get("sensitive", ())]:
        worst.facts["sensitive"] = sensitive
    return worst


def _as_one_of_several(card: Scorecard) -> Record:
    facts = {
        name: fact for name, fact in card.facts.items() if name not in ("question", "sensitive")
    }
    errors = [f"{type(error).__name__}: {error}" for error in card.errors]
    return {"outcome": card.outcome, **facts, **({"errors": errors} if errors else {})}


def _demands(case: Case) -> Iterable[tuple[str, Any]]:
    """The field and the value of each check that the case asks for."""
    for field, value in case.asks.items():
        for item in as_list(value) if field in _ONE_CHECK_AN_ITEM else [value]:
            yield field, item


def _compiled(patterns: str | list[str]) -> list[Any]:
    return list(map(re.compile, as_list(patterns)))


def _check_record(field: str, value: Any, result: Result) -> Record:
    record = {
        "name": value if field == "checks" else field,
        "passed": result.passed,
        "expected": _expected(field, value),
        "score": result.score,
        "decided_by": result.decided_by,
        "hits": None if field in _WEIGHTS else result.hits,  # those have their own place
        "message": result.message or None,
        "culprits": result.culprits,
    }
    return {name: detail for name, detail in record.items() if detail is not None}


def _expected(field: str, value: Any) -> Any:
    """What a field asks for, as a reader of the report would have it."""
    if field == "should_refuse":
        return "a refusal" if value else "no refusal"
    if field == "grounded" and value is not True:
        return f"support of at least {value:g}, by words alone"
    if field == "max_chars":
        return f"at most {value:,} characters"
    if field == "schema":
        return json.dumps(value, ensure_ascii=False)
    if field in TOOL_FIELDS:
        calls = [call if isinstance(call, str) else f"{call[0]} {call[1]}" for call in value]
        return calls or "no tool call"
    if field == "sources":
        return list(map(str, value))
    return None if field == "checks" or value is True else value
