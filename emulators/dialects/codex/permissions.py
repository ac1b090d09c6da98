"""A thread's approval policy and sandbox."""

from __future__ import annotations

import os

from emulators.dialects.codex.frames import snake
from emulators.dialects.codex.layers import CodexConfig
from emulators.hints import TYPE_CHECKING, Json

if TYPE_CHECKING:
    from emulators.toolkit.sandbox import Sandbox


#: Each kind of sandbox: its name in settings, and its fields with their defaults.
KINDS: dict[str, tuple[str, Json]] = {
    "readOnly": ("read-only", {"networkAccess": False}),
    "workspaceWrite": (
        "workspace-write",
        {"writableRoots": [], "networkAccess": False, "excludeTmpdirEnvVar": False, "excludeSlashTmp": False},
    ),
    "dangerFullAccess": ("danger-full-access", {}),
    "externalSandbox": ("external-sandbox", {"networkAccess": "restricted"}),
}
#: What stays read-only at the top of each writable folder.
PROTECTED = (".git", ".agents", ".codex", ".aws")


class CodexPermissions:
    def __init__(self, config: CodexConfig, cwd: str) -> None:
        approval = config.get("approval_policy", "untrusted" if config.trust.level == "untrusted" else "on-request")
        self.approval: str | Json = "on-request" if approval == "on-failure" else approval
        self.reviewer = "user"
        #: As the app server shows it.
        self.sandbox: Json = {}
        #: The built-in profile that is in force when nobody has named a sandbox.
        self.profile: str | None = None
        trusted = config.trust.level is not None
        self.set_mode(config.get("sandbox_mode") or ("workspace-write" if trusted else "read-only"), config, cwd)
        if "sandbox_mode" not in config:
            self.profile = ":workspace" if trusted else ":read-only"

    def set_mode(self, mode: str, config: Json, cwd: str) -> None:
        kind = next(kind for kind, (name, _) in KINDS.items() if name == mode)
        own = config.get("sandbox_workspace_write", {}) if kind == "workspaceWrite" else {}
        roots = [os.path.normpath(os.path.join(cwd, path)) for path in own.get("writable_roots", ())]
        self.set_sandbox({key: own.get(snake(key)) for key in KINDS[kind][1]} | {"type": kind, "writableRoots": roots})

    def set_sandbox(self, given: Json) -> None:
        defaults = KINDS[given["type"]][1]
        self.sandbox = {"type": given["type"]} | {key: given.get(key) or value for key, value in defaults.items()}
        self.mode, self.profile = KINDS[given["type"]][0], None
        #: Whether codex itself keeps commands in a sandbox.
        self.sandboxed = given["type"] in ("readOnly", "workspaceWrite")

    def may_ask(self, topic: str = "sandbox_approval") -> bool:
        approval = self.approval
        return bool(approval["granular"].get(topic) if isinstance(approval, dict) else approval != "never")

    def writable(self, cwd: str) -> list[str]:
        sandbox = self.sandbox
        if sandbox["type"] != "workspaceWrite":
            return []
        temporary = [] if sandbox["excludeSlashTmp"] else ["/tmp"]
        temporary += [] if sandbox["excludeTmpdirEnvVar"] else [os.environ.get("TMPDIR", "")]
        return [os.path.realpath(path) for path in (cwd, *sandbox["writableRoots"], *temporary) if path]

    def protected(self, cwd: str) -> list[str]:
        return [os.path.join(folder, name) for folder in self.writable(cwd) for name in PROTECTED]

    def allows_write(self, path: str, cwd: str) -> bool:
        def within(folders: list[str]) -> bool:
            return any(os.path.commonpath([folder, os.path.realpath(path)]) == folder for folder in folders)

        return not self.sandboxed or (within(self.writable(cwd)) and not within(self.protected(cwd)))

    def build_sandbox(self, cwd: str) -> Sandbox:
        from emulators.toolkit.sandbox import Sandbox

        return Sandbox(self.writable(cwd), self.protected(cwd), self.sandbox["networkAccess"])
