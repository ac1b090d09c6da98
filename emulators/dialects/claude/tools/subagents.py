"""The Agent tool: a subagent, which plays its step's own steps in the foreground."""

import os

from emulators.dialects.claude import agent_types, failures, frames, models, settings
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.app import MODES
from emulators.dialects.claude.base import ClaudeBaseSession, max_stop_blocks, stop_hook_input
from emulators.dialects.claude.permissions import rules
from emulators.dialects.claude.store import ClaudeStore
from emulators.dialects.claude.tools import outcomes
from emulators.dialects.claude.toolset import INTERACTIVE_TOOLS
from emulators.dialects.claude.writer import MessageWriter
from emulators.engine.events import Call, Message, Prompt, StopTurn, ToolOutcome, Turn, is_pretended
from emulators.hints import Json, Step
from emulators.runtime import waiting

#: For the tools that are counted apart: the count's name, and the verb of a progress notice.
ACTIVITIES = {
    "Read": ("readCount", "Reading"),
    "Glob": ("searchCount", "Finding"),
    "Grep": ("searchCount", "Searching for"),
    "Bash": ("bashCount", "Running"),
    "Write": ("editFileCount", "Writing"),
    "Edit": ("editFileCount", "Editing"),
}
NO_REPORT = "  (Subagent completed but returned no output.)"


class SubagentWriter(MessageWriter):
    """Shows only some of a subagent's messages, and reports its progress."""

    def __init__(self, agent: ClaudeAgent, call: Call) -> None:
        super().__init__(agent)
        id, self.kind, self.began = agent.session.id, agent.identity["agent_type"], self.ids.now()
        self.tags = {"parent_tool_use_id": call.id, "agent_id": id, "subagent_type": self.kind}
        self.tags["task_description"] = call.input["description"]
        self.task = {"task_id": id, "run_id": f"{self.ids.hex(9)}-{self.ids.hex(8)}"}
        self.about = self.task | {"tool_use_id": call.id, "subagent_type": self.kind}
        self.calls: list[Call] = []
        self.tools_used_before = set(self.app.totals.tools_used)

    def progress(self) -> Json:
        tokens = self.agent.session.turn.usage.total
        return {"total_tokens": tokens, "tool_uses": len(self.calls), "duration_ms": self.ids.now() - self.began}

    def show(self, frame: Json) -> None:
        is_text = frame["type"] == "assistant" and frame["message"]["content"][0]["type"] != "tool_use"
        shown = self.agent.depth == 1 and (not is_text or "error" in frame)
        if shown or "--forward-subagent-text" in self.app.arguments:
            super().show({key: value for key, value in frame.items() if not key.startswith("thinking_")})

    def add_call(self, call: Call) -> None:
        self.calls.append(call)
        subject = rules.description(self.app, call) if isinstance(call.input, dict) else None
        if subject is not None and call.name in ("Glob", "Grep"):
            subject = call.input.get("pattern")
        doing = f"{ACTIVITIES[call.name][1]} {subject}" if call.name in ACTIVITIES else subject or call.name
        latest = {"description": doing, "usage": self.progress(), "last_tool_name": call.name}
        self.client.notify("task_progress", **self.about, **latest)
        super().add_call(call)

    def final_notices(self, patch: Json, **fields: object) -> list[tuple[str, Json]]:
        about = {"tool_use_id": self.about["tool_use_id"], "output_file": self.agent.store.path}
        updated = self.task | {"patch": patch | {"end_time": self.ids.now()}}
        return [("task_updated", updated), ("task_notification", self.task | about | fields)]


