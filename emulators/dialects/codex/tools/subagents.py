"""The subagent tools. A `subagent` step is a spawn and then, unless it is in the background, a wait."""

from emulators import jsontext
from emulators.dialects.codex import calls, models
from emulators.dialects.codex.settings import feature
from emulators.dialects.codex.tools.base import CodexToolRun
from emulators.dialects.codex.tools.children import CodexSubagent, depth, lineage
from emulators.dialects.codex.tools.state import CodexToolState
from emulators.dialects.codex.validation import struct
from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Json, Step
from emulators.runtime import waiting

#: How many subagents a thread may have: ever with the older tools, and running at once with the newer.
MOST_OPEN, MOST_RUNNING = 6, 3
#: How long each runs before the next one starts, so that those that take no time end in the same order on every run.
HEAD_START_SECONDS = 0.25
LIMIT_REACHED = "collab spawn failed: agent thread limit reached"


class SubagentCall(CodexToolRun):
    direct = True

    def __init__(self, state: CodexToolState, call: Call) -> None:
        super().__init__(state, call)
        self.v2 = self.settings.model_info.agents == "v2"
        self.namespace = "collaboration" if self.v2 else "multi_agent_v1"
        self.agents: Json = self.settings.config.get("agents", {})
        if call.name == "wait_agent":
            self.hook_names = (f"{self.namespace}wait_agent",)
        else:
            self.hook_names = (call.name, "Agent")

    def is_offered(self) -> bool:
        if not self.agents.get("enabled", True):
            return False
        return self.v2 or (
            feature(self.settings.config, "multi_agent") and depth(self.thread) < self.agents.get("max_depth", 1)
        )

    def call_item(self, tool: str, children: list[CodexSubagent]) -> Json:
        keys = ("agent_nickname", "agent_role")
        named = [{key: one.rollout.meta[key] for key in keys if key in one.rollout.meta} for one in children]
        return {
            "type": "CollabAgentToolCall",
            "id": self.call.id,
            "tool": tool,
            "status": "in_progress",
            "sender_thread_id": self.thread.id,
            "receiver_thread_ids": [child.id for child in children],
            "receiver_agents": [{"thread_id": child.id, **own} for child, own in zip(children, named, strict=True)],
            "agents_states": {},
        }


