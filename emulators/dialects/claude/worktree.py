"""`--worktree`: a session in a git work tree of its own, or in the folder that a WorktreeCreate hook makes."""

import os
import re

from emulators.dialects.claude import layers, settings, store, worktree_folders
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.session import ClaudeSession
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.toolkit.flags import Arguments

#: The flags whose paths still start at the folder that claude was started in.
PATH_FLAGS = ("--add-dir", "--agents", "--mcp-config", "--plugin-dir", "--settings")


def enter(process: Process, arguments: Arguments, session_id: str) -> Json:
    """Makes the folder, unless it is there, and moves into it. Returns what the session's file keeps about it."""
    cwd, name = os.getcwd(), arguments.get("--worktree") or worktree_folders.new_name(process)
    given: Json = {}
    for _, _, values in layers.read(arguments, process.named_home("CLAUDE_CONFIG_DIR"), cwd):
        given = settings.merged(given, values) if isinstance(values, dict) else given
    by_hook = settings.table(given, "hooks").get("WorktreeCreate") and _ask_hooks(process, arguments, session_id, name)
    if re.fullmatch(r"#\d+|https?://.*", name) and not by_hook:
        process.unemulated("work tree for a pull request", "--worktree")
    made = by_hook or worktree_folders.add(cwd, name, settings.table(given, "worktree"))
    for flag in PATH_FLAGS:
        if flag in arguments:
            arguments.flags[flag] = [os.path.abspath(it) if os.path.exists(it) else it for it in arguments.all(flag)]
    os.chdir(made["worktreePath"])
    os.environ["PWD"] = os.getcwd()
    return worktree_folders.state(cwd, name, session_id) | made


def _ask_hooks(process: Process, arguments: Arguments, session_id: str, name: str) -> Json | None:
    """The hooks are those of the first folder's settings, which count for nothing afterwards."""
    environment = dict(os.environ)
    app = ClaudeApp(process, arguments)
    path = os.path.join(store.project(app.writable_home(), app.workspace.root), f"{session_id}.jsonl")
    session = ClaudeSession(app, store.ClaudeStore(app, path, session_id))
    made = worktree_folders.by_hook(session.agent, name)
    os.environ.clear()
    os.environ.update(environment)
    return made
