"""Loads the user's extensions into Node, and serves the `pi` and `ctx` objects of js/extensions.mjs."""

import os
from collections.abc import Callable
from typing import Any

from emulators.dialects.pi import compaction, frames, slash
from emulators.dialects.pi.app import PiApp
from emulators.dialects.pi.inbox import PiPrompt
from emulators.dialects.pi.rpc.methods import METHODS
from emulators.dialects.pi.tools import truncation
from emulators.engine.events import Call, ToolOutcome
from emulators.errors import Refusal
from emulators.runtime import waiting
from emulators.toolkit.node import JavaScriptError, NodeHost, NodeUnavailable
from emulators.types import Json

ADAPTER = os.path.join(os.path.dirname(__file__), "js", "extensions.mjs")
#: The methods of pi's API that take no argument and change nothing, by their object.
GETTERS: dict[str, dict[str, Callable[[PiApp], object]]] = {
    "pi": {
        "getActiveTools": lambda app: app.conversation.toolbox.active,
        "getAllTools": lambda app: app.conversation.toolbox.allowed_declarations(),
        "getCommands": lambda app: slash.commands(app.resources, app.events.commands),
        "getSessionName": lambda app: app.conversation.store.name,
        "getSettings": lambda app: app.settings.values,
        "getThinkingLevel": lambda app: app.session.effort,
    },
    "ctx": {
        "getContextUsage": lambda app: compaction.context_usage(app.conversation),
        "getSystemPrompt": lambda app: "\n\n".join(app.conversation.system_sections().values()),
        "hasPendingMessages": lambda app: app.session.inbox.count > 0,
        "isIdle": lambda app: not app.conversation.streaming,
        "isProjectTrusted": lambda app: "--no-approve" not in app.settings.arguments,
    },
    "sessionManager": {
        "getBranch": lambda app: app.conversation.store.branch(),
        "getCwd": lambda app: app.session.cwd,
        "getEntries": lambda app: app.conversation.store.entries,
        "getHeader": lambda app: app.conversation.store.header,
        "getLeafId": lambda app: app.conversation.store.leaf,
        "getSessionFile": lambda app: app.conversation.store.path,
        "getSessionId": lambda app: app.session.id,
        "getSessionName": lambda app: app.conversation.store.name,
    },
    "internal": {
        "messages": lambda app: app.conversation.store.messages(),
        "model": lambda app: app.conversation.model,
        "models": lambda app: app.catalogue.available,
    },
}


