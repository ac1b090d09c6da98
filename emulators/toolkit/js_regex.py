"""JavaScript's regular expressions with the `u` flag, which JSON Schema uses, as Python's."""

import re
import sys
import unicodedata
import warnings
from functools import cache
from itertools import groupby

from emulators.runtime import timelimit

TOKEN = re.compile(
    r"\\(?:[pPu]\{[^}]*\}|k<\w+>|c[A-Za-z]|u[dD][89abAB]\w\w\\u\w{4}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|.?)|.", re.S
)
GROUP = re.compile(r"\?(?:[:=!]|<[=!]|<[\w$]+>|[ims-]+:)")
QUANTIFIER = re.compile(r"\d+(?:,\d*)?\}")
SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
OUTSIDE_CLASS = {"$": r"\Z", ".": r"[^\n\r\u2028\u2029]", r"\s": f"[{SPACE}]", r"\S": f"[^{SPACE}]"}
CATEGORIES = {"Letter": "L", "Number": "N", "Mark": "M", "Punctuation": "P", "Symbol": "S", "digit": "Nd"}
#: How a message of Python's begins, and JavaScriptCore's for the same fault.
MESSAGES = {
    "missing )": "missing )",
    "unbalanced parenthesis": "unmatched parentheses",
    "nothing to repeat": "nothing to repeat",
    "multiple repeat": "nothing to repeat",
    "min repeat": "numbers out of order in {} quantifier",
    "bad character range \\": "invalid range in character class for Unicode pattern",
    "bad character range": "range out of order in character class",
}


class RegexSyntaxError(ValueError):
    """JavaScript refuses the pattern. The message is JavaScriptCore's."""


@cache
def compiled(pattern: str) -> re.Pattern[str] | None:
    """None for a pattern that Python cannot express, as with a script's name or a look-behind of varying length."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return re.compile(_translated(pattern), re.ASCII)
    except re.error as error:
        for start, message in MESSAGES.items():
            if error.msg.startswith(start):
                raise RegexSyntaxError(message) from None
    except (LookupError, OverflowError):
        pass
    return None


def is_supported(pattern: str) -> bool:
    try:
        return compiled(pattern) is not None
    except RegexSyntaxError:
        return False


def found(pattern: str, text: str) -> bool:
    """True also if that cannot be told. Raises TimeoutError."""
    try:
        search = compiled(pattern)
        return search is None or timelimit.call(lambda: search.search(text) is not None)
    except timelimit.SearchTimeout as error:
        raise TimeoutError(f'pattern "{pattern}" {error}') from None
    except RegexSyntaxError:
        return True


def _translated(pattern: str) -> str:
    pieces, at, in_class = [], 0, False
    while token := TOKEN.match(pattern, at):
        piece, at = token[0], token.end()
        if not in_class and piece in OUTSIDE_CLASS:
            piece = OUTSIDE_CLASS[piece]
        elif piece[0] == "\\":
            piece = _escape(piece, in_class)
        elif in_class:
            in_class = piece != "]"
        elif piece == "[" and pattern.startswith(("]", "^]"), at):
            piece, at = "(?!)" if pattern[at] == "]" else "(?s:.)", pattern.index("]", at) + 1
        elif piece == "[":
            in_class = True
        elif piece == "(" and pattern.startswith("?", at):
            if not (group := GROUP.match(pattern, at)):
                raise RegexSyntaxError("unrecognized character after (?")
            piece, at = "(" + re.sub(r"<(?=[\w$])", "P<", group[0]), group.end()
        elif piece == "{":
            if not (count := QUANTIFIER.match(pattern, at)):
                raise RegexSyntaxError("incomplete {} quantifier for Unicode pattern")
            piece, at = piece + count[0], count.end()
        elif piece in "]}":
            raise RegexSyntaxError("unmatched ] or } bracket for Unicode pattern")
        pieces.append(piece)
    if in_class:
        raise RegexSyntaxError("missing terminating ] for character class")
    return "".join(pieces)


def _escape(token: str, in_class: bool) -> str:
    letter, rest = token[1:2], token[2:]
    if letter in ("p", "P") and rest:
        ranges = _category(rest[1:-1].removeprefix("General_Category=").removeprefix("gc="), letter == "p")
        return ranges if in_class else f"[{ranges}]"
    if letter == "u" and rest.startswith("{"):
        return f"\\U{rest[1:-1]:0>8}"
    if letter == "u" and len(rest) > 4:  # a surrogate pair
        return f"\\U{0x10000 + (int(rest[:4], 16) - 0xD800 << 10) + int(rest[6:], 16) - 0xDC00:08x}"
    if letter == "k" and rest:
        return f"(?P={rest[1:-1]})"
    if letter == "c" and rest:
        return f"\\x{ord(rest) % 32:02x}"
    if rest or (letter and letter in "dDwWsSbBfnrtv0123456789^$\\.*+?()[]{}|/") or (in_class and letter == "-"):
        return SPACE if letter == "s" else token
    raise RegexSyntaxError("invalid escaped character for Unicode pattern" if letter else "\\ at end of pattern")


@cache
def _category(name: str, wanted: bool) -> str:
    """The ranges of the characters that are, or are not, in a general category. Raises LookupError for others."""
    short = CATEGORIES.get(name, name)
    if not re.fullmatch(r"[LMNPSZC][a-z]?", short):
        raise LookupError(name)
    runs = groupby(range(sys.maxunicode + 1), lambda code: unicodedata.category(chr(code)).startswith(short))
    spans = (list(codes) for inside, codes in runs if inside == wanted)
    return "".join(f"\\U{codes[0]:08x}-\\U{codes[-1]:08x}" for codes in spans)
