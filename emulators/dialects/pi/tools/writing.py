"""pi's `write` and `edit` tools. An edit is several replacements in one file, and reports two diffs."""

import errno
import os
import unicodedata
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import pairwise

from emulators.dialects.pi import frames
from emulators.engine.events import ToolOutcome
from emulators.toolkit import edits
from emulators.types import Json

CONTEXT = 4
PLAIN = str.maketrans("‘’‚‛“”„‟‐‑‒–—―−", "''''\"\"\"\"-------")
ABSENT = "Could not find {} in {}. The {} must match exactly including all whitespace and newlines."
REPEATED = "Found {} occurrences of {} in {}. {} must be unique. Please provide more context to make it unique."
OVERLAP = "edits[{}] and edits[{}] overlap in {}. Merge them into one edit or target disjoint regions."
UNCHANGED = (
    "The replacement produced identical content. "
    "This might indicate an issue with special characters or the text not existing as expected."
)


def write(path: str, given: Json) -> ToolOutcome:
    try:
        edits.write(path, given["content"])
    except OSError as error:
        doing = f"open '{path}'" if error.filename == path else f"mkdir '{os.path.dirname(path)}'"
        return frames.error(edits.node_error(error, doing))
    return frames.success(f"Successfully wrote to {given['path']}")


def edit(path: str, given: Json) -> ToolOutcome:
    try:
        content = edits.read(path, "surrogateescape") if given["edits"] else ""
        return edit_text(content, given, lambda text: edits.write(path, text))
    except IsADirectoryError as error:
        return frames.error(edits.node_error(error, "read"))
    except OSError as error:
        code = errno.errorcode[error.errno or errno.EIO]
        return frames.error(f"Could not edit file: {given['path']}. Error code: {code}.")


def edit_text(content: str, given: Json, save: Callable[[str], object]) -> ToolOutcome:
    name = given["path"]
    changes = [(_unix(change["oldText"]), _unix(change["newText"])) for change in given["edits"]]
    if not changes:
        return frames.error("Edit tool input is invalid. edits must contain at least one replacement.")
    before = _unix(content.removeprefix("\ufeff"))
    after = _replaced(before, changes, name)
    mark = "\ufeff" if content.startswith("\ufeff") else ""
    save(mark + (after.replace("\n", "\r\n") if "\r\n" in content else after))
    diff, first = _numbered(before, after)
    patch = f"--- {name}\n+++ {name}\n{edits.unified(before, after, CONTEXT)}"
    details = {"diff": diff, "patch": patch, "firstChangedLine": first}
    return frames.success(f"Successfully replaced {len(changes)} block(s) in {name}.", details=details)


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n")


def _loose(text: str) -> str:
    """Returns what pi compares when there is no exact match: no trailing blanks, and plain quotes and dashes."""
    return "\n".join(line.rstrip() for line in unicodedata.normalize("NFKC", text).split("\n")).translate(PLAIN)


def _span(text: str, loose: str, old: str, at: int | None, path: str) -> tuple[int, int]:
    """Finds the one place of `old`, or raises ValueError. `at` is its index, if the call has several replacements."""
    edit = f"edits[{at}]" if at is not None else ""
    if not old:
        raise ValueError(f"{f'{edit}.oldText' if edit else 'oldText'} must not be empty in {path}.")
    old = old if old in text else _loose(old)
    count = loose.count(_loose(old)) if _loose(old) else text.count(old)
    if count > 1:
        raise ValueError(REPEATED.format(count, edit or "the text", path, "Each oldText" if edit else "The text"))
    if not old or old not in text:
        raise ValueError(ABSENT.format(edit or "the exact text", path, "oldText" if edit else "old text"))
    return text.index(old), text.index(old) + len(old)


def _replaced(before: str, changes: list[tuple[str, str]], path: str) -> str:
    loose, several = _loose(before), len(changes) > 1
    base = before if all(old in before for old, _ in changes) else loose
    spans = sorted(
        (*_span(base, loose, old, at if several else None, path), at, new) for at, (old, new) in enumerate(changes)
    )
    for one, other in pairwise(spans):
        if one[1] > other[0]:
            raise ValueError(OVERLAP.format(one[2], other[2], path))
    after = base
    for start, end, _, new in reversed(spans):
        after = after[:start] + new + after[end:]
    if base != before:
        after = _restored(after, base, before)
    if after == before:
        why = "The replacements produced identical content." if several else UNCHANGED
        raise ValueError(f"No changes made to {path}. {why}")
    return after


def _restored(after: str, loose: str, before: str) -> str:
    """Restores the original text of the lines that a loose match did not change."""
    lines, original = after.split("\n"), before.split("\n")
    for old, new, size in SequenceMatcher(None, loose.split("\n"), list(lines), autojunk=False).get_matching_blocks():
        lines[new : new + size] = original[old : old + size]
    return "\n".join(lines)


def _numbered(before: str, after: str) -> tuple[str, int | None]:
    """Returns the diff with line numbers that pi shows, and the number of the first changed line."""
    width = len(str(max(before.count("\n"), after.count("\n")) + 1))
    gap, rows, first, old = f" {'':{width}} ...", [], None, 1
    for hunk in edits.hunks(before, after, CONTEXT):
        if hunk.old_start > old:
            rows.append(gap)
        old, new = hunk.old_start, hunk.new_start
        for line in hunk.lines:
            if (sign := line[0]) != "\\":
                rows.append(f"{sign}{new if sign == '+' else old:{width}} {line[1:]}")
                if sign != " " and first is None:
                    first = new
                old, new = (old if sign == "+" else old + 1), (new if sign == "-" else new + 1)
    if before and old <= len(before.removesuffix("\n").split("\n")):
        rows.append(gap)
    return "\n".join(rows), first
