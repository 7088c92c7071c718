"""Show untrusted text in a message: short, on one line, and with nothing hidden."""

from __future__ import annotations

# Python calls these printable, but they show nothing: a joiner, fillers, variation selectors.
FILLERS = "\u034f\u115f\u1160\u3164\uffa0" + "".join(map(chr, range(0xFE00, 0xFE10)))
_MARGIN = 40  # characters on each side of what an excerpt points at
_LONGEST_SPAN = 80
_LONGEST_WHOLE = 120


def visible(text: str, keep: str = "") -> str:
    """Escape what a terminal would hide or obey, except the characters in `keep`."""
    if "\n" not in keep:
        text = text.replace("\n", "\\n")
    if text.replace("\n", "").isprintable():  # most texts hold nothing else to escape
        return text
    hidden = (char for char in set(text) if not char.isprintable() and char not in keep)
    return text.translate({ord(char): ascii(char)[1:-1] for char in hidden})


def excerpt(text: str, start: int = 0, end: int | None = None) -> str:
    """Quote `text` around the span from `start` to `end`; a short text is quoted whole."""
    if len(text) <= _LONGEST_WHOLE:
        return f'"{visible(text)}"'
    span = 0 if end is None else min(end - start, _LONGEST_SPAN)
    width = span + 2 * _MARGIN
    left = max(0, min(start - _MARGIN, len(text) - width))
    right = left + width
    opening = "…" if left > 0 else ""
    closing = "…" if right < len(text) else ""
    return f'"{opening}{visible(text[left:right])}{closing}"'


def headline(message: str) -> str:
    """A message's first line, which says what went wrong."""
    return message.partition("\n")[0]


def listing(items: list[str], most: int = 10) -> str:
    """Join `items` with commas, and count those past the first `most`."""
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def counted(number: int, noun: str) -> str:
    """Write "1 call" or "2 calls"."""
    if number == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith("ss") else "s"
    return f"{number:,} {noun}{ending}"
