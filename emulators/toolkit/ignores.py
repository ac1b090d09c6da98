"""Ignore files, and the files that ripgrep and fd visit under them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from emulators import files
from emulators.toolkit import search
from emulators.toolkit.config import ancestors, listing, read_text

#: The ignore files that a program reads in each folder. An earlier kind overrides a later one, at any depth.
RIPGREP = (".rgignore", ".ignore", ".gitignore", ".git/info/exclude")
FD = (".fdignore", *RIPGREP[1:])


class IgnoreRules:
    """The lines of an ignore file. Paths are relative to its folder, and a folder's ends with a slash."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.lines = [line.rstrip() for line in lines if line.strip() and line[0] != "#"]
        self._last_first = [(line, _glob_of(line)) for line in reversed(self.lines)]

    def match(self, path: str) -> bool | None:
        """Whether the last line that matches the path is one without `!`; None if no line matches."""
        for line, glob in self._last_first:
            is_of_kind = path.endswith("/") or not line.endswith("/")
            if is_of_kind and search.fits(path.removesuffix("/"), glob):
                return line[0] != "!"
        return None

    def covers(self, path: str) -> bool:
        """Whether the path is ignored, or a folder above it."""
        above = os.path.dirname(path.removesuffix("/"))
        return bool(above and self.covers(f"{above}/")) or bool(self.match(path))


#: Ignore files, the strongest first: each one's name, folder and rules.
InForce = list[tuple[str, str, IgnoreRules]]


class FileWalk:
    """The paths under `top`, relative to it and sorted by name. A folder's ends with a slash."""

    def __init__(
        self, top: str, names: Sequence[str] = RIPGREP, *, hidden: bool = True, needs_git: bool = True
    ) -> None:
        """`names` are the ignore files to read. With `needs_git`, git's own count only in a repository."""
        self._top, self._names, self._hidden, self._needs_git = top.rstrip("/"), names, hidden, needs_git

    def files(self, globs: Sequence[str] = (), kinds: Sequence[str] = ()) -> list[str]:
        """What `rg --files` lists. `globs` override ignore files; `kinds` are a file type's. Raises BadPattern."""
        for glob in globs:
            check_glob(glob)

        def regular() -> list[str]:
            paths = ((path, f"{self._top}/{path}") for path in self.paths(globs, kinds))
            return [path for path, whole in paths if os.path.isfile(whole) and not os.path.islink(whole)]

        return search.bounded(regular)

    def paths(self, globs: Sequence[str] = (), kinds: Sequence[str] = ()) -> Iterator[str]:
        """Links and folders too. It has no time limit of its own."""
        in_force: InForce = []
        for folder in reversed(ancestors(self._top or "/")[1:]):
            in_force = self._entered(folder.rstrip("/"), in_force)
        return self._under("", in_force, IgnoreRules(globs), IgnoreRules(kinds))

    def _under(self, folder: str, outer: InForce, globs: IgnoreRules, kinds: IgnoreRules) -> Iterator[str]:
        in_force = self._entered(f"{self._top}/{folder}".removesuffix("/"), outer)
        needs_glob = any(line[0] != "!" for line in globs.lines)
        for name in listing(f"{self._top}/{folder}"):
            whole = f"{self._top}/{folder}{name}"
            slash = "/" * (os.path.isdir(whole) and not os.path.islink(whole))
            path = folder + name + slash
            wanted = globs.match(path)
            if wanted is None:
                verdicts = (rules.match(whole[len(base) + 1 :] + slash) for _, base, rules in in_force)
                ignored = next((verdict for verdict in verdicts if verdict is not None), None)
                is_shown = self._hidden or name[0] != "." or ignored is False
                is_excluded = not slash and (needs_glob or (kinds.lines and not kinds.match(name)))
                wanted = is_shown and not ignored and not is_excluded
            if wanted:
                yield path
                yield from self._under(path, in_force, globs, kinds) if slash else ()

    def _entered(self, folder: str, outer: InForce) -> InForce:
        """The ignore files in force in a folder. A repository's own replace git's from above it."""
        if not self._names:
            return []
        texts = {name: read_text(f"{folder}/{name}") for name in self._names}
        if os.path.exists(f"{folder}/.git") and self._needs_git:
            outer = [one for one in outer if not one[0].startswith(".git")]
            # Never empty, so it also marks the folders below as in a repository.
            texts[self._names[-1]] = f"{_global_rules()}\n{texts[self._names[-1]] or ''}"
        elif self._needs_git and not any(name.startswith(".git") for name, _, _ in outer):
            texts.pop(".gitignore")
        own = [(name, folder, IgnoreRules(text.splitlines())) for name, text in texts.items() if text]
        return sorted(own + outer, key=lambda one: self._names.index(one[0]))


def check_glob(glob: str) -> None:
    """Raises BadPattern if a bracket or brace is left open."""
    rest = re.sub(r"\\.|\[[!^]?+.[^\]]*\]", "", glob)
    if "[" in rest:
        raise search.BadPattern(f"error parsing glob '{glob}': unclosed character class; missing ']'")
    if rest.count("{") > rest.count("}"):
        why = "unclosed alternate group; missing '}' (maybe escape '{' with '[{]'?)"
        raise search.BadPattern(f"error parsing glob '{glob}': {why}")


def _glob_of(line: str) -> str:
    """An ignore file's line as `search.fits` takes it. Beside anything but a slash, `**` is a plain `*`."""
    glob = re.sub(r"(?<=[^/])\*{2,}|\*{2,}(?=[^/])", "*", line.removeprefix("!")).removesuffix("/")
    return f"./{glob.removeprefix('/')}" if "/" in glob else glob


def _global_rules() -> str:
    """The text of git's `core.excludesFile`."""
    config = os.path.join(os.environ.get("XDG_CONFIG_HOME") or files.expand_home("~/.config"), "git")
    settings = "\n".join(read_text(path) or "" for path in (files.expand_home("~/.gitconfig"), f"{config}/config"))
    named = re.search(r'(?im)^\s*excludesfile\s*=\s*"?(.+?)"?\s*$', settings)
    return read_text(files.expand_home(named[1]) if named else f"{config}/ignore") or ""
