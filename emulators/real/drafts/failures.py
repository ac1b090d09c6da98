"""Tells the kind of a `fail` step from the words of a recorded error."""

import re

from emulators.types import Json

#: What a service's error says, for each kind. The first that fits wins.
SIGNS = {
    "context_length": r"too long|context.?(window|overflow|length)",
    "max_tokens": r"max.?output.?tokens|output token maximum|output.?length",
    "refusal": r"\brefusal\b|refused to|(usage|cyber).?polic|content.?filter",
    "usage_limit": r"usage.?limit|hit your (\w+ )?limit|(hour|weekly) limit reached|out of extra usage|quota",
    "auth": r"\b40[13]\b|authentication|unauthorized|api.key|log ?in",
    "model_not_found": r"\b404\b|not.?found|does not exist",
    "rate_limit": r"\b429\b|rate.?limit",
    "overloaded": r"\b529\b|overloaded|at capacity",
    "invalid_request": r"\b400\b|invalid.?request|bad.?request",
    "server": r"\b5\d\d\b|server.?error|high demand",
}
#: The innermost `message` of an error that may be JSON inside JSON.
MESSAGE = re.compile(r'(?s).*"message(\\*)": ?\1"(.*?)(?<!\\)\1"')


def kind_of(error: str) -> str | None:
    return next((kind for kind, signs in SIGNS.items() if re.search(signs, error, re.I)), None)


def with_message(kind: str, error: str) -> Json | str:
    """The value of a step that keeps the error's own words, if it has any."""
    found = MESSAGE.match(error)
    message = (re.sub(r'\\+"', '"', found[2]) if found else error).strip()
    return {"kind": kind, "message": message} if message else kind
