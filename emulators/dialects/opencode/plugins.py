"""A project's plugins and custom tools, which run in the Node host."""

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from emulators import jsontext
from emulators.dialects.opencode import config_schema, providers, surface, validation
from emulators.dialects.opencode.decoding import decode
from emulators.dialects.opencode.models import ModelCatalogue
from emulators.engine.events import HookDetails, StopTurn
from emulators.engine.outcomes import hook_events
from emulators.engine.process import Process
from emulators.engine.session import AgentSession
from emulators.errors import EmulatorError
from emulators.protocols.notation import tagged
from emulators.runtime import waiting
from emulators.toolkit.config import read_text
from emulators.toolkit.node import JavaScriptError, NodeHost, NodeUnavailable
from emulators.types import HookDecision, Json

ADAPTER = os.path.join(os.path.dirname(__file__), "js", "plugins.mjs")
#: How long `run` waits at its end for the plugins' event handlers.
DISPOSE_SECONDS = 5
PARTS = [tagged(text={"text": str}, file={"mime": str, "url": str}, agent={}, subtask={})]
MESSAGE = {"agent": str, "model": {"providerID": str, "modelID": str}, "system?": str, "tools?": {"*": bool}}
#: What must be left of a hook's output for the emulator to go on with it.
OUTPUTS: dict[str, Json] = {
    "chat.message": {"parts": PARTS, "message": MESSAGE},
    "command.execute.before": {"parts": PARTS},
    "tool.execute.before": {"args": dict},
    "shell.env": {"env": dict},
    "experimental.text.complete": {"text": str},
    "experimental.chat.system.transform": {"system": [str]},
    "experimental.chat.messages.transform": {"messages": [{"parts": [{"type": str, "text?": str}]}]},
    "experimental.provider.small_model": {"model?": {"id": str, "providerID": str}},
}
WITHOUT_SESSION = ("tool.definition", "experimental.chat.messages.transform", "experimental.provider.small_model")


class Plugins:
    def __init__(self, process: Process, given: Json, entries: list[Any], tools: list[str], client: Callable[..., Any]):
        """Loads the plugins with the input `given`, and the files of custom tools. `client` answers the SDK's calls."""
        #: For each running call of a custom tool, by its id: what answers its `ask` and its `metadata`.
        self.running: dict[str, dict[str, Callable[[Json], None]]] = {}
        self._process = process
        self._hooks: list[str] = []
        #: The descriptions of the custom tools, by their names.
        self.tools: dict[str, str] = {}
        plugins = []
        for name, *options in ([entry] if isinstance(entry, str) else entry for entry in entries):
            if name.startswith("file://"):
                plugins.append([_entry_point(unquote(name.removeprefix("file://"))), *options])
            else:
                process.unemulated("a plugin from npm", name)
        if not (plugins or tools):
            return
        served: dict[str, Callable[..., object]] = {
            "client": lambda name, options: client(given["directory"], name, options),
            "ask": lambda call, request: self.running[call]["ask"](request),
            "metadata": lambda call, update: self.running[call]["metadata"](update),
            "variables": _set_variables,
            "reached": lambda name: process.check_surface(surface.PLUGIN_INPUT, [name], "a plugin"),
        }
        try:
            self.host = NodeHost(process, ADAPTER, given["directory"], served)
        except NodeUnavailable as error:
            raise EmulatorError(f"{plugins[0][0] if plugins else tools[0]}: {error}") from None
        loaded = self.host.call("load", {"plugins": plugins, "tools": tools, "input": given})
        for path, why, is_refusal in loaded["errors"]:
            if why.startswith("agentemu:"):
                raise EmulatorError(f"{path}: {why.removeprefix('agentemu: ')}")
            # opencode goes on without the plugin, and only its log says so.
            failure = HookDetails(path, None, problem=f"was not loaded: {why}")
            for event in hook_events(path, "none", why, failure, outranked=False):
                process.journal.record({**event, "session": None} if event["event"] == "hook" else event)
            if not is_refusal:
                process.unemulated(f"a plugin that fails in Node.js ({why[:200]})", path)
        for path, names in loaded["hooks"]:
            process.check_surface(surface.HOOKS, names, path)
            self._hooks += names
        self.tools = loaded["tools"]

    def changed_config(self, config: Json) -> Json:
        """The config as the `config` hooks leave it. opencode does not check that, nor apply `tools` again."""
        if "config" not in self._hooks:
            return config
        changed: Json = self.host.call("configure", {"config": config})
        owners = [changed, *changed["agent"].values()] if isinstance(changed.get("agent"), dict) else []
        if owners and not decode(changed, config_schema.CONFIG)[1]:
            for owner in owners:
                if isinstance(owner.get("permission"), str):  # its letters become rules, which match nothing
                    owner["permission"] = {}
            if changed != config:
                added = {key: value for key, value in changed.items() if value != config.get(key)}
                self._process.check_surface(surface.SETTINGS, added, "a plugin's `config` hook")
            return changed
        if changed != config:
            self._process.unemulated("a config that does not fit the schema", "a plugin's `config` hook")
        return config

    def change_models(self, known: ModelCatalogue) -> None:
        """Lets the `provider` hooks replace their providers' models. Those of the config stay."""
        for id in list(known.known) if self.has("provider") else ():
            listed = self.host.call("models", {"provider": providers.provider(known, id)})
            if listed is not None:
                configured = known.config.get("provider", {}).get(id, {}).get("models", {})
                known.known[id] = {name: known.known[id].get(name, {}) for name in listed} | configured

    def has(self, hook: str) -> bool:
        return hook in self._hooks

    def notify(self, event: Json) -> None:
        if "event" in self._hooks:
            self.host.post("event", {"event": event})

    def dispose(self) -> None:
        if not self._hooks:
            return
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
        if hook not in WITHOUT_SESSION:
            given = {"sessionID": session.id, **given}
        params = {"hook": hook, "input": given, "output": output}
        wait = waiting.wait if hook in ("chat.message", "command.execute.before") else session.wait  # before the turn
        passed: HookDecision = "allow" if hook == "tool.execute.before" else "none"
        try:
            done = self.host.call("trigger", params, wait)
        except JavaScriptError as thrown:  # such as for an output that is not JSON
            done = {"files": [hook], "thrown": str(thrown)}
        problem = done.get("problem", "")
        try:
            if "thrown" not in done:
                validation.check(done["output"], OUTPUTS.get(hook, dict))
        except validation.SchemaError as invalid:
            done["thrown"], problem = str(invalid), f"left an output that is not valid: {invalid}"
        *earlier, last = done["files"] or [hook]
        for path in earlier:
            session.record_hook(hook, passed, "", HookDetails(path, given | output), outranked=True)
        ran = HookDetails(last, given | output, problem=problem)
        if "thrown" in done:
            session.record_hook(hook, "deny" if hook == "tool.execute.before" else "block", done["thrown"], ran)
            raise error(done["thrown"])
        session.record_hook(hook, passed, "", ran)
        return dict(done["output"])


def _set_variables(changed: Json) -> None:
    for name, value in changed.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _entry_point(path: str) -> str:
    """The file itself, or the main file of a folder."""
    if not os.path.isdir(path):
        return path
    try:
        main = str(jsontext.loads(read_text(os.path.join(path, "package.json")) or "")["main"])
    except (ValueError, LookupError, TypeError):
        main = "index.ts" if os.path.exists(os.path.join(path, "index.ts")) else "index.js"
    return os.path.join(path, main)
