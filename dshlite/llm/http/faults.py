"""Why an attempt failed, whether another may help, and what the user can do."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any

from ...redaction import redact
from ...text.display import visible
from .. import messages
from ..settings import shown_url

# A spent quota comes as a 429 too, but no wait cures it.
_QUOTA_CODES = ("insufficient_quota", "balance_exhausted", "spend_limit", "usage_limit_exceeded")
_REMEDIES = {
    403: "check that this key may use this model",
    404: "check the model's name, and the base URL, which often ends in /v1",
    429: "lower -j or max_concurrency, or run again later",
}
RUN_AGAIN = "the fault is the service's; run again, or raise max_retries"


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
        self.code: object = None
        self.reply: object = None
        self.retry = retry
        self.retry_after = retry_after
        self.lasting = lasting  # no connection, or with a status: a bad key or a spent quota


def http_fault(
    status: int, headers: Mapping[str, str], text: str, body: Any, key_note: str
) -> Fault:
    """The fault of a reply whose status is not a success. `body` is `text` parsed, if JSON."""
    problem = f"HTTP {status}: {service_message(text, body)}"
    if status == 401:
        return Fault(problem, key_note, status=status, retry=False, lasting=True)
    if status == 402 or (status == 429 and any(code in text for code in _QUOTA_CODES)):
        fix = "the account's balance or quota is spent; top it up"
        return Fault(problem, fix, status=status, retry=False, lasting=True)
    if 300 <= status < 400:
        problem = f"HTTP {status}: a redirect to {quote(shown_url(headers.get('location', '')))}"
        fix = "a key follows no redirect; use that address as the base URL if you trust it"
        return Fault(problem, fix, status=status, retry=False)
    transient = status in (408, 409, 429) or status >= 500
    fix = _REMEDIES.get(status, RUN_AGAIN if transient else "correct the request or the settings")
    retry = transient and headers.get("x-should-retry") != "false"
    return Fault(problem, fix, status=status, retry=retry, retry_after=_retry_after(headers))


def service_message(text: str, body: Any) -> str:
    """What the service said: the message of a JSON error, a page's title, or the text itself."""
    for field in ("error", "detail", "message"):
        if isinstance(body, dict) and body.get(field):
            body = body[field]
    if body is not None:  # written afresh, as escapes would hide a key from the mask
        return quote(messages.text(body))
    if text.lstrip().startswith("<"):
        from html import unescape

        title = text.partition("<title>")[2].partition("</title>")[0]
        return f"an HTML page: {quote(unescape(title or text))}"
    return quote(text) or "an empty body"


def quote(text: str, longest: int = 400) -> str:
    """A service's words on one line, redacted before they are cut."""
    text = " ".join(redact(text)[: 10 * longest].split())
    return visible(text[:longest]) + "…" * (len(text) > longest)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        value = headers.get(name, "")
        try:
            date = parsedate_tz(value)
            return max(0.0, mktime_tz(date) - time.time() if date else float(value) * unit)
        except (ValueError, OverflowError):
            continue
    return None
