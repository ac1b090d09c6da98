"""Folder trust. Until the user has trusted a folder, the settings that it brings can restrict but not grant."""

from __future__ import annotations

import os

from emulators.dialects.claude import settings
from emulators.engine.process import Process
from emulators.hints import TYPE_CHECKING
from emulators.toolkit.config import git_root

if TYPE_CHECKING:
    from emulators.dialects.claude.layers import SettingsLayer

GRANTS = ("allow", "additionalDirectories")
GIT_SECONDS = 10


def is_trusted(process: Process, home: str, cwd: str) -> bool:
    return process.trusted or settings.project_record(home, cwd).get("hasTrustDialogAccepted") is True


def withhold_grants(process: Process, layers: list[SettingsLayer], home: str, cwd: str) -> None:
    """In a folder that is not trusted, removes the allow rules and the added folders of its settings, and warns."""
    granting = [layer for layer in layers if any(map(settings.table(layer.values, "permissions").get, GRANTS))]
    if not granting or is_trusted(process, home, cwd):
        return
    granting = [layer for layer in granting if _comes_with_folder(layer)]
    for key in GRANTS:
        removed = [(layer, layer.values["permissions"].pop(key, ())) for layer in granting]
        if count := sum(len(entries) for _, entries in removed):
            names = dict.fromkeys(f".claude/{os.path.basename(layer.where)}" for layer, entries in removed if entries)
            process.wire.error(
                f"Ignoring {count} permissions.{key} {'entry' if count == 1 else 'entries'} from "
                f"{' and '.join(names)}: this workspace has not been trusted. "
                f'Set projects["{settings.project_root(cwd)}"].hasTrustDialogAccepted: true in {home}/.claude.json.\n'
            )


def _comes_with_folder(layer: SettingsLayer) -> bool:
    """Local settings are the user's own, unless git tracks them or a link leads to them."""
    if layer.source != "local":
        return layer.source == "project"
    folder, name = os.path.split(layer.where)
    if os.path.islink(folder) or os.path.islink(layer.where):
        return True
    if not git_root(folder):
        return False
    import subprocess

    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "--", name]
    try:
        listed = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=GIT_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return True
    return bool(listed.stdout)
