"""pi's hooks: the user's extensions, which run in the Node host. This is what pi tells them and asks of them."""

from __future__ import annotations

import os

from emulators.dialects.pi import frames
from emulators.dialects.pi.extension_api import Api, custom_message
from emulators.dialects.pi.inbox import Said
from emulators.dialects.pi.settings import lookup
from emulators.errors import Refusal
from emulators.toolkit.node import Host, NoNode, Thrown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from emulators.dialects.pi.app import App
    from emulators.dialects.pi.session import PiSession
    from emulators.engine.events import Call, Outcome
    from emulators.types import Json

SIDE = os.path.join(os.path.dirname(__file__), "js", "extensions.mjs")


class Extensions:
    def __init__(self, app: App, sources: list[Json]) -> None:
        self.app = app
        #: The `sourceInfo` of each extension, by its path.
        self.sources = {source["path"]: source for source in sources}
        #: What they have registered: the events that have a handler, flags and commands.
        self.wanted: set[str] = set()
        self.flags: set[str] = set()
        self.commands: dict[str, Json] = {}
        #: The title of each dialog that waits for the client, by its id.
        self.dialogs: dict[str, object] = {}
        self.on_shutdown: Callable[[], object] = lambda: None
        self._round = 0
        missing = [path for path in self.sources if not os.path.exists(path)]
        self._refuse({path: f"Extension path does not exist: {path}" for path in missing})
        try:
            self._host = Host(app.process, SIDE, app.session.cwd, Api(self).served())
        except NoNode as error:
            self._refuse(dict.fromkeys(self.sources, f"agentemu: {error}"))
        self.load()

    def load(self) -> None:
        """Runs each extension's factory, as pi does for every session that it opens."""
        self.wanted, self.commands = set(), {}
        mode = "print" if self.app.mode == "text" else self.app.mode
        given = {
            "paths": list(self.sources),
            "mode": mode,
            "flags": self.app.arguments.foreign,
            "home": self.app.home,
        }
        self._refuse(self._host.call("load", given))

    def greet(self, reason: str, previous: str | None) -> None:
        self.tell("session_start", reason=reason, previousSessionFile=previous)

    def tell(self, kind: str, /, **fields: object) -> Json:
        """Awaits the event's handlers, and returns what their results add up to."""
        if kind not in self.wanted:
            return {}
        result = self._host.call("emit", frames.present(type=kind, **fields))
        return result if isinstance(result, dict) else {}

    def notify(self, kind: str, /, **fields: object) -> None:
        if kind in self.wanted:
            self._host.post("emit", frames.present(type=kind, **fields))

    def abort(self) -> None:
        """Aborts `ctx.signal`. pi waits for a handler or a tool that pays it no heed, and so does this."""
        self._host.post("abort", {})

    def answer(self, response: Json) -> None:
        """Hands over the client's answer. One that no dialog waits for is dropped."""
        id = str(response.get("id"))
        if id in self.dialogs:
            title, answer = self.dialogs.pop(id, None), response.get("value", response.get("confirmed"))
            if not response.get("cancelled"):
                self.app.session.record({"event": "ask", "question": str(title), "answer": answer})
            self._host.post("answer", response)

    def dismiss_dialogs(self) -> None:
        for id in list(self.dialogs):
            self.answer({"id": id, "cancelled": True})

    def noted(self, error: object) -> str:
        """An extension's error, as text. One that the emulator's limits caused is journalled, so that a run fails."""
        if "agentemu: " in (text := str(error)):
            self.app.process.journal.record({"event": "error", "message": text.replace("agentemu: ", "")})
        return text

    def observe(self, event: Json) -> None:
        """Shows them an event before the client sees it."""
        kind, session = event["type"], self.app.session
        fields = {key: value for key, value in event.items() if key not in ("type", "willRetry", "usage")}
        if kind == "agent_start":
            self._round = 0
        elif kind == "turn_start":
            fields |= {"turnIndex": self._round, "timestamp": session.ids.now()}
        elif kind == "turn_end":
            fields |= {"turnIndex": self._round, "messageEntryId": session.assistant_entry}
            self._round += 1
        elif kind == "message_update":
            fields["message"] = session.assistant
        result = self.tell(kind, **fields)
        if kind == "message_end" and lookup(result, "message.role", "") == event["message"]["role"]:
            event["message"] |= result["message"]

    def cancels(self, kind: str, /, **fields: object) -> bool:
        cancelled = bool(self.tell(kind, **fields).get("cancel"))
        if kind in self.wanted:
            self.app.session.record_hook(kind, "block" if cancelled else "none")
        return cancelled

    # Prompts

    def command_in(self, text: str) -> str | None:
        name = text[1:].partition(" ")[0]
        return name if text.startswith("/") and name in self.commands else None

    def run_command(self, text: str) -> bool:
        if name := self.command_in(text):
            self._host.call("command", {"name": name, "args": text.partition(" ")[2]})
        return bool(name)

    def filter_input(self, text: str, images: list[Json], behavior: object) -> tuple[str, list[Json]] | None:
        source = "rpc" if self.app.mode == "rpc" else "interactive"
        result = self.tell("input", text=text, images=images or None, source=source, streamingBehavior=behavior)
        if result.get("action") == "handled":
            self.app.session.record_hook("input", "block")
            return None
        return (
            (lookup(result, "text", text), frames.blocks_of(result.get("images"), "image"))
            if result
            else (text, images)
        )

    def before_start(self, said: Said) -> None:
        session = self.app.session
        self._host.post("begin", {})
        images = frames.blocks_of((said.message or {}).get("content"), "image") or None
        result = self.tell("before_agent_start", messageType="user", prompt=said.text, images=images)
        session.inbox.for_next_prompt += [custom_message(session, one) for one in result.get("messages", ())]
        session.system = lookup(result, "systemPrompt", session.system)
        if said.accepted:
            said.accepted()

    def before_settling(self) -> Said | None:
        """What a Stop hook is to other CLIs: a handler adds a message, and asks to go on."""
        session = self.app.session
        result = self.tell("agent_before_settle", outcome="completed", entries=[], **{"continue": False})
        texts = []
        for draft in lookup(result, "entries", []):
            if (kind := lookup(draft, "type", "")) in ("custom", "custom_message"):
                entry = session.store.add(kind, **{key: value for key, value in draft.items() if key != "type"})
                session.show("entry_appended", entry=entry)
                texts += [frames.text_of(draft.get("content"))] if kind == "custom_message" else []
        if not (result.get("continue") and texts):
            return None
        session.record_hook("agent_before_settle", "block", texts[-1])
        return Said(texts[-1], "feedback", None)

    # Tools

    def before_call(self, call: Call) -> Outcome | None:
        if "tool_call" not in self.wanted:
            return None
        try:
            result = self.tell("tool_call", toolName=call.name, toolCallId=call.id, input=call.input)
        except Thrown as error:
            result = {"block": True, "reason": self.noted(error)}
        reason = str(result.get("reason") or "Tool execution was blocked") if result.get("block") else ""
        self.app.session.record_hook("tool_call", "block" if reason else "none", reason)
        if not reason:
            call.input = result.get("input", call.input)
            return None
        refusal = frames.error(reason, allowed=False)
        if result.get("terminate") is True:
            refusal.final = refusal.native["terminate"] = True
        return refusal

    def run_tool(self, session: PiSession, call: Call) -> Outcome:
        try:
            result: Any = self._host.call("execute", {"name": call.name, "id": call.id, "input": call.input})
        except Thrown as error:
            return frames.error(self.noted(error))
        return frames.outcome(result)

    def after_call(self, call: Call, outcome: Outcome) -> Outcome:
        keys = ("content", "details", "structuredContent")
        given = {key: outcome.native.get(key) for key in keys}
        changed = self.tell(
            "tool_result", toolName=call.name, toolCallId=call.id, input=call.input, isError=outcome.failed, **given
        )
        if not changed:
            return outcome
        result = {key: value for key, value in outcome.native.items() if key != "structuredContent"}
        return frames.outcome(result | {key: changed[key] for key in keys if key in changed}, bool(changed["isError"]))

    def user_bash(self, command: str, hidden: bool) -> Json | None:
        try:
            result = self.tell("user_bash", command=command, excludeFromContext=hidden, cwd=self.app.session.cwd)
        except Thrown as error:
            raise Refusal(str(error)) from None
        if "operations" in result:
            raise Refusal(self.noted("agentemu: `operations` from a user_bash handler is not emulated"))
        return lookup(result, "result", {}) or None

    def _refuse(self, errors: dict[str, str]) -> None:
        if errors:
            lines = [f'Error: Failed to load extension "{path}": {error}' for path, error in errors.items()]
            raise Refusal("\n".join([*map(self.noted, lines), 'Hint: Start without extensions using "pi -ne".']))
