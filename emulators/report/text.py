"""Makes text from prompts and tools harmless to a terminal and to XML."""

import re

#: Control characters but tab and newline, those that reorder or break a line, and those that are not text.
UNSAFE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def escaped(text: str) -> str:
    """The text with each unsafe character spelled out, as `\\x1b`."""
    return UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def escaped_json(text: str) -> str:
    """JSON text of the same value, with each unsafe character as an escape."""
    return UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def indented(text: str, margin: str) -> str:
    """With a margin before each line but the first, so that none can pass for a line of the report's own."""
    first, *rest = escaped(text).split("\n")
    return "\n".join([first, *(margin + line if line else margin.rstrip() for line in rest)])


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
