"""What the tests share."""

import json
import unittest
from pathlib import Path

import pytest

from dshlite import SemanticAssertionsMixin

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared")


class Case(SemanticAssertionsMixin, unittest.TestCase):
    """The assertions, as a user's test has them: `case.assertEnum(...)`."""

    __test__ = False


case = Case()


def failure(assertion, *args, **kwargs):
    """The message with which the assertion fails."""
    with pytest.raises(AssertionError) as caught:
        assertion(*args, **kwargs)
    return str(caught.value)


def read_jsonl(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
