"""The folder that `agentemu.workspace` makes."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from emulators.errors import EmulatorError
from emulators.state.discovery import PATH_FOLDER

#: Kept in the repository, so that a step's own `git commit` works on any machine.
GIT_SETTINGS = {"user.name": "agentemu", "user.email": "agentemu@example.com", "commit.gpgsign": "false"}


def fill(folder: Path, files: Mapping[str, str | bytes], *, git: bool) -> None:
    """A text that starts with `#!` is made executable."""
    for name, content in files.items():
        if not isinstance(content, str | bytes):
            raise TypeError(f"the content of {name} must be text or bytes, not {type(content).__name__}")
        if folder not in (path := (folder / name).resolve()).parents:
            raise ValueError(f"{name} is not inside the workspace")
        data = content.encode() if isinstance(content, str) else content
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        if data.startswith(b"#!"):
            path.chmod(0o755)
    if git:
        _git(folder, "init", "--initial-branch=main", "--template=")
        for key, value in GIT_SETTINGS.items():
            _git(folder, "config", key, value)
        _git(folder, "add", "--all", "--force")
        _git(folder, "commit", "--allow-empty", "--message=Start")


def _git(folder: Path, *arguments: str) -> None:
    """Runs the real git, even if the script stands in for it, and without the user's settings and hooks."""
    path = os.pathsep.join(place for place in os.get_exec_path() if PATH_FOLDER not in place)
    if not (program := shutil.which("git", path=path)):
        raise EmulatorError("a workspace needs git on PATH, or git=False")
    env = {"PATH": path, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
    done = subprocess.run([program, *arguments], cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        raise EmulatorError(f"`git {arguments[0]}` failed in {folder}: {done.stderr.strip()}")
