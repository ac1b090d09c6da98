"""Turns a recorded run into a script that is short, safe to replay and the same on every CLI."""

import os
import re
from collections.abc import Iterator
from itertools import zip_longest

from emulators.engine.events import Usage
from emulators.real.drafts import prompts
from emulators.real.drafts.recorded import RecordedRun, RecordedStep, RecordedTurn
from emulators.real.drafts.redact import Redactor
from emulators.real.values import json_object
from emulators.types import Json

#: The most of a call's output that is kept.
OUTPUT_CHARACTERS = 2000
FENCED = re.compile(r"\A\s*```(?:json)?\n(.*)\n```\s*\Z", re.S)
TEXT_STEPS = ("say", "think", "answer")


def turns_of(run: RecordedRun) -> list[RecordedTurn]:
    """The turns in the order of their prompts. One that a fork has copied comes once."""
    turns = [turn for session in run.sessions if not session.child for turn in session.turns]
    shortest_first = sorted(turns, key=lambda turn: len(turn.steps))
    once = {(turn.prompt, turn.time) if turn.time else id(turn): turn for turn in shortest_first}
    kept = {id(turn) for turn in once.values()}
    turns = [turn for turn in turns if id(turn) in kept and (turn.steps or turn.prompt is not None)]
    return sorted(turns, key=lambda turn: turn.time or 0) if all(turn.time for turn in turns) else turns


class Draft:
    def __init__(self, run: RecordedRun, turns: list[RecordedTurn]) -> None:
        self._notes = run.notes
        self._children = {session.id: session for session in run.sessions if session.child and session.turns}
        self._pieces = prompts.choose({turn.prompt: turn.cwd for turn in turns if turn.prompt})
        self.script: Json = {"turns": [self._entry(turn) for turn in turns]}

    def _entry(self, turn: RecordedTurn) -> Json:
        entry: Json = {}
        if piece := self._pieces.get(turn.prompt or ""):
            entry["when"] = {"prompt": piece}
        steps = list(self._steps(turn))
        match steps:
            case [{"say": reply}] | [{"answer": dict() | list() as reply}]:
                entry["reply"] = reply
            case _:
                entry["steps"] = steps
        spent = {name: count for name, count in vars(sum(turn.usage.values(), Usage())).items() if count}
        return entry | ({"usage": spent} if spent else {})

    def _steps(self, turn: RecordedTurn) -> Iterator[Json]:
        redactor = Redactor(turn.cwd or os.getcwd(), self._notes)
        pairs = zip_longest(turn.steps, turn.steps[1:])
        steps = [step for step, following in pairs if step.kind != "fail" or following != step]
        for at, step in enumerate(steps, 1):
            if step.kind == "fail":
                yield {"fail" if at == len(steps) else "retry": step.value}
            elif step.kind == "say" and at == len(steps) and (value := json_object(FENCED.sub(r"\1", step.value))):
                yield {"answer": redactor.value(value)}
            elif step.kind in (*TEXT_STEPS, "ask"):
                yield {step.kind: redactor.value(step.value)}
            elif step.kind == "subagent" and not step.failed:
                yield {"subagent": redactor.value(step.value) | {"steps": self._child_steps(step, redactor)}}
            else:
                yield self._call(step, turn.cwd or os.getcwd(), redactor)

    def _child_steps(self, step: RecordedStep, redactor: Redactor) -> list[Json]:
        child = self._children.pop(step.child or "", None)
        if child is None:
            self._notes["subagents whose own steps are not in the record"] += 1
        steps = [step for turn in (child.turns if child else ()) for step in self._steps(turn)]
        reported = step.output and not any(last.keys() & {"say", "answer"} for last in steps[-1:])
        return steps + ([{"say": redactor.value(step.output)}] if reported else [])

    def _call(self, step: RecordedStep, cwd: str, redactor: Redactor) -> Json:
        """Only a change to a file in the working folder is made again. Any other call gets its recorded output."""
        if step.output is None:
            self._notes["calls with no result, drafted as failed"] += 1
        elif step.kind in ("write", "edit") and not step.failed:
            if path := _inside(step.value["path"], cwd):
                return {step.kind: redactor.value(step.value | {"path": path})}
            self._notes["file changes outside the working folder or in .git, which are not replayed"] += 1
        output = redactor.text(step.output or "")
        if len(output) > OUTPUT_CHARACTERS:
            self._notes[f"outputs that are cut to {OUTPUT_CHARACTERS} characters"] += 1
            half = OUTPUT_CHARACTERS // 2
            output = f"{output[:half]}\n[{len(output) - 2 * half} characters cut]\n{output[-half:]}"
        value = redactor.value(step.value.replace("\0", "") if isinstance(step.value, str) else step.value)
        return {step.kind: value, "output": output} | ({"failed": True} if step.failed or step.output is None else {})


def _inside(path: str, cwd: str) -> str | None:
    relative = os.path.relpath(os.path.join(cwd, path), cwd)
    parts = relative.lower().split("/")
    outside = parts[0] in ("..", ".") or path.startswith("~") or not cwd.strip("/")
    return None if outside or ".git" in parts else relative
