"""`dshlite eval`."""

from __future__ import annotations

import gc
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from .. import switches
from ..casefiles.casefile import CaseFile
from ..errors import ConfigError
from ..evals import models
from ..evals.answers import source_of_answers, stored_answer
from ..evals.case_store import CaseStore
from ..evals.cases import Case, read_cases
from ..evals.evaluation import Evaluation
from ..evals.gates import Gates
from ..evals.user_code import WORD_SCORERS, load_scorer
from ..llm.settings import setting
from ..text.display import listing
from .calls import add_call_options
from .eval_replay import (
    adopt_recorded_options,
    case_options,
    identity_of,
    ran_these_cases,
    replay_words,
)
from .job import Job
from .options import add_running, add_scoring, number

_THREADS = 4
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("cases", nargs="?", metavar="CASES", help="an .xlsx, .csv, .tsv, .json or .jsonl file")
    add("--sheet", metavar="NAME", help="of a workbook that has several")
    add("--target", metavar="MODULE:FUNCTION", help="answers each (question, context, history)")
    add("--checks", metavar="MODULE", help="defines the functions that the field `checks` names")
    add("--repeat", metavar="N", type=number(int, 1, 1000, "a whole number"), help="runs a case")
    add(
        "--pass-score",
        metavar="S",
        type=number(float, 0, 100, "a number"),
        help="let a case pass at this score (default: only if every check holds)",
    )
    add("--min-pass-rate", metavar="PERCENT", type=_pass_rate, default=100, help="of the run")
    add("--threshold", type=number(float, 0, 1, "a number"), help="of `reference` (default: 0.75)")
    add_scoring(parser, default_scorer="coverage")
    add_running(parser, default_threads=str(_THREADS))
    add_call_options(parser)


def _pass_rate(text: str) -> float:
    rate = number(float, 0, 100, "a percentage")(text.removesuffix("%"))
    if 0 < rate <= 1 and not text.endswith("%"):  # read as 0.9%, it would let nearly anything pass
        raise ArgumentTypeError(f"it is a percentage; write {rate * 100:g}, or else {rate:g}%")
    return rate


def main(args: Namespace) -> int:
    usual = gc.get_threshold()
    if not args.target:  # cases and results last to the end, so there is little garbage to find
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        return _evaluate(args)
    finally:
        gc.set_threshold(*usual)


def _evaluate(args: Namespace) -> int:
    job = Job("eval", args, args.cases, is_same_suite=partial(ran_these_cases, args))
    if job.recorded:
        adopt_recorded_options(args, job.recorded.header)
    if not args.cases:
        raise ConfigError("name a case file, as in `dshlite eval cases.csv`")
    file = CaseFile(args.cases, args.encoding or "utf-8", args.sheet)
    cases = CaseStore(read_cases(file, has_target=bool(args.target)))
    if args.prune:
        job.loaded = [(case.id, None) for case in cases]
    identity = identity_of(args.cases, file.table.sheet)
    with job.running(args.jobs or _THREADS, roots=[], case_file=identity):
        gates = _gates(args, file, cases)
        cases = _select(cases, args)
        if not cases:
            return job.nothing_selected("no case is selected; check -k, --tag and --replay")
        cases = _of_shard(cases, args.shard)
        _run(job, file, identity, cases, gates)
    return job.finish()


def _gates(args: Namespace, file: CaseFile, cases: CaseStore) -> Gates:
    team_checks = None
    if args.checks or "checks" in file.fields:
        from ..evals.team_checks import load_team_checks

        team_checks = load_team_checks(args.checks, cases)
    return Gates(
        scorer=args.scorer and load_scorer(args.scorer),
        threshold=args.threshold,
        second_opinion=switches.is_on(switches.SECOND_OPINION),
        team_checks=team_checks,
    )


def _run(job: Job, file: CaseFile, identity: str, cases: CaseStore, gates: Gates) -> None:
    args = job.args
    ask = source_of_answers(cases, file.fields, args.target, captures=not args.no_capture)
    judged = [
        field
        for field in gates.fields_for_the_judge(sorted(file.fields))
        if any(field in case.asks for case in cases)
    ]
    _require_models(job, file, judged)
    rerun = job.rerun_command(*replay_words(args))
    evaluation = Evaluation(ask, gates, args.pass_score, args.repeat or 1, rerun)
    trace = job.begin(
        os.path.splitext(os.path.basename(args.cases))[0],
        len(cases),
        cases=args.cases,
        case_file=identity,
        options=case_options(args),
        rerun=rerun,
        notes=_notes(file),
        min_pass_rate=args.min_pass_rate,
    )
    runs_only_words = args.scorer in (None, *WORD_SCORERS) and not (judged or args.checks)
    if ask is stored_answer and runs_only_words:
        evaluation.run_plainly(cases.drain(), trace)
        return
    from ..evals.pooled import PooledRun

    pooled = PooledRun(evaluation, trace)
    threads = args.jobs or _threads_for(job, ask, len(cases))
    pooled.run(cases.drain(), threads, args.test_timeout, job.give_up)
    job.has_hung_threads = pooled.has_hung_threads


def _threads_for(job: Job, ask: Any, cases: int) -> int:
    """Cases that share a history, say, would change each other's answers."""
    reason = ask.why_alone() if job.args.target and cases > 1 else None
    if reason:
        job.note("note", f"the target ran one case at a time, as {reason}; -j 4 overrides that")
    return 1 if reason else _THREADS


def _require_models(job: Job, file: CaseFile, judged: list[str]) -> None:
    args = job.args
    needs = []
    if not args.target and "answer" not in file.fields:
        needs.append(models.for_answers(args.cases))
    if judged:
        needs.append(models.for_judging(judged))
    if (args.scorer or "").lower() == "embeddings":
        needs.append(models.FOR_EMBEDDINGS)
    if not (args.offline or setting("DSH_OFFLINE")):
        models.require(needs, names_are_recorded=bool(job.recorded))


def _notes(file: CaseFile) -> list[str]:
    notes = [f"{header!r} is read as {field}" for header, field in file.borrowed.items()]
    if file.unchecked:
        notes.append(f"kept but unchecked: {listing(list(map(repr, file.unchecked)))}")
    if others := file.table.unread_sheets:
        unread = listing(list(map(repr, others)))
        notes.append(f"the cases are those of the sheet {file.table.sheet!r}; not read: {unread}")
    return notes


def _select(cases: CaseStore, args: Namespace) -> CaseStore:
    if not (args.keywords or args.tag or args.exclude_tag or args.replay):
        return cases
    from ..runner.selection import tags_match

    def is_named(case: Case) -> bool:
        return any(word in case.id or fnmatchcase(case.id, word) for word in args.keywords)

    return CaseStore(
        case
        for case in cases.drain()
        if args.replay in (None, case.id)
        and (not args.keywords or is_named(case))
        and tags_match(case.tags, args.tag, args.exclude_tag)
    )


def _of_shard(cases: CaseStore, shard: tuple[int, int] | None) -> CaseStore:
    if not shard:
        return cases
    from ..runner.selection import in_shard

    return CaseStore(case for case in cases.drain() if in_shard(case.id, shard))
