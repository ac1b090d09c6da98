"""Subagents. A `subagent` step is two calls: one spawns the child, and the child's turn plays during the other."""

import copy
import os
import re

from emulators import jsontext
from emulators.dialects.codex import frames, records
from emulators.dialects.codex.hooks import CodexHooks
from emulators.dialects.codex.session import CodexSession
from emulators.dialects.codex.settings import feature
from emulators.dialects.codex.surface_start import FILES
from emulators.dialects.codex.thread import CodexThread, ThreadSettings
from emulators.dialects.codex.tools.base import CodexToolContext, CodexToolRun
from emulators.dialects.codex.validation import struct
from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Json, Step

WAIT_MS = 3_600_000


class SubagentCall(CodexToolRun):
    direct = True

    def __init__(self, context: CodexToolContext, call: Call) -> None:
        super().__init__(context, call)
        self.v2 = self.settings.model_info.agents == "v2"
        self.namespace = "collaboration" if self.v2 else "multi_agent_v1"
        if call.name == "wait_agent":
            self.hook_names = (f"{self.namespace}wait_agent",)
        else:
            self.hook_names = (call.name, "Agent")

    def is_offered(self) -> bool:
        agents = self.settings.config.get("agents", {})
        if not agents.get("enabled", True):
            return False
        return self.v2 or (
            feature(self.settings.config, "multi_agent") and _depth(self.thread) < agents.get("max_depth", 1)
        )

    def call_item(self, tool: str, children: list[CodexThread]) -> Json:
        agents = [{"thread_id": one.id, "agent_nickname": one.rollout.meta["agent_nickname"]} for one in children]
        return {
            "type": "CollabAgentToolCall",
            "id": self.call.id,
            "tool": tool,
            "status": "in_progress",
            "sender_thread_id": self.thread.id,
            "receiver_thread_ids": [child.id for child in children],
            "receiver_agents": agents,
            "agents_states": {},
        }


def _depth(thread: CodexThread) -> int:
    return _depth(thread.parent) + 1 if thread.parent else 0


def _activity_item(id: str, kind: str, child: CodexThread, model: str | None = None, effort: str | None = None) -> Json:
    agent = {"agent_thread_id": child.id, "agent_path": child.rollout.meta["agent_path"]}
    return {"type": "SubAgentActivity", "model": model, "reasoning_effort": effort, "id": id, "kind": kind, **agent}


class SpawnAgent(SubagentCall):
    arguments = struct("SpawnAgentArgs", {"message": str})

    def run(self) -> ToolOutcome:
        step, task = self.call.step, self.call.input["message"]
        self._record_gaps()
        session = self._new_session(step.get("name") or "agent")
        child, meta = session.thread, session.rollout.meta
        if self.v2:
            start = end = _activity_item(self.call.id, "started", child, session.model, session.effort)
        else:
            start = self.call_item("spawn_agent", []) | {"prompt": task, "model": "", "reasoning_effort": "medium"}
            result = {"status": "completed", "prompt": task, "agents_states": {child.id: "pending_init"}}
            model = {"model": session.model, "reasoning_effort": session.effort}
            end = self.call_item("spawn_agent", [child]) | result | model
        self.thread.start_item(start)
        child.set_status(frames.IDLE)
        self.thread.complete_item(end)
        self.context.subagents.append((session, step | {"task": task}))
        if step["do"] == "subagent":
            given = {"timeout_ms": WAIT_MS} | ({} if self.v2 else {"targets": [child.id]})
            wait: Step = {"do": "tool", "name": "wait_agent", "input": given}
            if "if_failed" in step:
                wait["if_failed"] = step["if_failed"]
            self.session.player.insert(wait)
        named = {"agent_id": child.id, "nickname": meta["agent_nickname"]}
        return ToolOutcome(jsontext.dumps({"task_name": meta["agent_path"]} if self.v2 else named))

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        """Spawns a child whose whole turn is to say the output, or to fail with it."""
        step: Step = {"do": "fail", "kind": "rejected", "message": output} if failed else {"do": "say", "text": output}
        self.call.step = self.call.step | {"steps": [step]}
        return self.run()

    def _record_gaps(self) -> None:
        """Roles and limits are not emulated, and act only now."""
        process = self.session.process
        self.thread.record_use("agents")
        for key in self.call.input.keys() - {"message"}:
            process.unemulated(f"tool argument {key}", self.call.name)
        for folder in (self.thread.client.settings.home, *self.settings.config.project_folders):
            if os.path.isdir(path := os.path.join(folder, "agents")):
                process.check_surface(FILES, ["agents"], path)

    def _new_session(self, name: str) -> CodexSession:
        parent, above = self.thread, self.thread.rollout.meta
        label = re.sub(r"[^a-z0-9_]", "_", name.lower())
        path = f"{above.get('agent_path', '/root')}/{label}" if self.v2 else None
        depth = _depth(parent) + 1
        named = {"parent_thread_id": parent.id, "agent_nickname": name}
        lineage = {
            "session_id": parent.root_id,
            "source": {"subagent": {"thread_spawn": {**named, "depth": depth, "agent_path": path, "agent_role": None}}},
            "thread_source": "subagent",
            "multi_agent_version": "v2" if self.v2 else "v1",
            **named,
            **({"agent_path": path} if path else {}),
        }
        settings = ThreadSettings(self.settings.config, self.settings.cwd, parent.client.models, copy.copy(self.policy))
        settings.tier = self.settings.tier or settings.tier
        rollout = records.new_rollout(parent.client, settings, {"ephemeral": parent.rollout.path is None}, lineage)
        child = CodexSession(CodexThread(parent.client, rollout, settings, parent), self.session)
        child.hooks = self.session.hooks and CodexHooks(child, child.thread, self.session.hooks.configured)
        child.mcp = self.session.mcp
        child.configure({"model": self.session.model, "effort": self.settings.effort})
        return child


class WaitAgent(SubagentCall):
    hooks_see_failures = True

    def run(self) -> ToolOutcome:
        subagents, self.context.subagents = self.context.subagents, []
        item = self.call_item("wait", [] if self.v2 else [session.thread for session, _ in subagents])
        self.thread.start_item(item)
        for session, step in subagents:
            child, turn = session.thread, session.thread.new_turn()
            self.session.delegate(session, step.get("steps", []), step.get("task", ""))
            if self.v2:
                self.thread.complete_item(_activity_item(f"subagent-completed-{turn['id']}", "completed", child))
            elif turn["error"]:
                item["agents_states"][child.id] = {"errored": turn["error"]["message"]}
            else:
                item["agents_states"][child.id] = {"completed": session.turn.last_text or None}
        self.thread.complete_item(item | {"status": "completed"})
        result = {"message": "Wait completed."} if self.v2 else {"status": item["agents_states"]}
        text = "\n".join(session.turn.last_text for session, _ in subagents)
        failed = any(session.thread.turn["status"] == "failed" for session, _ in subagents)
        return ToolOutcome(text, failed=failed, native=jsontext.dumps(result | {"timed_out": False}))