class SpawnAgent(SubagentCall):
    arguments = struct("SpawnAgentArgs", {"message": str, "agent_type?": str, "model?": str, "reasoning_effort?": str})

    def __init__(self, state: CodexToolState, call: Call) -> None:
        super().__init__(state, call)
        self._name: str = call.step.get("name") or "agent"
        self._task_name = calls.task_name(self._name, state.task_names) if self.v2 else None
        if self.v2 and call.step["do"] == "subagent":
            call.input |= {"task_name": self._task_name, "fork_turns": "none"}

    def run(self) -> ToolOutcome:
        given, config = self.call.input, self.settings.config
        for key in given.keys() - {*self.arguments["properties"], "task_name"}:
            if (key, given[key]) != ("fork_turns", "none"):
                self.session.process.unemulated(f"tool argument {key}", self.call.name)
        if problem := self._unknown_model():
            return ToolOutcome(problem, failed=True)
        role: Json | None = {}
        if kind := (given.get("agent_type") or "").strip() or None:
            from emulators.dialects.codex import roles

            if (role := roles.AgentRoles(config).get(kind)) is None:
                return ToolOutcome(f"unknown agent_type '{kind}'", failed=True)
            config = roles.applied(config, role)
        asked = {"model": given.get("model") or "", "reasoning_effort": given.get("reasoning_effort") or "medium"}
        start = self.call_item("spawn_agent", []) | {"prompt": given["message"], **asked}
        if self._is_at_limit():
            if not self.v2:
                self.thread.start_item(start)
                self.thread.complete_item(start | {"status": "failed"})
            return ToolOutcome(LIMIT_REACHED, failed=True)
        nickname = next(iter((role or {}).get("nickname_candidates", ())), self._name)
        step = self.call.step | {"task": given["message"]}
        child = CodexSubagent(self.session, step, config, lineage(self.thread, nickname, kind, self._task_name))
        child.configure(self._model_for(role or {}))
        self._show(child, start)
        self.state.subagents.append(child)
        if step.get("background"):
            child.begin()
        named = {"task_name": child.path} if self.v2 else {"agent_id": child.id, "nickname": nickname}
        return ToolOutcome(jsontext.dumps(named))

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        """Spawns a child whose whole turn is to say the output, or to fail with it."""
        step: Step = {"do": "fail", "kind": "rejected", "message": output} if failed else {"do": "say", "text": output}
        self.call.step = self.call.step | {"steps": [step]}
        return self.run()

    def _show(self, child: CodexSubagent, start: Json) -> None:
        if self.v2:
            start = end = child.activity(self.call.id, "started")
        else:
            result = {"status": "completed", "prompt": start["prompt"], "agents_states": {child.id: "pending_init"}}
            model = {"model": child.model, "reasoning_effort": child.effort}
            end = self.call_item("spawn_agent", [child]) | result | model
        self.thread.start_item(start)
        child.open()
        self.thread.complete_item(end)

    def _asked_for(self, key: str) -> str | None:
        return self.call.input.get(key) or self.agents.get(f"default_subagent_{key}") or None

    def _unknown_model(self) -> str | None:
        known, name, effort = self.thread.client.models, self._asked_for("model"), self._asked_for("reasoning_effort")
        if name and name not in known:
            listed = (slug for slug, model in known.items() if not model.listing.get("hidden"))
            return f"Unknown model `{name}` for spawn_agent. Available models: {', '.join(listed)}"
        efforts = known.get(name := name or self.session.model, models.FALLBACK).efforts
        if effort and effort not in efforts:
            supported = f"Supported reasoning efforts: {', '.join(efforts)}"
            return f"Reasoning effort `{effort}` is not supported for model `{name}`. {supported}"
        return None

    def _model_for(self, role: Json) -> Json:
        """The role decides; then the call or the settings; and else the parent."""
        model = self._asked_for("model")
        inherited = self.thread.client.models[model].effort if model else self.session.effort
        effort = role.get("model_reasoning_effort") or self._asked_for("reasoning_effort") or inherited
        return {"model": role.get("model") or model or self.session.model, "effort": effort}

    def _is_at_limit(self) -> bool:
        most = self.agents.get("max_concurrent_threads_per_session", self.agents.get("max_threads"))
        counted = [child for child in self.state.subagents if not (self.v2 and child.ended)]
        return len(counted) >= (most or (MOST_RUNNING if self.v2 else MOST_OPEN))


class WaitAgent(SubagentCall):
    """Returns once one of its subagents has ended. Those that are not in the background start only now."""

    hooks_see_failures = True

    def run(self) -> ToolOutcome:
        waited = [child for child in self.state.subagents if not child.reported]
        waited = [child for child in waited if child.id in self.call.input.get("targets", ())] or waited
        waited = (self.v2 and self.state.awaited()) or waited
        self.thread.start_item(self.call_item("wait", [] if self.v2 else waited))
        try:
            for child in (*waited, *self.state.awaited()):
                if not child.started:
                    child.begin()
                    self.session.wait(child.has_ended, HEAD_START_SECONDS)
            self.session.wait(lambda: not waited or any(child.ended for child in waited))
            self.session.check()
        except waiting.Interrupted:
            running = [child for child in self.state.subagents if child.started and not child.step.get("background")]
            waiting.wait(lambda: all(child.ended for child in running))
            raise
        ended = [child for child in waited if child.ended][: 1 if self.v2 else None]
        for child in ended:
            child.reported = True
        states = {} if self.v2 else {child.id: child.result for child in ended}
        item = self.call_item("wait", [] if self.v2 else ended)
        failed = [child.step for child in ended if "errored" in child.result]
        status = "failed" if failed and not self.v2 else "completed"
        self.thread.complete_item(item | {"status": status, "agents_states": states})
        if branches := [step["if_failed"] for step in failed if "if_failed" in step]:
            self.call.step["if_failed"] = branches[0]
        result = {"message": "Wait completed."} if self.v2 else {"status": states}
        text = "\n".join(child.turn.last_text for child in ended)
        return ToolOutcome(text, failed=bool(failed), native=jsontext.dumps(result | {"timed_out": False}))
