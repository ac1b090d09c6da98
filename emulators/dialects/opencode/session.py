"""Plays turns in an opencode conversation: each of the engine's events becomes messages and parts."""

from __future__ import annotations

import os
from _thread import RLock

from emulators.dialects.opencode import frames, inbox, models, permissions
from emulators.dialects.opencode.conversation import Conversation
from emulators.dialects.opencode.project import Project
from emulators.engine.events import Block, Failure, Message, Prompt, StopTurn, Turn
from emulators.engine.session import AgentSession
from emulators.hints import TYPE_CHECKING, Callable, Json, Step
from emulators.runtime import waiting
from emulators.script.plan import TOOL_STEPS
from emulators.toolkit import prices

if TYPE_CHECKING:
    from emulators.dialects.opencode.snapshots import WorkingFiles
    from emulators.dialects.opencode.tools.base import OpencodeTool


#: The reasons of a `StopTurn`. Any other is the message of a plugin's exception.
DECLINED, UNKNOWN_MODEL = "declined", "unknown model"
SUMMARY = "A summary."


def create_session(
    project: Project, opened: dict[str, OpencodeSession], parent: AgentSession | None, fields: Json
) -> OpencodeSession:
    """Stores and publishes a new session. Those of `fields` that are not None replace the usual ones."""
    context, now = project.context, project.context.ids.now()
    fields = {key: value for key, value in fields.items() if value is not None}
    info = {
        "id": context.new_id("ses"),
        "slug": f"scripted-{context.ids.hex(6)}",
        "version": context.version,
        "projectID": project.id,
        "directory": project.directory,
        "path": project.relative(project.directory),
        "title": f"{'Child' if 'parentID' in fields else 'New'} session - {context.ids.iso(now)}",
        "cost": 0,
        "tokens": frames.no_tokens(),
        "time": {"created": now, "updated": now},
    } | fields
    session = OpencodeSession(project, info, opened, parent)
    project.save()
    context.store.save_session(info)
    session.conversation.publish("session.created", info=info)
    return session


