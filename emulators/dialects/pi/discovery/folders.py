"""Which files in a folder are extensions, skills or prompt templates."""

import os
from collections.abc import Iterator

from emulators.dialects.pi.settings import lookup, read_json
from emulators.toolkit.config import listing, read_text

IGNORE_FILES = (".gitignore", ".ignore", ".fdignore")
#: Links may form a circle.
MAX_DEPTH = 12


def collect(kind: str, paths: list[str], deep: bool = True) -> list[str]:
    """Returns each path that is a file, and the resources in each that is a folder. `deep` is for templates."""
    found: list[str] = []
    for path in paths:
        if os.path.isfile(path):
            found.append(path)
        elif kind == "extensions":
            found += _entry_points(path) or _extensions(_Folder(path))
        else:
            found += _skills(_Folder(path), 0) if kind == "skills" else _templates(_Folder(path), deep)
    return found


def shared_skills(path: str) -> list[str]:
    """Returns the skills in an `.agents/skills`, where a loose file counts only below the top."""
    return list(_skills(_Folder(path), 1))


def manifest(folder: str, kind: str) -> list[str] | None:
    """Returns what the folder's `package.json` declares of this kind, or None if it does not."""
    entries = lookup(read_json(os.path.join(folder, "package.json")), "pi", {}).get(kind)
    return entries if isinstance(entries, list) and all(isinstance(entry, str) for entry in entries) else None


class _Folder:
    """A folder that is being searched, with the ignore rules of those that led to it."""

    def __init__(self, path: str, parent: "_Folder | None" = None) -> None:
        self.path = path
        self.depth: int = parent.depth + 1 if parent else 0
        self._prefix: str = f"{parent._prefix}{os.path.basename(path)}/" if parent else ""
        self._rules: list[tuple[str, bool]] = list(parent._rules) if parent else []
        for name in IGNORE_FILES:
            for line in (read_text(os.path.join(path, name)) or "").splitlines():
                if line.strip() and not line.strip().startswith("#"):
                    pattern = line.rstrip().removeprefix("!").removeprefix("/")
                    self._rules.append(((self._prefix + pattern).lower(), not line.startswith("!")))

    def entries(self) -> list[str]:
        names = (name for name in listing(self.path) if name[0] != "." and name != "node_modules")
        return [os.path.join(self.path, name) for name in names if not self._ignores(name)]

    def folders(self) -> list[str]:
        return [path for path in self.entries() if os.path.isdir(path) and self.depth < MAX_DEPTH]

    def _ignores(self, name: str) -> bool:
        for pattern, ignores in reversed(self._rules):
            from emulators.toolkit.search import fits

            if pattern.endswith("/") and not os.path.isdir(os.path.join(self.path, name)):
                continue
            if fits((self._prefix + name).lower(), pattern.rstrip("/")):
                return ignores
        return False


def _entry_points(folder: str) -> list[str]:
    def existing(names: list[str]) -> list[str]:
        return [path for name in names if os.path.exists(path := os.path.normpath(os.path.join(folder, name)))]

    return existing(manifest(folder, "extensions") or []) or existing(["index.ts", "index.js"])[:1]


def _extensions(folder: _Folder) -> Iterator[str]:
    for path in folder.entries():
        yield from [path] if os.path.isfile(path) and path.endswith((".ts", ".js")) else _entry_points(path)


def _skills(folder: _Folder, loose_from: int) -> Iterator[str]:
    """Any other Markdown file is a skill too: in the top folder if `loose_from` is 0, and below it if that is 1."""
    entries, inner = folder.entries(), folder.folders()
    if (own := os.path.join(folder.path, "SKILL.md")) in entries:
        yield own
        return
    for path in entries:
        if path in inner:
            yield from _skills(_Folder(path, folder), loose_from)
        elif path.endswith(".md") and min(folder.depth, 1) == loose_from:
            yield path


def _templates(folder: _Folder, deep: bool) -> Iterator[str]:
    inner = folder.folders()
    for path in folder.entries():
        if path in inner:
            yield from _templates(_Folder(path, folder), deep) if deep else ()
        elif path.endswith(".md"):
            yield path
