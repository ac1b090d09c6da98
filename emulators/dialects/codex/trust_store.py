"""Saves a project's trust in `config.toml`."""

import fcntl
import os
import tomllib

from emulators import files, jsontext


def save_trust(path: str, root: str) -> None:
    """Adds the table under a lock, and only if the file still parses: a duplicate table would break every reader."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    lock = os.open(os.path.dirname(path), os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        text = files.read(path).decode() if os.path.exists(path) else ""
        text += f'\n[projects.{jsontext.dumps(root)}]\ntrust_level = "trusted"\n'
        tomllib.loads(text)
        files.replace(path, text.encode())
    finally:
        os.close(lock)
