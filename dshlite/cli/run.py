"""`dshlite run`."""

from __future__ import annotations

import os
import unittest
from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial

from ..errors import ConfigError
from ..report.console import result_line, show, write
from ..runner import loading
from ..runner.entry import Entry
from ..runner.loading import DEFAULT_PATTERN, Plan, Sources, each_test
from ..runner.tracing import TracingResult, run_suite
from ..text.display import counted, listing
from ..trace.file import FAILING, read_trace
from .job import Job, add_running


def declare_run(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("tests", nargs="*", metavar="TESTS", help="folders, files or dotted names (default: .)")
    add("-f", "--failfast", action="store_true", help="stop at the first failure")
    add("-b", "--buffer", action="store_true", help="show a test's output only if it fails")
    add("-s", "--start-directory", metavar="DIR", help="where discovery starts")
    add("-p", "--pattern", default=DEFAULT_PATTERN, help="of test files (default: test*.py)")
    add("-t", "--top-level-directory", metavar="DIR", help="from which tests are imported")
    add("--last-failed", action="store_true", help="only the tests that failed when last run")
    add_running(parser, default_threads="none, as in unittest")


def main_run(args: Namespace) -> int:
    with Job("run", args) as job:
        return _load_and_run(job)


def _load_and_run(job: Job) -> int:
    args = job.args
    sources = _sources(job)
    ran_to_its_end = False
    with job.running(args.jobs, _roots(args, sources)), _output_routing(args):
        suite, inventory = loading.load_tests(sources, args.keywords)
        overlooked = {} if args.replay else inventory.overlooked(suite)
        if overlooked:
            job.note("fault", _about_overlooked(overlooked))
        plan = Plan.of(each_test(suite))
        if args.prune:
            job.loaded, job.whole_files = inventory.tests(suite), inventory.whole_files()
        found = suite.countTestCases()
        _keep_selected(suite, job)
        if not (suite.countTestCases() or overlooked):
            return job.nothing_selected(_why_none(args, found))
        if args.shard:  # last, since a shard may rightly be empty
            loading.keep_shard(suite, args.shard)
        loading.refuse_django_database_tests(suite)
        ran_to_its_end = _run(suite, plan.narrowed_to(each_test(suite)), sources, job)
    return job.finish(ran_to_its_end)


def _run(suite: unittest.TestSuite, plan: Plan, sources: Sources, job: Job) -> bool:
    """Return whether the run reached its end."""
    args = job.args
    name = " ".join(sources["tests"]) or sources["start"] or os.path.basename(os.getcwd())
    pattern = None if sources["pattern"] == DEFAULT_PATTERN else sources["pattern"]
    options = {"-s": sources["start"], "-p": pattern, "-t": sources["top"]}
    rerun = cache(partial(job.rerun_command, sources["tests"], options))
    # A page offers the command for passing tests too; a plain run saves the time.
    facts = {"rerun": rerun()} if args.html or args.trace else {}
    trace = job.begin(name, suite.countTestCases(), sources=sources, **facts)

    def replay_command(test_id: str, test: object) -> str:
        from ..runner.commands import with_replay_of

        return with_replay_of(test_id, rerun())

    result = TracingResult(trace, plan, replay_command, partial(_announce, job))
    result.failfast = args.failfast
    result.buffer = args.buffer and not args.jobs  # under -j, output is routed instead
    try:
        job.has_hung_threads = run_suite(suite, result, args.jobs, args.test_timeout, job.give_up)
    finally:
        result.announce_the_rest()
    return not result.shouldStop


def _output_routing(args: Namespace) -> AbstractContextManager[None]:
    """It begins before the tests are imported, since a log handler keeps the stream it finds."""
    if not args.jobs:
        return nullcontext()
    from ..runner.threads import output_kept_with_tests

    return output_kept_with_tests(args.buffer)


def _sources(job: Job) -> Sources:
    """What to load. A rerun that names nothing loads what the earlier run did."""
    args = job.args
    given = Sources(
        tests=args.tests,
        start=args.start_directory,
        pattern=args.pattern,
        top=args.top_level_directory,
    )
    if args.tests or args.start_directory:
        return given
    earlier = job.replayed_run
    if not earlier and args.last_failed and job.earlier_traces:
        *_, earlier = (r for r in read_trace(job.earlier_traces[0]) if r["type"] == "run")
    return earlier.get("sources") or given


def _roots(args: Namespace, sources: Sources) -> list[str] | None:
    """The folders and files of which every test is run, or None if a file is run only in part."""
    places = [*sources["tests"], *filter(None, [sources["start"]])] or ["."]
    if args.last_failed or not all(map(os.path.exists, places)):
        return None
    return places if sources["pattern"] == DEFAULT_PATTERN else []


def _keep_selected(suite: unittest.TestSuite, job: Job) -> None:
    args = job.args
    if args.tag or args.exclude_tag:
        loading.keep_tagged(suite, args.tag, args.exclude_tag)
    if args.last_failed:
        if not job.earlier_traces:
            raise ConfigError("--last-failed found no earlier trace; run the tests once first")
        loading.keep_last_failed(suite, job.earlier_traces)
    if args.replay:
        loading.keep_replayed(suite, args.replay)


def _about_overlooked(names_by_file: dict[str, list[str]]) -> str:
    from ..runner.commands import command_line, portable_path, python

    names = listing([name for names in names_by_file.values() for name in names])
    command = command_line(python(), "-m", "pytest", *map(portable_path, names_by_file))
    return (
        f"only pytest runs a test function, or a class that is no unittest.TestCase, so these did "
        f"not run: {names}; use `{command}`, or set `__test__ = False` on one that is no test"
    )


def _why_none(args: Namespace, found: int) -> str:
    if args.replay:
        return f"{args.replay} is not among the tests found; name its folder or file too"
    if found and args.last_failed:
        return "no test to run: none of them failed last time"
    if found:
        return f"none of {counted(found, 'test')} is selected; check --tag and --exclude-tag"
    if args.keywords:
        return "no test's ID matches -k; it is case-sensitive, and `*` is its only wildcard"
    return (
        f"no tests found; files must match {args.pattern}, methods start with `test`, "
        "classes inherit unittest.TestCase, and subfolders need an __init__.py"
    )


def _announce(job: Job, entry: Entry) -> None:
    if job.args.verbosity > 1 and entry.written:
        show(job.outputs.stdout, result_line(entry.written["id"], entry.written))
    is_shown_with_its_failure = entry.verdict() in FAILING
    if not entry.output or job.args.buffer or is_shown_with_its_failure:
        return
    job.progress.clear()
    if job.args.verbosity < 2:
        show(job.outputs.stdout, f"Output of {entry.id}:")
    for stream, text in entry.output:
        write(getattr(job.outputs, stream), text)
    _, last_text = entry.output[-1]
    if not last_text.endswith("\n"):
        write(job.outputs.stdout, "\n")
