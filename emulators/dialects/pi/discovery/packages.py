"""pi's packages: where each one is on this machine, and which of its files it offers. Nothing is ever installed."""

import os
import re

from emulators.dialects.pi.discovery import filters, folders
from emulators.dialects.pi.settings import PiSettings, absolute, lookup, read_json, texts
from emulators.types import Json

KINDS = ("extensions", "skills", "prompts", "themes")
NPM = re.compile(r"npm:\s*(@?[^@]+?)(?:@(.+?))?\s*")
GIT = re.compile(r"(?=git:|(?:https?|ssh)://)(?:git:(?!//)\s*)?(?:\w+://)?(?:[^@/]+@)?([^/:]+)(?::\d+/|[:/])([^@#]+).*")
SHORT_HOSTS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}


class PiPackage:
    """An item of `packages`, or the value of an `--extension`. `base` is the folder of its scope."""

    def __init__(self, item: str | Json, scope: str, base: str) -> None:
        self.source: str = item if isinstance(item, str) else item["source"]
        self.filter = None if isinstance(item, str) else item
        self.scope, self.base = scope, base
        #: Whether it offers only what its filter names. In a project, it then adjusts the user's own package.
        self.adjusts = bool(self.filter and self.filter.get("autoload") is False)
        self.local, self.version = False, ""
        # `identity` is the same for every version of a package.
        if npm := NPM.fullmatch(self.source):
            self.identity, self.version = f"npm/node_modules/{npm[1]}", npm[2] or ""
        elif git := GIT.fullmatch(self.source.strip()):
            self.identity = f"git/{SHORT_HOSTS.get(git[1], git[1])}/{git[2].rstrip('/').removesuffix('.git')}"
        else:
            self.identity, self.local = absolute(self.source.strip(), base), True
        self.root = os.path.join(base, self.identity)

    def problem(self) -> str | None:
        """Returns why the real pi may install it first."""
        if self.local:
            return None
        installed = lookup(read_json(os.path.join(self.root, "package.json")), "version", "")
        is_present = installed if self.identity.startswith("npm") else os.path.isdir(self.root)
        if self.scope == "temporary" or not is_present:
            return "which is not installed"
        return None if _satisfies(installed, self.version) else f"of which {installed} is installed"

    def offers(self) -> dict[str, dict[str, bool]]:
        """Returns its files of each kind, and whether each is on."""
        if not os.path.isdir(self.root):
            return {"extensions": {self.root: True}} if os.path.exists(self.root) else {}
        declared = {kind: folders.manifest(self.root, kind) for kind in KINDS}
        if self.filter is not None:
            return {kind: self._filtered(kind, declared[kind]) for kind in KINDS}
        if any(entries is not None for entries in declared.values()):
            return {kind: dict.fromkeys(self._files(kind, declared[kind] or []), True) for kind in KINDS}
        if self.local and not any(os.path.exists(os.path.join(self.root, kind)) for kind in KINDS):
            return {"extensions": {self.root: True}}
        return {kind: dict.fromkeys(self._files(kind, None), True) for kind in KINDS}

    def patterns(self) -> list[str]:
        return [
            entry for kind in KINDS for entry in texts(self.filter, kind) + (folders.manifest(self.root, kind) or [])
        ]

    def source_info(self) -> Json:
        info = {"source": self.source, "scope": self.scope, "origin": "package", "baseDir": self.root}
        if not os.path.isdir(self.root):
            return info | {"baseDir": os.path.dirname(self.root)}
        name = lookup(read_json(os.path.join(self.root, "package.json")), "pi.changelogPath", "CHANGELOG.md")
        changelog = os.path.normpath(os.path.join(self.root, name))
        return info | {"changelogPath": changelog} if os.path.isfile(changelog) else info

    def _filtered(self, kind: str, declared: list[str] | None) -> dict[str, bool]:
        patterns = texts(self.filter, kind)
        if self.adjusts:
            paths = self._files(kind, declared or None)
            matched = (
                path for one in patterns for path in paths if filters.last_choice(path, [one], self.root) is not None
            )
            return {path: bool(filters.last_choice(path, patterns, self.root)) for path in matched}
        if kind not in (self.filter or {}):
            return dict.fromkeys(self._files(kind, declared), True)
        paths = self._files(kind, declared or None)
        return {path: bool(patterns) and filters.keeps(path, patterns, self.root) for path in paths}

    def _files(self, kind: str, declared: list[str] | None) -> list[str]:
        """Returns the files that the manifest declares, or else those in the folder of their kind."""
        if declared is None:
            return folders.collect(kind, [os.path.join(self.root, kind)])
        overrides = filters.overrides(declared)
        paths = [path for entry in declared if entry not in overrides for path in filters.expand(entry, self.root)]
        return [path for path in folders.collect(kind, paths) if filters.keeps(path, overrides, self.root)]


def listed(settings: PiSettings, scope: str) -> list[PiPackage]:
    items = lookup(settings.by_scope.get(scope), "packages", [])
    valid = (item for item in items if isinstance(item, str) or lookup(item, "source", ""))
    return [PiPackage(item, scope, settings.folders[scope]) for item in valid]


def configured(settings: PiSettings) -> list[PiPackage]:
    """Returns the packages that count. A project's replaces the user's own, unless it only adjusts it."""
    chosen = {package.identity: package for package in listed(settings, "project")}
    packages, seen = list(chosen.values()), set()
    for package in listed(settings, "user"):
        over = chosen.get(package.identity)
        if over and over.adjusts:
            over.root, over.version = package.root, package.version
            packages.append(package)
        elif not over and package.identity not in seen:
            packages.append(package)
        seen.add(package.identity)
    return packages


def _satisfies(installed: str, wanted: str) -> bool:
    """Reads a tag, a whole or partial version, and one after `^`, `~` or `>=`. No other range is sure to hold."""
    if not wanted or wanted == "*" or wanted.isalpha() or wanted.removeprefix("v") == installed:
        return True
    found = re.fullmatch(r"(\^|~|>=|)(\d+(?:\.\d+){0,2})(?:\.[x*])*", wanted)
    if not (found and re.fullmatch(r"\d+\.\d+\.\d+", installed)):
        return False
    have, least = ([int(part) for part in version.split(".")] for version in (installed, found[2]))
    first = next((at for at, part in enumerate(least) if part), len(least))
    fixed = min({"^": first + 1, "~": 2, ">=": 0, "": 3}[found[1]], len(least))
    return have >= least and have[:fixed] == least[:fixed]
