"""A subagent: its own thread, and the one turn that it plays there."""

import copy

from emulators import jsontext
from emulators.dialects.codex import calls, frames, records, settings
from emulators.dialects.codex.hooks import CodexHooks
from emulators.dialects.codex.layers import CodexConfig
from emulators.dialects.codex.session import CodexSession
from emulators.dialects.codex.thread import CodexThread, ThreadSettings
from emulators.engine.events import Prompt
from emulators.hints import Json, Step
from emulators.runtime import waiting


def depth(thread: CodexThread) -> int:
    return depth(thread.parent) + 1 if thread.parent else 0


class CodexSubagent(CodexSession):
    def __init__(self, parent: CodexSession, step: Step, config: CodexConfig, lineage: Json) -> None:
        above = parent.thread
        own = ThreadSettings(config, above.settings.cwd, above.client.models, copy.copy(above.settings.policy))
        own.tier = above.settings.tier or own.tier
        rollout = records.new_rollout(above.client, own, {"ephemeral": above.rollout.path is None}, lineage)
        super().__init__(CodexThread(above.client, rollout, own, above), parent)
        self.step = step
        self.path: str | None = lineage.get("agent_path")
        self.started = self.ended = False
        #: Whether a wait has returned its result.
        self.reported = False
        self.thread.instructions = above.instructions
        self.hooks = parent.hooks and CodexHooks(self, self.thread, parent.hooks.configured)
        self.mcp = parent.mcp
        self.player = parent.player.branch(step.get("steps", []))
        self._parent = parent
        self._parent_turn_id: str = above.turn["id"]

    def open(self) -> None:
        self.thread.set_status(frames.IDLE)
        for warning in settings.warnings(self.thread.settings.config):
            self.thread.warn(warning)

    def cancelled(self) -> bool:
        return self.interrupted if self.step.get("background") else super().cancelled()

    def begin(self) -> None:
        if not self.started:
            self.started = self.active = True
            self.announce()
            self.thread.new_turn()
            waiting.spawn(self._play_task)

    def has_ended(self) -> bool:
        return self.ended

    def stop(self) -> None:
        if self.started:
            self.interrupt()
            waiting.wait(self.has_ended)

    def activity(self, id: str, kind: str) -> Json:
        """The item that the newer tools show in the parent's thread."""
        model, effort = (self.model, self.effort) if kind == "started" else (None, None)
        agent = {"agent_thread_id": self.id, "agent_path": self.path}
        return {"type": "SubAgentActivity", "model": model, "reasoning_effort": effort, "id": id, "kind": kind, **agent}

    @property
    def result(self) -> Json:
        error, said = self.thread.turn["error"], self.thread.turn["items"]
        return {"errored": error["message"]} if error else {"completed": said[0]["text"] if said else None}

    def _play_task(self) -> None:
        try:
            if self.play(Prompt(self.step.get("task", ""), "task")).outcome != "interrupted":
                self._tell_parent()
        finally:
            self.record({"event": "close"})
            self.ended = True
            waiting.wake()

    def _tell_parent(self) -> None:
        above = self._parent.thread
        if self.path and not self.thread.turn["error"]:
            item = self.activity(f"subagent-completed-{self.thread.turn['id']}", "completed")
            above.complete_item(item, self._parent_turn_id)
        elif not (self.path or self._parent.active):
            note = jsontext.dumps({"agent_path": self.id, "status": self.result})
            above.add_context("user", f"<subagent_notification>\n{note}\n</subagent_notification>")
        above.rollout.flush()
        self.wire.flush()


def lineage(parent: CodexThread, nickname: str, role: str | None, task_name: str | None) -> Json:
    """What a subagent's `session_meta` row has of its own. Only the newer tools give a `task_name`."""
    path = task_name and f"{parent.rollout.meta.get('agent_path', calls.ROOT_AGENT)}/{task_name}"
    named = {"parent_thread_id": parent.id, "agent_nickname": nickname}
    spawn = {**named, "depth": depth(parent) + 1, "agent_path": path, "agent_role": role}
    return {
        "session_id": parent.root_id,
        "source": {"subagent": {"thread_spawn": spawn}},
        "thread_source": "subagent",
        "multi_agent_version": "v2" if path else "v1",
        **named,
        **({"agent_role": role} if role else {}),
        **({"agent_path": path} if path else {}),
    }
