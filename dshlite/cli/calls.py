"""The options that govern a run's model calls, which `run` and `eval` share."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from ..capture.hooks import capturing
from ..errors import ConfigError
from ..llm.session import Session, session
from ..llm.settings import setting
from ..switches import SECOND_OPINION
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
    add("--offline", metavar="DIR_OR_TRACE", help="use stored replies, and no network")
    budget = number(int, 0, 10**12, "a whole number")
    add("--token-budget", metavar="N", type=budget, help="start no call once N tokens are spent")
    add_switch("--second-opinion", "let a judge settle what words cannot")
    add_switch("--no-capture", "leave the app's own model calls out of the trace")


def replay_flags(args: Namespace) -> list[tuple[str, str | None]]:
    """The options that a command must repeat to run one test again in the same way."""
    flags: list[tuple[str, str | None]] = []
    if args.offline:
        flags.append(("--offline", args.offline))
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
            stack.enter_context(_switched_on(SECOND_OPINION))
        yield ModelCalls(opened, args.prune)


class ModelCalls:
    def __init__(self, run: Session, prunes: bool) -> None:
        self._session = run
        self._prunes = prunes

    def finish(
        self,
        record: Remark,
        *,
        passed: Collection[str],
        loaded: Collection[str],
        modules: Collection[str],
        complete: bool,
    ) -> None:
        """Prune, and add the last notes. `loaded` has every test's ID, selected or not."""
        run = self._session
        try:
            run.save_recordings()
            if complete and (note := self._tidy(passed, loaded, modules)):
                record("note", note)
        except ConfigError as error:
            record("fault", str(error))
        if complete and (warning := run.warning_if_idle()):
            record("warning", warning)

    def _tidy(
        self, passed: Collection[str], loaded: Collection[str], modules: Collection[str]
    ) -> str | None:
        """Delete the unused recordings, or else point them out."""
        writer = self._session.recordings().writer
        if writer is None:
            return None
        if not self._prunes:
            unused = writer.count_unused()
            return f"--prune would delete {counted(unused, 'unused recording')}" if unused else None
        from ..recordings.pruning import Pruning

        pruning = Pruning(passed, loaded, modules, self._session.case_file)
        by_file = Counter(str(each.file) for each in writer.prune(pruning.is_finished_with))
        if not by_file:
            return "--prune found no unused recording"
        listed = ", ".join(f"{count} from {file}" for file, count in sorted(by_file.items()))
        return f"--prune deleted {counted(sum(by_file.values()), 'unused recording')}: {listed}"


def _refuse_contradictions(args: Namespace) -> None:
    records = args.record or (setting("DSH_RECORD") and not args.offline)
    for_recording = {
        "--missing-only": args.missing_only,
        "--prune": args.prune,
        "--ignore": args.ignore,
    }
    for option, is_given in for_recording.items():
        if is_given and not records:
            raise ConfigError(f"{option} applies while recording; give --record DIR too")
    governs_calls = {
        "--record": records,
        "--offline": args.offline or setting("DSH_OFFLINE"),
        "--token-budget": args.token_budget is not None,
    }
    for option, is_given in governs_calls.items():
        if is_given and args.no_capture:
            raise ConfigError(
                f"with --no-capture, the app's own calls would escape {option}; drop one of them"
            )


@contextmanager
def _switched_on(variable: str) -> Iterator[None]:
    before = os.environ.get(variable)
    os.environ[variable] = "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(variable, None)
        else:
            os.environ[variable] = before
