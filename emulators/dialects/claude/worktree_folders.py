"""Makes and removes a session's own folder: a git work tree, or what the user's hooks make."""

import contextlib
import os
import re
import shutil

from emulators.dialects.claude import settings
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.workspace import ClaudeWorkspace
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.runtime import waiting
from emulators.toolkit.commands import Command
from emulators.toolkit.config import git_head, git_root

MAX_NAME_LENGTH = 64
FAILED = "Error creating worktree: "


def new_name(process: Process) -> str:
    return f"new-work-{process.ids.hex(6)}"


def state(cwd: str, name: str, session_id: str) -> Json:
    """What a session's file keeps about its folder, besides what `add` or `by_hook` returns."""
    return {"originalCwd": cwd, "preEnterOriginalCwd": cwd, "worktreeName": name, "sessionId": session_id}


def by_hook(agent: ClaudeAgent, name: str) -> Json | None:
    """None if there is no WorktreeCreate hook."""
    hooks = agent.run_hooks("WorktreeCreate", None, {"name": name})
    if hooks is None:
        return None
    if not (printed := hooks.specific.get("worktreePath") or "".join(hooks.printed).strip().rpartition("\n")[2]):
        why = "; ".join(hooks.failures) or "hook succeeded but returned no worktree path"
        raise Refusal(f"{FAILED}WorktreeCreate hook failed: {why}")
    if not os.path.isdir(folder := agent.app.workspace.absolute(printed.strip())):
        raise Refusal(f"Error: worktree directory {folder} does not exist or is not a directory.")
    return {"worktreePath": folder, "hookBased": True, "madeAt": folder}


def add(cwd: str, name: str, options: Json) -> Json:
    if not (top := git_root(cwd)):
        raise Refusal(f"Error: Can only use --worktree in a git repository, but {cwd} is not a git repository.")
    _check_name(name)
    root, flat = settings.project_root(cwd), name.replace("/", "+")
    path, branch = f"{root}/.claude/worktrees/{flat}", f"worktree-{flat}"
    if not os.path.exists(f"{path}/.git"):
        bases = [] if options.get("baseRef") == "head" else ["origin/HEAD", "origin/main", "origin/master"]
        commits = (_git(top, "rev-parse", "-q", "--verify", base).out.text.strip() for base in (*bases, "HEAD"))
        if not (commit := next(filter(None, commits), None)):
            raise Refusal(f'{FAILED}Failed to resolve base branch "HEAD": git rev-parse returned no commit for HEAD')
        if (added := _git(root, "worktree", "add", "--no-track", "-B", branch, path, commit)).status:
            raise Refusal(f"{FAILED}Failed to create worktree: {added.err.text.strip()}")
        _bring_files(root, path, settings.texts(options.get("symlinkDirectories")))
    _git(root, "worktree", "lock", "--reason", f"claude session {name} (pid {os.getpid()})", path)
    origin = {"originalBranch": git_head(top)[0] or "HEAD", "originalHeadCommit": git_head(path)[1]}
    return {"worktreePath": path, "worktreeBranch": branch, **origin}


def for_subagent(parent: ClaudeAgent, id: str) -> ClaudeWorkspace:
    """A workspace in a new folder. Raises Refusal."""
    outer, name, workspace = parent.app.workspace, f"agent-{id}", ClaudeWorkspace()
    made = by_hook(parent, name) or add(outer.root, name, settings.table(parent.app.settings, "worktree"))
    workspace.root = workspace.cwd = made["worktreePath"]
    workspace.added, workspace.worktree = outer.added, state(outer.root, name, parent.main.session.id) | made
    return workspace


def remove_if_unchanged(agent: ClaudeAgent) -> Json:
    """At a subagent's end. Returns the path and the branch of a folder that stays."""
    made = agent.app.workspace.worktree or {}
    if not loss(made) and remove(agent, made):
        return {}
    unlock(made)
    return paths(made)


def paths(made: Json) -> Json:
    return {key: made[key] for key in ("worktreePath", "worktreeBranch") if key in made}


def changes(made: Json) -> tuple[int, int]:
    """How many files are uncommitted, and how many commits are new."""
    if made.get("hookBased"):
        return 0, 0
    asked = (("status", "--porcelain"), ("rev-list", f"{made.get('originalHeadCommit')}..HEAD"))
    changed, commits = (len(_git(made["worktreePath"], *words).out.text.splitlines()) for words in asked)
    return changed, commits


def counted(counts: dict[str, int]) -> str:
    return " and ".join(f"{count} {name}{'s' * (count > 1)}" for name, count in counts.items() if count)


def loss(made: Json) -> str | None:
    """The warning about what a removal would discard, if anything."""
    if made.get("hookBased"):
        return f"Could not verify worktree state at “{made['worktreePath']}”."
    changed, commits = changes(made)
    lost = counted({"uncommitted file": changed, "commit": commits})
    lost += f" on {made.get('worktreeBranch')}" if commits else ""
    return f"Worktree has {lost}. Removing will discard this work permanently." if lost else None


def unlock(made: Json) -> None:
    if not made.get("hookBased"):
        _git(made["originalCwd"], "worktree", "unlock", made["worktreePath"])


def remove(agent: ClaudeAgent, made: Json) -> bool:
    if made.get("hookBased"):
        hooks = agent.run_hooks("WorktreeRemove", None, {"worktree_path": made["worktreePath"]})
        return hooks is not None and not hooks.failures
    unlock(made)
    if _git(made["originalCwd"], "worktree", "remove", "--force", made["worktreePath"]).status:
        return False
    _git(made["originalCwd"], "branch", "-D", str(made.get("worktreeBranch")))
    return True


def _check_name(name: str) -> None:
    invalid, parts = f'{FAILED}Invalid worktree name "{name}": ', name.split("/")
    if len(name) > MAX_NAME_LENGTH:
        raise Refusal(f"{FAILED}Invalid worktree name: must be {MAX_NAME_LENGTH} characters or fewer (got {len(name)})")
    if "." in parts or ".." in parts:
        raise Refusal(f'{invalid}must not contain "." or ".." path segments')
    if not all(re.fullmatch(r"[\w.-]+", part, re.ASCII) for part in parts):
        allowed = "letters, digits, dots, underscores, and dashes"
        raise Refusal(f'{invalid}each "/"-separated segment must be non-empty and contain only {allowed}')


def _bring_files(root: str, path: str, linked: list[str]) -> None:
    """Links the folders that the settings name, and copies the ignored files that `.worktreeinclude` names."""
    for name in linked:
        if not os.path.isabs(name) and ".." not in name.split("/") and os.path.isdir(f"{root}/{name}"):
            with contextlib.suppress(OSError):
                os.symlink(f"{root}/{name}", f"{path}/{name}")
    if not os.path.isfile(f"{root}/.worktreeinclude"):
        return
    ignored, named = (
        set(_git(root, "ls-files", "-z", "--others", "--ignored", rule).out.text.split("\0"))
        for rule in ("--exclude-standard", "--exclude-from=.worktreeinclude")
    )
    for name in ignored & named - {""}:
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(f"{path}/{name}"), exist_ok=True)
            shutil.copy(f"{root}/{name}", f"{path}/{name}")


def _git(folder: str, *words: str) -> Command:
    return Command(["git", *words], folder, merge=False).finish(waiting.wait)