class OpencodeSession(AgentSession):
    def __init__(
        self, project: Project, info: Json, opened: dict[str, OpencodeSession], parent: AgentSession | None = None
    ):
        """Adds itself to `opened`, the process's sessions by their ids."""
        super().__init__(project.context.process, info["id"], project.directory, parent)
        self.project = project
        self.conversation = Conversation(project, info, self)
        self.opened = opened
        #: Keeps prompts that arrive together in the order in which they are stored.
        self._submit_lock = RLock()
        #: A step's `snapshot`. Until a turn calls a tool, the project's id stands in for it, since git is slow.
        self._snapshot = {"snapshot": project.id} if project.in_git and project.config.get("snapshot", True) else {}
        #: The working files before the prompt's first call and after its latest, and the diffs between those.
        self._files: tuple[WorkingFiles, WorkingFiles] | None = None
        self._diffs: list[Json] = []
        #: The prompts that the running turn has taken.
        self.unanswered: list[inbox.StoredPrompt] = []
        self._tool: OpencodeTool | None = None
        self._turns_ended = 0
        opened[self.id] = self

    # What the client does

    def submit(self, body: Json, on_done: Callable[[Json | None], object] | None = None) -> inbox.StoredPrompt:
        """Starts or steers a turn with the body of a `POST /session/ID/message`. Raises `PromptError`."""
        with self._submit_lock:
            prompt = inbox.store(self.conversation, body)
            prompt.on_done = on_done
            with self.lock:
                if body.get("noReply"):
                    self.prompts += 1
                    prompt.finish(prompt.message)
                elif self.active:
                    prompt.kind = "steer"
                    self.steer(prompt)
                else:
                    self.start(prompt)
        return prompt

    def abort(self) -> bool:
        """Interrupts the running turn and waits for its end. False if there is none."""
        with self.lock:
            ended, running = self._turns_ended, self.interrupt()
        return running and waiting.wait(lambda: self._turns_ended > ended)

    def compact(self, model: Json, auto: bool = False) -> None:
        """Adds a summary, once the running turn is over. It takes no entry of the script."""
        message, block = Message(), Block("text", SUMMARY, 0, final=True)
        with self._submit_lock:
            self.join()
            self.conversation.begin_compaction(model, auto=auto)
            self.on_open(message)
            self.on_block_start(message, block)
            self.on_delta(message, block, SUMMARY)
            self.on_block_end(message, block)
            self.on_message_end(message)
            self.conversation.publish("session.compacted")
            self.conversation.set_status("busy")
            self.conversation.set_status("idle")

    # How opencode takes steps

    def wait(self, until: Callable[[], object], timeout: float | None = None) -> bool:
        self.project.context.store.flush()
        return super().wait(until, timeout)

    def play_fault(self, step: Step) -> None:
        self.project.context.store.flush()  # the fault may kill the process
        super().play_fault(step)

    def is_call(self, step: Step) -> bool:
        return step["do"] != "answer" or self.schema is not None

    def closes(self, step: Step) -> bool:
        return step["do"] == "answer"

    def schema_error(self, schema: Json) -> str | None:
        from emulators.protocols.service_schemas import messages_error

        return messages_error(schema)

    def start_tool(self, step: Step) -> OpencodeTool:
        from emulators.dialects.opencode import tools

        self._tool = tools.start(step, self.conversation)
        return self._tool

    # How a turn changes the conversation

    def on_turn_start(self, turn: Turn) -> None:
        self.conversation.assistant, self.conversation.parts, self.conversation.attempts = {}, [], 0

    def on_prompt(self, prompt: Prompt) -> None:
        project, conversation = self.project, self.conversation
        if isinstance(prompt, inbox.StoredPrompt):  # a subagent's task is in the list already
            self.unanswered.append(prompt)
        user = conversation.user = self.unanswered[-1].message["info"]
        self.model, self.aliases = user["model"]["modelID"], [models.name_of(user["model"])]
        if user["model"] not in project.models:
            if user["model"]["providerID"] != "anthropic":  # only that provider's list is whole
                self.process.unemulated(f"model {self.aliases[0]}", "the catalogue")
            raise StopTurn(UNKNOWN_MODEL)
        self.effort = user["model"].get("variant")
        self.system = "\n".join(filter(None, (project.agents[user["agent"]].get("prompt"), user.get("system"))))
        self.schema = user.get("format", {}).get("schema") if user.get("format", {}).get("type") != "text" else None
        any_file = project.relative(os.path.join(self.cwd, "_"))
        self.read_only = permissions.deciding("edit", any_file, conversation.rules)["action"] == "deny"
        self._files, self._diffs = None, []
        if project.plugins:
            self.system = project.plugins.system_prompt(self, project.models, user)
        if project.config.get("mcp"):
            project.mcp()

    def on_request(self, message: Message) -> None:
        conversation, info = self.conversation, self.conversation.info
        if not conversation.attempts:
            conversation.begin_message()
            if info["title"].startswith("New session - ") and self.prompts == 1 and "parentID" not in info:
                # The real title comes from a model, which here would cost the script an entry.
                conversation.update(title=frames.title(self.turn.prompt.text.strip().partition("\n")[0]) or "Untitled")
            if "summary" not in conversation.user:
                self._publish_summary()
        conversation.set_status("busy")
        if self.project.plugins:
            self.project.plugins.before_request(self, self.project.models, conversation.user, *self._request())

    def on_open(self, message: Message) -> None:
        entry = self.player.entry
        may_call = self.parent or "call" in entry or any(step["do"] in TOOL_STEPS for step in entry.get("steps", ()))
        if may_call and self._snapshot and not self._files:
            self._take_snapshot()
        self.conversation.add_part("step-start", **self._snapshot)

    def on_block_start(self, message: Message, block: Block) -> None:
        self.conversation.add_part(block.kind, text="", time={"start": self.ids.now()})

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        part = self.conversation.parts[-1]
        part["text"] += piece
        ids = {"messageID": part["messageID"], "partID": part["id"]}
        self.conversation.publish("message.part.delta", **ids, field="text", delta=piece)

    def on_block_end(self, message: Message, block: Block) -> None:
        conversation, part = self.conversation, self.conversation.parts[-1]
        if block.kind == "text":
            ids = {"messageID": part["messageID"], "partID": part["id"]}
            output = conversation.hook("experimental.text.complete", ids, {"text": part["text"]}, StopTurn)
            part["text"] = output["text"]
        elif conversation.assistant["providerID"] == "anthropic":
            self.on_delta(message, block, "")  # the signature arrives as a piece with no text
            part["metadata"] = {"anthropic": {"signature": self.ids.hex(32)}}
        part["time"]["end"] = self.ids.now()
        conversation.save_part(part)

    def on_message_end(self, message: Message) -> None:
        conversation = self.conversation
        patch = self._take_snapshot() if message.call and self._files else None
        reason = "tool-calls" if message.call else "stop"
        cost = round(prices.cost(message.usage, self.project.models.rates(conversation.user["model"])), 12) or 0
        spent = {"tokens": frames.tokens(message.usage), "cost": cost}
        frames.add_step(conversation.info, spent)
        conversation.add_part("step-finish", reason=reason, **self._snapshot, **spent)
        conversation.assistant |= {"finish": reason, **spent}
        conversation.save_message(conversation.assistant)
        if patch:
            conversation.add_part("patch", **patch)
        conversation.complete_message()
        conversation.attempts = 0
        self._publish_summary()
        if message.call and self._tool and self._tool.ends_turn:
            raise StopTurn(DECLINED)

    def on_retry(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.opencode import failures

        failures.retry(self.conversation, failure)

    def on_failure(self, message: Message, failure: Failure) -> None:
        """Shows a failure, unless it is the turn's own.

        That one is shown as the turn ends, so that a client that prompts on "idle" starts a new turn.
        """
        if failure is not self.turn.failure:
            from emulators.dialects.opencode import failures

            failures.fail(self.conversation, failure)

    def on_turn_end(self, turn: Turn) -> None:
        conversation = self.conversation
        if turn.outcome == "completed":
            self._complete(turn)
        elif turn.reason == UNKNOWN_MODEL:
            conversation.set_status("busy")
            conversation.refuse(f"Model not found: {self.aliases[0]}.")
        elif turn.reason != DECLINED:
            from emulators.dialects.opencode import failures

            failures.end(conversation, turn, self._tool)
        conversation.set_status("idle")
        # Prompts that came too late stay in the history, and the model never sees them.
        late = [prompt for prompt in self.steering if isinstance(prompt, inbox.StoredPrompt)]
        self.prompts += len(late)
        prompts, self.unanswered, self.steering = self.unanswered + late, [], []
        answer = {"info": conversation.assistant, "parts": conversation.parts}
        for prompt in prompts:
            prompt.finish(None if turn.reason == UNKNOWN_MODEL else answer)
        self._turns_ended += 1
        waiting.wake()

    def _request(self) -> tuple[list[str], Callable[[], list[Json]]]:
        """The tools that the model could be offered, and what reads the history that it would be sent."""
        from emulators.dialects.opencode import tools

        history = self.project.context.store.messages
        return list(tools.registered(self.conversation)), lambda: history(self.id)[:-1]

    def _take_snapshot(self) -> Json | None:
        """Scans the working files. If they have changed since the last scan, returns the fields of a `patch` part."""
        from emulators.dialects.opencode.snapshots import WorkingFiles

        now = WorkingFiles(self.project.worktree, self.cwd)
        first, before = self._files or (now, now)
        self._files, self._snapshot = (first, now), {"snapshot": now.hash}
        if now.hash == before.hash:
            return None
        self._diffs = now.diffs(first)
        return {"hash": before.hash, "files": [os.path.join(now.root, name) for name in now.changed(before)]}

    def _complete(self, turn: Turn) -> None:
        assistant = self.conversation.assistant
        if self.schema is None:
            self.conversation.set_status("busy")  # opencode goes round its loop once more to see that it is done
            return
        if call := turn.messages[-1].call:
            assistant["structured"] = call.input
        else:
            problem = "Model did not produce structured output"
            assistant["error"] = frames.error("StructuredOutputError", problem, retries=0)
        self.conversation.save_message(assistant)

    def _publish_summary(self) -> None:
        """Lists the turn's changes in its user message. The session's own summary stays empty, as the real one does."""
        conversation = self.conversation
        conversation.update(summary={"additions": 0, "deletions": 0, "files": 0})
        conversation.publish("session.diff", diff=[])
        conversation.user["summary"] = {"diffs": self._diffs}
        conversation.save_message(conversation.user)
