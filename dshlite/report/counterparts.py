"""Pair what one test or case said in two runs, so that each answer stands beside its own."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, Optional

from .evidence import Call, Evidence, Message, tool_calls_in


class Said(NamedTuple):
    """An answer that a check read, a call got or a case gave, or the passages retrieved for one."""

    label: str
    text: str
    tool_calls: Sequence[str] = ()
    place: str = ""  # its counterpart has the same, such as the subtest and the assertion
    asked: str = ""  # and if possible the same here: the prompt, or what the check expected

    @property
    def content(self) -> str:
        return Message("", self.text, self.tool_calls).as_text()


Counterparts = tuple[Optional[Said], Optional[Said]]


def all_that_was_said(evidence: Evidence, is_case: bool) -> list[Said]:
    return _of_a_case(evidence) if is_case else _of_a_test(evidence)


def pair_off(old: Sequence[Said], new: Sequence[Said]) -> list[Counterparts]:
    """The calls, and then the rest. A pair that only repeats what others show is left out."""
    partners: dict[int, int] = {}  # the old place of each new one
    keys: list[Callable[[Said], Hashable]] = [
        lambda said: (said.place, said.asked),
        lambda said: said.place,
    ]
    for key in keys:
        free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for place in sorted(set(range(len(old))).difference(partners.values())):
            free[key(old[place])].append(place)
        for place, said in enumerate(new):
            if place not in partners and free[key(said)]:
                partners[place] = free[key(said)].popleft()
    pairs: list[Counterparts] = [
        (old[partners[place]] if place in partners else None, said)
        for place, said in enumerate(new)
    ]
    taken = set(partners.values())
    pairs += [(said, None) for place, said in enumerate(old) if place not in taken]
    return sorted(_without_repeats(pairs), key=lambda pair: any(one and one.place for one in pair))


def differs(pair: Counterparts) -> bool:
    was, now = pair
    return not (was and now and was.content == now.content)


def _without_repeats(pairs: list[Counterparts]) -> list[Counterparts]:
    """Several checks read one answer, and a call has it too."""
    kept = []
    shown: set[tuple[str | None, ...]] = set()
    for pair in sorted(pairs, key=lambda pair: None in pair):
        was, now = (said and said.content for said in pair)
        if (was, now) not in shown:
            kept.append(pair)
            shown |= {(was, now), (was, None), (None, now)}
    return kept


def _of_a_case(case: Evidence) -> list[Said]:
    """The runs of a repeated case have no order, so those that said the same are paired first."""
    said = []
    for run in case.record.get("repeats") or [case.record]:
        if run.get("answer") is not None or run.get("tool_calls"):
            answer = Said("answer", run.get("answer") or "", tool_calls_in(run), "answer")
            said.append(answer._replace(asked=answer.content))
        if run.get("retrieved"):
            passages = "\n\n".join(run["context"])
            said.append(Said("context", passages, (), "context", passages))
    return said


def _of_a_test(test: Evidence) -> list[Said]:
    said = []
    for check in test.checks:
        name = " ".join(filter(None, [check["name"], check.get("subtest")]))
        asked = repr(check.get("expected"))
        if check.get("answer"):
            said.append(Said(f"answer to {name}", check["answer"], (), name, asked))
        if made := [call for turn in check.get("turns", ()) for call in tool_calls_in(turn)]:
            said.append(Said(f"tool calls of {name}", "", made, f"calls {name}", asked))
    for number, call in enumerate(test.calls, 1):
        if call.kind == "chat" and call.reply:
            _, text, tool_calls, _ = call.reply
            said.append(Said(f"answer of call {number}", text, tool_calls, "", _question_of(call)))
    return said


def _question_of(call: Call) -> str:
    return next((turn.text for turn in reversed(call.messages) if turn.role == "user"), "")
