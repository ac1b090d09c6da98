"""ripgrep's regular expressions, which are Rust's, as Python's."""

import re

from emulators.errors import NotEmulated
from emulators.toolkit import search

_ESCAPE = r"\\(?:[xuUpPb]\{[^}]*\}|.)"
_NAMED_CLASS = r"\[:\w+:\]"
_CLASS = rf"\[\^?+\]?+(?:{_ESCAPE}|{_NAMED_CLASS}|[^\]\\])*+\]"
_REPEAT = r"(?:[*+?]|\{\d+(?:,\d*)?\})\??"
_GROUP = r"\(\?(?:<?[=!]|P?<\w+>|[\w-]*[:)])?"
TOKEN = re.compile(rf"(?s){_ESCAPE}|{_CLASS}|{_GROUP}|{_REPEAT}|.")
MEMBER = re.compile(rf"(?s){_ESCAPE}|{_NAMED_CLASS}|&&|--|~~|.")
ESCAPES = {r"\z": r"\Z", r"\<": r"\b(?=\w)", r"\>": r"\b(?<=\w)"}
NAMED_CLASSES = {
    "[:alnum:]": "0-9A-Za-z",
    "[:alpha:]": "A-Za-z",
    "[:blank:]": r" \t",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:punct:]": r"!-/:-@\[-`{-~",
    "[:space:]": r"\t-\r ",
    "[:upper:]": "A-Z",
    "[:word:]": "0-9A-Za-z_",
    "[:xdigit:]": "0-9A-Fa-f",
}
NEWLINE_REFUSED = 'the literal "\\n" is not allowed in a regex'


class _Refused(Exception):
    """Rust refuses the current token, for this reason."""


def compiled(pattern: str, ignore_case: bool = False, multiline: bool = False) -> re.Pattern[str]:
    """Raises BadPattern, with ripgrep's message, or NotEmulated."""
    flags = found[0] if (found := re.match(r"\(\?[ims]+\)", pattern)) else ""
    text = flags + ("(?ms)" if multiline else "") + _translated(pattern, len(flags), multiline)
    return search.compiled(text, ignore_case)


def _translated(pattern: str, start: int, multiline: bool) -> str:
    whole = f"(?:{pattern})"  # as ripgrep wraps it, which its messages show
    pieces, open_groups, previous = ["(?:"], [0], "("
    for token in TOKEN.finditer(whole, 3 + start):
        text = token[0]
        if text in ("\n", r"\n") and not multiline:
            raise search.BadPattern(NEWLINE_REFUSED)
        try:
            pieces.append(_piece(text, previous))
            if text[0] == "(":
                open_groups.append(token.start())
            elif text == ")" and not open_groups:
                raise _Refused("unopened group")
            elif text == ")":
                open_groups.pop()
        except _Refused as refusal:
            raise _error(whole, token.start() + (text == "{"), len(text), str(refusal)) from None
        previous = text
    if open_groups:
        raise _error(whole, open_groups[-1], 1, "unclosed group")
    return "".join(pieces)


def _piece(token: str, previous: str) -> str:
    if token[0] == "\\":
        return ESCAPES.get(token) or _escape(token)
    if token[0] == "[":
        return _class(token)
    if token[0] in "*+?{":
        if previous[0] in "(|":
            raise _Refused("repetition operator missing expression")
        if token == "{":
            raise _Refused("repetition quantifier expects a valid decimal")
        if previous[0] in "*+?{^$" or previous in (r"\A", r"\b", r"\B", *ESCAPES):
            raise _unsupported(token)
    if token.startswith("(?"):
        if token[-1] in "=!":
            raise _Refused("look-around, including look-ahead and look-behind, is not supported")
        if token == "(?":
            raise _Refused("unrecognized flag")
        if not re.fullmatch(r"\(\?(P?<\w+>|[ims]*(-[ims]+)?:)", token):
            raise _unsupported(token)
    return token.replace("(?<", "(?P<")


def _escape(token: str) -> str:
    letter, rest = token[1], token[2:]
    if letter in "pP" or (letter == "b" and rest):
        raise _unsupported(token)
    if letter in "0123456789":
        raise _Refused("backreferences are not supported")
    if not letter.isascii() or (letter.isalpha() and letter not in "aftnrvAbBdDsSwWxuU"):
        raise _Refused("unrecognized escape sequence")
    return f"\\U{rest[1:-1]:0>8}" if rest else token


def _class(token: str) -> str:
    if token == "[":
        raise _Refused("unclosed character class")
    pieces = []
    for member in MEMBER.findall(token[1:-1]):
        if member[0] == "\\":
            pieces.append(_escape(member))
        elif member in NAMED_CLASSES:
            pieces.append(NAMED_CLASSES[member])
        elif member[0] == "[" or len(member) > 1:  # a class in a class, or an operation on sets
            raise _unsupported(member)
        else:
            pieces.append(member.replace("|", r"\|"))  # Python warns of `||`
    return f"[{''.join(pieces)}]"


def _unsupported(token: str) -> NotEmulated:
    return NotEmulated(f"this use of `{token}` in a search pattern")


def _error(whole: str, start: int, length: int, why: str) -> search.BadPattern:
    return search.BadPattern(f"regex parse error:\n    {whole}\n    {' ' * start}{'^' * length}\nerror: {why}")
