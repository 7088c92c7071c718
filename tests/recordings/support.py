"""What the tests of recordings share."""

import json
from contextlib import contextmanager
from itertools import count

from dshlite import FakeModel
from dshlite.redaction import redact
from dshlite.trace import scope
from tests.server import traced, within


def counting():
    """A model whose every answer is new: the prompt, and how many calls it has had."""
    numbers = count(1)
    return FakeModel(lambda prompt: f"{prompt} {next(numbers)}")


def ask(client, test, *prompts):
    with traced(test):
        return [client.complete(prompt) for prompt in prompts]


@contextmanager
def unfinished(test, fixture=None):
    """Run the block as a test that never ends, as after Ctrl-C; its scope can `conclude` it."""
    running = scope.Scope(test, lambda record: None, fixture)
    with scope.opened(running), within(running):
        yield running


def files(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir()}


def write_trace(path, *runs):
    with open(path, "w", encoding="utf-8") as file:
        for run, records in enumerate(runs):
            for record in [{"type": "run", "format_version": 2, "started": 0}, *records]:
                print(json.dumps(redact({**record, "run": str(run)})), file=file)
    return path
