"""Builds the plan of a script that fits the schema, and checks what the schema cannot: files, patterns, templates."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from emulators import files, jsontext
from emulators.encoding import decode
from emulators.errors import LineError, cause
from emulators.script import patterns, schema, templates
from emulators.script.compiler import CALL, LIVE
from emulators.script.document import Limits, shown
from emulators.script.plan import FORMAT, TOOL_STEPS
from emulators.script.source import compiler_id
from emulators.script.steps import MadeText
from emulators.script.values import Section
from emulators.types import Json, Step

MAX_REPEATED = 128 << 20
#: The plan's name for the one value of a step. The other steps hold a mapping, whose keys are kept.
ARGUMENTS = {
    **dict.fromkeys(("say", "think", "compact"), "text"),
    **dict.fromkeys(("sleep", "hang", "orphan"), "seconds"),
    **dict.fromkeys(("fail", "retry", "withhold"), "kind"),
    "answer": "value",
    "shell": "command",
    "read": "path",
    "ignore": "signals",
    "skill": "name",
    "parallel": "steps",
    "plan": "items",
}
#: Keys that the plan has even when the script leaves them out.
ALWAYS = ("input", "options", "steps", "to", "newline")


@contextmanager
def _at(model: Section, key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise LineError(model.table.lines.get(key, model.line), f"{key}: {error}") from None


class PlanBuilder:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._files: dict[str, str] = {}
        self._limits = Limits()
        self._ranks: Counter[str] = Counter()
        #: The groups of the current entry's regex.
        self._groups: list[str] = []
        #: The current entry's tool steps and its templates for commands and paths, and their lines.
        self._lines: list[tuple[Json, int]] = []

    def plan(self, script: schema.ScriptSection, digest: str) -> Json:
        given = script.given()
        default = script.default and self._placed(script.default, "default", "default") | {"times": None}
        return {
            "format": FORMAT,
            "compiler": compiler_id(),
            "digest": digest,
            "turns": [self._placed(entry, "turns", index) for index, entry in enumerate(script.turns)],
            "default": default,
            "start": [self._placed(entry, "start", index) for index, entry in enumerate(script.start)],
            "commands": [
                self._identified(one.given("times"), one, "commands", at) for at, one in enumerate(script.commands)
            ],
            "clis": {name: settings.given() for name, settings in script.clis.items()},
            "seed": given.get("seed"),
            "trusted": bool(given.get("trusted")),
            "pace": given.get("pace"),
            "files": self._files,
        }

    def _placed(self, entry: schema.EntrySection | schema.StartSection, section: str, index: int | str) -> Json:
        try:
            body = self.entry(entry)
        except LineError as error:
            if error.line:
                raise
            place = section if index == "default" else f"{section}[{index}]"
            raise LineError(0, f"{place}: {error}") from None
        return self._identified(body, entry, section, index)

    def _identified(self, body: Json, entry: Section, section: str, index: int | str) -> Json:
        content = files.digest(json.dumps([section, body], sort_keys=True).encode())[:16]
        self._ranks[content] += 1
        while self._lines:  # only now, since an entry that is moved must keep its id
            part, line = self._lines.pop()
            part["line"] = line
        return {"id": f"{content}.{self._ranks[content]}", "index": index, "line": entry.line, **body}

    def entry(self, entry: schema.EntrySection | schema.StartSection) -> Json:
        body = entry.given("times")
        body.pop("when", None)
        when, self._groups = self._when(entry.when)
        if when:
            body["when"] = when
        for key in ("steps", "after"):
            if key in body:
                body[key] = self.steps(body[key])
        if "reply" in body:
            reply = body.pop("reply")
            body["steps"] = [
                {"do": "say", "text": reply} if isinstance(reply, str) else {"do": "answer", "value": reply}
            ]
        if "usage" in body:
            body["usage"] = body["usage"].given("input", "output", "cache_read", "cache_write")
        if "call" in body:
            with _at(entry, "call"):
                self._check_call(body["call"])
        return body

    def _when(self, model: Section) -> tuple[Json, list[str]]:
        """The conditions, and the groups of their `regex`."""
        when, groups = model.given(), list[str]()
        if len(when.get("prompt", ())) == 1:
            (when["prompt"],) = when["prompt"]
        if "not" in when:
            with _at(model, "not"):
                when["not"] = self._when(when["not"])[0] if when["not"] else None
                if not when["not"]:
                    raise ValueError("needs a condition")
        if "regex" in when:  # last, since it is the slowest to test
            with _at(model, "regex"):
                when["regex"], groups = patterns.analyse(when.pop("regex"))
        return when, groups

    def _check_call(self, call: str) -> None:
        found = CALL.fullmatch(call)
        if not found:
            raise ValueError(f"expected FILE.py:FUNCTION, got {shown(call)}")
        if found["file"] != LIVE and not os.path.isfile(os.path.join(self._folder, found["file"])):
            raise ValueError(f"there is no file {shown(found['file'])} beside the script")

    def steps(self, models: Sequence[Section]) -> list[Step]:
        return [self._step(model) for model in models]

    def _step(self, model: Section) -> Any:
        kind, step = model.kind, self._fields(model)
        value = step.pop(kind)
        if step.get("failed"):
            step.setdefault("output", "")
        if not step.get("background"):
            step.pop("background", None)
        if kind in ("fail", "retry") and isinstance(value, dict):
            return {"do": kind, **value}
        if kind == "wait":
            return {"do": "wait_steer"} if value == "steer" else {"do": "wait_file", "path": value["file"]}
        if kind == "exit":
            value = {"signal" if isinstance(value, str) else "status": value}
        elif kind == "raw" and "json" in value:
            value |= {"text": jsontext.dumps(value.pop("json")), "event": True}
        step = {"do": kind, **({ARGUMENTS[kind]: value} if kind in ARGUMENTS else value), **step}
        if kind in TOOL_STEPS and model.line:
            self._lines.append((step, model.line))
        return step

    def _fields(self, model: Section) -> Json:
        fields = model.given(*ALWAYS)
        for key, value in fields.items():
            with _at(model, key):
                if isinstance(value, MadeText):
                    fields[key] = value = self._text(value)
                elif isinstance(value, Section):
                    fields[key] = self._fields(value)
                elif key in ("steps", "parallel", "if_refused", "if_failed"):
                    fields[key] = self.steps(value)
                elif key == "plan":
                    fields[key] = [item.given("status") for item in value]
                elif key == "if_answer":
                    fields[key] = {option: self.steps(branch) for option, branch in value.items()}
                if key in ("shell", "read", "path", "file"):
                    _check_system_text(value, command=key == "shell")
                    if isinstance(value, dict) and "template" in value:
                        self._lines.append((value, model.table.lines[key]))
        return fields

    def _text(self, text: MadeText) -> str | Json:
        if text.chosen == ["file"]:
            return self._inlined(text.file, text.line)
        if text.chosen == ["repeat"]:
            if len(jsontext.encode(text.repeat)) * text.times > MAX_REPEATED:
                raise ValueError(f"the repeated text is longer than the limit of {MAX_REPEATED >> 20} MiB")
            return {"repeat": text.repeat, "times": text.times}
        parts = templates.split(text.template, self._groups)
        return {"template": parts} if len(parts) > 1 else parts[0]

    def _inlined(self, name: str, line: int) -> str:
        path = os.path.join(self._folder, name)
        try:
            size = os.stat(path).st_size
            if not os.path.isfile(path):
                raise ValueError(f"{shown(name)} is not a regular file")
            self._limits.count(line, text=size)
            content = files.read(path)
        except OSError as error:
            raise ValueError(f"cannot read {shown(name)} beside the script: {cause(error)}") from None
        self._files[name] = files.digest(content)
        try:
            return decode(content)
        except LineError as error:
            raise ValueError(f"{shown(name)}, line {error.line}: {error}") from None


def _check_system_text(text: Any, *, command: bool) -> None:
    """Checks a path or a command, which the operating system has to take."""
    parts = [text] if isinstance(text, str) else text.get("template") or [text["repeat"]]
    if any("\0" in part for part in parts):
        raise ValueError("must not hold a NUL character")
    if command:
        templates.check_command(parts)
