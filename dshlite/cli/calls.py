"""The options that govern a run's model calls, which `run` and `eval` share."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..capture.hooks import capturing
from ..errors import ConfigError
from ..llm.session import Session, session
from ..llm.settings import setting
from ..switches import SECOND_OPINION, has_flags, option
from ..text.display import counted
from ..trace.scope import Record
from .options import number

Remark = Callable[[str, str], None]  # takes a note's level and its text


def add_call_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("model calls").add_argument

    def add_switch(name: str, help: str) -> None:
        add(name, action="store_true", help=help)

    add("--record", metavar="DIR", help="store the model's replies")
    add_switch("--missing-only", "with --record: call only for what is not recorded")
    add_switch("--prune", "with --record: delete the recordings that are no longer used")
    add(
        "--ignore",
        metavar="now|uuid|PATTERN",
        action="append",
        default=[],
        help="with --record: what may differ when a prompt is played; may be repeated",
    )
    add("--offline", metavar="DIR_OR_TRACE", help="use stored replies, and send no data")
    hosts: dict[str, Any] = {"metavar": "HOST[:PORT]", "action": "append", "default": []}
    add("--record-host", help="with --record: store every request to it, such as a tool's", **hosts)
    add("--allow-host", help="never record, play or refuse a request to it", **hosts)
    budget = number(int, 0, 10**12, "a whole number")
    add("--token-budget", metavar="N", type=budget, help="start no call once N tokens are spent")
    add_switch("--second-opinion", "let a judge settle what words cannot")
    add_switch("--no-capture", "leave the app's own model calls out of the trace")


def replay_flags(args: Namespace) -> list[tuple[str, str | None]]:
    """The options that a command must repeat to run one test again in the same way."""
    flags: list[tuple[str, str | None]] = []
    if args.offline:
        flags.append(("--offline", args.offline))
    flags += [("--allow-host", host) for host in args.allow_host]
    if args.second_opinion:
        flags.append(("--second-opinion", None))
    if args.no_capture:
        flags.append(("--no-capture", None))
    return flags


@contextmanager
def model_calls(
    args: Namespace, threads: int | None, replay: Iterable[Record], case_file: str | None = None
) -> Iterator[ModelCalls]:
    """Apply the options to every model call of the block, the app's own included."""
    _refuse_contradictions(args)
    calls = session(
        record=args.record,
        offline=args.offline,
        missing_only=args.missing_only,
        ignore=args.ignore,
        allow_hosts=args.allow_host,
        record_hosts=args.record_host,
        case_file=case_file,
        traces_apps=not args.no_capture,
        threads=threads,
        token_budget=args.token_budget,
        replay=replay,
    )
    with calls as opened, ExitStack() as stack:
        if not args.no_capture:
            stack.enter_context(capturing())
        if args.second_opinion:
            stack.enter_context(with_variables({SECOND_OPINION: "1"}))
        yield ModelCalls(opened, args.prune)


class ModelCalls:
    def __init__(self, run: Session, prunes: bool) -> None:
        self.session = run
        self._prunes = prunes

    def save(self, record: Remark, tests: tuple[Any, ...] | None) -> list[str]:
        """Write the recordings, and prune them. `tests` are a `Finished`, if the run was whole.

        Returns the file of each recording that was deleted, or that --prune would delete.
        """
        try:
            self.session.settle_recordings(is_complete=tests is not None)
            writer = self.session.recordings().writer
            if writer is None or tests is None or not self.session.has_seen_a_call:
                return []
            if not self._prunes:
                return [str(recording.file) for recording in writer.unused()]
            from ..recordings.pruning import Finished, Pruning

            pruning = Pruning(Finished(*tests), writer.library, self.session.case_file)
            return [str(recording.file) for recording in writer.prune(pruning.is_finished_with)]
        except ConfigError as error:
            record("fault", str(error))
            return []

    def sum_up(self, record: Remark, unused: list[str]) -> None:
        """Add the last notes of a run that reached its end. `unused` is what `save` gave."""
        prune, recordings = option("prune"), counted(len(unused), "unused recording")
        if self._prunes and unused:
            by_file = sorted(Counter(unused).items())
            listed = ", ".join(f"{count} from {file}" for file, count in by_file)
            record("note", f"{prune} deleted {recordings}: {listed}")
        elif self._prunes and not self.session.has_seen_a_call:
            record("note", f"{prune} deleted nothing, since a run with no call shows no use")
        elif self._prunes:
            record("note", f"{prune} found no unused recording")
        elif unused and has_flags():
            record("note", f"{prune} would delete {recordings}")
        if warning := self.session.warning_if_idle():
            record("warning", warning)


def _refuse_contradictions(args: Namespace) -> None:
    records = args.record or (setting("DSH_RECORD") and not args.offline)
    is_offline = args.offline or setting("DSH_OFFLINE")
    for_recording = {
        "missing-only": args.missing_only,
        "prune": args.prune,
        "ignore": args.ignore,
        "record-host": args.record_host and not is_offline,
    }
    for name, is_given in for_recording.items():
        if is_given and not records:
            raise ConfigError(
                f"{option(name)} applies while recording; give {option('record', 'DIR')} too"
            )
    governs_calls = {
        "record": records,
        "offline": is_offline,
        "token-budget": args.token_budget is not None,
    }
    for name, is_given in governs_calls.items():
        if is_given and args.no_capture:
            raise ConfigError(
                f"with {option('no-capture')}, the app's own calls would escape {option(name)}; "
                "drop one of them"
            )


@contextmanager
def with_variables(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
