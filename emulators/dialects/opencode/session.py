"""An opencode conversation: the engine's events as stored messages and parts, each published on the bus."""

from __future__ import annotations

import os
from _thread import RLock

from emulators.dialects.opencode import frames, inbox, models, permissions
from emulators.dialects.opencode.snapshots import Snapshots
from emulators.engine.events import Stop
from emulators.engine.session import Session
from emulators.runtime import waiting
from emulators.script.plan import TOOL_STEPS
from emulators.toolkit import prices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.opencode.permissions import Rules
    from emulators.dialects.opencode.project import Project
    from emulators.dialects.opencode.tools import Use
    from emulators.engine.events import Block, Call, Failure, Message, Outcome, Prompt, Turn
    from emulators.types import Json, Step

#: The reasons of a `Stop`. Any other is the message of a plugin's exception.
DECLINED, UNPLAYABLE = "declined", "unplayable"


class OpencodeSession(Session):
    def __init__(self, project: Project, info: Json, parent: OpencodeSession | None = None) -> None:
        super().__init__(project.app.process, info["id"], project.directory, parent)
        self.app = project.app
        self.project = project
        self.info = info
        #: Keeps prompts that arrive together in the order in which they are stored.
        self.submitting = RLock()
        #: As `GET /session/status` gives it.
        self.status: Json = {"type": "idle"}
        #: The user message that is being answered; the latest assistant message, and its parts.
        self.user: Json = {}
        self.assistant: Json = {}
        self.parts: list[Json] = []
        #: The retries of the current request so far.
        self.attempts = 0
        #: For a subagent, its stored task.
        self.task: inbox.Ticket | None = None
        self._snapshots = Snapshots(project)
        self._tickets: list[inbox.Ticket] = []
        self._use: Use | None = None
        self._ended = 0

    # Storing and publishing

    def publish(self, kind: str, **properties: object) -> None:
        self.project.publish(kind, {"sessionID": self.id, **properties})

    def update(self, **changes: object) -> None:
        self.info.update(changes)
        self.info["time"]["updated"] = self.ids.now()
        self.app.store.save_session(self.info)
        self.publish("session.updated", info=self.info)

    def save_message(self, info: Json) -> None:
        self.app.store.save_message(info)
        self.publish("message.updated", info=info)

    def save_part(self, part: Json) -> None:
        self.app.store.save_part(part)
        if part["type"] == "step-finish":  # the last line of `run`, on which a client may read the store
            self.app.store.flush()
        self.publish("message.part.updated", part=part, time=self.ids.now())

    def add_part(self, kind: str, **fields: object) -> Json:
        part = {"id": self.app.new_id("prt"), "messageID": self.assistant["id"], "sessionID": self.id, "type": kind}
        self.parts.append(part | fields)
        self.save_part(self.parts[-1])
        return self.parts[-1]

    def set_status(self, kind: str, **fields: object) -> None:
        self.status = {"type": kind, **fields}
        if kind == "idle":
            self.app.store.flush()
        self.publish("session.status", status=self.status)
        if kind == "idle":
            self.publish("session.idle")

    def begin_message(self, **fields: object) -> None:
        self.set_status("busy")
        id, now = self.app.new_id("msg"), self.ids.now()
        self.assistant, self.parts = frames.assistant(id, self.user, self.cwd, self.project.worktree, now) | fields, []
        self.save_message(self.assistant)

    def complete_message(self, **fields: object) -> None:
        self.assistant.update(fields)
        self.assistant["time"]["completed"] = self.ids.now()
        self.save_message(self.assistant)

    def recall(self, message: Json) -> None:
        """Takes note of a stored message, on a resume or a fork."""
        if message["info"]["role"] == "user" and all(part["type"] != "compaction" for part in message["parts"]):
            self.prompts += 1
            self.user = message["info"]

    # What the client does

    def abort(self) -> bool:
        """Interrupts the running turn and waits for its end. False if there is none."""
        with self.lock:
            ended, running = self._ended, self.interrupt()
        return running and waiting.wait(lambda: self._ended > ended)

    # How opencode takes steps

    @property
    def rules(self) -> Rules:
        return [*self.project.agents[self.user["agent"]]["permission"], *self.info.get("permission", ())]

    def wait(self, until: Callable[[], object], timeout: float | None = None) -> bool:
        self.app.store.flush()
        return super().wait(until, timeout)

    def is_call(self, step: Step) -> bool:
        return step["do"] != "answer" or self.schema is not None

    def closes(self, step: Step) -> bool:
        return bool(step["do"] == "answer")

    def call_for(self, step: Step) -> Call:
        from emulators.dialects.opencode.tools import Use

        self._use = Use(self, step)
        return self._use.call

    def on_call(self, message: Message, call: Call) -> None:
        self._tool().announce()

    def permit(self, call: Call) -> Outcome | None:
        return self._tool().permit()

    def execute(self, call: Call) -> Outcome:
        return self._tool().run()

    def pretend(self, call: Call, output: str, failed: bool) -> Outcome:
        return self._tool().pretend(output, failed)

    def on_result(self, call: Call, outcome: Outcome) -> None:
        self._tool().finish()

    def _tool(self) -> Use:
        assert self._use is not None
        return self._use

    # How it shows a turn

    def on_turn_start(self, turn: Turn) -> None:
        self.assistant, self.parts, self.attempts, self._use = {}, [], 0, None

    def on_prompt(self, prompt: Prompt) -> None:
        project, ticket = self.project, prompt.native or self.task
        assert ticket is not None
        self._tickets.append(ticket)
        user = self.user = ticket.message["info"]
        self.model, self.aliases = user["model"]["modelID"], [models.name_of(user["model"])]
        if user["model"] not in project.models:
            raise Stop(UNPLAYABLE)
        self.effort = user["model"].get("variant")
        self.system = "\n".join(filter(None, (project.agents[user["agent"]].get("prompt"), user.get("system"))))
        self.schema = user.get("format", {}).get("schema") if user.get("format", {}).get("type") != "text" else None
        self.read_only = permissions.action("edit", project.relative(os.path.join(self.cwd, "_")), self.rules) == "deny"
        self._snapshots.begin()
        if project.plugins:
            self.system = project.plugins.system(self)
        if project.has_servers:
            project.servers()

    def on_request(self, message: Message) -> None:
        if not self.attempts:
            self._use = None
            self.begin_message()
            if self.info["title"].startswith(frames.UNTITLED) and self.prompts == 1 and "parentID" not in self.info:
                # The real title comes from a model, which here would cost the script an entry.
                self.update(title=frames.shortened(self.turn.prompt.text.strip().partition("\n")[0]) or "Untitled")
            if "summary" not in self.user:
                self._summarise()
        self.set_status("busy")
        if self.project.plugins:
            self.project.plugins.before_request(self)

    def on_open(self, message: Message) -> None:
        entry = self.player.entry
        if self.parent or "call" in entry or any(step["do"] in TOOL_STEPS for step in entry.get("steps", ())):
            self._snapshots.look()
        self.add_part("step-start", **self._snapshots.field())

    def on_block_start(self, message: Message, block: Block) -> None:
        self.add_part(block.kind, text="", time={"start": self.ids.now()})

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        part = self.parts[-1]
        part["text"] += piece
        self.publish("message.part.delta", messageID=part["messageID"], partID=part["id"], field="text", delta=piece)

    def on_block_end(self, message: Message, block: Block) -> None:
        part = self.parts[-1]
        if block.kind == "reasoning" and self.assistant["providerID"] == "anthropic":
            self.on_delta(message, block, "")  # the signature arrives as a piece with no text
            part["metadata"] = {"anthropic": {"signature": self.ids.hex(32)}}
        if block.kind == "text" and self.project.plugins:
            self.project.plugins.complete_text(self, part)
        part["time"]["end"] = self.ids.now()
        self.save_part(part)

    def on_message_end(self, message: Message) -> None:
        patch = self._snapshots.changes() if message.call else None
        reason = "tool-calls" if message.call else "stop"
        cost = round(prices.cost(message.usage, self.project.models.rates(self.user["model"])), 12) or 0
        spent = {"tokens": frames.tokens(message.usage), "cost": cost}
        frames.add_step(self.info, spent)
        self.add_part("step-finish", reason=reason, **self._snapshots.field(), **spent)
        self.assistant |= {"finish": reason, **spent}
        self.save_message(self.assistant)
        if patch:
            self.add_part("patch", **patch)
        self.complete_message()
        self.attempts = 0
        self._summarise()
        if self._use and self._use.declined:
            raise Stop(DECLINED)

    def on_retry(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.opencode import failures

        failures.retry(self, failure)

    def on_failure(self, message: Message, failure: Failure) -> None:
        """A turn's own failure is shown at its end, so that a client that prompts on "idle" starts a new turn."""
        if failure is not self.turn.failure:
            from emulators.dialects.opencode import failures

            failures.fail(self, failure)

    def on_turn_end(self, turn: Turn) -> None:
        if turn.outcome == "completed":
            self._conclude(turn)
        elif turn.reason != DECLINED:
            from emulators.dialects.opencode import failures

            failures.end(self, turn, self._use)
        self.set_status("idle")
        # Prompts that came too late stay in the history, unanswered.
        late, self.steering = self.steering, []
        self.prompts += len(late)
        tickets, self._tickets = self._tickets + [prompt.native for prompt in late], []
        for ticket in tickets:
            ticket.settle(None if turn.reason == UNPLAYABLE else {"info": self.assistant, "parts": self.parts})
        self._ended += 1
        waiting.wake()

    def _conclude(self, turn: Turn) -> None:
        if self.schema is None:
            self.set_status("busy")  # opencode goes round its loop once more to see that it is done
            return
        if call := turn.messages[-1].call:
            self.assistant["structured"] = call.input
        else:
            problem = "Model did not produce structured output"
            self.assistant["error"] = frames.error("StructuredOutputError", problem, retries=0)
        self.save_message(self.assistant)

    def _summarise(self) -> None:
        """The session's own summary stays empty, as the real one does. The user message lists its turn's changes."""
        self.update(summary={"additions": 0, "deletions": 0, "files": 0})
        self.publish("session.diff", diff=[])
        self.user["summary"] = {"diffs": self._snapshots.diffs}
        self.save_message(self.user)
