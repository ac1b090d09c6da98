"""Writes grok's list of trusted folders."""

import os
import time
import tomllib

from emulators import files, jsontext
from emulators.errors import StateError
from emulators.toolkit.config import read_text


def decide(path: str, folder: str, trusted: bool | None) -> bool:
    """Stores a decision unless there is one, or with None removes it. Returns whether the file has changed."""
    try:
        folders = tomllib.loads(read_text(path) or "").get("folders", {})
        if (folder in folders) != (trusted is None):
            return False
        folders[folder] = {} if trusted is None else {"trusted": trusted, "decided_at": int(time.time())}
        tables = [
            f"[folders.{jsontext.dumps(name)}]\n" + "".join(f"{key} = {jsontext.dumps(one[key])}\n" for key in one)
            for name, one in folders.items()
            if one
        ]
    except (ValueError, TypeError, AttributeError) as error:
        raise StateError(f"{path} is no list of trusted folders: {error}") from None
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.replace(path, jsontext.encode("\n".join(tables)))
    return True
