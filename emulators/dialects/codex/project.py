"""What codex reads from the folder that it works in. It runs no `git` for it."""

from __future__ import annotations

import os

from emulators.toolkit.config import ancestors, git_head, git_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.types import Json


def git(cwd: str) -> Json | None:
    """The commit and the branch, as a rollout has them. It is empty before the first commit."""
    if (top := git_root(cwd)) is None:
        return None
    branch, commit = git_head(top)
    return {"commit_hash": commit, **({"branch": branch} if branch else {})} if commit else {}


def instructions(home: str, cwd: str) -> list[str]:
    """The `AGENTS.md` files that apply, from the most general on."""
    folders = ancestors(cwd, git_root(cwd) or cwd)[::-1]
    choices = ([os.path.join(at, name) for name in ("AGENTS.override.md", "AGENTS.md")] for at in (home, *folders))
    return [path for paths in choices if (path := next(filter(os.path.isfile, paths), None))]
