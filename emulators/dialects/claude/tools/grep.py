"""The Grep tool."""

import os
import re

from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.permissions import rules
from emulators.dialects.claude.tools import outcomes
from emulators.dialects.claude.tools.search import NO_FILES, missing, readable, wording
from emulators.dialects.claude.validation import coerced
from emulators.engine.events import Call, ToolOutcome
from emulators.errors import NotEmulated
from emulators.hints import Json
from emulators.state import secrets
from emulators.toolkit import rust_regex, search
from emulators.toolkit.ignores import FileWalk

DEFAULT_LIMIT, MAX_LINE_BYTES, MAX_CHARACTERS = 250, 500, 20_000
LEFT_OUT = ["!.git", "!.svn", "!.hg", "!.bzr", "!.jj", "!.sl"]
#: The commonest of ripgrep's file types.
TYPES = {
    **dict.fromkeys(("py", "python"), "*.{py,pyi}"),
    **dict.fromkeys(("ts", "typescript"), "*.{cts,mts,ts,tsx}"),
    **dict.fromkeys(("md", "markdown"), "*.{markdown,md,mdown,mdwn,mdx,mkd,mkdn}"),
    "css": "*.{css,scss}",
    "go": "*.go",
    "html": "*.{ejs,htm,html}",
    "java": "*.{java,jsp,jspx,properties}",
    "js": "*.{cjs,js,jsx,mjs,vue}",
    "json": "{*.json,*.sarif,composer.lock}",
    "rust": "*.rs",
    "yaml": "*.{yaml,yml}",
}
PAST_END = ("past_end", "No entries at this offset")
PAGED = "[Showing results with pagination ="
Parts = list[tuple[str, str]]


def check(agent: ClaudeAgent, call: Call) -> ToolOutcome | None:
    given = coerced(call.name, call.input)
    for key, advice in (("head_limit", " Pass 0 for unlimited."), ("offset", "")):
        if (number := given.get(key, 0)) < 0 or number % 1:
            return outcomes.invalid(f"{key} must be a whole number of 0 or more, got {number}.{advice}")
    return None


