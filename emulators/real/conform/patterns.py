"""A scenario's variables, and the patterns that match frames and fill them."""

import re
from collections.abc import Mapping
from typing import Any

from emulators import jsontext
from emulators.real.values import map_texts
from emulators.types import Json

VARIABLE = re.compile(r"\$([a-z]\w*)|\$\{([a-z]\w*)\}")
CAPTURE = "$>"
REGEX = "$~"
ABSENT = "$absent"


def filled(value: Any, variables: Mapping[str, Any]) -> Any:
    """The value with its variables put in. A name that is no variable stays, for a shell."""

    def fill(text: str) -> Any:
        if text.startswith("$") and text[1:] in variables:
            return variables[text[1:]]
        return VARIABLE.sub(lambda found: as_text(variables.get(found[1] or found[2], found[0])), text)

    return map_texts(value, fill)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else jsontext.dumps(value)


def match(pattern: Json | str, frame: Any) -> Json | None:
    """What the pattern captures from a frame; None if it does not match. Text is a regex for a line of text."""
    captured: Json = {}
    return captured if _fits(REGEX + pattern if isinstance(pattern, str) else pattern, frame, captured) else None


def _fits(pattern: Any, value: Any, captured: Json) -> bool:
    if isinstance(pattern, dict):
        return isinstance(value, dict) and all(
            key not in value if inner == ABSENT else key in value and _fits(inner, value[key], captured)
            for key, inner in pattern.items()
        )
    if isinstance(pattern, list) and pattern:
        return isinstance(value, list) and all(any(_fits(inner, one, captured) for one in value) for inner in pattern)
    if isinstance(pattern, str) and pattern.startswith(CAPTURE):
        captured[pattern.removeprefix(CAPTURE)] = value
        return True
    if isinstance(pattern, str) and pattern.startswith(REGEX):
        found = re.search(pattern.removeprefix(REGEX), value) if isinstance(value, str) else None
        captured.update(found.groupdict() if found else {})
        return found is not None
    return bool(pattern == value) and isinstance(pattern, bool) == isinstance(value, bool)
