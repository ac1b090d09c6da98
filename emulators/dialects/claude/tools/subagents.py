"""The Agent tool: a subagent, which plays its step's own steps in the foreground."""

from __future__ import annotations

import os

from emulators.dialects.claude import failures, flags, frames, models, outcomes, results, settings, stops
from emulators.dialects.claude.app import ASKING_TOOLS, covers, switched_on
from emulators.dialects.claude.permissions import rules
from emulators.dialects.claude.speaker import Speaker
from emulators.dialects.claude.store import Store
from emulators.engine.events import Prompt, is_pretended
from emulators.runtime import waiting
from emulators.toolkit.rows import RowFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.engine.events import Call, Message, Outcome, Turn
    from emulators.types import Json, Step

#: For the tools that are counted apart: the count's name, and what a progress notice calls the work.
WORK = {
    "Read": ("readCount", "Reading"),
    "Glob": ("searchCount", "Finding"),
    "Grep": ("searchCount", "Searching"),
    "Bash": ("bashCount", "Running"),
    "Write": ("editFileCount", "Writing"),
    "Edit": ("editFileCount", "Editing"),
}


class Subagent(Speaker):
    def __init__(self, parent: Speaker, call: Call, kind: str) -> None:
        id, app = f"a{parent.ids.hex(16)}", parent.app
        path = os.path.join(parent.root.store.folder, "subagents", f"agent-{id}.jsonl")
        super().__init__(parent.process, app, Store(app, path, parent.root.id, id), parent.ledger, id, parent)
        named = call.input.get("model") or app.agents[kind].get("model", "inherit")
        self.model = parent.model if named == "inherit" else models.resolve(str(named))
        self.kind, self.began = kind, parent.ids.now()
        self.depth: int = parent.depth + 1 if isinstance(parent, Subagent) else 1
        self.agent = {"agent_id": id, "agent_type": kind}
        self.tags = {"parent_tool_use_id": call.id, "agent_id": id, "subagent_type": kind}
        self.tags["task_description"] = call.input["description"]
        self.task = {"task_id": id, "run_id": f"{parent.ids.hex(9)}-{parent.ids.hex(8)}"}
        self.calls: list[Call] = []
        self._blocks = 0

    def progress(self) -> Json:
        took = self.ids.now() - self.began
        return {"total_tokens": self.turn.usage.total, "tool_uses": len(self.calls), "duration_ms": took}

    def tools(self) -> list[str]:
        """Those of the conversation, as far as the agent's definition allows, but none that asks the person."""
        definition = self.app.agents[self.kind]
        own, barred = (flags.tool_list(settings.texts(definition.get(key))) for key in ("tools", "disallowedTools"))
        offered = (name for name in super().tools() if not any(covers(rule, name) for rule in (*barred, *ASKING_TOOLS)))
        return [name for name in offered if not own or any(covers(rule.partition("(")[0], name) for rule in own)]

    def show(self, frame: Json) -> None:
        words = frame["type"] == "assistant" and frame["message"]["content"][0]["type"] != "tool_use"
        shown = self.depth == 1 and (not words or "error" in frame)
        if shown or "--forward-subagent-text" in self.app.arguments:
            super().show({key: value for key, value in frame.items() if not key.startswith("thinking_")})

    def on_prompt(self, prompt: Prompt) -> None:
        """The task is shown, and a hook's feedback is only stored."""
        line = {"type": "user", "uuid": self.ids.uuid4(), "timestamp": self.ids.iso()}
        row = {"rowSource": "recorded", "brief": "asked"} if prompt.kind == "task" else {"isMeta": True}
        said = {"message": {"role": "user", "content": prompt.text}, "promptId": self.ledger.round.prompt_id}
        self.store.add(line | row | said)
        if prompt.kind == "task":
            self.show(line | {"message": {"role": "user", "content": frames.text(prompt.text)}})

    def on_call(self, message: Message, call: Call) -> None:
        self.calls.append(call)
        subject = rules.description(self.app, call) if isinstance(call.input, dict) else None
        self.notify(
            "task_progress",
            **self.task,
            tool_use_id=self.tags["parent_tool_use_id"],
            description=f"{WORK[call.name][1]} {subject}" if call.name in WORK else subject or call.name,
            subagent_type=self.kind,
            usage=self.progress(),
            last_tool_name=call.name,
        )
        super().on_call(message, call)

    def on_stop(self, turn: Turn) -> Prompt | None:
        """A hook's feedback takes no entry here, so the subagent has nothing more to say to it."""
        fields = stops.stop_fields(turn, self._blocks > 0)
        said = self.hook("SubagentStop", self.kind, **fields, agent_transcript_path=self.store.path)
        self._blocks += 1
        if said and said.blocks and self._blocks < stops.MOST_BLOCKS:
            return Prompt("SubagentStop hook feedback:\n" + "\n".join(said.blocks), "nudge")
        return None

    def on_turn_end(self, turn: Turn) -> None:
        self.keep()
        self.store.mirror()
        self.store.close()