def run(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    given, mode = coerced(call.name, call.input), call.input.get("output_mode", "files_with_matches")
    top = rules.path_of(agent.app, call.name, given)
    if not os.path.exists(top):
        return missing(agent, f"Path does not exist: {given.get('path')}", "path_not_found")
    pattern = rust_regex.compiled(given["pattern"], given.get("-i", False), given.get("multiline", False))
    paths, named = _files(agent, top, given), os.path.isdir(top)
    around = _context(given) if mode == "content" else (0, 0)

    def rows(name: str) -> list[str]:
        return _rows(search.searchable(paths[name]), pattern, name if named else "", around, given)

    found = search.bounded(lambda: {name: lines for name in paths if (lines := rows(name))})
    if mode == "content":
        between = ["--"] if any(around) else []
        outcome = _content([row for lines in found.values() for row in between + lines][len(between) :], given)
    elif mode == "count":
        outcome = _counts({name: len(lines) for name, lines in found.items()}, given)
    else:
        outcome = _names(sorted(found, key=lambda name: -os.path.getmtime(paths[name])), given)
    secrets.notice(outcome.output)  # the search ran in a child process
    if len(outcome.output) > MAX_CHARACTERS:
        agent.app.process.unemulated("saving a long result to a file", "Grep")
    return outcome


def _files(agent: ClaudeAgent, top: str, given: Json) -> dict[str, str]:
    kind = given.get("type")
    if kind and kind not in TYPES:
        raise NotEmulated(f"the file type {kind}")
    if not os.path.isdir(top):
        search.check_is_text(top)
        return readable(agent, "/", [top])
    words = given.get("glob", "").split()
    globs = [glob for word in words for glob in ([word] if "{" in word and "}" in word else word.split(","))]
    return readable(
        agent, top, FileWalk(top).files([*LEFT_OUT, *map(search.undotted, globs)], [TYPES[kind]] if kind else [])
    )


def _context(given: Json) -> tuple[int, int]:
    """How many lines are shown before and after a match."""
    both = next((key for key in ("context", "-C") if given.get(key)), None)
    numbers = {"-C": given[both]} if both else {key: given.get(key, 0) for key in ("-B", "-A")}
    for flag, number in numbers.items():
        if number < 0 or number % 1:
            why = "value is not a valid number: invalid digit found in string"
            raise search.BadPattern(f"error parsing flag {flag}: {why}")
    return int(given.get(both or "-B", 0)), int(given.get(both or "-A", 0))


def _rows(text: str, pattern: re.Pattern[str], name: str, around: tuple[int, int], given: Json) -> list[str]:
    """What ripgrep prints for one file. Outside the mode `content`, a row for each match that it counts."""
    as_saved = search.lines(text)
    lines = [line.removesuffix("\r") for line in as_saved]
    hits: dict[int, list[str]] = {}
    if given.get("multiline"):
        matches = list(pattern.finditer(text.removesuffix("\n")) if text else ())
        for match in matches:
            for at, piece in enumerate(search.lines(match[0]) or [""], text.count("\n", 0, match.start())):
                hits.setdefault(at, []).append(piece.removesuffix("\r"))
        count = len(matches)
    else:
        searched = as_saved if r"\r" in given["pattern"] else lines
        hits = {at: found for at, line in enumerate(searched) if (found := [one[0] for one in pattern.finditer(line)])}
        count = len(hits)
    if given.get("output_mode") != "content":
        return [""] * count
    rows: list[str] = []
    shown = search.with_context(hits, *around, len(lines))
    for at in sorted(shown):
        if rows and any(around) and at - 1 not in shown:
            rows.append("--")
        mark, kind = (":", "matching") if at in hits else ("-", "context")
        prefix = f"{name}{mark}" * bool(name) + f"{at + 1}{mark}" * given.get("-n", True)
        for piece in filter(None, hits[at]) if given.get("-o") and at in hits else [lines[at]]:
            rows.append(prefix + (piece if len(piece.encode()) < MAX_LINE_BYTES else f"[Omitted long {kind} line]"))
    return rows


def _page(rows: list[str], given: Json) -> tuple[list[str], Parts, Json]:
    """The rows that `offset` and `head_limit` leave, and what the text and the result say of that."""
    offset, limit = int(given.get("offset", 0)), int(given.get("head_limit", DEFAULT_LIMIT))
    page = rows[offset:][: limit or None]
    parts: Parts = []
    applied = {}
    if len(page) < len(rows[offset:]):
        parts, applied["appliedLimit"] = [*wording(" limit: "), ("limit", str(limit))], limit
    if offset:
        parts, applied["appliedOffset"] = parts + wording(f"{',' if parts else ''} offset: {offset}"), offset
    return page, parts, applied


def _body(kind: str, page: list[str], rows: list[str]) -> tuple[str, str]:
    if page:
        return kind, "\n".join(page)
    return PAST_END if rows else ("empty", "No matches found")


def _content(rows: list[str], given: Json) -> ToolOutcome:
    page, paging, applied = _page(rows, given)
    parts = [_body("hits", page, rows)]
    if paging:
        parts += [*wording(f"\n\n{PAGED}"), *paging, *wording("]")]
    result = {"mode": "content", "numFiles": 0, "filenames": [], "content": "\n".join(page)}
    return outcomes.in_parts(parts, result | {"numLines": len(page), "totalLines": len(rows)} | applied)


def _counts(counts: dict[str, int], given: Json) -> ToolOutcome:
    rows, total = [f"{name}:{count}" for name, count in counts.items()], sum(counts.values())
    page, paging, applied = _page(rows, given)
    parts = [_body("counts", page, rows), *wording("\n\n", "Found "), ("total_matches", str(total))]
    parts += [*wording(" total ", "occurrence" + "s" * (total != 1), " across "), ("total_files", str(len(rows)))]
    parts += wording(" ", "file" + "s" * (len(rows) != 1), ".")
    if paging:
        parts += [*wording(" with pagination ="), *paging]
    result = {"mode": "count", "numFiles": len(rows), "filenames": [], "content": "\n".join(page), "numMatches": total}
    return outcomes.in_parts(parts, result | applied)


def _names(names: list[str], given: Json) -> ToolOutcome:
    page, paging, applied = _page(names, given)
    parts = NO_FILES
    if page:
        heading = f"Found {len(page)} file{'s' * (len(page) != 1)}"
        parts = [*wording(heading), *paging, *wording("\n"), ("files", "\n".join(page))]
    elif names:
        parts = [PAST_END, *wording(f". {PAGED}"), *paging, *wording("]")]
    result = {"mode": "files_with_matches", "filenames": page, "numFiles": len(page), "totalFiles": len(names)}
    return outcomes.in_parts(parts, result | applied)