class Extensions:
    def __init__(self, app: PiApp, sources: list[Json]) -> None:
        self._app = app
        self._wire = app.process.wire
        #: The `sourceInfo` of each extension, by its path.
        self._sources = {source["path"]: source for source in sources}
        #: The title of each dialog that waits for the client, by its id.
        self.dialogs: dict[str, object] = {}
        self.on_shutdown: Callable[[], object] = lambda: None
        missing = [path for path in self._sources if not os.path.exists(path)]
        self._refuse({path: f"Extension path does not exist: {path}" for path in missing})
        try:
            self._host = app.events.host = NodeHost(app.process, ADAPTER, app.session.cwd, self._functions())
        except NodeUnavailable as error:
            self._refuse(dict.fromkeys(self._sources, f"agentemu: {error}"))
        app.reload_extensions = self.load
        self.flags = self.load()

    def load(self) -> list[str]:
        """Runs each extension's factory, as pi does for every session. Returns the flags that they register."""
        settings, events = self._app.settings, self._app.events
        events.handled, events.commands = set(), {}
        given: Json = {"paths": list(self._sources), "mode": "print" if settings.mode == "text" else settings.mode}
        given |= {"flags": settings.arguments.unknown, "getters": {owner: list(of) for owner, of in GETTERS.items()}}
        loaded = self._host.call("load", given)
        self._refuse(loaded["errors"])
        return list(loaded["flags"])

    def answer(self, response: Json) -> None:
        """Passes on the client's answer to a dialog. One that no dialog waits for is dropped."""
        if (id := str(response.get("id"))) in self.dialogs:
            title, answer = self.dialogs.pop(id, None), response.get("value", response.get("confirmed"))
            if not response.get("cancelled"):
                self._app.session.record({"event": "ask", "question": str(title), "answer": answer})
            self._host.post("answer", response)

    def _functions(self) -> dict[str, Callable[..., Any]]:
        """Returns what JavaScript may call. Node is blocked during all but the last two, so those may not call it."""
        app = self._app
        return {
            "get": lambda owner, name: GETTERS[owner][name](app),
            "agent_dir": lambda: app.settings.home,
            "truncate": truncation.truncate,
            "format_size": truncation.size,
            "listen": lambda event: app.events.handled.add(event),
            "add_command": self._add_command,
            "add_tool": lambda declaration, active: app.conversation.toolbox.add(declaration, self._run_tool, active),
            "set_tools": lambda names: app.conversation.toolbox.activate(names),
            "set_level": lambda level: app.conversation.set_level(level),
            "set_name": lambda name: app.conversation.set_name(name),
            "set_label": lambda **fields: app.conversation.store.add("label", **fields),
            "append_entry": lambda **fields: app.conversation.append_entry("custom", **fields),
            "send_user": self._send_user,
            "send_custom": self._send_custom,
            "progress": lambda **part: app.events.show("tool_execution_update", **app.conversation.tool_call, **part),
            "show": self._show,
            "dismiss": lambda id: self.answer({"id": id, "cancelled": True}),
            "report": self._report,
            "abort": lambda: app.session.interrupt(),
            "shut_down": lambda: self.on_shutdown(),
            "wait_for_idle": lambda: app.session.join(),
            "command": lambda **command: METHODS[command["type"]](app, command),
        }

    def _add_command(self, name: str, path: str, description: str | None = None) -> None:
        self._app.events.commands[name] = slash.command(name, description, "extension", self._sources[path])

    def _send_user(self, text: str, images: list[Json], behavior: str | None = None) -> None:
        inbox = self._app.session.inbox
        inbox.deliver(inbox.user_prompt(text, images), behavior)

    def _send_custom(self, message: Json, behavior: str | None = None, trigger: bool | None = None) -> None:
        conversation, inbox = self._app.conversation, self._app.session.inbox
        message = frames.custom(message, conversation.session.ids.now())
        if behavior == "nextTurn":
            inbox.for_next_prompt.append(message)
        elif trigger or (conversation.streaming and trigger is None):
            inbox.deliver(PiPrompt(frames.text_of(message["content"]), message), behavior or "steer")
        else:
            conversation.add_side_message(message)

    def _show(self, request: Json, waits: bool = False) -> str:
        """Sends a notice or a dialog to the client, and returns its id."""
        id = self._app.process.ids.uuid4()
        if waits:
            self.dialogs[id] = request.get("title")
        self._wire.send({"type": "extension_ui_request", "id": id, **request})
        self._wire.flush()
        waiting.wake()
        return id

    def _run_tool(self, call: Call) -> ToolOutcome:
        try:
            return frames.outcome(self._host.call("execute", {"name": call.name, "id": call.id, "input": call.input}))
        except JavaScriptError as error:
            return frames.error(self._journal_limit(str(error)))

    def _report(self, path: str, event: str, error: str) -> None:
        self._journal_limit(error)
        if event == "tool_call":  # the blocked call's result shows it
            return
        if self._app.settings.mode == "rpc":
            self._wire.send({"type": "extension_error", "extensionPath": path, "event": event, "error": error})
        else:
            self._wire.error(f"Extension error ({path}): {error}\n")

    def _journal_limit(self, error: str) -> str:
        """Returns the error. If a limit of the emulator caused it, it is journalled, so that the run fails."""
        if "agentemu: " in error:
            self._app.process.journal.record({"event": "error", "message": error.replace("agentemu: ", "")})
        return error

    def _refuse(self, errors: dict[str, str]) -> None:
        if errors:
            lines = [f'Error: Failed to load extension "{path}": {error}' for path, error in errors.items()]
            raise Refusal(
                "\n".join([*map(self._journal_limit, lines), 'Hint: Start without extensions using "pi -ne".'])
            )
