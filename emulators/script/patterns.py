"""Checks a `regex`, and finds text that every match contains, so that most prompts need no search."""

import re
import warnings

from emulators.types import Regex

MAX_PATTERN = 100_000
#: An escape, a set, the start of a group, or one character; and any repeat that follows it.
ATOM = re.compile(
    r"(\\(?:N\{[^}]*\}|[xuU\d][\da-fA-F]*|.)|\[\^?+\]?+(?:\\.|[^\]])*+\]|\((?:\?:|\?P<\w+>|\?)?|.)"
    r"((?:[*+?]|\{\d*,?\d*\})*)",
    re.DOTALL,
)
LITERAL = re.compile(r"\\\W|[^\\.^$|]", re.ASCII)
#: A comment or the verbose flag, with which the pattern's characters are not what they seem.
COMMENTED = re.compile(r"\(\?(#|[a-zA-Z]*x)")
#: In the text of a group: something that is not a literal, and a sign that none of the group's text is certain.
GAP, UNCERTAIN = "\0", "\1"


def analyse(pattern: str) -> tuple[Regex, list[str]]:
    """The pattern as a plan holds it, and the names of its groups. Raises ValueError if it is not valid."""
    if len(pattern) > MAX_PATTERN:
        raise ValueError(f"the pattern is longer than the limit of {MAX_PATTERN:,} characters")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # an emulator would print the warning among its output
            compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError, Warning) as error:
        raise ValueError(f"not a valid pattern: {str(error).lower()}") from None
    literal = "" if compiled.flags & re.IGNORECASE or COMMENTED.search(pattern) else _literal(pattern)
    groups = [*map(str, range(compiled.groups + 1)), *compiled.groupindex]
    return {"pattern": pattern, "literal": literal, "risky": False}, groups


def _literal(pattern: str) -> str:
    """The longest run of characters that are neither repeated, nor one of several choices, nor in a special group."""
    groups = [""]
    for atom, repeat in ATOM.findall(pattern):
        if atom.startswith("("):
            groups.append(UNCERTAIN if atom == "(?" else "")
            continue
        if atom == ")":
            text = GAP if UNCERTAIN in (inner := groups.pop()) else inner
        else:
            text = atom[-1] if LITERAL.fullmatch(atom) else UNCERTAIN if atom == "|" else GAP
        groups[-1] += GAP if repeat and atom != "|" else text
    return "" if UNCERTAIN in groups[0] else max(groups[0].split(GAP), key=len)
