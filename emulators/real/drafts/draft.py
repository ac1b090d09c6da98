"""Turns a take into a script that is short, safe to replay and the same on every CLI."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator

from emulators import jsontext
from emulators.engine.events import Usage
from emulators.real.drafts.redact import Redactor
from emulators.real.drafts.take import Act, Take, Turn
from emulators.types import Json

#: The most of a call's output that is kept, and of a prompt that is matched.
OUTPUT_CHARACTERS = 2000
PROMPT_CHARACTERS = 60
PIECES_TRIED = 200
#: What one CLI puts before a prompt, and another does not.
WRAPPING = re.compile(r'\A(?:Stop hook feedback:\n(?:\[.*?\]: )?|/goal |"(?=[^"]*"\s*\Z))|"(?=\s*\Z)')
PIECE = re.compile(rf"\S.{{0,{PROMPT_CHARACTERS - 1}}}(?<=\S)(?=\s|\Z)|\S{{1,{PROMPT_CHARACTERS}}}")
FENCED = re.compile(r"\s*```(?:json)?\n(.*)\n```\s*", re.S)
SPOKEN = ("say", "think", "answer")


def turns_of(take: Take) -> list[Turn]:
    """The turns in the order of their prompts. One that a fork has copied comes once."""
    turns = [turn for thread in take.threads if not thread.child for turn in thread.turns]
    once = {
        (turn.prompt, turn.time) if turn.time else id(turn): turn
        for turn in sorted(turns, key=lambda turn: len(turn.acts))
    }
    kept = {id(turn) for turn in once.values()}
    turns = [turn for turn in turns if id(turn) in kept and (turn.acts or turn.prompt is not None)]
    return sorted(turns, key=lambda turn: turn.time or 0) if all(turn.time for turn in turns) else turns


class Draft:
    def __init__(self, take: Take, turns: list[Turn]) -> None:
        self._notes = take.notes
        self._children = {thread.id: thread for thread in take.threads if thread.child and thread.turns}
        self._prompts = {turn.prompt for turn in turns if turn.prompt}
        self.script: Json = {"turns": [self._entry(turn) for turn in turns]}

    def _entry(self, turn: Turn) -> Json:
        entry: Json = {}
        if piece := self._piece(turn):
            entry["when"] = {"prompt": piece}
        steps = list(self._steps(turn))
        match steps:
            case [{"say": reply}] | [{"answer": dict() | list() as reply}]:
                entry["reply"] = reply
            case _:
                entry["steps"] = steps
        spent = {name: count for name, count in vars(sum(turn.usage.values(), Usage())).items() if count}
        return entry | ({"usage": spent} if spent else {})

    def _piece(self, turn: Turn) -> str | None:
        """A piece of the prompt with nothing of this machine in it: the first that no other prompt has, if any."""
        prompt = WRAPPING.sub("", turn.prompt or "")
        clean = Redactor(turn.cwd, Counter()).text(prompt)
        pieces = [
            piece
            for stretch in re.split(r"\S*(?:/|~|\[[A-Z_]+\])\S*", clean[: PROMPT_CHARACTERS * PIECES_TRIED])
            for piece in PIECE.findall(stretch)
            if piece in prompt and re.search(r"\w", piece)
        ]
        others = self._prompts - {turn.prompt}
        return next(
            (piece for piece in pieces if not any(piece in other for other in others)), next(iter(pieces), None)
        )

    def _steps(self, turn: Turn) -> Iterator[Json]:
        redactor = Redactor(turn.cwd or os.getcwd(), self._notes)
        acts = [act for at, act in enumerate(turn.acts) if act.kind != "fail" or turn.acts[at + 1 : at + 2] != [act]]
        for at, act in enumerate(acts, 1):
            if act.kind == "fail":
                yield {"fail" if at == len(acts) else "retry": act.value}
            elif act.kind == "say" and at == len(acts) and (value := _structured(act.value)):
                yield {"answer": redactor.value(value)}
            elif act.kind in (*SPOKEN, "ask"):
                yield {act.kind: redactor.value(act.value)}
            elif act.kind == "subagent" and not act.failed:
                yield {"subagent": redactor.value(act.value) | {"steps": self._child_steps(act, redactor)}}
            else:
                yield self._call(act, turn.cwd or os.getcwd(), redactor)

    def _child_steps(self, act: Act, redactor: Redactor) -> list[Json]:
        child = self._children.pop(act.child or "", None)
        if child is None:
            self._notes["subagents whose own steps are not in the record"] += 1
        steps = [step for turn in (child.turns if child else ()) for step in self._steps(turn)]
        reported = act.output and not any(step.keys() & {"say", "answer"} for step in steps[-1:])
        return steps + ([{"say": redactor.value(act.output)}] if reported else [])

    def _call(self, act: Act, cwd: str, redactor: Redactor) -> Json:
        """Only a change to a file in the working folder is made again. Any other call gets its recorded output."""
        if act.output is None:
            self._notes["calls with no result, drafted as failed"] += 1
        elif act.kind in ("write", "edit") and not act.failed:
            if path := _inside(act.value["path"], cwd):
                return {act.kind: redactor.value(act.value | {"path": path})}
            self._notes["file changes outside the working folder or in .git, which are not replayed"] += 1
        output = redactor.text(act.output or "")
        if len(output) > OUTPUT_CHARACTERS:
            self._notes[f"outputs that are cut to {OUTPUT_CHARACTERS} characters"] += 1
            half = OUTPUT_CHARACTERS // 2
            output = f"{output[:half]}\n[{len(output) - 2 * half} characters cut]\n{output[-half:]}"
        value = redactor.value(act.value.replace("\0", "") if isinstance(act.value, str) else act.value)
        return {act.kind: value, "output": output} | ({"failed": True} if act.failed or act.output is None else {})


def _structured(text: str) -> Json | None:
    """The object, if the text is one: that is how all but claude give a structured answer."""
    try:
        value = jsontext.loads(fenced[1] if (fenced := FENCED.fullmatch(text)) else text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _inside(path: str, cwd: str) -> str | None:
    relative = os.path.relpath(os.path.join(cwd, path), cwd)
    parts = relative.lower().split("/")
    return (
        None if parts[0] in ("..", ".") or path.startswith("~") or ".git" in parts or not cwd.strip("/") else relative
    )
