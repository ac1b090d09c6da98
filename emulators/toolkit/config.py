"""Finds and reads the files that set a CLI up. It is on the start-up path, so it runs no `git`."""

import os

from emulators import files, jsontext
from emulators.hints import Iterable, Iterator, Json


def read_text(path: str, *, keep_bom: bool = False) -> str | None:
    """None for what is unreadable or no plain file: a pipe would be waited on for ever."""
    bom = "" if keep_bom else "\ufeff"
    try:
        return files.read(path).decode("utf-8", "replace").removeprefix(bom) if os.path.isfile(path) else None
    except OSError:
        return None


def json_object(text: str | None) -> Json:
    """The object that the text holds, or else an empty one."""
    try:
        value = jsontext.loads(text or "{}")
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def texts_of(paths: Iterable[str]) -> list[str]:
    """Those of the files that have any."""
    return [text for path in paths if (text := read_text(path))]


def skill_files(folder: str) -> Iterator[tuple[str, str]]:
    """The name of each subfolder that has a SKILL.md, and that file."""
    paths = ((name, f"{folder}/{name}/SKILL.md") for name in listing(folder))
    return ((name, path) for name, path in paths if os.path.isfile(path))


def listing(folder: str) -> list[str]:
    """The names in a folder, sorted; none if it is missing."""
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def merged(under: Json, over: Json) -> Json:
    """Objects are merged at every depth, and any other value replaces what is under it."""
    both = under | over
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(under.get(key), dict):
            both[key] = merged(under[key], value)
    return both


def table(holder: Json, key: str) -> Json:
    """The object under this key; empty if something else is there."""
    found = holder.get(key)
    return found if isinstance(found, dict) else {}


def ancestors(folder: str, top: str | None = None) -> list[str]:
    """The folder and those above it, up to `top` or else the root."""
    found = [folder]
    while found[-1] != top and (above := os.path.dirname(found[-1])) != found[-1]:
        found.append(above)
    return found


def project_folders(folder: str) -> list[str]:
    """The folder, and those above it in its work tree."""
    return ancestors(folder, git_root(folder) or folder)


def is_inside(path: str, folders: Iterable[str]) -> bool:
    """Whether the path is one of the folders or in one, with all links followed."""
    roots = tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)
    return os.path.join(os.path.realpath(path), "").startswith(roots)


def git_root(folder: str) -> str | None:
    """The top of the work tree that holds the folder."""
    return next(filter(is_git_root, ancestors(folder)), None)


def is_git_root(folder: str) -> bool:
    """An empty `.git`, as a real CLI's sandbox may leave in /tmp, does not count."""
    mark = os.path.join(folder, ".git")
    return os.path.exists(mark) and (os.path.isfile(mark) or os.path.lexists(os.path.join(mark, "HEAD")))


def git_head(top: str) -> tuple[str, str]:
    """A work tree's branch and commit. The one is empty if it is detached, and the other before the first commit."""
    folder = os.path.join(top, ".git")
    if link := _stripped(folder):  # a linked work tree, or a submodule
        folder = os.path.join(top, link.removeprefix("gitdir: "))
    head = _stripped(folder, "HEAD")
    if not head.startswith("ref: "):
        return "", head
    folder, name = os.path.join(folder, _stripped(folder, "commondir")), head.removeprefix("ref: ")
    commit = _stripped(folder, name)
    if not commit:
        commit = f"{_stripped(folder, 'packed-refs')}\n".rpartition(f" {name}\n")[0].rpartition("\n")[2]
    return name.removeprefix("refs/heads/"), commit


def _stripped(*parts: str) -> str:
    return (read_text(os.path.join(*parts)) or "").strip()
