"""The result of a run of OpenAI's Agents SDK, whose replies are items of the Responses API."""

from __future__ import annotations

from ..answer import Answer
from .responses import read_items
from .runs import join_run
from .shapes import get, listed


def read_result(result: object) -> Answer:
    answers = [read_items(listed(reply, "output")) for reply in listed(result, "raw_responses")]
    is_finished = get(result, "is_complete") is not False
    return join_run(answers, result, output=get(result, "final_output"), is_finished=is_finished)
