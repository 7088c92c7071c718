"""The records of a trace, field by field. docs/formats.md has a sample of each.

Only `type` and the fields that the reader asks for are sure to be there: a writer leaves out what
does not apply, and an older release knew fewer fields.
"""

from typing import Any, Literal, Optional, TypedDict, Union

Json = dict[str, Any]
Outcome = Literal["passed", "failed", "error", "skipped", "expected_failure", "unexpected_success"]
Level = Literal["note", "warning", "fault"]


class RunRecord(TypedDict, total=False):
    """Opens one process's share of a trace."""

    type: Literal["run"]
    run: str
    format_version: int
    started: float
    folder: str  # the working directory
    command: str  # "run", "eval", or the name of another runner
    name: str
    dshlite: str
    python: str
    settings: dict[str, str]
    fingerprint: str
    planned: int
    more: bool  # a test had begun, under a runner that plans none
    threads: Optional[int]
    shard: Optional[list[int]]
    replay: Optional[str]
    rerun: str  # the command that runs one of its cases again, but for `--replay ID`
    sources: Json
    cases: str  # the case file, as it was typed
    case_file: str  # the same, normalised, with "#SHEET" for a workbook
    options: Json
    min_pass_rate: float
    notes: list[str]


class CallRecord(TypedDict, total=False):
    """One exchange with a model."""

    type: Literal["call"]
    run: str
    test: Optional[str]
    fixture: Optional[str]
    attempt: int  # from 2, if the runner has repeated the test
    kind: str  # "chat", "judge", "embeddings", "other" or "http"
    dialect: str
    url: Optional[str]
    path: str
    model: Optional[str]  # for a dialect that names it in the path
    request: Json
    response: Optional[Json]
    answer: Optional[str]
    latency: float
    time_to_first_token: float
    usage: Json
    attempts: list[Json]
    error: Optional[str]
    default_model: bool
    captured: bool  # the app's own SDK made it
    recorded: bool  # a recording answered it
    loose: bool  # that recording matched only because of --ignore
    over_budget: bool
    # What --offline needs, to play the call from the trace:
    streams: bool
    stream: list[Any]
    fault: Json
    ignore: list[str]
    now: list[str]


class Fingerprint(TypedDict):
    """Enough of a sensitive value to know it again; see `sensitive.py`."""

    kind: str
    start: str
    length: int
    checksum: int
    has_at: bool  # whether it holds an @


class Check(TypedDict, total=False):
    """What one assertion of a test, or one check of a case, found."""

    name: str
    passed: bool
    score: Optional[float]  # 0 to 1
    message: str
    expected: Union[str, list[Any], None]  # a list inside the list holds alternatives
    decided_by: Optional[str]  # "words" or "judge", with a second opinion
    hits: Optional[dict[str, list[Any]]]  # the "good" and the "bad" keywords that were found
    # These are an assertion's alone. A case has one answer and one context for all its checks.
    subtest: Optional[str]
    answer: Optional[str]
    context: Optional[list[str]]
    masked: bool
    call: Optional[int]  # added by reports: the place of the call that gave `answer`, if known


class CheckRecord(Check, total=False):
    """One assertion."""

    type: Literal["check"]
    run: str
    test: Optional[str]
    attempt: int
    sensitive: list[Fingerprint]


class NoteRecord(TypedDict):
    """A remark for the reports. A warning is prominent, and a fault fails the run."""

    type: Literal["note"]
    run: str
    test: Optional[str]
    level: Level
    text: str


class Problem(TypedDict, total=False):
    """An exception that failed a test, or made it an error."""

    outcome: str
    subtest: Optional[str]
    exception: str
    message: str
    traceback: str
    cause: str  # the same in all the errors that have one cause, so that it is told once


class TestRecord(TypedDict, total=False):
    """The end of a test, or of a case."""

    type: Literal["test"]
    run: str
    id: str
    outcome: Outcome
    duration: float
    index: int
    at: float
    file: str  # where the test is defined
    tags: list[str]
    problems: list[Problem]
    reason: str
    serial: str
    output: str
    replay: Optional[str]
    attempt: int
    more: bool
    covers: str
    stopped: int
    # When it was repeated:
    runs: int
    passes: int
    scores: list[float]
    lengths: list[int]
    # When it is a case, that is, when the run's command is "eval":
    question: str
    history: list[Json]
    context: list[str]
    answer: Optional[str]
    tool_calls: list[Json]
    checks: list[Check]
    failed_checks: list[Check]
    keyword_result: Json
    forbidden_result: Json
    format_result: Json
    final_score: Optional[float]
    unchecked: Json
    sensitive: list[Fingerprint]


Event = Union[CallRecord, CheckRecord]
TraceRecord = Union[RunRecord, CallRecord, CheckRecord, NoteRecord, TestRecord]
