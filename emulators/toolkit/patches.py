"""The language of `apply_patch`: writes and reads a patch, and works out what it would make of each file."""

import os
import re

from emulators.hints import Callable
from emulators.toolkit import edits
from emulators.toolkit.rust import os_error

HEADER = re.compile(r"\*\*\* (Add|Update|Delete) File: (.+)")
#: Lines are looked for as they are, and then with less and less regard for white space.
NORMALIZERS: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)


class BadPatch(Exception):
    """The patch is malformed, or does not fit the files."""


class FileChange:
    """`kind` is "add", "update" or "delete". A content of None stands for no file."""

    def __init__(self, kind: str, given: str, cwd: str) -> None:
        self.kind = kind
        #: The path as the patch has it.
        self.given = given
        self.path = os.path.normpath(os.path.join(cwd, given))
        self.given_target = ""
        self.moved_to: str | None = None
        self.before: str | None = None
        self.after: str | None = None

    def make(self) -> None:
        if self.after is not None:
            edits.write(self.moved_to or self.path, self.after)
        if self.after is None or self.moved_to not in (None, self.path):
            edits.delete(self.path)


def adding(path: str, content: str) -> str:
    return f"*** Begin Patch\n*** Add File: {path}\n{_prefixed('+', content)}*** End Patch"


def updating(path: str, old: str, new: str) -> str:
    return f"*** Begin Patch\n*** Update File: {path}\n@@\n{_prefixed('-', old)}{_prefixed('+', new)}*** End Patch"


def read(patch: str, cwd: str) -> list[FileChange]:
    lines = patch.strip().split("\n")
    for which, line, marker in (("first", lines[0], "*** Begin Patch"), ("last", lines[-1], "*** End Patch")):
        if line.strip() != marker:
            raise BadPatch(f"invalid patch: The {which} line of the patch must be '{marker}'")
    sections: list[tuple[FileChange, list[str]]] = []
    for number, line in enumerate(lines[1:-1], 2):
        if (header := HEADER.fullmatch(line)) and "\0" not in line:
            sections.append((FileChange(header[1].lower(), header[2].strip(), cwd), []))
        elif sections and (sections[-1][0].kind == "update" or line.startswith("+")):
            sections[-1][1].append(line)
        else:
            raise BadPatch(f"invalid hunk at line {number}, '{line}' is not a valid hunk header")
    if not sections:
        raise BadPatch("No files were modified.")
    return [_with_contents(change, body, cwd) for change, body in sections]


def _prefixed(sign: str, text: str) -> str:
    return "".join(f"{sign}{line}\n" for line in text.removesuffix("\n").split("\n")) if text else ""


def _with_contents(change: FileChange, body: list[str], cwd: str) -> FileChange:
    if change.kind == "add":
        change.before, change.after = edits.existing(change.path), "".join(f"{line[1:]}\n" for line in body)
        return change
    try:
        change.before = edits.read(change.path, "surrogateescape")
    except OSError as error:
        what = "Failed to read file to update" if change.kind == "update" else "Failed to read"
        raise BadPatch(f"{what} {change.path}: {os_error(error)}") from None
    if change.kind == "update":
        if body and body[0].startswith("*** Move to: ") and "\0" not in body[0]:
            change.given_target = body.pop(0).removeprefix("*** Move to: ")
            change.moved_to = os.path.normpath(os.path.join(cwd, change.given_target))
        change.after = _updated(change.path, change.before, body)
    return change


def _updated(path: str, before: str, body: list[str]) -> str:
    ending = "\r\n" if "\r\n" in before else "\n"
    lines, at = before.replace(ending, "\n").removesuffix("\n").split("\n") if before else [], 0
    for anchor, chunk in _chunks(body):
        if anchor:
            at = _find(lines, [anchor], at, f"Failed to find context '{anchor}' in {path}") + 1
        old, new = ([line[1:].removesuffix("\r") for line in chunk if line[:1] != sign] for sign in "+-")
        missing = "\n".join([f"Failed to find expected lines in {path}:", *old])
        at = _find(lines, old, at, missing) if old else len(lines)
        lines[at : at + len(old)] = new
        at += len(new)
    return "".join(line + ending for line in lines)


def _chunks(body: list[str]) -> list[tuple[str, list[str]]]:
    """Each with the line that it comes after, if it names one."""
    chunks: list[tuple[str, list[str]]] = [("", [])]
    for line in body:
        if line.startswith("@@"):
            chunks.append((line[2:].strip(), []))
        elif line[:1] in " +-":
            chunks[-1][1].append(line)
        elif line != "*** End of File":
            raise BadPatch(f"invalid hunk, Unexpected line found in update hunk: '{line}'")
    if not any(lines for _, lines in chunks):
        raise BadPatch("invalid hunk, Update hunk does not contain any lines")
    return [chunk for chunk in chunks if chunk != ("", [])]


def _find(lines: list[str], wanted: list[str], start: int, message: str) -> int:
    for normalize in NORMALIZERS:
        text, pattern = [normalize(line) for line in lines], [normalize(line) for line in wanted]
        for at in range(start, len(text) - len(pattern) + 1):
            if text[at] == pattern[0] and text[at : at + len(pattern)] == pattern:
                return at
    raise BadPatch(message)
