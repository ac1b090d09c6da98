"""Plays the turns of `POST /api/session/ID/prompt`."""

from emulators import jsontext
from emulators.dialects.opencode import frames, models, permissions
from emulators.dialects.opencode.api import rules
from emulators.dialects.opencode.api.events import SessionLog
from emulators.dialects.opencode.api.messages import PREFIX
from emulators.dialects.opencode.api.tools import ApiToolRun, ApiTurn
from emulators.dialects.opencode.failures import FINISHES
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.snapshots import WorkingFiles
from emulators.engine.events import Block, Failure, Message, Prompt, StopTurn, Turn
from emulators.engine.session import AgentSession
from emulators.hints import Step
from emulators.runtime import waiting
from emulators.toolkit import service
from emulators.toolkit.config import read_text
from emulators.types import Json

#: opencode compacts only a history that is longer than about this.
KEPT_CHARACTERS = 32_000
#: The kinds of event that belong to an assistant message.
OF_MESSAGE = ("step.", "text.", "reasoning.", "tool.")


class ApiSession(AgentSession):
    def __init__(self, project: Project, id: str, log: SessionLog, questions: rules.ApiQuestions) -> None:
        super().__init__(project.context.process, id, project.directory)
        self.project, self.log = project, log
        self.state = ApiTurn(self, project, questions, self.emit)
        self.prompts = sum(message["type"] == "user" for message in log.messages.values())
        #: The prompts that wait for the next turn to join it, and those that wait for a turn of their own.
        self._held: list[Prompt] = []
        self._queued: list[Prompt] = []
        self._step: Json = {}
        self._files: WorkingFiles | None = None

    def emit(self, kind: str, **fields: object) -> None:
        fields = {"timestamp": self.ids.now(), "sessionID": self.id} | fields
        if kind.startswith(OF_MESSAGE):
            fields["assistantMessageID"] = self.state.message_id
        self.project.publish(PREFIX + kind, **fields)

    def admit(self, fields: Json, resume: bool) -> None:
        """Takes a prompt, given as the fields of its events."""
        prompt = Prompt(fields["prompt"]["text"], native=fields | {"timestamp": self.ids.now()})
        with self.lock:
            self.emit("prompt.admitted", **prompt.native)
            if fields["delivery"] == "queue":
                self._queued.append(prompt)
            elif self.active:
                prompt.kind = "steer"
                self.steer(prompt)
            else:
                self._held.append(prompt)
            if resume and not self.active:
                self.start(self._held.pop() if self._held else self._queued.pop(0))

    def stop(self) -> None:
        """Interrupts the running turn, and waits for its end."""
        if self.interrupt():
            waiting.wait(lambda: not self.interrupted)
            with self.lock:  # the turn holds it until it has ended
                pass

    def context(self) -> str:
        folders = (self.project.context.config_home, *self.project.ancestors)
        return "\n".join([*(read_text(f"{folder}/AGENTS.md") or "" for folder in folders), *self.added_context])

    def play_fault(self, step: Step) -> None:
        if step["do"] in ("raw", "wire", "withhold") and not self.wire.heard():
            self.process.unemulated(f"fault `{step['do']}` on a stream under /api", "/api/event")
        super().play_fault(step)

    def is_call(self, step: Step) -> bool:
        return step["do"] != "answer" and not step.get("background")

    def start_tool(self, step: Step) -> ApiToolRun:
        return ApiToolRun(self.state, step)

    def on_turn_start(self, turn: Turn) -> None:
        with self.lock:
            held, self._held = self._held, []
        for prompt in held:
            self.emit("prompted", **prompt.native)
            self.prompts += 1

    def on_prompt(self, prompt: Prompt) -> None:
        self.emit("prompted", **prompt.native)
        project = self.project
        info = project.context.store.session(self.id) or {}
        usual = project.models.default()
        model = info.get("model") or {"id": usual["modelID"], "providerID": usual["providerID"]}
        chosen = {"providerID": model["providerID"], "modelID": model["id"]}
        name = info.get("agent") or rules.config(project).get("default_agent", "build")
        agent = rules.agents(project).get(name, {"permission": permissions.rules({"*": "deny"})})
        self._step = {"agent": name, "model": {"variant": "default"} | model if "model" in info else model}
        self.state.rules, self.system = agent["permission"], agent.get("prompt", "")
        self.model, self.aliases, self.effort = model["id"], [models.name_of(chosen)], model.get("variant")
        self.read_only = permissions.deciding("edit", "_", self.state.rules)["action"] == "deny"
        if chosen not in project.models:
            self.record({"event": "refusal", "message": f"Model not found: {self.aliases[0]}."})
            raise StopTurn
        if prompt.native["prompt"].get("files") or prompt.native["prompt"].get("agents"):
            self.process.unemulated("files and agents of a prompt under /api", "/api/session")

    def on_open(self, message: Message) -> None:
        self.state.message_id = self.project.context.new_id("msg")
        self._files = working_files(self.project)
        self.emit("step.started", **self._step, **({"snapshot": self._files.hash} if self._files else {}))

    def on_block_start(self, message: Message, block: Block) -> None:
        self.emit(f"{block.kind}.started", **_block_id(block))

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        self.emit(f"{block.kind}.delta", **_block_id(block), delta=piece)

    def on_block_end(self, message: Message, block: Block) -> None:
        is_signed = block.kind == "reasoning" and self._step["model"]["providerID"] == "anthropic"
        signed = {"providerMetadata": {"anthropic": {"signature": self.ids.hex(32)}}} if is_signed else {}
        self.emit(f"{block.kind}.ended", **_block_id(block), text=block.text, **signed)

    def on_message_end(self, message: Message, finish: str = "") -> None:
        if self.state.declined:
            raise StopTurn
        tokens = {key: value for key, value in frames.tokens(message.usage).items() if key != "total"}
        after = working_files(self.project)
        changes = {"snapshot": after.hash, "files": after.changed(self._files)} if after and self._files else {}
        finish = finish or ("tool-calls" if message.tools else "stop")
        self.emit("step.ended", finish=finish, cost=0, tokens=tokens, **changes)

    def on_failure(self, message: Message, failure: Failure) -> None:
        if not message.opened:
            self.on_open(message)
        if failure.kind in FINISHES:
            self.on_message_end(message, FINISHES[failure.kind])
            return
        if failure.kind == "context_length" and len(jsontext.dumps(self.log.messages)) > KEPT_CHARACTERS:
            self.on_compact(message, "")
        error = service.ServiceError(failure, self.model)
        self._fail(f"Provider request failed with HTTP {error.status}: {error.body}")

    def on_compact(self, message: Message, summary: str) -> None:
        self.process.unemulated("compaction of a session under /api", "/api/session")

    def on_interrupt(self, message: Message | None, output: str) -> None:
        if message and message.opened and (message.unfinished or not message.closed):
            for tool in message.unfinished:
                self.state.fail_call(tool.call.id, "Tool execution interrupted")
            if not message.closed:
                self._fail("Provider turn interrupted")
            elif not self.state.declined:
                self.on_message_end(message)

    def on_turn_end(self, turn: Turn) -> None:
        self._held, self.steering, self.state.declined = self._held + self.steering, [], False
        self.project.context.store.flush()
        if self._queued and turn.outcome == "completed":
            self.start(self._queued.pop(0))
        waiting.wake()

    def _fail(self, message: str) -> None:
        self.emit("step.failed", error={"type": "unknown", "message": message})


def working_files(project: Project) -> WorkingFiles | None:
    return WorkingFiles(project.worktree, project.directory) if project.takes_snapshots else None


def _block_id(block: Block) -> Json:
    return {f"{block.kind}ID": f"{block.kind}-{block.index}"}
