"""Finds codex's hooks in each layer of its settings, and says which of them the user has trusted."""

import hashlib
import json
import os
import re

from emulators import files, jsontext
from emulators.dialects.codex import frames, settings
from emulators.dialects.codex.layers import CodexConfig, ConfigLayer
from emulators.dialects.codex.plugins import CodexPlugin
from emulators.dialects.codex.settings_schema import EVENTS, HOOKS
from emulators.dialects.codex.surface_hooks import HOOK_EVENTS, HOOK_HANDLER
from emulators.dialects.codex.validation import first_error, struct
from emulators.engine.process import Process
from emulators.hints import Json

FILE = struct("HooksFile", {"description?": str, "hooks?": HOOKS})
WITHOUT_MATCHER = ("UserPromptSubmit", "Stop", "Interrupt")
WITH_CONTEXT = ("PreToolUse", "PostToolUse", "SessionStart", "UserPromptSubmit", "SubagentStart")
CANNOT_BLOCK = ("PreModelRequest", "PostModelRequest", "SessionEnd")
#: The events whose hooks get one second, and at most three.
BRIEF = ("SessionEnd", "Interrupt")
DEFAULT_CONTEXT_LIMIT = 2500
PLUGIN_TRUST = "the hash of a plugin's files, on which the trust of its hooks depends"
#: What Python's patterns have and Rust's lack; and what the two may read differently.
NOT_IN_RUST = re.compile(r"\(\?(<?[=!]|[>#(]|P=)|\\[1-9Z]")
DIFFERENT_IN_RUST = re.compile(r"\\[pPz<>]|\[\[|\(\?<\w|\{(?!\d)|[*+?][*+]|&&|--|~~")


class CodexHook:
    """One handler. `handler` has codex's defaults, and only the fields that its trust depends on."""

    def __init__(self, event: str, matcher: str | None, handler: Json, path: str, source: str, place: str) -> None:
        self.event, self.matcher, self.handler, self.path, self.source = event, matcher, handler, path, source
        self.name = event[0].lower() + event[1:]
        #: Its name in `hooks.state`.
        self.key = f"{path}:{frames.snake(self.name)}:{place}"
        self.background = bool(handler.get("async")) and event != "SessionEnd"
        self.order = 0
        self.state: Json = {}
        self.plugin: CodexPlugin | None = None

    @property
    def variables(self) -> dict[str, str]:
        return self.plugin.variables if self.plugin else {}

    @property
    def command(self) -> str:
        command: str = self.handler["command"]
        for name, value in self.variables.items():
            command = command.replace(f"${{{name}}}", value)
        return command

    @property
    def hash(self) -> str:
        group = {"hooks": [self.handler]} | ({} if self.matcher is None else {"matcher": self.matcher})
        identity = {"event_name": frames.snake(self.name), **group}
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        return f"sha256:{hashlib.sha256(jsontext.encode(text)).hexdigest()}"

    @property
    def trust(self) -> str:
        stored = self.state.get("trusted_hash")
        return "untrusted" if stored is None else "trusted" if stored == self.hash else "modified"

    @property
    def enabled(self) -> bool:
        return self.state.get("enabled") is not False

    def listed(self) -> Json:
        """As `hooks/list` shows it."""
        handler = self.handler
        if handler["type"] == "command":
            own = {"handlerType": "command", "command": self.command, "async": self.background}
        else:
            own = {"handlerType": "mcpTool", "server": handler["server"], "tool": handler["tool"]}
        return {
            "key": self.key,
            "eventName": self.name,
            **own,
            "matcher": self.matcher,
            "timeoutSec": handler["timeout"],
            "statusMessage": handler.get("statusMessage"),
            "additionalContextLimit": handler.get("additionalContextLimit"),
            "sourcePath": self.path,
            "source": self.source,
            "pluginId": self.plugin and self.plugin.id,
            "environmentId": None,
            "displayOrder": self.order,
            "enabled": self.enabled,
            "isManaged": False,
            "currentHash": self.hash,
            "trustStatus": self.trust,
        }


