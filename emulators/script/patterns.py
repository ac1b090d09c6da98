"""What can be known about a `regex` before it meets a prompt."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from importlib import import_module
from math import inf, prod
from typing import Any

from emulators.types import Json

# The standard library has no public parser of its patterns.
_parser: Any = import_module("re._parser")

MAX_PATTERN = 100_000
#: A repeat with more possible lengths than this counts as unbounded.
WIDE = 64
REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
SINGLE = ("LITERAL", "NOT_LITERAL", "ANY", "IN", "AT", "FAILURE")

Item = tuple[str, Any]


def analyse(pattern: str) -> tuple[Json, list[str]]:
    """The pattern as a plan holds it, and the names of its groups. Raises ValueError if it is not valid."""
    if len(pattern) > MAX_PATTERN:
        raise ValueError(f"the pattern is longer than the limit of {MAX_PATTERN:,} characters")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # an emulator would print the warning among its output
            compiled, tree = re.compile(pattern), _parser.parse(pattern)
        literal = "" if compiled.flags & re.IGNORECASE else _literal(tree)
        regex = {"pattern": pattern, "literal": literal, "risky": _risky(tree)}
    except (re.error, OverflowError, RecursionError, Warning) as error:
        raise ValueError(f"not a valid pattern: {str(error).lower()}") from None
    return regex, [*map(str, range(compiled.groups + 1)), *compiled.groupindex]


def _flat(tree: Any, *, folded: bool = True) -> Iterator[Item]:
    """The items in order, with groups opened; those that ignore case only if `folded`."""
    for operation, value in tree:
        if operation.name == "SUBPATTERN" and (folded or not value[1] & re.IGNORECASE):
            yield from _flat(value[3], folded=folded)
        else:
            yield operation.name, value


def _literal(tree: Any) -> str:
    runs: list[list[str]] = [[]]
    for name, value in _flat(tree, folded=False):
        if name == "LITERAL":
            runs[-1].append(chr(value))
        else:
            runs.append([])
    return max(map("".join, runs), key=len)


def _risky(tree: Any) -> bool:
    """Whether a search could try more than one unbounded repeat's worth of ways from one place."""
    items = list(_flat(tree))
    if items and _is_run(items[-1]):
        items.pop()  # nothing follows it, so nothing can fail and send the search back into it
    if items and _ways(items[:1]) > WIDE:
        return True  # it is tried at every place, and each try may read all the rest
    return _ways(items) >= WIDE**3


def _is_run(item: Item) -> bool:
    name, value = item
    return name in REPEATS and value[0] <= WIDE and all(inner in SINGLE for inner, _ in _flat(value[2]))


def _ways(items: list[Item]) -> float:
    """A bound on the ways to match, in which an unbounded repeat counts as WIDE squared."""
    return prod(_item_ways(name, value) for name, value in items)


def _item_ways(name: str, value: Any) -> float:
    if name in SINGLE:
        return 1.0
    if name == "BRANCH":
        return sum(_ways(list(_flat(branch))) for branch in value[1])
    if name in ("ASSERT", "ASSERT_NOT", "ATOMIC_GROUP"):
        return _ways(list(_flat(value if name == "ATOMIC_GROUP" else value[1])))
    if name in REPEATS:
        least, most, body = value
        inner = _ways(list(_flat(body)))
        if most <= 1:
            return inner + 1
        if inner == 1 and body.getwidth()[0] > 0:
            return float(WIDE**2 if most > WIDE else most - least + 1)
    return inf  # a repeat of something ambiguous, a back-reference, or something newer than this code
