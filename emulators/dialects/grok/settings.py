"""grok's flags and files, as they hold for one working folder."""

import os

from emulators.dialects.grok import surface
from emulators.dialects.grok.spec import STORES
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import Any, Json
from emulators.toolkit.config import ancestors, git_root, json_object, listing, read_text, skill_files, table, texts_of
from emulators.toolkit.flags import Arguments

TRUST_FILE = "trusted_folders.toml"
INSTRUCTIONS = ("AGENTS.md", "Agents.md", "AGENT.md", "CLAUDE.md", "CLAUDE.local.md")
BORROWED = (".claude/settings.json", ".claude/settings.local.json")


class GrokSettings:
    def __init__(self, process: Process, arguments: Arguments, cwd: str) -> None:
        self.process, self.arguments, self.cwd = process, arguments, cwd
        self.home = process.named_home("GROK_HOME")
        self.writable_home = process.home("GROK_HOME", stores=STORES)
        self.git_root = git_root(cwd)
        self.root = self.git_root or cwd
        self.user = read_toml(f"{self.home}/config.toml")
        #: The project's folders, from its root down. grok reads nothing in one that is not trusted.
        self.folders = ancestors(cwd, self.root)[::-1] if self._is_trusted() else []
        #: By path: each config.toml, and each settings file of another CLI that grok reads too.
        self.configs = {f"{self.home}/config.toml": self.user}
        self.configs |= {path: read_toml(path) for path in self.in_project(".grok/config.toml")}
        self.borrowed = {path: read_json(path) for path in self.in_project(*BORROWED)}
        for path, config in self.configs.items():
            process.check_surface(surface.SETTINGS, config, path)
        others = {f"{self.home}/{name}": name for name in surface.HOME_FILES.split()}
        others |= {path: name for name in surface.PROJECT_FILES.split() for path in self.in_project(name)}
        for path in filter(os.path.exists, others):
            process.check_surface(surface.FILES, [others[path]], path)
        home = os.environ.get("HOME", "/")
        for name in (*BORROWED, ".cursor/hooks.json"):
            if os.path.exists(path := os.path.join(home, name)) and not is_accounts_home(home):
                process.unemulated(f"file ~/{name}", path)

    def in_project(self, *names: str) -> list[str]:
        return [path for folder in self.folders for name in names if os.path.exists(path := f"{folder}/{name}")]

    def get(self, section: str, key: str) -> Any:
        """A value of the user's own config."""
        return table(self.user, section).get(key)

    def always_approves(self) -> bool:
        mode = self.arguments.get("--permission-mode") or self.get("ui", "permission_mode")
        by_mode = mode in ("bypassPermissions", "always-approve") if mode else self.get("ui", "yolo") is True
        return "--always-approve" in self.arguments or by_mode

    def servers(self) -> dict[str, Json]:
        found = {name: one for config in self.configs.values() for name, one in table(config, "mcp_servers").items()}
        return {name: one for name, one in found.items() if isinstance(one, dict) and one.get("enabled", True)}

    def hook_files(self) -> dict[str, tuple[str, Json]]:
        """For each file that has hooks: grok's name for it, and its events."""
        scopes = {"global": f"{self.home}/hooks"} | ({"project": f"{self.root}/.grok/hooks"} if self.folders else {})
        found = {f"{self.home}/config.toml": ("user", self.user)}
        for scope, folder in scopes.items():
            for name in (name for name in listing(folder) if name.endswith(".json") and not name.startswith(".")):
                found[f"{folder}/{name}"] = f"{scope}/{name[:-5]}", read_json(f"{folder}/{name}")
        for path in filter(self.borrowed.get, (f"{self.root}/{name}" for name in BORROWED)):
            found[path] = f"project/{os.path.basename(path)[:-5]}", self.borrowed[path]
        return {path: (name, table(file, "hooks")) for path, (name, file) in found.items() if table(file, "hooks")}

    def skills(self) -> dict[str, str]:
        """Each skill's file, by its folder's name."""
        folders = [f"{self.home}/skills", *self.in_project(".claude/skills", ".agents/skills", ".grok/skills")]
        return dict(skill for folder in folders for skill in skill_files(folder))

    def instructions(self) -> list[str]:
        return texts_of((f"{self.home}/AGENTS.md", *self.in_project(*INSTRUCTIONS)))

    def _is_trusted(self) -> bool:
        if "--trust" in self.arguments:
            from emulators.dialects.grok import trust

            trust.decide(f"{self.writable_home}/{TRUST_FILE}", self.root, True)
        ungated = os.environ.get("GROK_FOLDER_TRUST") in ("0", "false") or self.get("folder_trust", "enabled") is False
        if ungated or "--trust" in self.arguments:
            return True
        decisions = table(read_toml(f"{self.home}/{TRUST_FILE}"), "folders")
        found = (table(decisions, folder).get("trusted") for folder in ancestors(self.cwd, self.git_root))
        return next((decision is True for decision in found if decision is not None), self.process.trusted)


def is_accounts_home(folder: str) -> bool:
    """grok reads other CLIs' settings in HOME. The user's own are no part of a test, but those in another HOME are."""
    import pwd

    try:
        return os.path.samefile(folder, pwd.getpwuid(os.getuid()).pw_dir)
    except (KeyError, OSError):
        return True


def read_toml(path: str) -> Json:
    if not (text := read_text(path)):
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(f"Error: Failed to load config: TOML parse error in {path}: {error}") from None


def read_json(path: str) -> Json:
    """grok skips a file that is no JSON object, or that starts with a byte order mark."""
    return json_object(read_text(path, keep_bom=True))
