"""`--worktree`: a session in a git work tree of its own, or in the folder that a WorktreeCreate hook makes."""

import contextlib
import os
import re
import shutil

from emulators.dialects.claude import layers, settings, store
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.session import ClaudeSession
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.runtime import waiting
from emulators.toolkit.commands import Command
from emulators.toolkit.config import git_head, git_root
from emulators.toolkit.flags import Arguments

MAX_NAME_LENGTH = 64
FAILED = "Error creating worktree: "
#: The flags whose paths still start at the folder that claude was started in.
PATH_FLAGS = ("--add-dir", "--agents", "--mcp-config", "--plugin-dir", "--settings")


def enter(process: Process, arguments: Arguments, session_id: str) -> Json:
    """Makes the folder, unless it is there, and moves into it. Returns what the session's file keeps about it."""
    cwd, name = os.getcwd(), arguments.get("--worktree") or f"new-work-{process.ids.hex(6)}"
    given: Json = {}
    for _, _, values in layers.read(arguments, process.named_home("CLAUDE_CONFIG_DIR"), cwd):
        given = settings.merged(given, values) if isinstance(values, dict) else given
    by_hook = settings.table(given, "hooks").get("WorktreeCreate") and _ask_hooks(process, arguments, session_id, name)
    if re.fullmatch(r"#\d+|https?://.*", name) and not by_hook:
        process.unemulated("work tree for a pull request", "--worktree")
    made = by_hook or _add(cwd, name, settings.table(given, "worktree"))
    for flag in PATH_FLAGS:
        if flag in arguments:
            arguments.flags[flag] = [os.path.abspath(it) if os.path.exists(it) else it for it in arguments.all(flag)]
    os.chdir(made["worktreePath"])
    os.environ["PWD"] = os.getcwd()
    return {"originalCwd": cwd, "preEnterOriginalCwd": cwd, "worktreeName": name, "sessionId": session_id, **made}


def _ask_hooks(process: Process, arguments: Arguments, session_id: str, name: str) -> Json | None:
    """The hooks are those of the first folder's settings, which count for nothing afterwards."""
    environment = dict(os.environ)
    app = ClaudeApp(process, arguments)
    path = os.path.join(store.project(app.writable_home(), app.workspace.root), f"{session_id}.jsonl")
    session = ClaudeSession(app, store.ClaudeStore(app, path, session_id))
    hooks = session.agent.run_hooks("WorktreeCreate", None, {"name": name})
    os.environ.clear()
    os.environ.update(environment)
    if hooks is None:
        return None
    if not (printed := hooks.specific.get("worktreePath") or "".join(hooks.printed).strip().rpartition("\n")[2]):
        why = "; ".join(hooks.failures) or "hook succeeded but returned no worktree path"
        raise Refusal(f"{FAILED}WorktreeCreate hook failed: {why}")
    if not os.path.isdir(folder := app.workspace.absolute(printed.strip())):
        raise Refusal(f"Error: worktree directory {folder} does not exist or is not a directory.")
    return {"worktreePath": folder, "hookBased": True, "madeAt": folder}


def _add(cwd: str, name: str, options: Json) -> Json:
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
