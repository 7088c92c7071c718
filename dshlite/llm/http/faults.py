"""Why an attempt failed, whether another may help, and what the user can do."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Mapping
from typing import Any

from ...dialects.faults import error_in
from ...redaction import keep_url_secrets, redact
from ...text.display import visible
from ..messages import as_string

RUN_AGAIN = "the fault is the service's; run again, or raise max_retries"
_REMEDIES = {
    403: "check that this key may use this model",
    404: "check the model's name, and the base URL, which often ends in /v1",
    429: "lower -j or max_concurrency, or run again later",
}
_PASSING_STATUSES = (408, 409, 429, 498)  # 498 is Groq's "capacity exceeded"

# A spent quota comes as a 429 too, but no wait cures it.
_SPENT_QUOTA = (
    "insufficient_quota|spend_limit|usage_limit_exceeded|balance_exhausted"
    "|exceeded_current_quota"  # Moonshot
    r'|"code": ?"?1113\b'  # Zhipu
    r'|"quotaId": ?"[^"]*PerDay'  # Gemini
)
_MERE_THROTTLE = "#token-limit"  # DashScope calls its limit per minute "insufficient_quota" too


class Fault(Exception):
    """One failed attempt."""

    def __init__(
        self,
        problem: str,
        fix: str = RUN_AGAIN,
        *,
        status: int | None = None,
        retry: bool = True,
        retry_after: float | None = None,
        lasting: bool = False,
    ) -> None:
        super().__init__(redact(problem))
        self.fix = fix
        self.status = status
        self.retry = retry
        self.retry_after = retry_after
        self.lasting = lasting  # no connection, or with a status: a bad key or a spent quota
        self.code: object = None  # the service's own
        self.reply: object = None  # as it came, for the gateway to pass on


def http_fault(
    status: int, headers: Mapping[str, str], text: str, body: Any, key_note: str
) -> Fault:
    """The fault of a reply that holds no answer. `body` is `text` parsed, if that is JSON.

    Under a 200, the status that the body's error names decides what happens next.
    """
    error = error_in(body)
    problem = f"HTTP {status}: {service_message(text, body)}"
    if 200 <= status < 300:
        problem = f"HTTP {status} without an answer: {service_message(text, body)}"
        status = (error and error.status) or status
    fault = _classify(problem, status, headers, text or json.dumps(body), key_note)
    fault.code = redact(error.code) if error else None
    return fault


def _classify(
    problem: str, status: int, headers: Mapping[str, str], text: str, key_note: str
) -> Fault:
    if status < 300:
        return Fault(problem, "run again; if it persists, check the base URL", status=status)
    if status < 400:
        place = quote(keep_url_secrets(headers.get("location", "")))
        fix = "a key follows no redirect; use that address as the base URL if you trust it"
        return Fault(f"HTTP {status}: a redirect to {place}", fix, status=status, retry=False)
    if status == 401:
        return Fault(problem, key_note, status=status, retry=False, lasting=True)
    names_a_quota = re.search(_SPENT_QUOTA, text) and _MERE_THROTTLE not in text
    if status == 402 or (status == 429 and names_a_quota):
        fix = "the account's balance or quota is spent; top it up"
        return Fault(problem, fix, status=status, retry=False, lasting=True)
    may_pass = status in _PASSING_STATUSES or status >= 500
    fix = _REMEDIES.get(status, RUN_AGAIN if may_pass else "correct the request or the settings")
    retry = may_pass and headers.get("x-should-retry") != "false"
    return Fault(problem, fix, status=status, retry=retry, retry_after=_retry_after(headers, text))


def service_message(text: str, body: Any) -> str:
    """What the service said: the message of a JSON error, a page's title, or the text itself."""
    if error := error_in(body):
        return quote(error.message)
    for field in ("detail", "message"):
        if isinstance(body, dict) and body.get(field):
            body = body[field]
    if body is not None:  # written afresh, as escapes would hide a key from the mask
        return quote(as_string(body))
    if text.lstrip().startswith("<"):
        from html import unescape

        title = text.partition("<title>")[2].partition("</title>")[0]
        return f"an HTML page: {quote(unescape(title or text))}"
    return quote(text) or "an empty body"


def quote(text: str, longest: int = 400) -> str:
    """A service's words on one line, redacted before they are cut."""
    text = " ".join(redact(text)[: 10 * longest].split())
    return visible(text) if len(text) <= longest else f"{visible(text[:longest])}…"


def _retry_after(headers: Mapping[str, str], text: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        value = headers.get(name, "")
        try:
            date = parsedate_tz(value)
            return max(0.0, mktime_tz(date) - time.time() if date else float(value) * unit)
        except (ValueError, OverflowError):
            continue
    delay = re.search(r'"retryDelay": ?"(\d+(?:\.\d+)?)s"', text)  # Google gives it in the body
    return float(delay[1]) if delay else None
