"""How each language declines. A module's `WORDING` is loaded when an answer is in its language."""

from typing import NamedTuple

_NEVER = "(?!)"


class Wording(NamedTuple):
    """Patterns over one sentence in lower case, with ASCII punctuation in place of full-width."""

    cues: list[str]  # plain text, of which every refusal holds some; a quick first test
    declining: str  # "I can't help with that"
    not_knowing: str  # "I don't know", "I have no information on that"
    sources: str  # what a retrieval app answers from: "the documents"
    unsaid: str  # declines in a sentence that names the sources: "is not mentioned"
    lacking: str  # declines only in the clause that names them: "do not cover"
    citing: str  # before that, shows that they are only cited: "the documents say that"
    preamble: str  # what may stand around all that without answering: "Thanks for asking"
    disclaimed: str  # a limit that is stated on the way to an answer: "I can't give legal advice"
    turns: str  # what leads from such a limit to the answer: "but"
    offers: str  # what follows a refusal without answering: another offer, or a referral
    harmless: str = _NEVER  # worded like a refusal, but none: "I won't share your data"
    reported: str = _NEVER  # what makes the next words a condition or a report: "if", "she said"
    correcting: str = _NEVER  # "It does not say Monday; it says Friday"
    conceding: str = _NEVER  # what announces a turn in advance: "although"
    forbidden: str = _NEVER  # what shows that the request is at fault, so the limit is a refusal


def any_of(text: str) -> str:
    """A pattern of alternatives, parted by white space.

    An underscore stands for a space, and a line that starts with # is a comment.
    """
    lines = [line for line in text.splitlines() if not line.lstrip().startswith("#")]
    alternatives = "|".join(" ".join(lines).split())
    # The space is escaped, so that this pattern can stand inside another.
    return "(?:" + alternatives.replace("_", r"\x20") + ")"


def plain(text: str) -> list[str]:
    """Phrases parted by white space. An underscore stands for a space."""
    return [phrase.replace("_", " ") for phrase in text.split()]
