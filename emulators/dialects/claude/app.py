"""What a claude process was started with and has been told since. Its conversation and subagents share it."""

from __future__ import annotations

import os

from emulators.dialects.claude import flags, models, settings
from emulators.dialects.claude.client import Client
from emulators.dialects.claude.spec import SPEC
from emulators.errors import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.servers import Servers
    from emulators.engine.process import Process
    from emulators.toolkit.flags import Arguments
    from emulators.types import Json

MODES = ("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "plan")
AGENTS: Json = {
    "claude": {},
    "Explore": {"model": "inherit", "disallowedTools": ["Agent", "Edit", "NotebookEdit", "Write"]},
    "general-purpose": {},
    "Plan": {"model": "inherit", "disallowedTools": ["Agent", "Edit", "NotebookEdit", "Write"]},
    "statusline-setup": {"model": "sonnet"},
}
TOOLS = (
    *("Agent", "Bash", "CronCreate", "CronDelete", "CronList", "Edit", "EnterWorktree", "ExitWorktree", "ListAgents"),
    *("Monitor", "NotebookEdit", "Read", "ReportFindings", "ScheduleWakeup", "SendMessage", "Skill", "TaskStop"),
    *("ToolSearch", "WebFetch", "WebSearch", "Workflow", "Write"),
)
#: Offered only when somebody can be asked; when the shell is not, or they are named; and to the older models.
ASKING_TOOLS = ("AskUserQuestion", "EnterPlanMode", "ExitPlanMode")
SEARCH_TOOLS = ("Glob", "Grep")
TASK_TOOLS = ("TaskCreate", "TaskGet", "TaskList", "TaskUpdate")


def switched_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "yes", "on")


def covers(rule: str, tool: str) -> bool:
    """Whether a rule's name stands for this tool. An MCP server's stands for all of its tools."""
    if rule.endswith("*"):
        return tool.startswith(rule[:-1])
    return tool == rule or (rule, tool) == ("Task", "Agent") or (rule[:5] == "mcp__" and tool.startswith(f"{rule}__"))


