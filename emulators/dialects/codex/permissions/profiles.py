"""The permission profiles of `[permissions]`."""

import os

from emulators import files
from emulators.dialects.codex.permissions import BUILT_IN, PathEntry
from emulators.dialects.codex.permissions.paths import SPECIAL, PathAccess, is_glob
from emulators.dialects.codex.settings import CodexConfigError
from emulators.hints import Json
from emulators.toolkit.config import merged

WORKSPACE = (":workspace_roots", ":project_roots")
#: The built-in profiles that another may extend.
PARENTS: dict[str, Json] = {
    ":read-only": {"filesystem": {":root": "read"}},
    ":workspace": {
        "filesystem": {":root": "read", ":slash_tmp": "write", ":tmpdir": "write", ":workspace_roots": {".": "write"}}
    },
}


class PermissionProfile:
    """The profile of that name. `roots` are the workspace's folders, of which the first is the working folder."""

    def __init__(self, profiles: Json | None, name: str | None, roots: list[str]) -> None:
        if reserved := [key for key in profiles or () if key.startswith(":")]:
            raise CodexConfigError(f"permissions profile `{reserved[0]}` uses a reserved built-in profile prefix")
        if name is None:
            raise CodexConfigError("config defines `[permissions]` profiles but does not set `default_permissions`")
        self.entries: list[PathEntry] = []
        self.warnings: list[str] = []
        self.extends: str | None = None
        self.glob_depth: int | None = None
        if name in BUILT_IN:
            self.sandbox: Json = {"type": BUILT_IN[name], "writableRoots": roots[1:]}
            return
        values, cwd = _inherited(profiles, [name]), roots[0]
        added = (path for path, on in sorted(values.get("workspace_roots", {}).items()) if on)
        self._roots = [*roots, *(os.path.normpath(os.path.join(cwd, files.expand_home(path))) for path in added)]
        filesystem = dict(values.get("filesystem", {}))
        self.extends, self.glob_depth = values.get("extends"), filesystem.pop("glob_scan_max_depth", None)
        if not filesystem:
            self.warnings.append(f"Permissions profile `{name}` does not define any recognized filesystem entries.")
        for base, given in sorted(filesystem.items()):
            for below, access in sorted(given.items()) if isinstance(given, dict) else [(".", given)]:
                self._add(base, below, "deny" if access == "none" else access)
        if self.glob_depth == 0:
            raise CodexConfigError("glob_scan_max_depth must be at least 1")
        self.warnings.sort(key=lambda warning: warning.startswith("Configured"))
        self.entries.sort(key=lambda entry: self._root_number(entry[0]))
        self.sandbox = self._nearest_sandbox(bool(values.get("network", {}).get("enabled")))

    def _add(self, base: str, below: str, access: str) -> None:
        shown = base if below == "." else f"{base}/{below}"
        if access != "deny":
            base, below = _without_glob(base, access), _without_glob(below, access)
        elif "**" in shown and self.glob_depth is None:
            self.warnings.append(f"Filesystem deny-read glob `{shown}` uses `**`.")
        if below != "." and (not below or below[0] == "/" or ".." in below.split("/") or below.startswith("./")):
            why = "must be a descendant path without `.` or `..` components"
            raise CodexConfigError(f"filesystem subpath `{below}` {why}")
        if base in SPECIAL:
            if below != ".":
                raise CodexConfigError(f"filesystem path `{base}` does not support nested entries")
            self.entries.append((base, access))
        elif base.startswith(":") and base not in WORKSPACE:
            nested = "" if below == "." else f" with nested entry `{below}`"
            self.warnings.append(f"Configured filesystem path `{base}`{nested} is not recognized.")
        elif base in WORKSPACE or base.startswith(("/", "~/")) or base == "~":
            folders = self._roots if base in WORKSPACE else [files.expand_home(base)]
            self.entries += [(os.path.normpath(os.path.join(folder, below)), access) for folder in folders]
        else:
            raise CodexConfigError(f"filesystem path `{base}` must be absolute, use `~/...`, or start with `:`")

    def _root_number(self, path: str) -> int:
        return next((number for number, root in enumerate(self._roots) if f"{path}/".startswith(f"{root}/")), 0)

    def _nearest_sandbox(self, network: bool) -> Json:
        """The older kind of policy that the app server shows for the profile."""
        written, cwd = [path for path, access in self.entries if access == "write"], self._roots[0]
        if PathAccess(self.entries).unrestricted:
            return {"type": "dangerFullAccess" if network else "externalSandbox"}
        return {
            "type": "workspaceWrite" if written else "readOnly",
            "writableRoots": [path for path in dict.fromkeys(written) if path != cwd and path not in SPECIAL],
            "networkAccess": network,
            "excludeTmpdirEnvVar": ":tmpdir" not in written,
            "excludeSlashTmp": ":slash_tmp" not in written,
        }


def _inherited(profiles: Json | None, chain: list[str]) -> Json:
    """The last profile of the chain, merged into those that it extends. Each is the parent of the one before."""
    name, child = chain[-1], chain[-2] if len(chain) > 1 else None
    if child and name in PARENTS:
        return PARENTS[name]
    if name in chain[:-1]:
        cycle = " -> ".join(chain[chain.index(name) :])
        raise CodexConfigError(f"permissions profile inheritance cycle detected: {cycle}")
    if profiles and name in profiles:
        parent = profiles[name].get("extends")
        return merged(_inherited(profiles, [*chain, parent]) if parent else {}, profiles[name])
    built_in = name.startswith(":")
    if child:
        problem = "cannot extend unsupported built-in" if built_in else "extends undefined"
        raise CodexConfigError(f"permissions profile `{child}` {problem} profile `{name}`")
    if profiles is None and not built_in:
        raise CodexConfigError("default_permissions requires a `[permissions]` table")
    problem = "unknown built-in" if built_in else "undefined"
    raise CodexConfigError(f"default_permissions refers to {problem} profile `{name}`")


def _without_glob(path: str, access: str) -> str:
    if is_glob(path.removesuffix("/**")):
        advice = f"use an exact path or trailing `/**` for `{access}` subtree access"
        raise CodexConfigError(f"filesystem glob path `{path}` only supports `deny` access; {advice}")
    return path.removesuffix("/**")
