"""Turns a recorded run into a script that is short, safe to replay and the same on every CLI."""

import os
import re
from collections.abc import Iterator
from itertools import groupby, zip_longest

from emulators.engine.events import Usage
from emulators.real.drafts import prompts
from emulators.real.drafts.recorded import RecordedRun, RecordedStep, RecordedTurn
from emulators.real.drafts.redact import Redactor
from emulators.toolkit.config import json_object
from emulators.types import Json

#: The most of a call's output that is kept.
OUTPUT_CHARACTERS = 2000
FENCED = re.compile(r"\A\s*```(?:json)?\n(.*)\n```\s*\Z", re.S)
TEXT_STEPS = ("say", "think", "answer")
#: The failures that are the end of a model message, and not an error that a CLI could retry.
ENDINGS = ("max_tokens", "refusal")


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
        self._pieces = prompts.choose({turn.prompt: turn.cwd for turn in turns if turn.prompt is not None})
        entries = [self._entry(turn) for turn in turns]
        prompted = any(turn.prompt is not None and not turn.optional for turn in turns)
        if prompted and (unprompted := sum("when" not in entry for entry in entries)):
            self._notes["turns whose prompt is not in the record, which come last and answer any prompt"] += unprompted
        if self._children:
            self._notes["subagents that no recorded call started, which are left out"] += len(self._children)
        self.script: Json = {"turns": sorted(entries, key=lambda entry: "when" not in entry)}

    def _when(self, prompt: str, turn: RecordedTurn) -> Json:
        """A piece of the prompt. The whole is matched if it has none, or if another would lose its answer to it."""
        piece = self._pieces[prompt]
        whole = piece == prompt.strip() and not turn.steps
        if piece and not (whole and any(piece in other for other in self._pieces if other != prompt)):
            return {"prompt": piece}
        if (pattern := prompts.whole(prompt, turn.cwd)) is None:
            self._notes["prompts with no text that a script may hold, which are matched by their length"] += 1
            pattern = f"(?s:.{{{len(prompt.strip())}}})"
        return {"regex": rf"^\s*{pattern}\s*$"}

    def _entry(self, turn: RecordedTurn) -> Json:
        entry: Json = {} if turn.prompt is None else {"when": self._when(turn.prompt, turn)}
        if not turn.steps:
            self._notes["prompts that got no answer, whose entries are optional"] += 1
        if turn.optional or not turn.steps:
            entry["optional"] = True
        steps = list(self._steps(turn))
        match steps:
            case [{"say": reply}] | [{"answer": dict() | list() as reply}]:
                entry["reply"] = reply
            case _:
                entry["steps"] = steps
        spent = {name: count for name, count in vars(sum(turn.usage.values(), Usage())).items() if count}
        return entry | ({"usage": spent} if spent else {})

    def _steps(self, turn: RecordedTurn) -> Iterator[Json]:
        cwd = turn.cwd or os.getcwd()
        redactor, steps = Redactor(cwd, self._notes), self._played(turn.steps)
        last = next((step for step in reversed(steps) if step.kind != "compact"), None)
        for _, same_message in groupby(steps, lambda step: step.message or id(step)):
            group = list(same_message)
            drafted = [self._step(step, step is last, cwd, redactor) for step in group]
            yield from [{"parallel": drafted}] if _at_once(group) else drafted

    def _played(self, steps: list[RecordedStep]) -> list[RecordedStep]:
        """Without what a CLI adds by itself to a failure: the same one again, or a compaction."""
        kept: list[RecordedStep] = []
        if [step.kind for step in steps[-3:]] == ["fail", "compact", "fail"] and steps[-3] == steps[-1]:
            steps = steps[:-2]
        for step, following in zip_longest(steps, steps[1:]):
            if step.kind == "fail" and following:
                if following.kind == "compact" and following is steps[-1]:
                    return [*kept, step]
                if following == step or (following.kind, step.value) == ("compact", "context_length"):
                    continue
                if step.value in ENDINGS:
                    self._notes["cut or refused answers after which the turn went on, drafted as whole ones"] += 1
                    continue
            kept.append(step)
        return kept

    def _step(self, step: RecordedStep, last: bool, cwd: str, redactor: Redactor) -> Json:
        if step.note:
            self._notes[step.note] += 1
        if step.kind == "fail":
            return {"fail" if last else "retry": redactor.value(step.value)}
        if step.kind == "say" and last and (value := json_object(FENCED.sub(r"\1", step.value))):
            return {"answer": redactor.value(value)}
        if step.kind == "compact":
            return {"compact": self._cut(redactor.text(step.value), "summaries")}
        if step.kind in (*TEXT_STEPS, "ask") or (step.kind == "plan" and not step.failed):
            return {step.kind: redactor.value(step.value)}
        if step.kind == "subagent" and not step.failed:
            drafted = {"subagent": redactor.value(step.value) | {"steps": self._child_steps(step, redactor)}}
        else:
            drafted = self._call(step, cwd, redactor)
        return drafted | ({"background": True} if step.background else {})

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
        output = self._cut(redactor.text(step.output or ""), "outputs")
        value = redactor.value(step.value.replace("\0", "") if isinstance(step.value, str) else step.value)
        return {step.kind: value, "output": output} | ({"failed": True} if step.failed or step.output is None else {})

    def _cut(self, text: str, what: str) -> str:
        if len(text) <= OUTPUT_CHARACTERS:
            return text
        self._notes[f"{what} that are cut to {OUTPUT_CHARACTERS} characters"] += 1
        half = OUTPUT_CHARACTERS // 2
        return f"{text[:half]}\n[{len(text) - 2 * half} characters cut]\n{text[-half:]}"


def _at_once(steps: list[RecordedStep]) -> bool:
    """Whether one message's steps are several calls, which a CLI may run in any order."""
    changed = [step.value["path"] for step in steps if step.kind in ("write", "edit")]
    alone = any(step.kind in ("answer", "ask") for step in steps)
    return len({step.call for step in steps}) > 1 and len(set(changed)) == len(changed) and not alone


def _inside(path: str, cwd: str) -> str | None:
    relative = os.path.relpath(os.path.join(cwd, path), cwd)
    parts = relative.lower().split("/")
    outside = parts[0] in ("..", ".") or path.startswith("~") or not cwd.strip("/")
    return None if outside or ".git" in parts else relative
