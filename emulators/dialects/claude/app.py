"""The state of a claude process, which the main agent and its subagents share."""

from __future__ import annotations

import os

from emulators.dialects.claude import agent_types, flags, layers, notices, settings, toolset, usage
from emulators.dialects.claude.client import ClaudeClient
from emulators.dialects.claude.rule_syntax import SOURCE_NAMES, PermissionRule
from emulators.dialects.claude.spec import SPEC, STORES
from emulators.dialects.claude.workspace import ClaudeWorkspace
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import TYPE_CHECKING, Callable, Json
from emulators.toolkit.flags import Arguments

if TYPE_CHECKING:
    from emulators.dialects.claude.hooks.running import RunningHook
    from emulators.dialects.claude.hooks.sources import HookTable
    from emulators.dialects.claude.mcp import ClaudeMcpPool
    from emulators.dialects.claude.mcp_client import HookRunner
    from emulators.dialects.claude.skills import Skill


MODES = ("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "plan")


class ClaudeApp:
    def __init__(self, process: Process, arguments: Arguments) -> None:
        os.environ.setdefault("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
        self.process, self.arguments = process, arguments
        self.version: str = process.settings.get("version", SPEC.version)
        #: Where settings are read from. Files are written under `writable_home`.
        self.home = process.named_home("CLAUDE_CONFIG_DIR")
        self.workspace = ClaudeWorkspace()
        self.layers, settings_warning = layers.load(process, arguments, self.home, self.workspace.root)
        if layers.is_verbose(self.layers):
            arguments.flags["--verbose"] = []
        self.client = ClaudeClient(process, arguments)
        if self.client.streams and "--verbose" not in arguments:
            raise Refusal("Error: When using --print, --output-format=stream-json requires --verbose")
        paths = [path for _, path in layers.paths(arguments, self.home, self.workspace.root)]
        self.watch = notices.SettingsWatch(process, paths)
        self.totals, self.turn = usage.Totals(process.ids.now()), usage.TurnRecord(0, "")
        #: The effort that the client has asked for, if any.
        self.effort: str | None = None
        self.settings: Json = {}
        self.rules: dict[str, list[PermissionRule]] = {"allow": [], "deny": [], "ask": []}
        #: The rules that answers have added in this turn. A built-in tool that one denies stays on offer until it ends.
        self.new_rules: list[PermissionRule] = []
        for behavior, flag in (("allow", "--allowedTools"), ("deny", "--disallowedTools")):
            self.add_rules(behavior, flags.tool_list(arguments.all(flag)), "cliArg")
        #: For each event, the hooks of settings, plugins, skills and the main agent; and the client's callbacks.
        self.hooks: HookTable = {}
        self.callbacks: Json = {}
        #: The hooks that no event waits for, and what is called when one of them wakes the model.
        self.background_hooks: list[RunningHook] = []
        self.on_rewake: Callable[[str], object] | None = None
        #: Whether the client stops subagents one by one, so that an interrupt leaves them running.
        self.spares_tasks = False
        #: Skills and custom commands by name; and plugins, and their errors, as `init` lists them.
        self.skills: dict[str, Skill] = {}
        #: The skills with `paths` that no used file has matched yet, by name; and the files of those that one has.
        self.waiting_skills: dict[str, Skill] = {}
        self.woken_skills: set[str] = set()
        self.plugins: list[Json] = []
        #: The plugins' `bin` folders, which commands have at the end of their PATH.
        self.plugin_programs: list[str] = []
        self.plugin_errors: list[Json] = []
        self.plugin_warnings: list[Json] = []
        #: Where plugins have output styles, each with the start of their names.
        self.style_folders: list[tuple[str, str]] = []
        #: The permission modes that the client has set for single MCP servers, by the start of their tools' names.
        self.server_modes: dict[str, str] = {}
        #: The rows about backups of changed files, if the client has asked for those.
        self.backups: list[Json] | None = [] if settings.env_flag("CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING") else None
        for layer in self.layers:
            self.add_settings(layer.values, layer.source, layer.where)
        self.workspace.add(arguments.all("--add-dir"))
        self.agents: Json = {}
        self.define_agents(agent_types.built_in(arguments))
        self.define_agents(agent_types.defined(arguments, self.home, self.workspace.root))
        #: The name of the main agent's definition, if one has been chosen.
        self.agent_name: str | None = None
        #: Whether a call that needs approval is denied at once.
        self.no_prompts = arguments.get("--permission-prompts") == "none"
        self.no_prompts |= layers.is_on(self.layers, "denyInsteadOfPrompting")
        #: "stdio" for the client itself, or the name of an MCP tool.
        self.prompt_tool = None if self.no_prompts else arguments.get("--permission-prompt-tool")
        self.mode, self.mode_before_plan = self._initial_mode(), "default"
        #: Whether the main agent's model has `auto` mode.
        self.has_auto = True
        asked = self.mode == "bypassPermissions" or "--allow-dangerously-skip-permissions" in arguments
        self.may_bypass = asked and not self.is_disabled("bypassPermissions")
        self.mcp: ClaudeMcpPool | None = None
        #: Runs the hooks for what an MCP server asks.
        self.main_agent: HookRunner
        if any(self.rules.values()):
            from emulators.dialects.claude import rule_warnings

            warning = rule_warnings.review(self.rules, toolset.ALL_TOOLS)
            if warning and arguments.get("--output-format") in (None, "text"):
                process.wire.error(warning)
        if settings_warning:
            process.wire.error(settings_warning)
        self._tool_cache: dict[object, list[str]] = {}

    def add_settings(self, layer: Json, source: str, where: str = "") -> None:
        """Merges settings over those in force. `where` is the file or the flag that they come from."""
        self.settings = settings.merged(self.settings, layer)
        permissions = settings.table(layer, "permissions")
        for behavior in self.rules:
            self.add_rules(behavior, settings.texts(permissions.get(behavior)), source, where)
        self.workspace.add(settings.texts(permissions.get("additionalDirectories")), source != "project")
        for name, value in settings.table(layer, "env").items():
            if name and "=" not in name and "\0" not in name + settings.variable_text(value):
                os.environ[name] = settings.variable_text(value)
        notices.check_settings(self.process, layer, where)
        if "hooks" in layer:
            from emulators.dialects.claude.hooks import sources

            sources.remove(self.hooks, where)  # a client may set its hooks anew
            sources.add(self.process, self.hooks, layer["hooks"], sources.HookOrigin(where))

    def replace_layer(self, new: layers.SettingsLayer) -> None:
        """Adds a layer, in place of any other from the same place. Variables and folders that it has added stay."""
        self.layers[:] = [*(layer for layer in self.layers if layer.where != new.where), new]
        layers.keep_managed_rules_only(self.layers, self.arguments)
        for behavior, rules in self.rules.items():
            self.rules[behavior] = [rule for rule in rules if rule.where != new.where]
        for event, hooks in self.hooks.items():
            self.hooks[event] = [hook for hook in hooks if hook.origin.where != new.where]
        self.settings = layers.merged(self.layers[:-1])
        self.add_settings(new.values, new.source, new.where)
        self._tool_cache = {}
        self.no_prompts |= layers.is_on([new], "denyInsteadOfPrompting")

    def add_rules(self, behavior: str, texts: list[str], source: str, where: str = "") -> None:
        if texts:
            rules = self.rules[behavior] + [PermissionRule(text, source, where) for text in texts]
            rules.sort(key=lambda rule: rule.source not in SOURCE_NAMES)  # those of settings come first
            self.rules[behavior] = rules

    def add_turn_rules(self, behavior: str, texts: list[str]) -> None:
        """Adds rules that hold until `end_turn_rules`. A tool that one of them denies stays on offer."""
        self.add_rules(behavior, texts, "command")

    def end_turn_rules(self) -> None:
        self.new_rules = []
        for behavior, rules in self.rules.items():
            self.rules[behavior] = [rule for rule in rules if rule.source != "command"]

    def writable_home(self) -> str:
        return self.process.home("CLAUDE_CONFIG_DIR", stores=STORES)

    def task_folder(self) -> str:
        """Where tasks write their output."""
        top = os.environ.get("CLAUDE_CODE_TMPDIR") or os.environ.get("TMPDIR") or "/tmp"
        project = settings.project_name(self.workspace.root)
        return os.path.join(os.path.realpath(top), f"claude-{os.getuid()}", project, self.client.session_id, "tasks")

    @property
    def has_memory(self) -> bool:
        """Whether claude keeps notes of its own about the project."""
        if settings.env_flag("CLAUDE_CODE_DISABLE_AUTO_MEMORY") or flags.is_minimal(self.arguments):
            return False
        return bool(self.settings.get("autoMemoryEnabled", True))

    @property
    def are_hooks_off(self) -> bool:
        """Whether the settings switch off the user's hooks and status line."""
        return bool(self.settings.get("disableAllHooks") or self.settings.get("allowManagedHooksOnly"))

    def define_agents(self, definitions: Json) -> None:
        agents = self.agents | definitions
        self.agents = {name: agents[name] for name in sorted(agents, key=str.lower)}

    def is_disabled(self, mode: object) -> bool:
        """Whether the settings rule out this permission mode."""
        permissions = settings.table(self.settings, "permissions")
        if mode == "auto":
            return "disableAutoMode" in self.settings or "disableAutoMode" in permissions
        return mode == "bypassPermissions" and "disableBypassPermissionsMode" in permissions

    @property
    def offers_auto(self) -> bool:
        """Whether the user can switch to `auto` mode."""
        return self.has_auto and not self.is_disabled("auto")

    @property
    def is_judged(self) -> bool:
        """Whether a model judges the calls that nothing else decides."""
        return self.has_auto and self.mode in ("auto", "plan")

    def set_mode(self, mode: str) -> None:
        if mode != self.mode:
            self.mode_before_plan = self.mode if mode == "plan" else "default"
            self.mode = mode
            self.client.notify("status", status=None, permissionMode=mode)

    def mcp_pool(self) -> ClaudeMcpPool:
        """Returns the MCP pool, which is made on first use."""
        from emulators.dialects.claude.mcp import ClaudeMcpPool

        self.mcp = self.mcp or ClaudeMcpPool(self.process, self, self.layers, self.version)
        return self.mcp

    def tools(self, model: str, has_schema: bool) -> list[str]:
        """The names of the tools on offer."""
        rules = self.rules
        if self.new_rules:
            rules = rules | {"deny": [rule for rule in rules["deny"] if rule not in self.new_rules]}
        cache = self._tool_cache  # a control request may replace it meanwhile
        key = model, has_schema, *rules["deny"]
        if key not in cache:
            names = toolset.built_in(self.arguments, self.settings, rules, model, bool(self.prompt_tool))
            cache[key] = sorted([*names, *(["StructuredOutput"] if has_schema else [])])
        if not self.mcp:
            return list(cache[key])
        served = [name for name in self.mcp.named_tools() if name != self.prompt_tool]
        own = cache[key] + toolset.not_denied(self.mcp.resource_tools(), self.rules)
        return sorted(own) + sorted(toolset.not_denied(served, self.rules))

    def _initial_mode(self) -> str:
        permissions = settings.table(self.settings, "permissions")
        skip = "bypassPermissions" if "--dangerously-skip-permissions" in self.arguments else None
        wanted = [skip, self.arguments.get("--permission-mode"), permissions.get("defaultMode")]
        if self.is_disabled("bypassPermissions"):
            wanted = [mode for mode in wanted if mode != "bypassPermissions"]
        mode = str(next((mode for mode in wanted if mode in (*MODES, "manual")), "default"))
        return "default" if mode == "manual" or self.is_disabled(mode) else mode
