"""The state of a claude process, which the main agent and its subagents share."""

from __future__ import annotations

import os

from emulators import files
from emulators.dialects.claude import flags, layers, models, settings, usage
from emulators.dialects.claude.client import ClaudeClient
from emulators.dialects.claude.spec import SPEC, STORES
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import TYPE_CHECKING, Json
from emulators.toolkit.flags import Arguments

if TYPE_CHECKING:
    from emulators.dialects.claude.mcp import ClaudeMcpPool


MODES = ("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "plan")
_READ_ONLY = {"model": "inherit", "disallowedTools": ["Agent", "Edit", "NotebookEdit", "Write"]}
AGENTS: Json = {"claude": {}, "general-purpose": {}, "statusline-setup": {"model": "sonnet"}}
AGENTS |= dict.fromkeys(("Explore", "Plan"), _READ_ONLY)
TOOLS = (
    *("Agent", "Bash", "CronCreate", "CronDelete", "CronList", "Edit", "EnterWorktree", "ExitWorktree", "ListAgents"),
    *("Monitor", "NotebookEdit", "Read", "ReportFindings", "ScheduleWakeup", "SendMessage", "Skill", "TaskStop"),
    *("ToolSearch", "WebFetch", "WebSearch", "Workflow", "Write"),
)
#: Offered only with a permission prompt tool; only without Bash, or when named; and only to the older models.
INTERACTIVE_TOOLS = ("AskUserQuestion", "EnterPlanMode", "ExitPlanMode")
SEARCH_TOOLS = ("Glob", "Grep")
TASK_TOOLS = ("TaskCreate", "TaskGet", "TaskList", "TaskUpdate")


def covers(rule: str, tool: str) -> bool:
    """Whether a rule's name matches this tool. An MCP server's name matches all of its tools."""
    if rule.endswith("*"):
        return tool.startswith(rule[:-1])
    return tool == rule or (rule, tool) == ("Task", "Agent") or (rule[:5] == "mcp__" and tool.startswith(f"{rule}__"))


class ClaudeWorkspace:
    """The folders that the tools work in."""

    def __init__(self) -> None:
        #: The folder that claude was started in, and the one where the last shell command ended.
        self.root = self.cwd = os.getcwd()
        self.added: list[str] = []
        #: The files that the model has read in full, or has written.
        self.known_files: set[str] = set()

    def add(self, folders: list[str]) -> None:
        paths = (os.path.abspath(files.expand_home(path)) for path in folders)
        self.added += [path for path in paths if os.path.isdir(path) and path not in self.added]

    def contains(self, path: str) -> bool:
        real = os.path.join(os.path.realpath(path.replace("\0", "")), "")
        return any(real.startswith(os.path.join(os.path.realpath(top), "")) for top in (self.root, *self.added))

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, files.expand_home(path.replace("\0", ""))))