class HookDiscovery:
    """Every hook of a configuration, trusted or not, and codex's warnings about them."""

    def __init__(self, process: Process, config: CodexConfig) -> None:
        self._process, self._config = process, config
        self.hooks: list[CodexHook] = []
        self.warnings: list[str] = []
        self._folders: set[str] = set()
        if settings.feature(config, "hooks"):
            for layer in config.layers:
                self._read_layer(layer)
            for plugin in config.plugins:
                self._read_plugin(plugin)
        own = [layer.values.get("hooks", {}) for layer in config.layers if layer.source != "project"]
        for order, hook in enumerate(self.hooks):
            hook.order = order
            for table in own:
                hook.state |= table.get("state", {}).get(hook.key, {})

    def active(self) -> list[CodexHook]:
        """The hooks that run. Each that the real codex would run and the emulator cannot is journalled."""
        found, bypass = [], self._config.bypass_hook_trust
        for hook in self.hooks:
            if hook.enabled and "trusted_content_hash" in hook.state and not bypass:
                self._process.unemulated("setting hooks.state.*.trusted_content_hash", hook.key)
            elif hook.enabled and hook.plugin and "trusted_hash" in hook.state and not bypass:
                self._process.unemulated(PLUGIN_TRUST, hook.key)
            if hook.enabled and (bypass or hook.trust == "trusted"):
                self._process.check_surface(HOOK_EVENTS, [hook.event], hook.path)
                self._process.check_surface(HOOK_HANDLER, {"type": hook.handler["type"]}, hook.path)
                if hook.handler["type"] == "command":
                    found.append(hook)
        return found

    def _read_layer(self, layer: ConfigLayer) -> None:
        folder, from_json = os.path.dirname(layer.hooks_path), {}
        json_path = os.path.join(folder, "hooks.json")
        if folder not in self._folders and os.path.isfile(json_path):
            self._folders.add(folder)
            from_json = self._read_json(json_path)
        tables = {json_path: from_json, layer.hooks_path: layer.values.get("hooks", {})}
        if all(any(map(table.get, EVENTS)) for table in tables.values()):
            both = " and ".join(tables)
            self.warnings.append(f"loading hooks from both {both}; prefer a single representation for this layer")
        for path, table in tables.items():
            self._read_table(table, path, layer.source)

    def _read_plugin(self, plugin: CodexPlugin) -> None:
        for name, path, inline in plugin.hook_sources():
            first = len(self.hooks)
            self._read_table(self._read_json(path, inline), path, "plugin")
            for hook in self.hooks[first:]:
                hook.plugin, hook.key = plugin, f"{plugin.id}:{name}{hook.key.removeprefix(path)}"

    def _read_json(self, path: str, inline: Json | None = None) -> Json:
        """One invalid value, or a byte order mark, switches off every hook of the file."""
        try:
            whole = jsontext.loads(files.read(path).decode()) if inline is None else inline
        except (OSError, ValueError) as error:
            problem: str | None = str(error)
        else:
            problem = first_error(whole, FILE)
            if not problem and (unknown := [key for key in whole if key not in FILE["properties"]]):
                problem = f"unknown field `{unknown[0]}`, expected `description` or `hooks`"
            if not problem:
                return whole.get("hooks") or {}
        self.warnings.append(f"failed to parse hooks config {path}: {problem}")
        return {}

    def _read_table(self, table: Json, path: str, source: str) -> None:
        for event in EVENTS:
            for index, group in enumerate(table.get(event) or ()):
                self._read_group(event, group, path, source, index)

    def _read_group(self, event: str, group: Json, path: str, source: str, index: int) -> None:
        matcher = None if event in WITHOUT_MATCHER else group.get("matcher")
        if matcher and matcher != "*" and (problem := self._pattern_problem(matcher, path)):
            self.warnings.append(f"invalid matcher {jsontext.dumps(matcher)} in {path}: regex parse error:\n{problem}")
            return
        for place, given in enumerate(group.get("hooks", ())):
            given = {key: value for key, value in given.items() if value is not None}
            if why := _why_skipped(event, given, path):
                self.warnings.append(why)
            else:
                handler = self._normalized(event, given, path)
                self.hooks.append(CodexHook(event, matcher, handler, path, source, f"{index}:{place}"))

    def _pattern_problem(self, pattern: str, path: str) -> str | None:
        if DIFFERENT_IN_RUST.search(pattern):
            self._process.unemulated(f"pattern syntax in the hook matcher {pattern}", path)
        if found := NOT_IN_RUST.search(pattern):
            return f"error: `{found[0]}` is not supported"
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            return f"error: {error}"
        return None

    def _normalized(self, event: str, given: Json, path: str) -> Json:
        seconds = max(1, given.get("timeout", 1 if event in BRIEF else 600))
        if event in BRIEF and seconds > 3:
            self.warnings.append(f"clamping {event} hook timeout to 3s in {path}")
            seconds = 3
        handler = {"type": given["type"], "timeout": seconds}
        if given["type"] == "command":
            handler |= {"command": given["command"], "async": given.get("async", False)}
        else:
            handler |= {"server": given["server"], "tool": given["tool"], "input": given.get("input", {})}
        if handler.get("async") and event == "SessionEnd":
            self.warnings.append(f"running async {event} hook synchronously in {path}")
        if "additionalContextLimit" in given and event not in WITH_CONTEXT:
            why = "this event cannot emit additionalContext"
            self.warnings.append(f"ignoring additionalContextLimit for {event} hook in {path}: {why}")
        elif given.get("additionalContextLimit", DEFAULT_CONTEXT_LIMIT) != DEFAULT_CONTEXT_LIMIT:
            handler["additionalContextLimit"] = given["additionalContextLimit"]
        return handler | {key: given[key] for key in ("statusMessage", "onFailure") if key in given}


def _why_skipped(event: str, handler: Json, path: str) -> str | None:
    kind = handler["type"]
    if kind in ("prompt", "agent"):
        return f"skipping {kind} hook in {path}: {kind} hooks are not supported yet"
    if kind == "command" and not handler["command"].strip():
        return f"skipping empty hook command in {path}"
    if handler.get("onFailure") == "block" and (handler.get("async") or event in CANNOT_BLOCK):
        return f"onFailure:block requires a synchronous hook that supports blocking in {path}"
    return None
