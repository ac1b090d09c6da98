"""Subagents. A `subagent` step is two calls: one spawns the child, and the child's turn plays during the other."""

from __future__ import annotations

import copy
import re

from emulators import jsontext
from emulators.dialects.codex import frames, opening, records
from emulators.dialects.codex.session import CodexSession, prompt_of
from emulators.dialects.codex.shapes import Struct
from emulators.dialects.codex.tools.base import Tool
from emulators.engine.events import Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.engine.events import Call, Prompt
    from emulators.types import Json, Step

WAIT_MS = 3_600_000


class Child(CodexSession):
    def on_prompt(self, prompt: Prompt) -> None:
        """The newer tools pass the task as a message between agents, which has no item."""
        if prompt.kind == "task" and "agent_path" not in self.store.meta:
            prompt.native = prompt_of([{"type": "text", "text": prompt.text}]).native
        super().on_prompt(prompt)


class _AgentTool(Tool):
    direct = True

    def __init__(self, session: CodexSession, call: Call) -> None:
        super().__init__(session, call)
        self.newer = session.known_model.agents == "v2"
        self.namespace = "collaboration" if self.newer else "multi_agent_v1"

    def activity(self, id: str, kind: str, child: CodexSession) -> Json:
        started = kind == "started"
        return {
            "type": "subAgentActivity",
            "model": child.model if started else None,
            "reasoningEffort": child.effort if started else None,
            "id": id,
            "kind": kind,
            "agentThreadId": child.id,
            "agentPath": child.store.meta["agent_path"],
        }

    def close(self, item: Json, children: list[CodexSession]) -> None:
        stored = {records.snake(key): value for key, value in item.items() if not key.endswith("AtMs")}
        stored["type"] = item["type"][0].upper() + item["type"][1:]
        if item["type"] == "collabAgentToolCall":
            item["status"] = stored["status"] = "completed"
            named = [{"thread_id": one.id, "agent_nickname": one.store.meta["agent_nickname"]} for one in children]
            stored = {key: value for key, value in stored.items() if value is not None}
            stored |= {"tool": records.snake(item["tool"]), "receiver_agents": named, "agents_states": _states(item)}
        self.session.close_item(item, stored)


class SpawnAgent(_AgentTool):
    arguments = Struct("SpawnAgentArgs", "message", message=str)

    def run(self) -> Outcome:
        session, step, task = self.session, self.call.step, self.call.input["message"]
        child = self._child(step.get("name") or "agent")
        if self.newer:
            item = self.activity(self.call.id, "started", child)
        else:
            item = frames.collab_call(self.call.id, "spawnAgent", session.id, [])
            item |= {"prompt": task, "model": "", "reasoningEffort": "medium"}
        session.open_item(item)
        child.set_status(frames.IDLE)
        if not self.newer:
            states = {child.id: {"status": "pendingInit", "message": None}}
            item |= {"receiverThreadIds": [child.id], "model": child.model, "reasoningEffort": child.effort}
            item["agentsStates"] = states
        self.close(item, [child])
        self.memory.children.append((child, step | {"task": task}))
        if step["do"] == "subagent":
            session.player.insert(self._waiting(step, child))
        self.completed, meta = True, child.store.meta
        named = {"agent_id": child.id, "nickname": meta["agent_nickname"]}
        return Outcome(jsontext.dumps({"task_name": meta["agent_path"]} if self.newer else named))

    def pretend(self, output: str, failed: bool) -> Outcome:
        """The child is spawned as ever, and its whole turn is to say the output, or to fail with it."""
        played: Step = (
            {"do": "fail", "kind": "rejected", "message": output} if failed else {"do": "say", "text": output}
        )
        self.call.step = self.call.step | {"steps": [played]}
        return self.run()

    def _waiting(self, step: Step, child: CodexSession) -> Step:
        given = {"timeout_ms": WAIT_MS} | ({} if self.newer else {"targets": [child.id]})
        waiting: Step = {"do": "tool", "name": "wait_agent", "input": given}
        if "if_failed" in step:
            waiting["if_failed"] = step["if_failed"]
        return waiting

    def _child(self, name: str) -> Child:
        parent, above = self.session, self.session.store.meta
        label = re.sub(r"[^a-z0-9_]", "_", name.lower())
        path = f"{above.get('agent_path', '/root')}/{label}" if self.newer else None
        depth = above["source"]["subagent"]["thread_spawn"]["depth"] + 1 if parent.parent else 1
        named = {"parent_thread_id": parent.id, "agent_nickname": name}
        lineage = {
            "session_id": parent.root_id,
            "source": {"subagent": {"thread_spawn": {**named, "depth": depth, "agent_path": path, "agent_role": None}}},
            "thread_source": "subagent",
            "multi_agent_version": "v2" if self.newer else "v1",
            **named,
            **({"agent_path": path} if path else {}),
        }
        given = {"ephemeral": parent.store.path is None}
        kept = opening.new_store(parent.client, parent.config, parent.cwd, given, lineage)
        child = Child(parent.client, kept, parent.config, parent.cwd, parent)
        child.policy, child.hooks, child.servers = copy.copy(parent.policy), parent.hooks, parent.servers
        child.configure({"model": parent.model, "effort": parent.chosen_effort, "serviceTier": parent.tier})
        return child


class WaitAgent(_AgentTool):
    @property
    def hook_names(self) -> tuple[str, ...]:
        return (f"{self.namespace}wait_agent",)

    def run(self) -> Outcome:
        session = self.session
        waiting, self.memory.children = self.memory.children, []
        named = [] if self.newer else [child for child, _ in waiting]
        item = session.open_item(frames.collab_call(self.call.id, "wait", session.id, [child.id for child in named]))
        failed = False
        for child, step in waiting:
            turn = child.new_turn()
            session.delegate(child, step.get("steps", []), step.get("task", ""))
            failed |= turn["status"] == "failed"
            if self.newer:
                self.close(session.open_item(self.activity(f"subagent-completed-{turn['id']}", "completed", child)), [])
            elif turn["error"]:
                item["agentsStates"][child.id] = {"status": "errored", "message": turn["error"]["message"]}
            else:
                item["agentsStates"][child.id] = {"status": "completed", "message": child.turn.last_text or None}
        self.close(item, named)
        self.completed = True
        told = {"message": "Wait completed."} if self.newer else {"status": _states(item)}
        said = "\n".join(child.turn.last_text for child, _ in waiting)
        return Outcome(said, failed=failed, native=jsontext.dumps(told | {"timed_out": False}))


def _states(item: Json) -> Json:
    """The children's states, as a rollout and the model have them."""
    return {
        id: "pending_init" if state["status"] == "pendingInit" else {state["status"]: state["message"]}
        for id, state in item["agentsStates"].items()
    }