def run(session: Speaker, call: Call) -> Outcome:
    kind, agents = call.input.get("subagent_type", "general-purpose"), session.app.agents
    if kind not in agents:
        return outcomes.error(f"Agent type '{kind}' not found. Available agents: {', '.join(agents)}")
    child = Subagent(session, call, kind)
    _begin(child, call)
    stats, round = session.ledger.subagents, session.ledger.round
    steps: list[Step] = (
        [{"do": "say", "text": call.step["output"]}] if is_pretended(call.step) else call.step.get("steps", [])
    )
    try:
        turn = session.delegate(child, steps, call.input["prompt"])
    except waiting.Interrupted:
        stats["killed"]["user"] += 1
        round.farewells += _farewell(child, {"status": "killed"}, status="stopped", summary=call.input["description"])
        raise
    if turn.failure:
        name, text = failures.wording(turn.failure, child.model)
        failure = {"message": text, "details": f"error type {name}"}
        why = f"Agent terminated early due to an API error: {text} ({failure['details']})"
        notices = _farewell(child, {"status": "failed", "error": why}, status="failed", summary=why, failure=failure)
        outcome = outcomes.error(why, remedy={"kind": "api_error", **failure})
    elif not any(message.blocks or message.call for message in turn.messages):
        why = "No assistant messages found"
        notices = _farewell(child, {"status": "failed", "error": why}, status="failed", summary=why)
        outcome = outcomes.error(why)
    else:
        report = next(filter(None, map(results.spoken, reversed(turn.messages))), "")
        told = {"summary": report, "report_message_uuids": [child.store.leaf], "usage": child.progress()}
        notices = _farewell(child, {"status": "completed"}, status="completed", **told)
        outcome = _hand_back(child, call, report)
    stats["failed" if outcome.failed else "completed"] += 1
    for subtype, fields in notices:
        session.notify(subtype, **fields)
    return outcome


def _begin(child: Subagent, call: Call) -> None:
    stats, description = child.ledger.subagents, call.input["description"]
    background = None if switched_on("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS") else call.input.get("run_in_background")
    stats["spawned"] += 1
    stats["requested"]["unset" if background is None else "background" if background else "foreground"] += 1
    stats["max_depth"] = max(stats["max_depth"], child.depth)
    stats["spawned_by_subagents"] += child.depth > 1
    stats["by_type"][child.kind] = stats["by_type"].get(child.kind, 0) + 1
    child.notify(
        "task_started",
        **child.task,
        tool_use_id=call.id,
        description=description,
        subagent_type=child.kind,
        is_backgrounded=False,
        spawn_depth=child.depth,
        **({"parent_task_id": child.parent.id} if isinstance(child.parent, Subagent) else {}),
        task_type="local_agent",
        prompt=call.input["prompt"],
    )
    if "--no-session-persistence" not in child.app.arguments:
        about = RowFile(f"{child.store.folder}.meta.json")
        about.append(
            {"agentType": child.kind, "description": description, "toolUseId": call.id, "spawnDepth": child.depth}
        )
        about.close()
    child.hook("SubagentStart", child.kind)


def _farewell(child: Subagent, patch: Json, **fields: object) -> list[tuple[str, Json]]:
    about = {"tool_use_id": child.tags["parent_tool_use_id"], "output_file": child.store.path}
    return [
        ("task_updated", child.task | {"patch": patch | {"end_time": child.ids.now()}}),
        ("task_notification", child.task | about | fields),
    ]


def _hand_back(child: Subagent, call: Call, report: str) -> Outcome:
    used, progress = list(dict.fromkeys(made.name for made in child.calls)), child.progress()
    result = {
        "status": "completed",
        "prompt": call.input["prompt"],
        "agentId": child.id,
        "agentType": child.kind,
        "harnessNoteCount": 0,
        "harnessTailCount": 0,
        "adviceNotes": [],
        "harnessSectionHash": "0" * 16,
        "content": frames.text(report),
        "resolvedModel": child.model,
        "totalDurationMs": progress["duration_ms"],
        "totalTokens": progress["total_tokens"],
        "totalToolUseCount": progress["tool_uses"],
        "usage": frames.usage(child.turn.usage),
        "canContinueAgent": True,
    }
    if used:
        line = f"<tools-used-before-summary>{', '.join(used)}</tools-used-before-summary>"
        result |= {"toolsUsed": used, "toolsUsedLine": line}
    if own := [made for made in child.calls if made.name != "Agent"]:
        result["toolStats"] = _statistics(own)
    opening = "[Subagent hand-back]\n"
    parts = outcomes.parts(wording=opening, report=report)
    return outcomes.success(report, result, frames.text(opening + report), parts=parts)


def _statistics(calls: list[Call]) -> Json:
    counts = dict.fromkeys((*(name for name, _ in WORK.values()), "linesAdded", "linesRemoved", "otherToolCount"), 0)
    for call in calls:
        counts[WORK[call.name][0] if call.name in WORK else "otherToolCount"] += 1
        if call.name in ("Write", "Edit"):
            counts["linesAdded"] += len(str(call.input.get("content") or call.input.get("new_string", "")).splitlines())
            counts["linesRemoved"] += len(str(call.input.get("old_string", "")).splitlines())
    return counts
