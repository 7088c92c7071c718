"""The one channel for faults that an app may hide. Each that stands makes its test an error."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any


class HiddenError:
    def __init__(
        self, error: Exception, was_caught: Callable[[], bool], questions: Collection[str]
    ) -> None:
        self.error = error
        self.was_caught = was_caught  # by the test itself, which is known only afterwards
        self.unanswered = set(questions)  # answers to all of these, if it has any, mend it
        self.is_mended = False


class HiddenErrors:
    """Those of one test, case, fixture or `capture()` block."""

    has_any_refusal = False  # in this process, which spares each assertion the search

    def __init__(self) -> None:
        self.own_code: list[Any] = []  # the functions and classes that are the test itself
        self.thread: int | None = None  # on which that code runs
        self.refusal: Exception | None = None  # of a request that an offline run did not send
        self.has_played = False  # whether a recording has answered a model call
        self._errors: dict[HiddenError, None] = {}  # in order

    def add(
        self,
        error: Exception,
        was_caught: Callable[[], bool] = lambda: False,
        questions: Collection[str] = (),
    ) -> HiddenError:
        hidden = HiddenError(error, was_caught, questions)
        self._errors[hidden] = None
        return hidden

    def note_refusal(self, error: Exception) -> None:
        self.refusal = error
        HiddenErrors.has_any_refusal = True

    def mend(self, answered: Callable[[], Collection[str]]) -> None:
        """A call has got its answer. Forget the errors of earlier calls that asked the same."""
        mendable = [hidden for hidden in list(self._errors) if hidden.unanswered]
        questions = answered() if mendable else ()
        for hidden in mendable:
            hidden.unanswered.difference_update(questions)
            if not hidden.unanswered:
                hidden.is_mended = True
                self._errors.pop(hidden, None)

    def end_round(self) -> None:
        """One run of a repeated test is over, and no answer in the next makes up for it."""
        for hidden in list(self._errors):
            hidden.unanswered.clear()

    def standing(self) -> list[Exception]:
        return [hidden.error for hidden in list(self._errors) if not hidden.was_caught()]

    def release(self) -> None:
        """Settle which errors stand, and let go of the frames that were kept to tell."""
        standing, self._errors = self.standing(), {}
        for error in standing:
            self.add(error)
