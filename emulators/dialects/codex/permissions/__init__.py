"""A thread's approval policy, sandbox and rules. The package's other modules are loaded when a run meets them."""

from __future__ import annotations

import os

from emulators import files
from emulators.dialects.codex.frames import snake
from emulators.dialects.codex.layers import CodexConfig
from emulators.hints import TYPE_CHECKING, Json

if TYPE_CHECKING:
    from emulators.dialects.codex.permissions.paths import PathAccess
    from emulators.dialects.codex.permissions.rules import CommandRules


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
BUILT_IN = {":read-only": "readOnly", ":workspace": "workspaceWrite", ":danger-full-access": "dangerFullAccess"}
#: What stays read-only at the top of each writable folder.
PROTECTED = (".git", ".agents", ".codex", ".aws")
#: A path, a glob or a special name such as `:root`, and its access: "read", "write" or "deny".
PathEntry = tuple[str, str]


class CodexPermissions:
    """`params` are those of the request that opens the thread. A profile that is not valid raises CodexConfigError."""

    def __init__(self, config: CodexConfig, cwd: str, params: Json) -> None:
        approval = config.get("approval_policy", "untrusted" if config.trust.level == "untrusted" else "on-request")
        self.approval: str | Json = "on-request" if approval == "on-failure" else approval
        self.reviewer = "user"
        self.rules: CommandRules | None = None
        #: As the app server shows it.
        self.sandbox: Json = {}
        #: The active profile and its parent, unless a sandbox mode has been named.
        self.profile: str | None = None
        self.extends: str | None = None
        #: What codex says about the profile.
        self.warnings: list[str] = []
        self.glob_depth: int | None = None
        #: The workspace's folders other than the working folder.
        self.roots: list[str] = [root for root in params.get("runtimeWorkspaceRoots") or () if root != cwd]
        #: The entries of a profile of the user's own. They stand in for those of `sandbox`, but for `_denied`.
        self._own: list[PathEntry] | None = None
        self._denied: list[PathEntry] = []
        mode, profile = _selection(config, params)
        #: Whether the settings or the request name a sandbox or a profile.
        self.chosen = bool(mode or profile)
        if mode:
            self._set_mode(mode, config, cwd)
        elif profile or config.get("permissions"):
            self.set_profile(profile, config, cwd)
        elif config.trust.level is None:
            self.set_profile(":read-only", config, cwd)
        else:
            self._set_mode("workspace-write", config, cwd)
            self.profile = None if "sandbox_workspace_write" in config else ":workspace"

    def set_sandbox(self, given: Json) -> None:
        """What an earlier profile has denied stays denied, as long as there is a sandbox."""
        defaults = KINDS[given["type"]][1]
        self.sandbox = {"type": given["type"]} | {key: given.get(key) or value for key, value in defaults.items()}
        self.mode, self.profile, self.extends, self._own = KINDS[given["type"]][0], None, None, None
        #: Whether codex itself keeps commands in a sandbox.
        self.sandboxed = given["type"] in ("readOnly", "workspaceWrite")
        self._denied = self._denied if self.sandboxed else []

    def set_profile(self, name: str | None, config: Json, cwd: str) -> None:
        if name in BUILT_IN and not config.get("permissions"):
            self.set_sandbox({"type": BUILT_IN[name], "writableRoots": self.roots})
        else:
            from emulators.dialects.codex.permissions.profiles import PermissionProfile

            profile = PermissionProfile(config.get("permissions"), name, [cwd, *self.roots])
            self.set_sandbox(profile.sandbox)
            if name not in BUILT_IN:
                self._own = [entry for entry in profile.entries if entry[1] != "deny"]
                self._denied = self._denied + [entry for entry in profile.entries if entry[1] == "deny"]
                self.sandboxed = True
            self.extends, self.warnings, self.glob_depth = profile.extends, profile.warnings, profile.glob_depth
        self.profile = name

    @property
    def network(self) -> bool:
        return self.sandbox.get("networkAccess", True) in (True, "enabled")

    @property
    def variables(self) -> dict[str, str]:
        """What a command is told of its permissions, even if it runs outside the sandbox."""
        profile = {"CODEX_PERMISSION_PROFILE": self.profile} if self.profile else {}
        return profile | self.network_variables

    @property
    def network_variables(self) -> dict[str, str]:
        """The part of `variables` that a command outside any thread gets too."""
        return {} if self.network else {"CODEX_SANDBOX_NETWORK_DISABLED": "1"}

    @property
    def summary(self) -> str:
        approval = "granular" if isinstance(self.approval, dict) else self.approval
        return f"approval {approval}, " + (f"profile {self.profile}" if self.profile else f"sandbox {self.mode}")

    def may_ask(self, topic: str = "sandbox_approval") -> bool:
        approval = self.approval
        return bool(approval["granular"].get(topic) if isinstance(approval, dict) else approval != "never")

    def entries(self, cwd: str) -> list[PathEntry]:
        """What a sandboxed command may read and write."""
        sandbox, entries = self.sandbox, [(":root", "read")]
        if self._own is not None:
            entries = self._own
        elif sandbox["type"] == "workspaceWrite":
            shared = {":slash_tmp": sandbox["excludeSlashTmp"], ":tmpdir": sandbox["excludeTmpdirEnvVar"]}
            entries += [(root, "write") for root in (cwd, *sandbox["writableRoots"])]
            entries += [(name, "write") for name, excluded in shared.items() if not excluded]
        return entries + self._denied

    def breaking_paths(self, cwd: str) -> list[str]:
        """The paths that keep the real sandbox from starting."""
        entries = self.entries(cwd) if self.sandboxed else []
        nested = self.paths(cwd).denied_twice() if any(access == "deny" for _, access in entries) else []
        return nested + [
            path
            for path, access in entries
            if (access == "write" and os.path.isfile(path))
            or (access == "deny" and os.path.basename(path) in PROTECTED and not os.path.exists(path))
        ]

    def paths(self, cwd: str) -> PathAccess:
        from emulators.dialects.codex.permissions.paths import PathAccess

        return PathAccess(self.entries(cwd) if self.sandboxed else [(":root", "write")], self.glob_depth)

    def _set_mode(self, mode: str, config: CodexConfig, cwd: str) -> None:
        kind = next(kind for kind, (name, _) in KINDS.items() if name == mode)
        own = config.get("sandbox_workspace_write", {}) if kind == "workspaceWrite" else {}
        if own.get("writable_roots"):
            self.roots = [root for root in dict.fromkeys(self.roots + _writable_roots(config, cwd)) if root != cwd]
        fields = {key: own.get(snake(key)) for key in KINDS[kind][1]}
        self.set_sandbox(fields | {"type": kind, "writableRoots": self.roots})


def _selection(config: CodexConfig, params: Json) -> tuple[str | None, str | None]:
    """The sandbox mode or the profile. The strongest layer that names one decides, and in one layer a profile does."""
    request = {"sandbox_mode": params.get("sandbox"), "default_permissions": params.get("permissions")}
    for values in (request, *(layer.values for layer in reversed(config.layers))):
        if profile := values.get("default_permissions"):
            return None, profile
        if mode := values.get("sandbox_mode"):
            return mode, None
    return None, None


def _writable_roots(config: CodexConfig, cwd: str) -> list[str]:
    """A relative path in a file starts from that file's folder."""
    layer = next(
        one for one in config.layers[::-1] if "writable_roots" in one.values.get("sandbox_workspace_write", ())
    )
    base = cwd if layer.source == "sessionFlags" else os.path.dirname(layer.path)
    given = config["sandbox_workspace_write"]["writable_roots"]
    return [os.path.normpath(os.path.join(base, files.expand_home(path))) for path in given]
