"""Finds what is valid in a script but surely not meant."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from importlib.util import decode_source
from symtable import symtable
from typing import TYPE_CHECKING

from emulators import files
from emulators.registry import CLIS
from emulators.script.document import Table, advice, shown

if TYPE_CHECKING:
    from emulators.script import schema
    from emulators.script.values import Section

#: A line and what is odd about it.
LineWarning = tuple[int, str]
#: For each CLI to check against, the kinds of step that it cannot take.
Skips = Mapping[str, Collection[str]]
ENDINGS = {"fail": "`fail` ends the turn (`retry` goes on)", "exit": "`exit` ends the process"}
#: Text that is probably misread, under these keys, and why.
SUSPECT_TEXTS = (
    (
        ("regex", "shell", "template", "prompt", "system", "context", "cwd", "path", "read"),
        re.compile("[\0\a\b\v\f\x85]"),
        "has a control character, which a backslash makes in double quotes; use single quotes, or two backslashes",
    ),
    (("shell",), re.compile("\\A[^'\"]* [“‘]"), "has curly quotes, which a shell does not take for quotes"),
)


def warnings(script: schema.ScriptSection, path: str, skips: Skips) -> list[LineWarning]:
    found = [*_unreachable("turns", script.turns), *_unreachable("start", script.start), *_default(script)]
    found += [*script.table.warnings, *_suspect_texts(script.table)]
    for entry in [*script.turns, *([script.default] if script.default else [])]:
        its = {cli: kinds for cli, kinds in skips.items() if cli in (entry.when.cli or CLIS)}
        found += [*_steps(entry.steps, its), *_steps(entry.after, its), *_reply(entry)]
        found += _call(entry, os.path.dirname(path))
    for start in script.start:
        found += _steps(start.steps, {})
    if not script.turns and not script.default and not script.start and not script.clis and not script.commands:
        found.append((script.line, "the script has no `turns` and no `default`, so every prompt is a miss"))
    return sorted(set(found))  # an anchor's lines are met once for each alias


def _suspect_texts(value: object) -> Iterator[LineWarning]:
    if isinstance(value, Table):
        for keys, pattern, why in SUSPECT_TEXTS:
            for key in keys:
                if isinstance(value.get(key), str) and pattern.search(value[key]):
                    yield value.lines[key], f"{key}: {shown(value[key])} {why}"
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _suspect_texts(inner)


def _unreachable(section: str, entries: Sequence[schema.EntrySection | schema.StartSection]) -> Iterator[LineWarning]:
    lasting: list[tuple[int, dict[str, object]]] = []
    for index, entry in enumerate(entries):
        when = entry.when.given()
        earlier = next((at for at, wider in lasting if _covers(wider, when)), None)
        if earlier is not None:
            why = f"{section}[{earlier}] (line {entries[earlier].line}) takes all that it would, and is never used up"
            yield entry.line, f"{section}[{index}] can never be reached: {why}"
        elif entry.times is None:
            lasting.append((index, when))


def _covers(wider: dict[str, object], narrower: dict[str, object]) -> bool:
    """Whether the first `when` surely holds wherever the second does."""
    return all(_implied(key, wanted, narrower.get(key)) for key, wanted in wider.items())


def _implied(key: str, wanted: object, known: object) -> bool:
    if key == "prompt":
        return all(any(text in other for other in _texts(known) or [""]) for text in _texts(wanted))
    if key == "not":
        return False
    if isinstance(wanted, list):
        return set(known if isinstance(known, list) else CLIS) <= set(wanted)
    if key in ("system", "argv", "context"):
        return str(wanted) in str(known or "")
    if key in ("model", "effort", "cwd") and wanted != known:
        literal = isinstance(known, str) and not set(known) & set("*?[")
        return wanted == "*" or (literal and fnmatchcase(str(known), str(wanted)))
    return wanted == known


def _texts(value: object) -> list[str]:
    return value if isinstance(value, list) else []


def _default(script: schema.ScriptSection) -> Iterator[LineWarning]:
    if default := script.default:
        if default.when.given():
            yield default.table.lines["when"], "`default` answers whatever no entry does, so its `when` is ignored"
        if "times" in default.given() and default.times is not None:
            yield default.table.lines["times"], "`default` is never used up, so its `times` is ignored"
        for index, entry in enumerate(script.turns):
            if entry.times is None and _covers(entry.when.given(), {}):
                yield default.line, f"`default` can never be reached: turns[{index}] takes every prompt, always"


def _steps(models: Sequence[Section], skips: Skips) -> Iterator[LineWarning]:
    for step, following in zip(models, [*models[1:], None], strict=False):
        kind, given = step.kind, step.given()
        for cli, kinds in skips.items():
            if lacking := next((key for key in (kind, "background") if key in kinds and given.get(key)), None):
                yield step.line, f"{cli} has no way to take `{lacking}`; the step will count as refused"
        if following and kind in ENDINGS:
            yield following.line, f"this step is never played: {ENDINGS[kind]}"
        for key in ("parallel", "if_refused", "if_failed"):
            yield from _steps(given.get(key, ()), skips)
        if kind == "subagent":
            yield from _steps(given[kind].steps, skips)
        for option, branch in given.get("if_answer", {}).items():
            yield from _steps(branch, skips)
            if (options := given[kind].options) and option not in options:
                yield step.table.lines["if_answer"], f"{shown(option)} is no option; {advice(option, options)}"


def _reply(entry: schema.EntrySection) -> Iterator[LineWarning]:
    if isinstance(entry.reply, dict) and entry.reply.keys() in ({"template"}, {"repeat", "times"}):
        yield entry.table.lines["reply"], "a mapping in `reply` is a structured answer; to make text, use a `say` step"


def _call(entry: schema.EntrySection, folder: str) -> Iterator[LineWarning]:
    """Looks for the function without running its file."""
    file, _, function = entry.call.rpartition(":")
    if not file:
        return
    try:
        code = files.read(os.path.join(folder, file))
        symbols = symtable(decode_source(code), file, "exec").get_symbols()
    except (OSError, SyntaxError, ValueError, RecursionError) as error:
        yield entry.table.lines["call"], f"{file} cannot be loaded: {error}"
        return
    names = sorted(symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported())
    if function.partition(".")[0] not in names and not re.search(rb"import\s*\*", code):
        hint = f"; {advice(function, names)}" if names else ""
        yield entry.table.lines["call"], f"{file} does not define {shown(function)}{hint}"
