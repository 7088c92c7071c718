"""`dshlite eval`."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from ..casefiles.casefile import CaseFile
from ..errors import ConfigError
from ..evals.evaluation import Evaluation, load_scorer, read_cases
from ..evals.scoring import PASS_SCORE, Rubric
from ..llm.settings import setting
from ..text.display import listing
from .calls import add_call_options
from .job import Job, exit_now
from .options import add_running, add_scoring, number

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Callable

    from ..evals.scoring import Case
    from ..trace.scope import Record

_THREADS = 4
_SCORING = ("target", "repeat", "pass_score", "scorer", "threshold", "encoding")  # a replay needs


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    percentage = number(float, 0, 100, "a number")
    add("cases", nargs="?", metavar="CASES", help="a .json, .jsonl, .csv or .tsv file")
    add("--target", metavar="MODULE:FUNCTION", help="answers each (question, context)")
    add("--repeat", metavar="N", type=number(int, 1, 1000, "a whole number"), help="runs a case")
    add("--pass-score", metavar="S", type=percentage, help=f"of a case (default: {PASS_SCORE})")
    add("--min-pass-rate", metavar="PERCENT", type=_pass_rate, default=100, help="of the run")
    add("--threshold", type=number(float, 0, 1, "a number"), help="of `reference` (default: 0.75)")
    add_scoring(parser, default_scorer="coverage")
    add_running(parser, default_threads=str(_THREADS))
    add_call_options(parser)


def _pass_rate(text: str) -> float:
    from argparse import ArgumentTypeError

    rate = number(float, 0, 100, "a percentage")(text.removesuffix("%"))
    if 0 < rate <= 1 and not text.endswith("%"):  # read as 0.9%, it would let nearly anything pass
        raise ArgumentTypeError(f"it is a percentage; write {rate * 100:g}, or else {rate:g}%")
    return rate


def main(args: Namespace) -> int:
    job = Job("eval", args, args.cases)
    if job.recorded:
        _adopt_recorded_options(args, job.recorded.header)
    if not args.cases:
        raise ConfigError("name a case file, as in `dshlite eval cases.csv`")
    file = CaseFile(args.cases, args.encoding or "utf-8")
    cases = _select(read_cases(file, has_target=bool(args.target)), args)
    if not cases:
        return job.nothing_selected("no case is selected; check -k, --tag and --shard")
    unchecked = listing([repr(name) for name in file.unchecked])
    options = {name: vars(args)[name] for name in _SCORING if vars(args)[name] is not None}
    with job.model_session(args.jobs or _THREADS):
        rubric = Rubric(args.pass_score, load_scorer(args.scorer), args.threshold)
        ask = _source_of_answers(args, file)
        trace = job.begin(
            os.path.splitext(os.path.basename(args.cases))[0],
            len(cases),
            cases=args.cases,
            options=options,
            notes=[f"kept but unchecked: {unchecked}"] if unchecked else [],
            min_pass_rate=args.min_pass_rate,
        )
        words = [args.cases]
        for name, value in options.items():
            words += [f"--{name.replace('_', '-')}", str(value)]
        evaluation = Evaluation(
            trace, rubric, ask, args.repeat or 1, lambda case: job.replay_command(case, *words)
        )
        try:
            evaluation.run(cases, args.jobs or _THREADS)
        except KeyboardInterrupt:
            job.interrupted = True
    code = job.finish(ran_to_its_end=not job.interrupted)
    if job.interrupted:
        exit_now(code)
    return code


def _select(cases: list[Case], args: Namespace) -> list[Case]:
    if not (args.keywords or args.tag or args.exclude_tag or args.shard or args.replay):
        return cases
    from ..runner.selection import in_shard, tags_match

    def is_named(case: Case) -> bool:
        return any(word in case.id or fnmatchcase(case.id, word) for word in args.keywords)

    return [
        case
        for case in cases
        if args.replay in (None, case.id)
        and (not args.keywords or is_named(case))
        and tags_match(case.tags or (), args.tag, args.exclude_tag)
        and (not args.shard or in_shard(case.id, args.shard))
    ]


def _source_of_answers(args: Namespace, file: CaseFile) -> Callable[[Case], object] | None:
    if not args.target and "answer" in file.fields:
        return None
    from ..evals.answers import Model, Target

    if args.target:
        return Target(args.target)
    needed = ["DSH_BASE_URL"] if args.replay else ["DSH_BASE_URL", "DSH_MODEL"]
    missing = [name for name in needed if not setting(name)]
    if missing and not (args.offline or setting("DSH_OFFLINE")):
        raise ConfigError(
            f"{file.path} stores no answers, so the model must give them; set "
            f"{' and '.join(missing)}, name your own function with --target, or add `answer`"
        )
    return Model()


def _adopt_recorded_options(args: Namespace, header: Record) -> None:
    args.cases = args.cases or header.get("cases")
    for name, value in header.get("options", {}).items():
        if name in _SCORING and vars(args)[name] is None:
            if name == "target" or ":" in str(value):  # a trace never names code to run
                raise ConfigError(f"the recorded run had a --{name}; give it again")
            vars(args)[name] = value
