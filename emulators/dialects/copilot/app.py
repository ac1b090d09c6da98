"""What a process's conversations share: its flags, its home and its settings."""

import os

from emulators import files, jsontext
from emulators.dialects.copilot import flags
from emulators.dialects.copilot.spec import SPEC, STORES
from emulators.dialects.copilot.store import CopilotStore
from emulators.dialects.copilot.surface import FILES, SETTINGS
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.toolkit.config import ancestors, git_root, read_text
from emulators.toolkit.flags import Arguments


class CopilotOptions:
    """How a conversation is set up: by the flags, or by the request of an SDK's client."""

    def __init__(self) -> None:
        self.model = SPEC.model
        self.effort: str | None = None
        self.system = ""
        self.streaming = True
        self.instructions = True
        self.allow: list[str] = []
        self.deny: list[str] = []
        self.all_tools = self.all_paths = False
        #: The folders that it may use besides the working one.
        self.folders: list[str] = []
        self.available: list[str] | None = None
        self.excluded: list[str] = []
        self.servers: dict[str, Json] = {}
        self.disabled_servers: list[str] = []
        #: The client's own tools, by name.
        self.tools: dict[str, Json] = {}

    def offers(self, tool: str, server: str = "") -> bool:
        source = "mcp" if server else "custom" if tool in self.tools else "builtin"
        names = {tool, server, f"{source}:{tool}", f"{source}:*"}
        return names.isdisjoint(self.excluded) and (self.available is None or not names.isdisjoint(self.available))


class CopilotApp:
    def __init__(self, process: Process, arguments: Arguments, version: str) -> None:
        self.process, self.arguments, self.version = process, arguments, version
        self.home = process.named_home("COPILOT_HOME")
        self.store = CopilotStore(os.path.join(process.home("COPILOT_HOME", stores=STORES), STORES[0]))
        self.settings = self.settings_in(f"{self.home}/config.json") | self.settings_in(f"{self.home}/settings.json")

    def read_object(self, path: str) -> Json:
        """Only the user's own settings may have a byte order mark, or lines that are comments."""
        lenient = path in (f"{self.home}/config.json", f"{self.home}/settings.json")
        lines = (read_text(path, keep_bom=not lenient) or "").split("\n")
        kept = (line for line in lines if not (lenient and line.lstrip().startswith("//")))
        try:
            found = jsontext.loads("".join(kept) or "{}")
        except ValueError:
            found = None
        if not isinstance(found, dict):
            self.process.unemulated("a file that is not a JSON object", path)
        return found if isinstance(found, dict) else {}

    def settings_in(self, path: str) -> Json:
        found = self.read_object(path)
        self.process.check_surface(SETTINGS, list(found), path)
        return found

    def check_files(self, cwd: str) -> None:
        root = git_root(cwd) or cwd
        for name in FILES.gaps(FILES.names.keys()):
            if os.path.exists(path := self.home + name[1:] if name.startswith("~") else f"{root}/{name}"):
                self.process.check_surface(FILES, [name], path)

    def trusts(self, cwd: str) -> bool:
        """Whether a one-shot run loads the project's hooks."""
        variables = ("COPILOT_ALLOW_ALL", "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS")
        if self.process.trusted or "--trust-folder" in self.arguments or "true" in map(os.environ.get, variables):
            return True
        trusted = self.settings.get("trustedFolders")
        return isinstance(trusted, list) and any(folder in trusted for folder in ancestors(cwd))

    def options(self) -> CopilotOptions:
        arguments, options = self.arguments, CopilotOptions()
        chosen = arguments.get("--model") or os.environ.get("COPILOT_MODEL") or self.settings.get("model")
        options.model = str(chosen or SPEC.model)
        options.effort = arguments.get("--reasoning-effort")
        options.streaming = arguments.get("--stream") != "off"
        options.instructions = "--no-custom-instructions" not in arguments
        options.allow, options.deny = self._rules("--allow-tool"), self._rules("--deny-tool")
        everything = "--allow-all" in arguments or "--yolo" in arguments
        by_variable = os.environ.get("COPILOT_ALLOW_ALL", "").strip().lower() in ("true", "1", "yes", "on", "y")
        options.all_tools = everything or by_variable or "--allow-all-tools" in arguments
        options.all_paths = everything or "--allow-all-paths" in arguments
        options.folders = [files.expand_home(folder) for folder in arguments.all("--add-dir")]
        if "--disallow-temp-dir" not in arguments:
            options.folders.append(os.environ.get("TMPDIR") or "/tmp")
        options.available = flags.listed(arguments, "--available-tools") or None
        options.excluded = flags.listed(arguments, "--excluded-tools")
        options.servers = self.servers(*self._added_servers())
        options.disabled_servers = arguments.all("--disable-mcp-server")
        return options

    def servers(self, *configs: Json) -> dict[str, Json]:
        """The user's MCP servers, under those of these configurations."""
        listed = (config.get("mcpServers") for config in (self.read_object(f"{self.home}/mcp-config.json"), *configs))
        found = (pair for servers in listed if isinstance(servers, dict) for pair in servers.items())
        return {name: server for name, server in found if isinstance(server, dict)}

    def _rules(self, flag: str) -> list[str]:
        rules = flags.listed(self.arguments, flag)
        for rule in rules:
            if rule.startswith("(") or ("(" in rule) != rule.endswith(")"):
                raise Refusal(f"Invalid {flag} value. Error: Invalid rule format: {rule}")
            if rule.partition("(")[0] == "url":
                self.process.unemulated("a rule for URLs", flag)
        return rules

    def _added_servers(self) -> list[Json]:
        found = []
        for given in self.arguments.all("--additional-mcp-config"):
            text = read_text(files.expand_home(given[1:])) if given.startswith("@") else given
            if text is None:
                raise Refusal(f"Failed to read MCP config file {given[1:]}")
            try:
                found.append(jsontext.loads(text))
            except ValueError as error:
                raise Refusal(f"Invalid JSON: {error}") from None
            if not isinstance(found[-1], dict) or not isinstance(found[-1].get("mcpServers"), dict):
                raise Refusal("Invalid MCP server configuration in --additional-mcp-config: mcpServers is required")
        return found