class ClaudeSubagentSession(ClaudeBaseSession):
    writer: SubagentWriter

    def __init__(self, parent: ClaudeAgent, call: Call, kind: str) -> None:
        id, app, main = f"a{parent.session.ids.hex(16)}", parent.app, parent.main.store
        super().__init__(app, ClaudeStore(app, f"{main.folder}/subagents/agent-{id}.jsonl", main.id, id), id, parent)
        self.kind, self._definition, self._stops = kind, app.agents[kind], 0
        named = call.input.get("model") or self._definition.get("model")
        named = named or os.environ.get("CLAUDE_CODE_SUBAGENT_MODEL") or "inherit"
        self.model = parent.session.model if named == "inherit" else models.resolve(str(named))
        self.agent.identity, self.agent.definition = {"agent_id": id, "agent_type": kind}, self._definition
        self.agent.tool_filter = lambda tool: tool not in INTERACTIVE_TOOLS
        agent_types.check_fields(app.process, self._definition)
        self.writer = SubagentWriter(self.agent, call)

    def on_prompt(self, prompt: Prompt) -> None:
        """The task is shown and stored. A hook's feedback is only stored."""
        entry = self.writer.entry("user", {"role": "user", "content": prompt.text})
        row = {"rowSource": "recorded", "brief": "asked"} if prompt.kind == "task" else {"isMeta": True}
        self.agent.store.add(entry | row | {"promptId": self.app.turn.prompt_id})
        if prompt.kind == "task":
            self.writer.show(entry | {"message": {"role": "user", "content": frames.text(prompt.text)}})

    def on_stop(self, turn: Turn) -> Prompt | None:
        """A hook's feedback takes no entry of the script here, so the subagent answers it with nothing."""
        fields = stop_hook_input(turn, self._stops > 0) | {"agent_transcript_path": self.agent.store.path}
        hooks = self.agent.run_hooks("SubagentStop", self.kind, fields)
        self._stops += 1
        if not hooks or hooks.stop_reason is not None or self._stops >= max_stop_blocks():
            return None
        feedback = "\n".join(hooks.blocks) or hooks.specific.get("additionalContext")
        return Prompt(f"SubagentStop hook feedback:\n{feedback}", "nudge") if feedback else None

    def on_message_end(self, message: Message) -> None:
        if self.agent.halted:
            raise StopTurn("hook_stopped")
        if message.call and len(self.turn.messages) == self._definition.get("maxTurns"):
            raise StopTurn("max_turns")

    def on_turn_end(self, turn: Turn) -> None:
        self.agent.store.commit_message()
        self.agent.store.describe_agent(finished=True)
        self.agent.store.mirror()
        self.agent.store.close()