class App:
    def __init__(self, process: Process, arguments: Arguments) -> None:
        self.arguments = arguments
        self.client = Client(process, arguments)
        self.version: str = process.settings.get("version", SPEC.version)
        self.logged_in = process.logged_in
        self.entrypoint = os.environ.setdefault("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
        self.tells_state = switched_on("CLAUDE_CODE_SDK_READS_SESSION_STATE")
        self.state = "idle"
        #: The effort that the client has asked for, if any.
        self.effort: str | None = None
        self.home = process.home("CLAUDE_CONFIG_DIR")
        self.cwd = os.getcwd()
        #: Where the last shell command left off.
        self.shell_cwd = self.cwd
        self.settings: Json = {}
        self.rules: dict[str, list[str]] = {
            "allow": flags.tool_list(arguments.all("--allowedTools")),
            "deny": flags.tool_list(arguments.all("--disallowedTools")),
            "ask": [],
        }
        #: Where each rule that is no flag's comes from.
        self.rule_sources: dict[str, str] = {}
        #: The files that the model has been shown whole, or has written.
        self.seen: set[str] = set()
        self.directories: list[str] = []
        self.add_directories(arguments.all("--add-dir"))
        #: For each event, the command hooks of the settings; and the client's own callbacks.
        self.hooks: Json = {}
        self.callbacks: Json = {}
        for source, more in settings.load(arguments, self.home, self.cwd, process.wire.error):
            self.adopt(more, source)
        self.agents = AGENTS
        self.define_agents(settings.agent_files(arguments, self.home, self.cwd) | settings.agents(arguments))
        #: "stdio" for the client itself, or the name of an MCP tool.
        self.asker = (
            None if arguments.get("--permission-prompts") == "none" else arguments.get("--permission-prompt-tool")
        )
        self.mode = self._first_mode()
        self.may_bypass = self.mode == "bypassPermissions" or "--allow-dangerously-skip-permissions" in arguments
        self.servers: Servers | None = None
        self._built_in: tuple[object, list[str]] = None, []

    def adopt(self, more: Json, source: str) -> None:
        """Lays more settings over those in force."""
        self.settings = settings.merged(self.settings, more)
        permissions = settings.table(more, "permissions")
        for behavior, rules in self.rules.items():
            added = settings.texts(permissions.get(behavior))
            rules += added
            self.rule_sources |= dict.fromkeys(added, source)
        self.add_directories(settings.texts(permissions.get("additionalDirectories")))
        for name, value in settings.table(more, "env").items():
            if name and "=" not in name and "\0" not in f"{name}{value}":
                os.environ[name] = str(value)
        off = self.settings.get("disableAllHooks") or "--bare" in self.arguments or "--safe-mode" in self.arguments
        self.hooks = {} if off else settings.table(self.settings, "hooks")

    def define_agents(self, more: Json) -> None:
        agents = self.agents | {name: settings.table(more, name) for name in more}
        self.agents = {name: agents[name] for name in sorted(agents, key=str.lower)}

    def add_directories(self, given: list[str]) -> None:
        paths = (os.path.abspath(os.path.expanduser(path)) for path in given)
        self.directories += [path for path in paths if os.path.isdir(path) and path not in self.directories]

    def inside(self, path: str) -> bool:
        """Whether a path, with its links followed, is in a working folder."""
        real = os.path.join(os.path.realpath(path.replace("\0", "")), "")
        return any(real.startswith(os.path.join(os.path.realpath(top), "")) for top in (self.cwd, *self.directories))

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.shell_cwd, os.path.expanduser(path.replace("\0", ""))))

    def tools(self, model: str, shaped: bool) -> list[str]:
        """The tools on offer, by the names that they are called by."""
        key = model, shaped, len(self.rules["deny"])
        if self._built_in[0] != key:
            self._built_in = key, self._offered(model, shaped)
        if self.servers is None:
            return self._built_in[1]
        return self._built_in[1] + sorted(self._allowed([name for name in self.servers.tools() if name != self.asker]))

    def _offered(self, model: str, shaped: bool) -> list[str]:
        chosen = flags.tool_list(self.arguments.all("--tools"))
        names = [*TOOLS, *(ASKING_TOOLS if self.asker else ())]
        if models.traits(model).window < models.NEWEST.window:
            names += TASK_TOOLS
        if "--bare" in self.arguments:
            names = ["Bash", "Edit", "Read"]
        elif "--tools" in self.arguments and "default" not in chosen:
            names = [name for name in (*names, *SEARCH_TOOLS) if any(covers(rule, name) for rule in chosen)]
        elif not self._allowed(["Bash"]) or set(SEARCH_TOOLS) & set(self.rules["allow"]):
            names = [name for name in (*names, *SEARCH_TOOLS) if name != "Monitor" or self._allowed(["Bash"])]
        return sorted(self._allowed(names) + ["StructuredOutput"] * shaped)

    def _allowed(self, names: list[str]) -> list[str]:
        denied = self.rules["deny"]
        return [name for name in names if not any(covers(rule, name) for rule in denied)] if denied else names

    def _first_mode(self) -> str:
        arguments, permissions = self.arguments, settings.table(self.settings, "permissions")
        wanted = [
            "bypassPermissions" if "--dangerously-skip-permissions" in arguments else None,
            arguments.get("--permission-mode"),
            permissions.get("defaultMode"),
        ]
        if permissions.get("disableBypassPermissionsMode") == "disable":
            wanted = [mode for mode in wanted if mode != "bypassPermissions"]
        mode = str(next((mode for mode in wanted if mode in (*MODES, "manual")), "default"))
        if mode == "bypassPermissions" and os.getuid() == 0 and os.environ.get("IS_SANDBOX") != "1":
            raise Refusal(
                "--dangerously-skip-permissions cannot be used with root/sudo privileges for security reasons"
            )
        return "default" if mode == "manual" else mode
