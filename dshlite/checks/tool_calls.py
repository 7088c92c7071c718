"""The tools that a model called, against those that it should have."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, cast

from ..answer import Answer, ToolCall
from ..text.display import counted, excerpt, listing, visible
from .result import ExpectedCalls, Result, check, failed, read

_LONGEST_SHOWN = 120
_PASS_THE_CALLS = (
    "pass the calls of `with dshlite.capture() as calls:`, "
    "the model's whole response, or the agent's result"
)


@check
def tool_calls(
    answer: object,
    expected: ExpectedCalls | None = None,
    *,
    ordered: bool = False,
    including: ExpectedCalls = (),
    excluding: ExpectedCalls = (),
) -> Result:
    """The calls, which are the value, pair off with `expected`. They have each of `including`, and
    none of `excluding`. All three hold names, or `(name, arguments)`.

    An argument that is named must be equal, all the way down. Those not named may be anything.
    """
    wanted = None if expected is None else _expectations(expected)
    required, forbidden = _expectations(including), _expectations(excluding)
    if wanted is None and not (required or forbidden):
        raise ValueError(
            "no tool call is asked for or ruled out, so the check could never fail; "
            "give expected ([] means no call), including= or excluding="
        )
    reply = read(answer)
    is_plain_text = isinstance(answer, str) and not isinstance(answer, Answer)
    if is_plain_text and not (wanted or required):
        raise TypeError(f"a plain string cannot show that no tool was called; {_PASS_THE_CALLS}")
    calls = list(reply.tool_calls) if isinstance(reply, Answer) else []
    if not calls and (missing := wanted or required):
        found = "a plain string, which holds none" if is_plain_text else "0"
        headline = f"expected {counted(len(missing), 'tool call')}, found {found}"
        fix = _PASS_THE_CALLS if is_plain_text else "offer the tools, and say when to use them"
        return failed(headline, missing=_calls(missing), said=excerpt(reply), fix=fix)
    for fault in _faults(calls, wanted, required, forbidden):
        return fault
    for sequence in (wanted or [], required) if ordered and calls else ():
        if late := _left_when_in_order(sequence, cast(Answer, reply)):
            headline = "the tool calls are right, but in another order"
            fix = "drop ordered=True if the order does not matter"
            failure = failed(headline, expected=_calls(sequence), found=_calls(calls), fix=fix)
            return _blaming([call for call in calls if _fits(late[0], call)][:1], failure)
    return Result(True, value=calls)


def _blaming(calls: Iterable[ToolCall], failure: Result) -> Result:
    return failure._replace(culprits=list(map(str, calls)))


def _faults(
    calls: list[ToolCall],
    wanted: list[ToolCall] | None,
    required: list[ToolCall],
    forbidden: list[ToolCall],
) -> Iterator[Result]:
    """What is wrong with the calls, whatever their order."""
    for call in calls:
        if not isinstance(call.arguments, Mapping):
            text = excerpt(str(call.arguments), len(str(call.arguments)))
            headline = f"expected a JSON object as the arguments of {_shown(call.name)}"
            fix = "the call may be cut; raise the token limit, or use the tool's strict mode"
            yield _blaming([call], failed(f"{headline}, found {text}", fix=fix))
    if made := [call for call in calls if any(_fits(each, call) for each in forbidden)]:
        headline = f"found {counted(len(made), 'forbidden tool call')}: {_calls(made)}"
        yield _blaming(made, failed(headline))
    if wanted is not None and not (len(calls) == len(wanted) and all(map(_fits, wanted, calls))):
        pairs = _pair_off(wanted, calls)
        if len(pairs) < max(len(wanted), len(calls)):
            yield _mismatch(wanted, calls, pairs)
    # One that is listed twice is wanted twice.
    missing = [one for one in required if sum(_fits(one, c) for c in calls) < required.count(one)]
    if missing:
        total = counted(len(required), "required tool call")
        headline = f"{len(missing)} of {total} missing: {_calls(missing)}"
        failure = failed(headline, found=_calls(calls), nearest=_nearest(missing[0], calls))
        yield _blaming([call for call in calls if call.name == missing[0].name], failure)


def _left_when_in_order(sequence: list[ToolCall], run: Answer) -> list[ToolCall]:
    """What is left of `sequence` once each reply has made as much of its start as it can.

    The calls of one reply are made together, and so have no order among themselves.
    """
    for together in _calls_by_reply(run):
        made = min(len(sequence), len(together))
        while len(_pair_off(sequence[:made], together)) < made:
            made -= 1
        sequence = sequence[made:]
    return sequence


def _calls_by_reply(run: Answer) -> list[list[ToolCall]]:
    replies = [step for step in run.steps if isinstance(step, Answer) and step.tool_calls]
    return [calls for reply in replies for calls in _calls_by_reply(reply)] or [run.tool_calls]


def _expectations(expected: Any) -> list[ToolCall]:
    if isinstance(expected, (str, ToolCall)) or _is_pair(expected):
        expected = [expected]
    if not isinstance(expected, Iterable) or isinstance(expected, (Mapping, bytes)):
        raise TypeError(
            f"expected a list of names or (name, arguments) pairs, not {expected!r}; "
            "[] means no call"
        )
    wanted = []
    for entry in expected:
        call = ToolCall(entry) if isinstance(entry, str) else entry
        call = ToolCall(*entry) if _is_pair(entry) else call
        if not (isinstance(call, ToolCall) and isinstance(call.arguments, Mapping)):
            raise TypeError(f"an expected call is a name or (name, dict), not {entry!r}")
        if not call.name.strip():
            raise ValueError("an expected call has an empty name; [] means no call")
        wanted.append(call)
    return wanted


def _is_pair(entry: object) -> bool:
    if not isinstance(entry, (tuple, list)) or len(entry) != 2:
        return False
    return isinstance(entry[0], str) and isinstance(entry[1], Mapping)


def _fits(want: ToolCall, call: ToolCall) -> bool:
    return want.name == call.name and not _differing(want, call)


def _differing(want: ToolCall, call: ToolCall) -> list[str]:
    """The names of the expected arguments that the call lacks, or has another value for."""
    return [
        name
        for name, value in want.arguments.items()
        if name not in call.arguments or not _equal(value, call.arguments[name])
    ]


def _equal(wanted: Any, found: Any) -> bool:
    """As JSON sees it: a tuple is a list, and True is not 1. `mock.ANY` equals anything."""
    if isinstance(wanted, Mapping) and isinstance(found, Mapping):
        return wanted.keys() == found.keys() and all(_equal(wanted[k], found[k]) for k in wanted)
    if isinstance(wanted, (list, tuple)) and isinstance(found, (list, tuple)):
        return len(wanted) == len(found) and all(map(_equal, wanted, found))
    if isinstance(wanted, (int, float)) and isinstance(wanted, bool) != isinstance(found, bool):
        return False
    return bool(wanted == found)


def _pair_off(wanted: list[ToolCall], calls: list[ToolCall]) -> dict[int, int]:
    """Pair as many calls as can be with expectations. Maps a call's index to its expectation's.

    Taking the first fit is not enough: a bare name may take the one call that a later, stricter
    expectation needs. So an expectation that finds no free call asks others to take another.
    """
    options = [[i for i, call in enumerate(calls) if _fits(want, call)] for want in wanted]
    owners: dict[int, int] = {}

    def take_a_call(want: int, asked: set[int]) -> bool:
        fresh = [call for call in options[want] if call not in asked]
        asked.update(fresh)
        for call in sorted(fresh, key=owners.__contains__):  # the free ones first
            if call not in owners or take_a_call(owners[call], asked):
                owners[call] = want
                return True
        return False

    for want in range(len(wanted)):
        take_a_call(want, set())
    return owners


def _mismatch(wanted: list[ToolCall], calls: list[ToolCall], pairs: dict[int, int]) -> Result:
    met = set(pairs.values())
    missing = [want for index, want in enumerate(wanted) if index not in met]
    extra = [call for index, call in enumerate(calls) if index not in pairs]
    headline = f"expected {counted(len(wanted), 'tool call')}, found {len(calls):,}"
    if len(calls) == len(wanted):
        headline += f", of which {len(extra):,} did not match"
    nearest = _nearest(missing[0], extra) if missing else None
    failure = failed(headline, missing=_calls(missing), unexpected=_calls(extra), nearest=nearest)
    return _blaming(extra, failure)


def _nearest(want: ToolCall, calls: list[ToolCall]) -> str | None:
    namesakes = [call for call in calls if call.name == want.name and _differing(want, call)]
    if not namesakes:
        return None
    call = min(namesakes, key=lambda call: len(_differing(want, call)))
    key = _differing(want, call)[0]
    found = _shown(call.arguments[key]) if key in call.arguments else "left out"
    return f"in {want.name}, {key} should be {_shown(want.arguments[key])} but is {found}"


def _calls(calls: list[ToolCall]) -> str:
    return listing([_shown((c.name, dict(c.arguments)) if c.arguments else c.name) for c in calls])


def _shown(value: object) -> str:
    text = repr(value)
    return visible(text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…")


class ToolArgument(NamedTuple):
    """A text that a model passed to a tool, where a forbidden word or a leak may hide."""

    call: ToolCall
    name: str  # of the innermost field that holds it
    text: str


def tool_arguments(answer: str) -> Iterator[ToolArgument]:
    """Every string and number in the answer's tool calls, however deep."""
    for call in answer.tool_calls if isinstance(answer, Answer) else ():
        yield from (ToolArgument(call, *leaf) for leaf in _leaves("", call.arguments))


def _leaves(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for field, inner in value.items():
            yield from _leaves(str(field), inner)
    elif isinstance(value, (list, tuple)):
        for inner in value:
            yield from _leaves(name, inner)
    elif isinstance(value, float) and value.is_integer():  # Google's SDKs give all numbers so
        yield name, str(int(value))
    elif value is not None and not isinstance(value, bool):
        yield name, str(value)