class ClaudeApp:
    def __init__(self, process: Process, arguments: Arguments) -> None:
        os.environ.setdefault("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
        self.process, self.arguments = process, arguments
        self.client = ClaudeClient(process, arguments)
        self.version: str = process.settings.get("version", SPEC.version)
        #: Where settings are read from. Files are written under `writable_home`.
        self.home = process.named_home("CLAUDE_CONFIG_DIR")
        self.workspace = ClaudeWorkspace()
        self.workspace.add(arguments.all("--add-dir"))
        self.totals, self.turn = usage.Totals(process.ids.now()), usage.TurnRecord(0, "")
        #: The effort that the client has asked for, if any.
        self.effort: str | None = None
        self.settings: Json = {}
        allowed, denied = (flags.tool_list(arguments.all(name)) for name in ("--allowedTools", "--disallowedTools"))
        self.rules: dict[str, list[str]] = {"allow": allowed, "deny": denied, "ask": []}
        #: The source of each rule that comes from settings.
        self.rule_sources: dict[str, str] = {}
        #: For each event, the command hooks of the settings, and the client's callbacks.
        self.hooks: Json = {}
        self.callbacks: Json = {}
        self.layers = layers.load(process, arguments, self.home, self.workspace.root)
        for layer in self.layers:
            self.add_settings(layer.values, layer.source, layer.where)
        self.agents: Json = AGENTS
        self.define_agents(settings.agents(arguments, self.home, self.workspace.root))
        #: "stdio" for the client itself, or the name of an MCP tool.
        self.prompt_tool = arguments.get("--permission-prompt-tool")
        if arguments.get("--permission-prompts") == "none":
            self.prompt_tool = None
        self.mode = self._initial_mode()
        self.may_bypass = self.mode == "bypassPermissions" or "--allow-dangerously-skip-permissions" in arguments
        self.mcp: ClaudeMcpPool | None = None
        self._tool_cache: dict[object, list[str]] = {}

    def add_settings(self, layer: Json, source: str, where: str = "") -> None:
        """Merges settings over those in force. `where` is the file or the flag that they come from."""
        self.settings = settings.merged(self.settings, layer)
        permissions = settings.table(layer, "permissions")
        for behavior, rules in self.rules.items():
            added = settings.texts(permissions.get(behavior))
            rules += added
            self.rule_sources |= dict.fromkeys(added, source)
        self.workspace.add(settings.texts(permissions.get("additionalDirectories")))
        for name, value in settings.table(layer, "env").items():
            if name and "=" not in name and "\0" not in name + settings.variable_text(value):
                os.environ[name] = settings.variable_text(value)
        off = self.settings.get("disableAllHooks") or "--bare" in self.arguments or "--safe-mode" in self.arguments
        self.hooks = {} if off else settings.table(self.settings, "hooks")

    def writable_home(self) -> str:
        return self.process.home("CLAUDE_CONFIG_DIR", stores=STORES)

    def define_agents(self, definitions: Json) -> None:
        agents = self.agents | {name: settings.table(definitions, name) for name in definitions}
        self.agents = {name: agents[name] for name in sorted(agents, key=str.lower)}

    def set_mode(self, mode: str) -> None:
        if mode != self.mode:
            self.mode = mode
            self.client.notify("status", status=None, permissionMode=mode)

    def mcp_pool(self) -> ClaudeMcpPool:
        """Returns the MCP pool, which is made on first use."""
        from emulators.dialects.claude.mcp import ClaudeMcpPool

        self.mcp = self.mcp or ClaudeMcpPool(self.client, self.workspace.root, self.version)
        return self.mcp

    def tools(self, model: str, has_schema: bool) -> list[str]:
        """The names of the tools on offer."""
        key = model, has_schema, len(self.rules["deny"])
        if key not in self._tool_cache:
            structured = ["StructuredOutput"] if has_schema else []
            self._tool_cache[key] = sorted(self._not_denied(self._built_in_tools(model)) + structured)
        served = [name for name in self.mcp.named_tools() if name != self.prompt_tool] if self.mcp else []
        return self._tool_cache[key] + sorted(self._not_denied(served))

    def _built_in_tools(self, model: str) -> list[str]:
        chosen = flags.tool_list(self.arguments.all("--tools"))
        names = [*TOOLS, *(INTERACTIVE_TOOLS if self.prompt_tool else ())]
        if models.traits(model).window < models.NEWEST.window:
            names += TASK_TOOLS
        if "--bare" in self.arguments:
            return ["Bash", "Edit", "Read"]
        if "--tools" in self.arguments and "default" not in chosen:
            return [name for name in (*names, *SEARCH_TOOLS) if any(covers(rule, name) for rule in chosen)]
        if not self._not_denied(["Bash"]):
            return [name for name in (*names, *SEARCH_TOOLS) if name != "Monitor"]
        return [*names, *SEARCH_TOOLS] if set(SEARCH_TOOLS) & set(self.rules["allow"]) else names

    def _not_denied(self, names: list[str]) -> list[str]:
        return [name for name in names if not any(covers(rule, name) for rule in self.rules["deny"])]

    def _initial_mode(self) -> str:
        permissions = settings.table(self.settings, "permissions")
        skip = "bypassPermissions" if "--dangerously-skip-permissions" in self.arguments else None
        wanted = [skip, self.arguments.get("--permission-mode"), permissions.get("defaultMode")]
        if permissions.get("disableBypassPermissionsMode") == "disable":
            wanted = [mode for mode in wanted if mode != "bypassPermissions"]
        mode = str(next((mode for mode in wanted if mode in (*MODES, "manual")), "default"))
        if mode == "bypassPermissions" and os.getuid() == 0 and os.environ.get("IS_SANDBOX") != "1":
            why = "cannot be used with root/sudo privileges for security reasons"
            raise Refusal(f"--dangerously-skip-permissions {why}")
        return "default" if mode == "manual" else mode
