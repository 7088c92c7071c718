"""Find the error in a service's reply, whichever way it was put there."""

from __future__ import annotations

from typing import NamedTuple

from ..answer import Answer
from ..errors import ModelError
from ..redaction import redact
from .shapes import get, listed

# Finish reasons that say that the service broke down, not that the answer was too long or blocked.
FAULT_REASONS = ("error", "abort", "network_error", "insufficient_system_resource")
_FILTER_CODES = ("content_filter", "data_inspection_failed")  # Azure and Moonshot; DashScope


class ServiceError(NamedTuple):
    message: str
    code: object = None  # the service's own, such as "context_length_exceeded"
    status: int | None = None  # the HTTP status that a numeric code stands for


def error_in(body: object) -> ServiceError | None:
    """The error that a body, an event of a stream or an SDK's object reports, if any."""
    if isinstance(body, list) and len(body) == 1:  # Gemini wraps its errors in a list
        body = body[0]
    choices = listed(body, "choices")
    errors = [get(body, "error"), get(body, "x_groq", "error")]
    errors += [get(choice, "error") for choice in choices]
    if "error" in (get(body, "object"), get(body, "type")):  # vLLM; a Responses stream
        errors.append(body)
    for error in errors:
        if error:
            return _read(error)
    for choice in choices:
        for reason in (get(choice, "finish_reason"), native_reason(choice)):
            if str(reason).lower() in FAULT_REASONS:
                message = f"the service failed while answering (finish_reason={reason!r})"
                return ServiceError(message, reason)
    return None


def raise_service_fault(response: object) -> None:
    """Raise `ModelError` if `response` reports that the service broke down."""
    error = error_in(response)
    if error and not is_blocked_prompt(response):
        raise ModelError(
            redact(f"the service gave no answer: {error.message}\n  fix: run the test again"),
            status=error.status,
            code=error.code,
        )


def is_blocked_prompt(body: object) -> bool:
    """Whether this is the error, sent with HTTP 400, by which a content filter declines."""
    names = (get(body, "error", "code"), get(body, "error", "type"))
    return not listed(body, "choices") and any(name in _FILTER_CODES for name in names)


def blocked_answer(body: object) -> Answer:
    """A filter's error is a reply like any other that the filter has stopped."""
    return Answer(finish_reason="content_filter", raw=body)


def native_reason(choice: object) -> object:
    """The upstream service's own finish reason, which a proxy may have turned into "stop"."""
    by_litellm = get(choice, "provider_specific_fields", "native_finish_reason")
    return by_litellm or get(choice, "native_finish_reason")


def _read(error: object) -> ServiceError:
    message = str(get(error, "message") or error)
    if cause := get(error, "metadata", "raw"):  # OpenRouter keeps the upstream's words here
        message = f"{message}: {cause}"
    code = get(error, "code")
    is_status = str(code).isdecimal() and 400 <= int(code) <= 599
    return ServiceError(message, code or get(error, "type"), int(code) if is_status else None)
