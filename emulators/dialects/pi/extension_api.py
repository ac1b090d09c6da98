"""What an extension may ask of pi: the Python end of `pi` and `ctx` in js/extensions.mjs."""

from __future__ import annotations

from emulators.dialects.pi import compaction, frames, slash, system, toolbox
from emulators.dialects.pi.inbox import Said
from emulators.dialects.pi.rpc import methods
from emulators.runtime import waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from emulators.dialects.pi.hooks import Extensions
    from emulators.dialects.pi.session import PiSession
    from emulators.types import Json

#: The values that `pi` and `ctx` give, by the names that JavaScript asks for.
VALUES: dict[str, Callable[[PiSession], object]] = {
    "activeTools": lambda session: session.toolbox.active,
    "allTools": lambda session: [
        session.toolbox.declaration(name)
        for name in {**toolbox.BUILT_IN, **session.toolbox.added}
        if session.toolbox.allows(name)
    ],
    "commands": lambda session: slash.commands(session.app),
    "contextUsage": compaction.context_usage,
    "cwd": lambda session: session.cwd,
    "entries": lambda session: session.store.entries,
    "branch": lambda session: session.store.branch(),
    "messages": lambda session: session.store.messages(),
    "header": lambda session: session.store.header,
    "idle": lambda session: not session.streaming,
    "leaf": lambda session: session.store.leaf,
    "level": lambda session: session.effort,
    "model": lambda session: session.selected,
    "models": lambda session: session.app.catalogue.available,
    "name": lambda session: session.store.name,
    "path": lambda session: session.store.path,
    "pending": lambda session: session.inbox.count > 0,
    "settings": lambda session: session.app.settings.values,
    "systemPrompt": lambda session: "\n\n".join(system.sections_of(session).values()),
    "trusted": lambda session: len(session.app.settings.folders) > 1 or "--no-approve" not in session.app.arguments,
}


def custom_message(session: PiSession, given: Json) -> Json:
    fields: Json = {key: given[key] for key in ("customType", "content", "display", "details") if key in given}
    return {"role": "custom", "content": [], **fields, "timestamp": session.ids.now()}


class Api:
    """Each public method is served by its name."""

    def __init__(self, extensions: Extensions) -> None:
        self._extensions = extensions
        self._app = extensions.app

    def served(self) -> dict[str, Callable[..., Any]]:
        return {name: getattr(self, name) for name in vars(Api) if name[0] != "_" and name != "served"}

    # Node is blocked during these, so none may wait for an extension.

    def get(self, name: str) -> object:
        return VALUES[name](self._app.session)

    def listen(self, event: str) -> None:
        self._extensions.wanted.add(event)

    def add_flag(self, name: str) -> None:
        self._extensions.flags.add(name)

    def add_command(self, name: str, path: str, description: str | None = None) -> None:
        source = self._extensions.sources[path]
        self._extensions.commands[name] = frames.present(
            name=name, description=description, source="extension", sourceInfo=source
        )

    def add_tool(self, declaration: Json, active: bool) -> None:
        self._app.session.toolbox.add(declaration, self._extensions.run_tool, active)

    def set_tools(self, names: list[str]) -> None:
        self._app.session.toolbox.activate(names)

    def set_level(self, level: str) -> None:
        self._app.session.set_level(level)

    def set_name(self, name: str) -> None:
        self._app.session.set_name(name)

    def add_entry(self, kind: str, fields: Json) -> None:
        entry = self._app.session.store.add(kind, **fields)
        if kind == "custom":
            self._app.session.show("entry_appended", entry=entry)

    def send_user(self, text: str, images: list[Json], behavior: str | None = None) -> None:
        inbox = self._app.session.inbox
        inbox.deliver(inbox.user(text, images), behavior)

    def send_custom(self, message: Json, behavior: str | None = None, trigger: bool | None = None) -> None:
        session = self._app.session
        message = custom_message(session, message)
        if behavior == "nextTurn":
            session.inbox.for_next_prompt.append(message)
        elif trigger or (session.streaming and trigger is None):
            session.inbox.deliver(Said(frames.text_of(message["content"]), "prompt", message), behavior or "steer")
        else:
            session.add_aside(message)

    def progress(self, partial: Json) -> None:
        session = self._app.session
        session.show("tool_execution_update", **session.execution.update(partial))

    def show(self, request: Json, waits: bool = False) -> str:
        """Puts a notice or a dialog to the client, and returns its id."""
        process = self._app.process
        id = process.ids.uuid4()
        if waits:
            self._extensions.dialogs[id] = request.get("title")
        process.wire.send({"type": "extension_ui_request", "id": id, **request})
        process.wire.flush()
        waiting.wake()
        return id

    def report(self, path: str, event: str, error: str) -> None:
        self._extensions.noted(error)
        if self._app.mode == "rpc":
            self._app.process.wire.send(
                {"type": "extension_error", "extensionPath": path, "event": event, "error": error}
            )
        else:
            self._app.process.wire.error(f"Extension error ({path}): {error}\n")

    def dismiss(self, id: str) -> None:
        self._extensions.answer({"id": id, "cancelled": True})

    def abort(self) -> None:
        self._app.session.interrupt()

    def shut_down(self) -> None:
        self._extensions.on_shutdown()

    # These have threads of their own.

    def wait_for_idle(self) -> None:
        self._app.session.join()

    def command(self, **command: Any) -> Json | None:
        """Whatever a client's command of this type does."""
        return methods.METHODS[command["type"]](self._app, command)
