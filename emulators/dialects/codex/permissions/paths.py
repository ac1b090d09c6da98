"""Which paths a call may read and write."""

import os

from emulators.dialects.codex.permissions import PROTECTED
from emulators.hints import Iterator
from emulators.toolkit import sandbox, search
from emulators.toolkit.config import ancestors, read_text

SYSTEM = ("/bin", "/sbin", "/usr", "/etc", "/lib", "/lib64", "/nix/store", "/run/current-system/sw", "/proc", "/dev")
#: The names that a profile may use for paths. `:tmpdir` is a variable's value.
SPECIAL = {":root": ("/",), ":minimal": SYSTEM, ":slash_tmp": ("/tmp",), ":tmpdir": ()}
#: Of two entries for one path, the later in this list counts.
STRENGTH = ("read", "write", "deny")


def is_glob(path: str) -> bool:
    return any(char in path for char in "*?[]")


class PathAccess:
    """Made of entries, each a path and its access. The entry for the longest path decides."""

    def __init__(self, entries: list[tuple[str, str]], glob_depth: int | None = None) -> None:
        entries = [entry for entry in entries if "\0" not in entry[0]]
        self._glob_depth = glob_depth
        self._globs = [path for path, access in entries if access == "deny" and is_glob(path)]
        listed = [(path, access) for name, access in entries if name not in self._globs for path in _expanded(name)]
        self._named = _strongest(listed + [(os.path.realpath(path), access) for path, access in listed])
        self.denies = any(access == "deny" for _, access in entries)
        self.unrestricted = self._named.get("/") == "write" and {access for _, access in entries} == {"write"}
        self._roots = [path for path, access in self._named.items() if access == "write" and not self.unrestricted]
        self._named = {os.path.join(root, name): "read" for root in self._roots for name in PROTECTED} | self._named

    def allows_write(self, path: str) -> bool:
        """By the path as it is spelt, which is what decides whether a patch needs approval."""
        return sandbox.access(self._named, path) == "write"

    def enforced(self) -> dict[str, str]:
        """What the sandbox applies: links are followed, and a glob stands for the files that it matches now."""
        linked = [(folder, "read") for root in self._roots if (folder := _git_folder(root))]
        matched = [(path, "deny") for glob in self._globs for path in self._matches(glob)]
        return _strongest(
            [(os.path.realpath(path), access) for path, access in (*self._named.items(), *linked, *matched)]
        )

    def enforced_access(self, path: str) -> str | None:
        return sandbox.access(self.enforced(), os.path.realpath(path))

    def denied_twice(self) -> list[str]:
        """The denied paths that exist in a denied folder, where no folder above them is writable."""
        entries = self.enforced()
        above = {path: set(map(entries.get, ancestors(path)[1:])) for path in entries if entries[path] == "deny"}
        return [path for path in above if above[path] & {"deny", "write"} == {"deny"} and os.path.exists(path)]

    def opened_for(self, paths: list[str]) -> dict[str, str]:
        """What holds for an approved patch: the folder of each of its paths is writable, if that folder exists."""
        folders = {os.path.realpath(os.path.dirname(path)) for path in paths if not self.allows_write(path)}
        entries = _strongest([*self.enforced().items(), *((folder, "write") for folder in folders)])
        return {path: access for path, access in entries.items() if access != "write" or os.path.exists(path)}

    def escalated(self) -> dict[str, str]:
        """What holds outside the sandbox: only what is denied."""
        return {"/": "write"} | {path: access for path, access in self.enforced().items() if access == "deny"}

    def _matches(self, glob: str) -> Iterator[str]:
        top = next(folder for folder in ancestors(glob) if not is_glob(folder))
        pattern = os.path.relpath(glob, top)
        depth = self._glob_depth or (None if "**" in pattern else pattern.count("/") + 1)
        for folder, below, names in os.walk(top):
            if depth and len(ancestors(folder, top)) >= depth:
                below.clear()
            paths = (os.path.join(folder, name) for name in names)
            yield from (path for path in paths if search.fits(os.path.relpath(path, top), f"./{pattern}"))


def _expanded(name: str) -> tuple[str, ...]:
    if name == ":tmpdir" and os.path.isabs(folder := os.environ.get("TMPDIR", "")):
        return (os.path.normpath(folder),)
    return SPECIAL.get(name, (name,))


def _strongest(entries: list[tuple[str, str]]) -> dict[str, str]:
    return dict(sorted(entries, key=lambda entry: STRENGTH.index(entry[1])))


def _git_folder(root: str) -> str | None:
    """Where the `.git` file of a linked work tree or a submodule points."""
    link = read_text(os.path.join(root, ".git")) or ""
    return os.path.join(root, link.removeprefix("gitdir:").strip()) if link.startswith("gitdir:") else None
