"""The settings that keep the file tools inside the working folders, in every mode and whatever the rules allow."""

import os

from emulators.dialects.claude import layers
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions.verdicts import PermissionVerdict

#: For the tool whose rules cover a call: its setting, and what that blocks.
BLOCKS = {
    "Read": ("blockReadsOutsideWorkingDirectories", "reads"),
    "Edit": ("blockWritesOutsideWorkingDirectories", "writes"),
}
SETTINGS_FILES = ("/.claude/settings.json", "/.claude/settings.local.json")


def on_path(app: ClaudeApp, tool: str, path: str, found: PermissionVerdict) -> PermissionVerdict:
    """Returns a refusal in place of the verdict that was found, if a setting blocks the path."""
    (setting, access), real, workspace = BLOCKS[tool], os.path.realpath(path), app.workspace
    if (found.behavior == "deny" and found.rule) or not layers.is_on(app.layers, setting):
        return found
    if workspace.contains(path):
        if tool == "Read" or not (real.endswith(SETTINGS_FILES) or any(real == it.where for it in app.layers)):
            return found
        why = f"Writes to Claude Code settings files are blocked while permissions.{setting} is on."
        return PermissionVerdict("deny", "other", f"{path}: {why}", decision_reason=why)
    subject = path if real == path else f"{path} resolves through a symlink to {real}, which"
    why = f"{subject} is outside {', '.join([workspace.root, *workspace.added])}; the permissions.{setting} setting"
    refusal = PermissionVerdict("deny", "other", f"{why} blocks {access} outside the working directories.")
    reason = f"{access.capitalize()} outside the working directories are blocked (permissions.{setting})."
    refusal.details["decision_reason"] = reason
    if tool == "Read":
        refusal.details["decision_reason_code"] = "outside_reads_blocked"
        refusal.meta = {"remedy": {"kind": "outside_reads_blocked", "path": real, "managed": False}}
    if path.startswith(f"{app.home}/"):
        refusal.doubt = f"a file in claude's home under {setting}"
    return refusal


def doubt_command(app: ClaudeApp, found: PermissionVerdict) -> None:
    """The real CLI asks about a command that may read outside. Which those are is not emulated."""
    setting = BLOCKS["Read"][0]
    if found.behavior != "deny" and layers.is_on(app.layers, setting):
        found.doubt = f"a command under {setting}"
