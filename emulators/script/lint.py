"""Finds what is valid in a script but surely not meant."""

from __future__ import annotations

import ast
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from emulators import files
from emulators.registry import CLIS
from emulators.script import schema, steps
from emulators.script.document import advice, shown
from emulators.script.values import Model

#: A line and what is odd about it.
Warned = tuple[int, str]
#: For each CLI to check against, the kinds of step that it cannot take.
Skips = Mapping[str, Collection[str]]


def warnings(script: schema.Script, path: str, skips: Skips) -> list[Warned]:
    found = [*_unreachable("turns", script.turns), *_unreachable("start", script.start), *_default(script)]
    for entry in [*script.turns, *([script.default] if script.default else [])]:
        its = {cli: kinds for cli, kinds in skips.items() if cli in (entry.when.cli or CLIS)}
        found += [*_steps(entry.steps, its), *_steps(entry.after, its), *_reply(entry)]
        found += _call(entry, os.path.dirname(path))
    for start in script.start:
        found += _steps(start.steps, {})
    if not script.turns and not script.default and not script.start and not script.clis:
        found.append((script.line, "the script has no `turns` and no `default`, so every prompt is a miss"))
    return sorted(set(found))  # an anchor's lines are met once for each alias


def _unreachable(section: str, entries: Sequence[schema.Entry | schema.Start]) -> Iterator[Warned]:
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
    if isinstance(wanted, list):
        return set(known if isinstance(known, list) else CLIS) <= set(wanted)
    if key in ("prompt", "system"):
        return str(wanted) in str(known or "")
    if key in ("model", "effort", "cwd") and wanted != known:
        literal = isinstance(known, str) and not set(known) & set("*?[")
        return wanted == "*" or (literal and fnmatchcase(str(known), str(wanted)))
    return wanted == known


def _default(script: schema.Script) -> Iterator[Warned]:
    if default := script.default:
        if default.when.given():
            yield default.lines["when"], "`default` answers whatever no entry does, so its `when` is ignored"
        if "times" in default.given() and default.times is not None:
            yield default.lines["times"], "`default` is never used up, so its `times` is ignored"
        for index, entry in enumerate(script.turns):
            if entry.times is None and _covers(entry.when.given(), {}):
                yield default.line, f"`default` can never be reached: turns[{index}] takes every prompt, always"


def _steps(models: Sequence[Model], skips: Skips) -> Iterator[Warned]:
    for step, following in zip(models, [*models[1:], None], strict=False):
        kind = steps.kind_of(step)
        for cli, kinds in skips.items():
            if kind in kinds:
                yield step.line, f"{cli} has no way to take `{kind}`; the step will count as refused"
        if following and (ending := _ending(step)):
            yield following.line, f"this step is never played: {ending}"
        if isinstance(step, steps.ToolStep):
            yield from (*_steps(step.if_refused, skips), *_steps(step.if_failed, skips))
        if isinstance(step, steps.Subagent):
            yield from _steps(step.subagent.steps, skips)
        if isinstance(step, steps.Ask):
            for option, branch in step.if_answer.items():
                yield from _steps(branch, skips)
                if step.ask.options and option not in step.ask.options:
                    yield step.lines["if_answer"], f"{shown(option)} is no option; {advice(option, step.ask.options)}"


def _ending(step: Model) -> str | None:
    if isinstance(step, steps.Fail):
        return "`fail` ends the turn (`retry` goes on)"
    if isinstance(step, steps.Exit):
        return "`exit` ends the process"
    return None


def _reply(entry: schema.Entry) -> Iterator[Warned]:
    if isinstance(entry.reply, dict) and entry.reply.keys() in ({"template"}, {"repeat", "times"}):
        yield entry.lines["reply"], "a mapping in `reply` is a structured answer; to make text, use a `say` step"


def _call(entry: schema.Entry, folder: str) -> Iterator[Warned]:
    """Looks for the function without running its file."""
    file, _, function = entry.call.rpartition(":")
    if not file:
        return
    try:
        tree = ast.parse(files.read(os.path.join(folder, file)))
    except (OSError, SyntaxError, ValueError, RecursionError) as error:
        yield entry.lines["call"], f"{file} cannot be loaded: {error}"
        return
    names = set(_bound(tree))
    if not names & {function.partition(".")[0], "*"}:
        hint = f"; {advice(function, sorted(names))}" if names else ""
        yield entry.lines["call"], f"{file} does not define {shown(function)}{hint}"


def _bound(tree: ast.AST) -> Iterator[str]:
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        else:
            yield from _bound(node)
