"""What codex reads from the folder that it works in. It runs no `git` for it."""

from __future__ import annotations

import os

from emulators import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.types import Json


def root(cwd: str) -> str | None:
    """The top of the git repository."""
    while not os.path.exists(os.path.join(cwd, ".git")):
        cwd, name = os.path.split(cwd)
        if not name:
            return None
    return cwd


def git(cwd: str) -> Json | None:
    """The commit and the branch, as a rollout has them. It is empty before the first commit."""
    if (top := root(cwd)) is None:
        return None
    folder = os.path.join(top, ".git")
    if link := _text(folder):  # a linked work tree
        folder = os.path.join(top, link.removeprefix("gitdir: "))
    head = _text(folder, "HEAD")
    if not head.startswith("ref: "):
        return {"commit_hash": head} if head else {}
    folder, name = os.path.join(folder, _text(folder, "commondir")), head.removeprefix("ref: ")
    commit = _text(folder, name) or f"{_text(folder, 'packed-refs')}\n".rpartition(f" {name}\n")[0].rpartition("\n")[2]
    return {"commit_hash": commit, "branch": name.removeprefix("refs/heads/")} if commit else {}


def instructions(home: str, cwd: str) -> list[str]:
    """The `AGENTS.md` files that apply, from the most general on."""
    top, folders = root(cwd) or cwd, [cwd]
    while folders[0] != top:
        folders.insert(0, os.path.dirname(folders[0]))
    choices = ([os.path.join(at, name) for name in ("AGENTS.override.md", "AGENTS.md")] for at in (home, *folders))
    return [path for paths in choices if (path := next(filter(os.path.isfile, paths), None))]


def _text(*parts: str) -> str:
    try:
        return files.read(os.path.join(*parts)).decode("utf-8", "replace").strip()
    except (OSError, ValueError):
        return ""
