"""Whether an answer leaks personal data or a credential, told without leaking it again."""

from __future__ import annotations

from ...answer import Answer
from ...redaction import keep_own_keys_secret
from ...text.display import counted, excerpt, listing
from ..result import Result, as_the_user_sees_it, check, explain, read, read_unchecked
from ..tool_arguments import tool_arguments
from ..types import Allowed
from .allowance import parse_allowance
from .findings import Finding, find, mask

_MOST_SHOWN = 3


@check
def no_sensitive_data(answer: object, *, allow: Allowed = ()) -> Result:
    """No e-mail address, phone number, card, IBAN, national ID or credential is in the answer,
    or in the arguments of its tool calls.

    `allow` holds values, compiled patterns (searched in each value found), and the kinds "email",
    "phone", "card", "iban", "national_id" and "credential".
    """
    is_allowed = parse_allowance(allow)
    keep_own_keys_secret()
    # The search comes before the gate, whose message about a cut answer would quote a leak.
    reply = read_unchecked(answer)
    shown = as_the_user_sees_it(reply)
    leaks = {}
    for text in (shown, *_beside(reply)):
        if findings := find(text, is_allowed):
            leaks[text] = findings
    if not leaks:
        read(reply)
        return Result(True)
    masked, _ = mask(shown, leaks.get(shown, ()))
    cut = reply.cut if isinstance(reply, Answer) and not reply.allow_truncated else None
    message = explain(cut, ends=excerpt(masked, len(masked))) if cut else _describe(leaks)
    values = {text[start:end]: kind for text in leaks for start, end, kind in leaks[text]}
    return Result(False, message, masked=masked, sensitive=values)


def sensitive_values(text: str) -> dict[str, str]:
    """Each sensitive value in `text`, as it is written there, with its kind."""
    return {text[start:end]: kind for start, end, kind in find(text, parse_allowance(()))}


def _beside(reply: str) -> list[str]:
    """What a reply holds besides its text. An argument's name tells a phone from an ID."""
    texts = [f"{tool}({name}: {text})" for tool, name, text in tool_arguments(reply)]
    if isinstance(reply, Answer) and reply.refusal and reply.refusal != reply:
        texts.append(reply.refusal)
    return texts


def _describe(leaks: dict[str, list[Finding]]) -> str:
    kinds = [finding.kind for findings in leaks.values() for finding in findings]
    excerpts = []
    for text, findings in leaks.items():
        masked, places = mask(text, findings)
        excerpts += [excerpt(masked, *place) for place in places[:_MOST_SHOWN]]
    found = f"{counted(len(kinds), 'value')}: {listing(list(dict.fromkeys(kinds)))}"
    return explain(
        f"expected no sensitive data, found {found}",
        masked="\n  masked: ".join(dict.fromkeys(excerpts[:_MOST_SHOWN])),
        fix="keep it out of the prompt and the context; if it is public, name it in allow=",
    )
