"""`dshlite run`."""

from __future__ import annotations

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING

from ..errors import ConfigError
from ..report.terminal import show, write
from ..runner.loading import DEFAULT_PATTERN, each_test, load_tests, refuse_django_database_tests
from ..runner.recorder import Recorder
from ..runner.running import run_suite
from ..text.display import counted
from ..trace.reader import FAILING
from .calls import add_call_options
from .job import Job, exit_now
from .options import add_running, number

if TYPE_CHECKING:
    import unittest
    from argparse import ArgumentParser, Namespace
    from typing import Any

    from ..runner.entry import Entry


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("tests", nargs="*", metavar="TESTS", help="folders, files or dotted names (default: .)")
    add("-f", "--failfast", action="store_true", help="stop at the first failure")
    add("-b", "--buffer", action="store_true", help="show a test's output only if it fails")
    add("-s", "--start-directory", metavar="DIR", help="where discovery starts")
    add("-p", "--pattern", default=DEFAULT_PATTERN, help="of test files (default: test*.py)")
    add("-t", "--top-level-directory", metavar="DIR", help="from which tests are imported")
    add("--last-failed", action="store_true", help="only the tests that failed when last run")
    seconds = number(float, 0.01, 1_000_000, "seconds")
    add("--test-timeout", metavar="S", type=seconds, help="report a test that hangs, and go on")
    add_running(parser, default_threads="none, as in unittest")
    add_call_options(parser)


def main(args: Namespace) -> int:
    job = Job("run", args)
    sources = _sources(job)
    with job.model_session(args.jobs), ExitStack() as stack:
        if args.jobs:
            from ..runner.threads import output_kept_with_tests

            # Before the tests are imported, since a log handler holds on to the stream it finds.
            stack.enter_context(output_kept_with_tests(args.buffer))
        suite = load_tests(**sources, keywords=args.keywords)
        found = suite.countTestCases()
        places = _select(suite, job)
        if not suite.countTestCases():
            return job.nothing_selected(_why_none(args, found))
        refuse_django_database_tests(suite)
        name = " ".join(sources["tests"]) or sources["start"] or os.path.basename(os.getcwd())
        recorder = Recorder(
            job.begin(name, suite.countTestCases(), sources=sources),
            places,
            describe_failure=lambda entry, test: entry.facts.update(
                replay=job.replay_command(entry.id)
            ),
            on_finish=lambda entry: _announce(job, entry),
        )
        recorder.failfast, recorder.buffer = args.failfast, args.buffer and not args.jobs
        try:
            timed_out = run_suite(
                suite, recorder, args.jobs, args.test_timeout, lambda: exit_now(job.finish(False))
            )
        except KeyboardInterrupt:
            job.interrupted = True
            recorder.announce_the_rest()
    code = job.finish(ran_to_its_end=not (job.interrupted or recorder.shouldStop))
    if job.interrupted or timed_out:
        exit_now(code)
    return code


def _sources(job: Job) -> dict[str, Any]:
    """What to load. A rerun that names nothing loads what the earlier run did."""
    args = job.args
    given = {
        "tests": args.tests,
        "start": args.start_directory,
        "pattern": args.pattern,
        "top": args.top_level_directory,
    }
    if args.tests or args.start_directory:
        return given
    if job.recorded:
        return job.recorded.header.get("sources") or given
    if args.last_failed and job.earlier_traces:
        from ..trace.reader import read_trace

        runs = [record for record in read_trace(job.earlier_traces[0]) if record["type"] == "run"]
        return runs[-1].get("sources") or given
    return given


def _select(suite: unittest.TestSuite, job: Job) -> dict[str, int]:
    """Drop the tests that were not asked for; return the others' places in the whole suite."""
    args = job.args
    places = {test.id(): at for at, test in enumerate(each_test(suite)) if hasattr(test, "id")}
    if not (args.tag or args.exclude_tag or args.shard or args.last_failed or job.recorded):
        return places
    from ..runner import selection

    if args.shard:  # first, so that the other options move no test to another shard
        selection.keep_shard(suite, args.shard)
    if args.tag or args.exclude_tag:
        selection.keep_tagged(suite, args.tag, args.exclude_tag)
    if args.last_failed:
        if not job.earlier_traces:
            raise ConfigError("--last-failed found no earlier trace; run the tests once first")
        selection.keep_last_failed(suite, job.earlier_traces)
    if job.recorded:
        selection.keep_replayed(suite, job.recorded.test)
    return {test.id(): places[test.id()] for test in each_test(suite)}


def _why_none(args: Namespace, found: int) -> str:
    if args.replay:
        return f"{args.replay} is not among the tests found; name its folder or file too"
    if found and args.last_failed:
        return "no test to run: none of them failed last time"
    if found:
        return (
            f"none of {counted(found, 'test')} is selected; check --tag, --exclude-tag and --shard"
        )
    if args.keywords:
        return "no test's ID matches -k; it is case-sensitive, and `*` is its only wildcard"
    return (
        f"no tests found; files must match {args.pattern}, methods start with `test`, "
        "classes inherit unittest.TestCase, and subfolders need an __init__.py"
    )


def _announce(job: Job, entry: Entry) -> None:
    job.announce(entry.written or {})
    # A failing test's output is shown with its failure.
    if entry.output and not job.args.buffer and entry.verdict() not in FAILING:
        job.clear_progress()
        if job.args.verbosity < 2:
            show(job.outputs.stdout, f"Output of {entry.id}:")
        for name, text in entry.output:
            write(getattr(job.outputs, name), text)
        if not entry.output[-1][1].endswith("\n"):
            write(job.outputs.stdout, "\n")
