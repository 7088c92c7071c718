"""The errors that dshlite raises. A bad answer is none of them: it is a test failure."""

from __future__ import annotations

from .answer import Answer


class DshliteError(Exception):
    """The root of dshlite's own errors."""


class ConfigError(DshliteError, ValueError):
    """A setting, an option or an input file is missing or wrong."""


class ModelError(DshliteError):
    """A service or a judge gave no verdict, so the test has none either."""

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        code: object = None,
        attempts: int = 0,
        cause: str | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status  # of the last HTTP reply
        self.code = code  # the service's own, such as "context_length_exceeded"
        self.attempts = attempts
        self.cause = cause  # what errors have in common that a report may give once
        self.reply: object = None  # the last HTTP reply, for the gateway to pass on


class NoJudgeError(ConfigError, ModelError):
    """Words cannot settle a check, and no judge is set or recorded. Offline, it is a miss too."""


class TruncatedError(DshliteError, AssertionError):
    """The model's answer was empty or cut short. `answer` holds what did arrive."""

    def __init__(self, message: str, answer: Answer | None = None) -> None:
        super().__init__(message)
        self.answer = answer


class BlockedPromptError(TruncatedError, ModelError):
    """A content filter declined the prompt with HTTP 400, which is an error and a reply at once."""

    def __init__(self, message: str, answer: Answer | None = None, code: object = None) -> None:
        super().__init__(message, answer)
        self.status, self.code, self.attempts = 400, code, 1
