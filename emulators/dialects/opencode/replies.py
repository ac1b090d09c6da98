"""Turns each model message into an assistant message and its parts."""

from __future__ import annotations

import os

from emulators.dialects.opencode import frames
from emulators.dialects.opencode.conversation import Conversation
from emulators.dialects.opencode.project import Project
from emulators.engine.events import Block, Failure, Message, Prompt, StopTurn, Turn, Usage
from emulators.engine.session import AgentSession
from emulators.engine.tools import load
from emulators.hints import TYPE_CHECKING, Json
from emulators.script.plan import TOOL_STEPS
from emulators.toolkit import prices

if TYPE_CHECKING:
    from emulators.dialects.opencode.snapshots import WorkingFiles
    from emulators.dialects.opencode.tools.base import OpencodeTool

#: The reason of a `StopTurn` that is shown as no error.
DECLINED = "declined"
PACKAGE = "emulators.dialects.opencode"


class ReplyingSession(AgentSession):
    """The engine's callbacks for one model message. `OpencodeSession` adds those for prompts and turns."""

    def __init__(self, project: Project, info: Json, parent: AgentSession | None) -> None:
        super().__init__(project.context.process, info["id"], project.directory, parent)
        self.project = project
        self.conversation = Conversation(project, info, self)
        #: A step's `snapshot`. Until a turn calls a tool, the project's id stands in for it, since git is slow.
        self._snapshot = {"snapshot": project.id} if project.takes_snapshots else {}
        #: The working files before the prompt's first call and after its latest, and the diffs between those.
        self._files: tuple[WorkingFiles, WorkingFiles] | None = None
        self._diffs: list[Json] = []
        #: The calls of the latest message.
        self.tools: list[OpencodeTool] = []
        #: Whether the plugins have had the next request already, and whether a summary has asked the model to go on.
        self._prepared = self._continues = False

    def on_stop(self, turn: Turn) -> Prompt | None:
        return Prompt("", "nudge") if self._continues else None

    def on_request(self, message: Message) -> None:
        conversation = self.conversation
        self.tools, self._continues = [], False
        if not conversation.attempts:
            conversation.set_status("busy")
            conversation.begin_message()
            if self._needs_title(self.prompts):
                # The real title comes from a model, which here would cost the script an entry.
                conversation.update(title=frames.title(self.turn.prompt.text.strip().partition("\n")[0]) or "Untitled")
            if "summary" not in conversation.user:
                self._publish_summary()
        conversation.set_status("busy")
        if self.project.plugins and not self._prepared:
            load(PACKAGE, "request_hooks.before_message")(conversation, self.system)
        self._prepared = False

    def on_open(self, message: Message) -> None:
        entry = self.player.entry
        may_call = self.parent or "call" in entry or any(step["do"] in TOOL_STEPS for step in entry.get("steps", ()))
        if (may_call or self.conversation.files_changed) and self._snapshot and not self._files:
            self.conversation.files_changed = False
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
        if message.compacts:  # `on_compact` ends it
            return
        self._end_message(message, "tool-calls" if message.call else "stop")
        is_full = message.usage.total >= self.project.models.usable_tokens(self.conversation.user["model"]) > 0
        if is_full and self._may_compact:
            self._compact_by_itself(None)
        if message.call and not self._continues and any(tool.ends_turn for tool in self.tools):
            raise StopTurn(DECLINED)

    def on_compact(self, message: Message, summary: str) -> None:
        """opencode compacts after a message that fills the context window, so this one is made to."""
        if not message.requested:
            self.on_request(message)
        if not message.opened:
            self.on_open(message)
        message.usage.input = self.project.models.context_window(self.conversation.user["model"])
        self._end_message(message, "stop")
        if not self._may_compact:
            self.record({"event": "warning", "message": "`compact` has ended the turn, since compaction is off"})
            self.conversation.set_status("busy")
            raise StopTurn(DECLINED)
        self._compact_by_itself(summary)

    def _end_message(self, message: Message, reason: str) -> None:
        conversation = self.conversation
        patch = self._take_snapshot() if message.call and self._files else None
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

    def on_retry(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.opencode import failures

        if failure.kind in failures.FINISHES:  # opencode does not try again
            self.on_failure(message, failure)
            raise StopTurn(DECLINED)
        failures.retry(self.conversation, failure)

    def on_failure(self, message: Message, failure: Failure) -> None:
        """Shows a failure, unless it is the turn's own.

        That one is shown as the turn ends, so that a client that prompts on "idle" starts a new turn.
        """
        from emulators.dialects.opencode import failures

        if failure.kind in failures.FINISHES:
            if not message.opened:
                self.on_open(message)
            message.usage = Usage()
            self._end_message(message, failures.FINISHES[failure.kind])
        if failure is not self.turn.failure:
            failures.fail(self.conversation, failure)

    def _needs_title(self, prompts: int) -> bool:
        info = self.conversation.info
        return prompts == 1 and info["title"].startswith("New session - ") and "parentID" not in info

    @property
    def _may_compact(self) -> bool:
        return bool(self.project.config.get("compaction", {}).get("auto", True))

    def _compact_by_itself(self, summary: str | None) -> None:
        from emulators.dialects.opencode import compaction

        conversation, self.schema = self.conversation, None
        self._continues = compaction.compact(
            conversation, conversation.user["model"], summary, auto=True, overflow=False
        )
        if not self._continues:
            conversation.set_status("busy")
            raise StopTurn(DECLINED)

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

    def _publish_summary(self) -> None:
        """Lists the turn's changes in its user message. The session's own summary stays empty, as the real one does."""
        conversation = self.conversation
        conversation.update(summary={"additions": 0, "deletions": 0, "files": 0})
        conversation.publish("session.diff", diff=[])
        conversation.user["summary"] = {"diffs": self._diffs}
        conversation.save_message(conversation.user)
