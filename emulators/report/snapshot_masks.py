"""Compares a snapshot with a run whatever was masked in each: that depends on the release and on the environment."""

import os
import re
from collections.abc import Callable
from itertools import islice, product
from typing import Any

from emulators import files, jsontext
from emulators.state import folder, secrets
from emulators.types import Json

#: Renders a run's snapshot, with this change made to each event.
Render = Callable[[Callable[[Json], Json]], str]
#: How many pairs of differing lines are tried.
MOST_PAIRS = 10_000


def comparable(stored: str, actual: str, state: str, render: Render) -> str:
    """The stored snapshot, with secrets masked as they are in `actual`, which is `render(secrets.hidden)`."""
    stored = _trimmed(stored)
    if stored == _trimmed(actual):
        return actual
    if secrets.formerly_masked and stored == _trimmed(render(_as_formerly_masked)):
        return actual
    if secrets.known() and stored == _trimmed(render(lambda event: event)):
        return actual
    unmasked, masked = _masks_in_journal(state)
    changed, actual = secrets.hidden(stored), _trimmed(actual)
    for _ in range(len(unmasked) + len(masked)):
        ours, theirs = (set(_unnumbered(text).split("\n")) for text in (changed, actual))
        pairs = islice(product(sorted(ours - theirs), sorted(theirs - ours)), MOST_PAIRS)
        for old, new in next(filter(None, (_replacements(*pair, unmasked, masked) for pair in pairs)), ()):
            changed = changed.replace(old, new)
    # Sessions are listed in the order of their texts, which masks are part of.
    same = sorted(_unnumbered(changed).split("\n\n")) == sorted(_unnumbered(actual).split("\n\n"))
    return actual if same and changed != stored else changed


def _unnumbered(text: str) -> str:
    return re.sub(r"(?m)^(\S+), session \d+(, a fork)?.*", r"\1\2", text)


def _trimmed(text: str) -> str:
    return "\n".join(row.rstrip() for row in text.rstrip().split("\n"))


def _as_formerly_masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: inner if key == "event" else _as_formerly_masked(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_as_formerly_masked(inner) for inner in value]
    if isinstance(value, str):
        for name, secret in sorted(secrets.formerly_masked.items(), key=lambda variable: -len(variable[1])):
            value = value.replace(secret, f"[{name}]")
    return value


def _masks_in_journal(state: str) -> tuple[dict[str, int], dict[str, str]]:
    """The length of each variable that is no longer masked, and the label of each secret that this process lacks."""
    unmasked: dict[str, int] = {}
    masked: dict[str, str] = {}
    path = os.path.join(folder.follow(state), folder.JOURNAL)
    for line in files.read(path).split(b"\n")[:-1] if os.path.exists(path) else ():
        if b'"unmasked"' in line or secrets.MASKS.encode() in line:
            event = jsontext.loads(line)
            unmasked |= event.get("unmasked", {})
            masked |= {checksum: label for _, label, checksum, *_ in secrets.reveal(event)}
    return unmasked, masked


def _replacements(stored: str, actual: str, unmasked: dict[str, int], masked: dict[str, str]) -> list[tuple[str, str]]:
    """What turns the stored line into the actual one, if they differ only in what is masked. Else nothing."""
    found: list[tuple[str, str]] = []
    while stored != actual:
        replacement = _first_replacement(stored, actual, unmasked, masked)
        if replacement is None or len(found) == len(unmasked) + len(masked):
            return []
        found.append(replacement)
        stored = stored.replace(*replacement)
    return found


def _first_replacement(
    stored: str, actual: str, unmasked: dict[str, int], masked: dict[str, str]
) -> tuple[str, str] | None:
    at = len(os.path.commonprefix([stored, actual]))
    for name, length in unmasked.items():
        value = actual[at : at + length]
        if stored.startswith(f"[{name}]", at) and secrets.formerly_masked.get(name, value) == value:
            return f"[{name}]", value
    for checksum, label in masked.items():
        start = at - label.index("[")
        if actual.startswith(label, start):
            length = int(checksum.partition(":")[0])
            for end in range(start + length, start + 2 * length):  # it is longer by its quotes
                if secrets.checksum(secrets.unquoted(stored[start:end])) == checksum:
                    return stored[start:end], label
    return None
