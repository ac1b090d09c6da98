"""A project's plugins and custom tools, which run in the Node host."""

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from emulators import jsontext
from emulators.dialects.opencode import providers, validation
from emulators.dialects.opencode.models import ModelCatalogue
from emulators.engine.events import StopTurn
from emulators.engine.process import Process
from emulators.engine.session import AgentSession
from emulators.errors import EmulatorError
from emulators.protocols.notation import tagged
from emulators.runtime import waiting
from emulators.toolkit.node import JavaScriptError, NodeHost, NodeUnavailable
from emulators.types import Json

SIDE = os.path.join(os.path.dirname(__file__), "js", "plugins.mjs")
#: How long `run` waits at its end for the plugins' event handlers.
DISPOSE_SECONDS = 5
#: What must be left of a hook's output for the emulator to go on with it.
OUTPUTS: dict[str, Json] = {
    "chat.message": {"parts": [tagged(text={"text": str}, file={}, agent={}, subtask={})], "message": dict},
    "tool.execute.before": {"args": dict},
    "tool.execute.after": {"title": str, "output": str, "metadata": dict},
    "shell.env": {"env": dict},
    "experimental.text.complete": {"text": str},
    "experimental.chat.system.transform": {"system": [str]},
}


class Plugins:
    def __init__(self, process: Process, given: Json, entries: list[Any], tools: list[str], client: Callable[..., Any]):
        """Loads the plugins with the input `given`, and the files of custom tools. `client` answers the SDK's calls."""
        #: For each running call of a custom tool, by its id: what answers its `ask` and its `metadata`.
        self.running: dict[str, dict[str, Callable[[Json], None]]] = {}
        plugins = list({jsontext.dumps(entry): entry for entry in map(_with_path, entries)}.values())
        served: dict[str, Callable[..., object]] = {
            "client": lambda name, options: client(given["directory"], name, options),
            "ask": lambda call, request: self.running[call]["ask"](request),
            "metadata": lambda call, update: self.running[call]["metadata"](update),
        }
        try:
            self.host = NodeHost(process, SIDE, given["directory"], served)
        except NodeUnavailable as error:
            first = (plugins + tools)[0]
            raise EmulatorError(f"{first[0] if isinstance(first, list) else first}: {error}") from None
        loaded = self.host.call("load", {"plugins": plugins, "tools": tools, "input": given})
        for path, why in loaded["errors"]:
            if why.startswith("agentemu:"):
                raise EmulatorError(f"{path}: {why.removeprefix('agentemu: ')}")
            # opencode goes on without the plugin, and only its log says so.
            process.journal.record({"event": "hook", "session": None, "hook": path, "decision": "none", "reason": why})
        self._hooks: list[str] = loaded["hooks"]
        self.tools: list[str] = loaded["tools"]

    def changed_config(self, config: Json) -> Any:
        """The config as the `config` hooks leave it; None if there is no such hook, or if one throws."""
        try:
            if "config" in self._hooks:
                return self.host.call("trigger", {"hook": "config", "input": config})["input"]
        except JavaScriptError:
            pass
        return None

    def notify(self, event: Json) -> None:
        if "event" in self._hooks:
            self.host.post("event", {"event": event})

    def dispose(self) -> None:
        done: list[object] = []

        def call() -> None:
            done.append(self.host.call("dispose", {}))
            waiting.wake()

        waiting.spawn(call)
        waiting.wait(lambda: done, DISPOSE_SECONDS)

    def trigger(
        self, session: AgentSession, hook: str, given: Json, output: Json, error: type[Exception] = StopTurn
    ) -> Json:
        """Runs and journals a hook, and returns its output. If the hook throws, it raises `error`."""
        if hook not in self._hooks:
            return output
        params = {"hook": hook, "input": {"sessionID": session.id, **given}, "output": output}
        wait = waiting.wait if hook == "chat.message" else session.wait  # that one comes before the turn
        try:
            changed: Json = self.host.call("trigger", params, wait)["output"]
            validation.check(changed, OUTPUTS.get(hook, dict))
        except (JavaScriptError, validation.SchemaError) as thrown:
            session.record_hook(hook, "deny" if hook == "tool.execute.before" else "block", str(thrown))
            raise error(str(thrown)) from None
        session.record_hook(hook, "allow" if hook == "tool.execute.before" else "none")
        return changed

    def system_prompt(self, session: AgentSession, models: ModelCatalogue, user: Json) -> str:
        """The session's system prompt, with what the plugins add to it."""
        given = {"model": providers.model(models, user["model"])}
        output = self.trigger(session, "experimental.chat.system.transform", given, {"system": [session.system]})
        return "\n".join(filter(None, output["system"]))

    def before_request(self, session: AgentSession, models: ModelCatalogue, user: Json) -> None:
        """Calls the hooks that could change a request to the model, although the emulator makes none."""
        given = {"agent": user["agent"], "model": providers.model(models, user["model"]), "message": user}
        given["provider"] = {"id": user["model"]["providerID"]}
        self.trigger(session, "chat.params", given, {"options": {}})
        self.trigger(session, "chat.headers", given, {"headers": {}})


def _with_path(entry: Any) -> Any:
    """An entry with a path in place of its `file:` URL. opencode would fetch any other plugin from npm."""
    if isinstance(entry, list) and entry:
        return [_with_path(entry[0]), *entry[1:]]
    if not str(entry).startswith(("file://", "/")):
        raise EmulatorError(f"the plugin {entry}: installing from npm is not emulated; name a file, or pass --pure")
    return unquote(entry.removeprefix("file://")) if entry.startswith("file://") else entry
