"""The layers of codex's configuration, and which of a project's folders are trusted to add one."""

import os

from emulators.hints import TYPE_CHECKING, Any, Json
from emulators.toolkit.config import ancestors, git_root, is_git_root, read_text

if TYPE_CHECKING:
    from emulators.dialects.codex.plugins import CodexPlugin

#: Where codex says that the overrides of the command line and of a request are.
FLAGS_PATH = "/<session-flags>/config.toml"


class ConfigLayer:
    """One file, or the overrides. `source` is "user", "project" or "sessionFlags"."""

    def __init__(self, source: str, path: str, values: Json) -> None:
        self.source = source
        self.path = path
        self.values = values
        #: For notices.
        self.where = "--config" if source == "sessionFlags" else path
        #: The file that its hooks are from, with `hooks.json` beside it. A linked work tree has the main one's.
        self.hooks_path = path
        #: The keys that were taken out, since a project may not set them.
        self.dropped: list[str] = []


class CodexConfig(dict[str, Any]):
    """The merged settings for one working folder, and where they came from."""

    def __init__(self, values: Json, layers: list[ConfigLayer], trust: "ProjectTrust") -> None:
        super().__init__(values)
        #: From the weakest to the strongest.
        self.layers = layers
        self.trust = trust
        #: Only a flag or a request can ask for this.
        self.bypass_hook_trust = False
        self.skill_roots: list[str] = []
        #: Whether it may define agent roles.
        self.has_roles = False
        self.plugins: list[CodexPlugin] = []

    @property
    def has_hooks(self) -> bool:
        folders = (os.path.dirname(layer.hooks_path) for layer in self.layers if layer.source != "sessionFlags")
        return (
            bool(self.plugins)
            or "hooks" in self
            or any(os.path.exists(os.path.join(folder, "hooks.json")) for folder in folders)
        )

    def instruction_paths(self, home: str, cwd: str) -> tuple[list[str], list[str]]:
        """The user's instruction files, best first, and the best one of each folder from the project's root down."""
        names = ["AGENTS.override.md", "AGENTS.md"]
        own = [path for name in names if os.path.isfile(path := f"{home}/{name}")]
        if self.get("project_doc_max_bytes") == 0 or self.trust.level == "untrusted":
            return own, []
        names += self.get("project_doc_fallback_filenames", ())
        choices = ([os.path.join(at, name) for name in names] for at in ancestors(cwd, self.trust.root)[::-1])
        return own, [path for paths in choices if (path := next(filter(os.path.isfile, paths), ""))]

    @property
    def project_folders(self) -> list[str]:
        """The trusted `.codex` folders, outermost first."""
        return [os.path.dirname(layer.path) for layer in self.layers if layer.source == "project"]


def _has_marker(folder: str, name: str) -> bool:
    return is_git_root(folder) if name == ".git" else os.path.exists(f"{folder}/{name}")


class ProjectTrust:
    """Looks up `projects`. With `assumed`, what has no trust level there is trusted."""

    def __init__(self, config: Json, cwd: str, assumed: bool) -> None:
        self._projects: Json = config.get("projects", {})
        self._default = "trusted" if assumed else None
        markers, above = config.get("project_root_markers", [".git"]), ancestors(cwd)
        self.root = next((at for at in above if any(_has_marker(at, name) for name in markers)), cwd)
        self._repository = main_checkout(cwd)
        #: The key in `projects` that trusting the working folder adds.
        self.key = self._repository or cwd
        #: "trusted", "untrusted" or None. It decides the default sandbox and approval policy.
        self.level = self._level(cwd, self._repository)
        folders = (os.path.join(at, ".codex") for at in reversed(above[: above.index(self.root) + 1]))
        #: Each `.codex` folder from the project's root to the working folder, with its own level.
        self.folders = {
            folder: self._level(os.path.dirname(folder), self.root, self._repository)
            for folder in folders
            if os.path.isdir(folder)
        }

    def warning(self, user_file: str) -> str | None:
        """codex's warning, if any of the folders is not trusted."""
        lines = ["Project-local config, hooks, and exec policies are disabled in the following folders:"]
        for number, folder in enumerate((at for at, level in self.folders.items() if level != "trusted"), 1):
            why = "is marked as untrusted" if self.folders[folder] else f"is not a trusted project in {user_file}"
            lines += [f"    {number}. {folder}", f"       {self.key} {why}."]
        return "\n".join(lines) + "\n" if len(lines) > 1 else None

    def _level(self, *folders: str | None) -> str | None:
        paths = (path for folder in folders if folder for path in (folder, os.path.realpath(folder)))
        levels = (self._projects.get(path, {}).get("trust_level") for path in paths) if self._projects else ()
        return next(filter(None, levels), self._default)


def main_checkout(folder: str) -> str | None:
    """The top of the repository that holds the folder. For a linked work tree, that of the main one."""
    top = git_root(folder)
    link = read_text(os.path.join(top, ".git")) if top else None
    if not (top and link):
        return top
    worktrees = os.path.dirname(os.path.normpath(os.path.join(top, link.removeprefix("gitdir:").strip())))
    return os.path.dirname(os.path.dirname(worktrees)) if os.path.basename(worktrees) == "worktrees" else top
