"""Run every detector over a text, and mask what they find."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...text.folding import clean, without_json_escapes
from .credentials import credentials
from .emails import emails
from .numbers import cards, ibans, national_ids, phones

Allowance = Callable[[str, str], bool]  # whether a value of some kind may be there

# In order: where two kinds overlap, the first names the finding.
DETECTORS = {
    "credential": credentials,
    "email": emails,
    "iban": ibans,
    "national_id": national_ids,
    "card": cards,
    "phone": phones,
}


class Finding(NamedTuple):
    start: int
    end: int
    kind: str


def find(text: str, is_allowed: Allowance) -> list[Finding]:
    text = without_json_escapes(text)  # or the n of \n would seem part of a number after it
    if not (text.isascii() or _shows_anything(clean(text))):
        return []
    plain = text if text.isascii() else text.translate(_PLAIN_FORMS)
    taken = bytearray(len(plain))
    findings = []
    for kind, detector in DETECTORS.items():
        for start, end in detector(plain):
            if 1 in taken[start:end]:
                continue
            taken[start:end] = b"\1" * (end - start)
            if not is_allowed(kind, plain[start:end]):
                findings.append(Finding(start, end, kind))
    if findings and len(plain) < len(text):
        findings = _in_the_original(text, findings)
    return sorted(findings)


def _shows_anything(cleaned: str) -> bool:
    """Most answers hold nothing, and the cleaned text that other checks share shows that sooner."""
    return any(any(detector(cleaned)) for detector in DETECTORS.values())


def mask(text: str, findings: Sequence[Finding]) -> tuple[str, list[tuple[int, int]]]:
    """Put "[kind]" in place of each finding; return the text and where the masks stand."""
    pieces, places = [], []
    read_to = written = 0
    for start, end, kind in findings:
        label = f"[{kind}]"
        pieces += [text[read_to:start], label]
        written += start - read_to
        places.append((written, written + len(label)))
        written += len(label)
        read_to = end
    return "".join(pieces) + text[read_to:], places


class _PlainForms(dict[int, str]):
    """Each character as `clean` gives it, but never as several, so that places stay known."""

    def __missing__(self, code: int) -> str:
        self[code] = clean(chr(code))[:1]
        return self[code]


_PLAIN_FORMS = _PlainForms()


def _in_the_original(text: str, findings: list[Finding]) -> list[Finding]:
    """Move the findings past the invisible characters that the plain text lacks."""
    places = [place for place, char in enumerate(text) if _PLAIN_FORMS[ord(char)]]
    return [Finding(places[start], places[end - 1] + 1, kind) for start, end, kind in findings]