def run(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    app, kind = agent.app, call.input.get("subagent_type", "general-purpose")
    if kind not in app.agents:
        return outcomes.error(f"Agent type '{kind}' not found. Available agents: {', '.join(app.agents)}")
    if rule := rules.subject_rule(app.rules["deny"], "Agent", call.input):
        why = f"has been denied by permission rule 'Agent({kind})' from {rule.source_name}"
        return outcomes.refused(outcomes.error(f"Agent type '{kind}' {why}."))
    child = ClaudeSubagentSession(agent, call, kind)
    steps: list[Step] = call.step.get("steps", [])
    if is_pretended(call.step):
        steps = [{"do": "say", "text": call.step["output"]}]
    mode = app.mode
    try:
        app.mode = _mode_of(app.agents[kind], mode)
        _start(child, call, agent)
        turn = agent.session.delegate(child, steps, call.input["prompt"])
    except waiting.Interrupted:
        app.totals.subagents["killed"]["user"] += 1
        summary = call.input["description"]
        app.turn.delayed_notices += child.writer.final_notices({"status": "killed"}, status="stopped", summary=summary)
        raise
    finally:
        if app.mode == _mode_of(app.agents[kind], mode):  # else the client has set one meanwhile
            app.mode = mode
    fields: Json = {}
    if turn.failure:
        name, text = failures.wording(turn.failure, child.model)
        fields["failure"] = {"message": text, "details": f"error type {name}"}
        why = f"Agent terminated early due to an API error: {text} (error type {name})"
        outcome = outcomes.error(why, remedy={"kind": "api_error", **fields["failure"]})
    elif not any(message.blocks or message.call for message in turn.messages):
        outcome = outcomes.error("No assistant messages found")
    else:
        fields = {"report_message_uuids": [child.agent.store.leaf], "usage": child.writer.progress()}
        outcome = _report(child, call, next(filter(None, map(frames.result_text, reversed(turn.messages))), ""))
        if not outcome.output:
            del fields["report_message_uuids"]
    patch = {"status": "failed", "error": outcome.output} if outcome.failed else {"status": "completed"}
    app.totals.subagents[patch["status"]] += 1
    summary = outcome.output or call.input["description"]
    for subtype, notice in child.writer.final_notices(patch, status=patch["status"], summary=summary, **fields):
        app.client.notify(subtype, **notice)
    return outcome


def _mode_of(definition: Json, inherited: str) -> str:
    """A subagent's permission mode. It cannot bypass permissions, nor leave a mode that already allows more."""
    own = definition.get("permissionMode")
    if inherited in ("acceptEdits", "auto", "bypassPermissions") or own not in MODES or own == "bypassPermissions":
        return inherited
    return str(own)


def _start(child: ClaudeSubagentSession, call: Call, parent: ClaudeAgent) -> None:
    stats, description, depth = child.app.totals.subagents, call.input["description"], child.agent.depth
    foreground_only = settings.env_flag("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS")
    background = None if foreground_only else call.input.get("run_in_background")
    stats["spawned"] += 1
    stats["requested"]["unset" if background is None else "background" if background else "foreground"] += 1
    stats["max_depth"] = max(stats["max_depth"], depth)
    stats["by_type"][child.kind] = stats["by_type"].get(child.kind, 0) + 1
    task = {"description": description, "prompt": call.input["prompt"], "task_type": "local_agent"}
    if parent.depth:
        stats["spawned_by_subagents"] += 1
        task["parent_task_id"] = parent.session.id
    child.client.notify("task_started", **child.writer.about, **task, is_backgrounded=False, spawn_depth=depth)
    child.agent.store.describe_agent(**_metadata(child, call, parent))
    child.agent.run_hooks("SubagentStart", child.kind, {})
    child.agent.add_own_hooks(child.agent.definition)


def _metadata(child: ClaudeSubagentSession, call: Call, parent: ClaudeAgent) -> Json:
    """The first content of a subagent's `.meta.json`."""
    main = parent.main.session
    found: Json = {"agentType": child.kind, "isBuiltIn": "where" not in child.agent.definition, "toolUseId": call.id}
    found |= {"description": call.input["description"], "spawnDepth": child.agent.depth}
    found |= {"requestShape": "foreground", "requestNonInteractive": True, "pickedEffortModel": main.model}
    found |= {"model": call.input["model"]} if "model" in call.input else {"model": child.model, "modelNotNamed": True}
    return found | ({"parentAgentId": parent.session.id} if parent.depth else {})


def _report(child: ClaudeSubagentSession, call: Call, report: str) -> ToolOutcome:
    calls, progress = child.writer.calls, child.writer.progress()
    result = {
        "status": "completed",
        "prompt": call.input["prompt"],
        "agentId": child.id,
        "agentType": child.kind,
        **dict.fromkeys(("harnessNoteCount", "harnessTailCount"), 0),
        "adviceNotes": [],
        "harnessSectionHash": "0" * 16,
        "content": frames.text(report) if report else [],
        "resolvedModel": child.model,
        "totalDurationMs": progress["duration_ms"],
        "totalTokens": progress["total_tokens"],
        "totalToolUseCount": progress["tool_uses"],
        "usage": frames.usage(child.turn.usage),
        "canContinueAgent": True,
    }
    used, note = list(dict.fromkeys(made.name for made in calls)), ""
    if used:
        result["toolsUsed"] = used
    if report and (new := [name for name in used if name not in child.writer.tools_used_before]):
        result["toolsUsedLine"] = f"<tools-used-before-summary>{', '.join(new)}</tools-used-before-summary>"
        note = f"  {result['toolsUsedLine']}\n  \n"
    if own := [made for made in calls if made.name != "Agent"]:
        result["toolStats"] = _statistics(own)
    counts = "subagent_tokens: {total_tokens}\ntool_uses: {tool_uses}\nduration_ms: {duration_ms}".format(**progress)
    body = ("report", "  " + report.replace("\n", "\n  ")) if report else ("empty", NO_REPORT)
    parts = [("note", note), ("wording", "[Subagent hand-back]\n"), body]
    parts += [("other", "\n"), ("wording", f"agentId: {child.id}\n<usage>{counts}</usage>")]
    outcome = outcomes.in_parts(parts, result)
    outcome.native["content"], outcome.output = frames.text(outcome.output), report
    return outcome


def _statistics(calls: list[Call]) -> Json:
    names = (*(name for name, _ in ACTIVITIES.values()), "linesAdded", "linesRemoved", "otherToolCount")
    counts = dict.fromkeys(names, 0)
    for call in calls:
        counts[ACTIVITIES[call.name][0] if call.name in ACTIVITIES else "otherToolCount"] += 1
        if call.name in ("Write", "Edit"):
            counts["linesAdded"] += len(str(call.input.get("content") or call.input.get("new_string", "")).splitlines())
            counts["linesRemoved"] += len(str(call.input.get("old_string", "")).splitlines())
    return counts
