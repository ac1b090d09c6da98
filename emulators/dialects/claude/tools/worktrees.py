"""The tools EnterWorktree and ExitWorktree, which move a running session into a work tree and back."""

import os

from emulators.dialects.claude import store, worktree_folders
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.settings import project_root, table
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.toolkit import shell


def check(agent: ClaudeAgent, call: Call) -> ToolOutcome | None:
    current = None if agent.depth else agent.app.workspace.worktree
    if call.name == "EnterWorktree":
        return outcomes.invalid("Already in a worktree session.") if current and "path" not in call.input else None
    if not current:
        why = "No-op: there is no active EnterWorktree session to exit."
        return outcomes.invalid(why, file_refusal={"reason": "no_worktree"})
    is_unconfirmed = call.input["action"] == "remove" and not call.input.get("discard_changes")
    return outcomes.invalid(loss) if is_unconfirmed and (loss := worktree_folders.loss(current)) else None


def check_change(agent: ClaudeAgent, path: str) -> ToolOutcome | None:
    """Keeps a session in a work tree from changing a file of the checkout that it came from."""
    made = agent.app.workspace.worktree or {}
    own, shared = made["worktreePath"], project_root(made["originalCwd"])
    if not path.startswith(f"{shared}/") or path.startswith(f"{own}/"):
        return None
    advice = "Edit the worktree copy of this file instead of the shared-checkout path."
    return outcomes.invalid(f"This session is isolated in the worktree {own}. {advice}")


def check_command(agent: ClaudeAgent, command: str) -> ToolOutcome | None:
    """Keeps a session in a work tree from running git in the checkout that it came from."""
    made, folder = agent.app.workspace.worktree or {}, agent.app.workspace.cwd
    own, shared = made["worktreePath"], project_root(made["originalCwd"])
    for words in (simple.words for simple in shell.parse(command).commands):
        if words[:1] == ["cd"] and words[1:]:
            folder = os.path.normpath(os.path.join(folder, words[-1]))
        place = os.path.normpath(os.path.join(folder, *(words[2:3] if words[1:2] == ["-C"] else ())))
        if words[:1] == ["git"] and f"{place}/".startswith(f"{shared}/") and not f"{place}/".startswith(f"{own}/"):
            why = f"this command runs git outside it, in the shared checkout or another worktree ({place})"
            return outcomes.error(f"This session is isolated in the worktree {own}, but {why}. Refusing to run it")
    return None


def enter(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    app, cwd = agent.app, agent.app.workspace.root
    if "path" in call.input or agent.depth:
        app.process.unemulated("EnterWorktree with a path, or in a subagent", "a step without `output`")
        return outcomes.error("agentemu: this use of EnterWorktree is not emulated; give its step an `output`")
    name = call.input.get("name") or worktree_folders.new_name(app.process)
    try:
        made = worktree_folders.by_hook(agent, name) or worktree_folders.add(cwd, name, table(app.settings, "worktree"))
    except Refusal as refusal:
        return outcomes.error(str(refusal).removeprefix(worktree_folders.FAILED))
    _move(agent, made["worktreePath"], worktree_folders.state(cwd, name, agent.session.id) | made)
    parts = [
        ("other", f"Created worktree at {_place(made)}"),
        ("wording", ". The session is now working in the worktree."),
    ]
    return outcomes.in_parts(parts, worktree_folders.paths(made) | {"message": "".join(text for _, text in parts)})


def leave(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    if refusal := check(agent, call):  # a hook has changed the input
        return refusal
    made = agent.app.workspace.worktree or {}
    path, cwd = made["worktreePath"], made["originalCwd"]
    result = worktree_folders.paths(made) | {"action": call.input["action"], "originalCwd": cwd, "restoredCwd": cwd}
    agent.main.store.move(store.project(agent.app.writable_home(), cwd), cwd)  # before a WorktreeRemove hook runs
    if call.input["action"] == "keep":
        worktree_folders.unlock(made)
        text = f"Exited worktree. Your work is preserved at {_place(made)}."
    else:
        changed, commits = worktree_folders.changes(made)
        removed = worktree_folders.remove(agent, made)
        result |= {"removed": removed, "discardedFiles": changed, "discardedCommits": commits}
        lost = worktree_folders.counted({"commit": commits, "uncommitted file": changed})
        text = f"Exited and removed worktree at “{path}”." + (f" Discarded {lost}." if lost else "")
        text = text if removed else f"Exited worktree, but could not remove it: it is kept at “{path}”."
    _move(agent, cwd, None)
    text += f" Session is now back in “{cwd}”."
    return outcomes.success(text, result | {"originalCwdMissing": False, "message": text})


def _move(agent: ClaudeAgent, folder: str, state: Json | None) -> None:
    workspace = agent.app.workspace
    if os.path.isdir(folder):
        os.chdir(folder)
    agent.main.session.cwd = workspace.root = workspace.cwd = folder
    workspace.worktree = state
    agent.main.store.move(store.project(agent.app.writable_home(), folder), folder)
    agent.main.store.add_metadata("relocated", relocatedCwd=folder)
    agent.main.store.add_metadata("worktree-state", worktreeSession=state)


def _place(made: Json) -> str:
    branch = f" on branch “{made['worktreeBranch']}”" if "worktreeBranch" in made else ""
    return f"“{made['worktreePath']}”{branch}"
