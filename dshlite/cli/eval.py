"""`dshlite eval`: refuse what could not be checked, choose the cases, and have them scored."""

from __future__ import annotations

import gc
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from .. import settings
from ..casefiles.casefile import CaseFile
from ..errors import ConfigError
from ..evals.cases import Case, CaseReply, read_cases, refuse_tool_calls_in_text, reply_in
from ..evals.decisions import parse_columns
from ..evals.scoring import WORD_SCORERS, Evaluation, FieldChecks
from ..runner.commands import portable_path
from ..settings import setting
from ..text.display import listing
from ..trace.scope import Record
from .job import Job, add_running
from .outputs import Once, number

_THREADS = 4
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
# How a case is read, answered and scored, which a replay must repeat.
_CASE_OPTIONS = (
    *("encoding", "sheet", "column", "target", "checks"),
    *("repeat", "pass_score", "scorer", "threshold"),
)


def declare_eval(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("cases", nargs="?", metavar="CASES", help="an .xlsx, .csv, .tsv, .json or .jsonl file")
    add("--sheet", metavar="NAME", action=Once, help="of a workbook that has several")
    as_a_field = "read a column as that field; THEIRS=note keeps it unchecked"
    add("--column", metavar="THEIRS=FIELD", action="append", help=as_a_field)
    add("--target", metavar="MODULE:FUNCTION", help="answers each (question, context, history)")
    add("--checks", metavar="MODULE", help="defines the functions that the field `checks` names")
    add("--repeat", metavar="N", type=number(int, 1, 1000), help="runs a case")
    add(
        "--pass-score",
        metavar="S",
        type=number(float, 0, 100, "a number"),
        help="let a case pass at this score (default: only if every check holds)",
    )
    add("--min-pass-rate", metavar="PERCENT", type=_pass_rate, default=100, help="of the run")
    add("--threshold", type=number(float, 0, 1, "a number"), help="of `reference` (default: 0.75)")
    add("--scorer", help="coverage (the default), bag_of_words, embeddings or module:function")
    add("--encoding", help="of the file (default: utf-8)")
    add_running(parser, default_threads=str(_THREADS))


def main_eval(args: Namespace) -> int:
    usual = gc.get_threshold()
    if not args.target:  # cases and results last to the end, so there is little garbage to find
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        with Job("eval", args, args.cases, partial(_ran_these_cases, args)) as job:
            return _evaluate(job)
    finally:
        gc.set_threshold(*usual)


def _evaluate(job: Job) -> int:
    args = job.args
    _adopt_options(args, job.replayed_run)
    if not args.cases:
        raise ConfigError("name a case file, as in `dshlite eval cases.csv`")
    columns = parse_columns(args.column or ())
    file = CaseFile(args.cases, args.encoding or "utf-8", args.sheet, columns=columns)
    cases = read_cases(file, bool(args.target), args.typed)
    if args.prune:
        job.loaded = [(case.id, None) for case in cases]
    identity = _identity_of(args.cases, file.table.sheet)
    lacks_a_judge = False
    with job.running(args.jobs or _THREADS, roots=[], case_file=identity):
        own_checks = {}
        if args.checks or any("checks" in case.asks for case in cases):
            from ..evals.target import load_own_checks

            own_checks = load_own_checks(args.checks, cases)
        second_opinion = settings.is_on(settings.SECOND_OPINION)
        fields = FieldChecks(args.scorer, args.threshold, second_opinion, own_checks)
        cases = _selected(cases, args)
        if not cases:
            return job.nothing_selected("no case is selected; check -k, --tag and --replay")
        if args.shard:  # last, since a shard may rightly be empty
            from ..runner.loading import in_shard

            cases = [case for case in cases if in_shard(case.id, args.shard)]
        lacks_a_judge = _run(job, file, identity, cases, fields).lacks_a_judge
    code = job.finish(ran_to_its_end=not lacks_a_judge)
    if lacks_a_judge:
        raise ConfigError("the run stopped at the first case that needs a judge, since none is set")
    return code


def _run(
    job: Job, file: CaseFile, identity: str, cases: list[Case], fields: FieldChecks
) -> Evaluation:
    args = job.args
    ask = _source_of_answers(args, file, cases)
    judged = sorted(fields.for_the_judge & {field for case in cases for field in case.asks})
    if not (args.offline or setting("DSH_OFFLINE")):
        _require_models(job, file, judged)
    options = {name: vars(args)[name] for name in _CASE_OPTIONS if vars(args)[name] is not None}
    flags = {f"--{name.replace('_', '-')}": value for name, value in options.items()}
    rerun = job.rerun_command([args.cases], flags)
    trace = job.begin(
        os.path.splitext(os.path.basename(args.cases))[0],
        len(cases),
        cases=args.cases,
        case_file=identity,
        options=options,
        rerun=rerun,
        notes=_notes(file, ask if args.target else None),
        min_pass_rate=args.min_pass_rate,
    )
    evaluation = Evaluation(trace, ask, fields, args.pass_score, args.repeat or 1, rerun)
    may_judge = judged or any(case.asks.get("grounded") is True for case in cases)
    runs_only_words = args.scorer in (None, *WORD_SCORERS) and not (may_judge or args.checks)
    if ask is _stored_answer and runs_only_words:
        evaluation.run_stored(cases)
    else:
        threads = args.jobs or _threads_for(job, ask, len(cases))
        job.has_hung_threads = evaluation.run_as_tests(
            cases, threads, args.test_timeout, job.give_up
        )
    return evaluation


def _selected(cases: list[Case], args: Namespace) -> list[Case]:
    def is_named(case: Case) -> bool:
        return any(word in case.id or fnmatchcase(case.id, word) for word in args.keywords)

    if args.keywords:
        cases = list(filter(is_named, cases))
    if args.tag or args.exclude_tag:
        from ..runner.loading import tags_match

        cases = [case for case in cases if tags_match(case.tags, args.tag, args.exclude_tag)]
    return [case for case in cases if args.replay in (None, case.id)]


def _source_of_answers(
    args: Namespace, file: CaseFile, cases: list[Case]
) -> Callable[[Case], CaseReply]:
    """The user's function, the file, or the model. It must be able to give what the cases ask."""
    if args.target:
        from ..evals.target import Target

        return Target(args.target, cases, captures=not args.no_capture)
    refuse_tool_calls_in_text(cases)
    if "answer" in file.fields:
        return _stored_answer
    from ..llm.client import Client

    client = Client()

    def ask(case: Case) -> CaseReply:
        messages = [*case.history, {"role": "user", "content": case.question}]
        return CaseReply(client.complete(messages, system="\n\n".join(case.passages) or None))

    return ask


def _stored_answer(case: Case) -> CaseReply:
    """The context that is stored with an answer is what was retrieved for it."""
    reply = CaseReply(case.answer) if type(case.answer) is str else reply_in(case.answer)
    is_asked_for = reply.retrieved is None and "expected_context" in case.asks
    return reply._replace(retrieved=case.passages) if is_asked_for else reply


def _threads_for(job: Job, ask: Any, cases: int) -> int:
    """Cases that share a history, say, would change each other's answers."""
    if job.args.target and cases > 1:
        from ..runner.isolation import why_not_beside_itself

        if reason := why_not_beside_itself(ask.function):
            job.note("note", f"the target ran one case at a time, as {reason}; -j 4 overrides that")
            return 1
    return _THREADS


def _require_models(job: Job, file: CaseFile, judged: list[str]) -> None:
    """A missing setting is said at once, and not as an error in each case."""

    def require(urls: list[str], models: list[str], reason: str, other_way: str) -> None:
        """Any one variable of each list will do. A replay takes the models from its record."""
        choices = [urls] if job.replayed_run else [urls, models]
        if missing := [names[0] for names in choices if not any(map(setting, names))]:
            raise ConfigError(f"{reason}; set {' and '.join(missing)}, {other_way}")

    args, url, model = job.args, "DSH_BASE_URL", "DSH_MODEL"
    if not args.target and "answer" not in file.fields:
        reason = f"{args.cases} stores no answers, so the model must give them"
        require([url], [model], reason, "name your own function with --target, or add `answer`")
    if judged:
        reason = f"a judge is needed for {listing(judged)}"
        require([url], [model, "DSH_JUDGE_MODEL"], reason, "or replay its verdicts with --offline")
    if (args.scorer or "").lower() == "embeddings":
        urls = [url, "DSH_EMBED_BASE_URL"]
        require(urls, ["DSH_EMBED_MODEL"], "the scorer needs a model", "or choose another --scorer")


def _notes(file: CaseFile, target: Any) -> list[str]:
    notes = [f"{header!r} is read as {field}" for header, field in file.borrowed.items()]
    if target and "answer" in file.fields and "reference" not in file.fields:
        stored = next(header for header, field in file.headers.items() if field == "answer")
        notes.append(f"{stored!r} is not used; if it is right, add --column {stored}=reference")
    given = target.columns if target else ()
    for fate, is_given in (("given to the target", True), ("kept but unchecked", False)):
        if headers := [repr(header) for header in file.unchecked if (header in given) is is_given]:
            notes.append(f"{fate}: {listing(headers)}")
    if others := file.table.unread_sheets:
        unread = listing(list(map(repr, others)))
        notes.append(f"the cases are those of the sheet {file.table.sheet!r}; not read: {unread}")
    return notes


def _pass_rate(text: str) -> float:
    rate = number(float, 0, 100, "a percentage")(text.removesuffix("%"))
    if 0 < rate <= 1 and not text.endswith("%"):  # read as 0.9%, it would let nearly anything pass
        raise ArgumentTypeError(f"it is a percentage; write {rate * 100:g}, or else {rate:g}%")
    return rate


def _identity_of(path: str, sheet: str | None = None) -> str:
    """What tells this file's `case-1` from that of another, in a trace or among recordings."""
    name = portable_path(os.path.abspath(path)).replace(os.sep, "/")
    return name if sheet is None else f"{name}#{sheet}"


def _ran_these_cases(args: Namespace, header: Record) -> bool:
    """Whether an earlier run had the file and the sheet that are named now, if any are."""
    if not args.cases:
        return True
    is_same_file = _identity_of(header.get("cases", "")) == _identity_of(args.cases)
    return is_same_file and args.sheet in (None, header.get("options", {}).get("sheet", args.sheet))


def _adopt_options(args: Namespace, replayed_run: Record) -> None:
    args.cases = args.cases or replayed_run.get("cases")
    for name, value in replayed_run.get("options", {}).items():
        if name in _CASE_OPTIONS and vars(args)[name] is None:
            names_code = name in ("target", "checks") or (name == "scorer" and ":" in str(value))
            if names_code:  # a trace may come from anyone, so it never chooses what to run
                raise ConfigError(f"the recorded run had a --{name}; give it again")
            vars(args)[name] = value
