"""Finds a project's skills."""

import os

from emulators import files
from emulators.dialects.opencode import settings
from emulators.engine.process import Process
from emulators.hints import Json

BUILT_IN = {
    "name": "customize-opencode",
    "description": "configure opencode",
    "location": "<built-in>",
    "content": "Change opencode's configuration.",
}


def find(config: Json, ancestors: list[str], folders: list[str]) -> list[str]:
    """The skills' files. Those in the user's own home are left out."""
    shared = [] if settings.is_set("OPENCODE_DISABLE_EXTERNAL_SKILLS") else [".claude", ".agents"]
    if settings.is_set("OPENCODE_DISABLE_CLAUDE_CODE") or settings.is_set("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS"):
        shared = shared[1:]
    home = files.expand_home("~")
    tops = filter(None, (os.environ.get("OPENCODE_TEST_HOME"), *(up for up in ancestors if up != home)))
    searched = [os.path.join(top, name, "skills") for top in tops for name in shared]
    searched += [os.path.join(folder, name) for folder in folders for name in ("skill", "skills")]
    named = config.get("skills", {}).get("paths", ())
    searched += [os.path.normpath(os.path.join(ancestors[0], files.expand_home(path))) for path in named]
    if not (searched := list(filter(os.path.isdir, searched))):
        return []
    from emulators.dialects.opencode import documents

    paths = (path for folder in searched for path in documents.walk(folder))
    return list(dict.fromkeys(path for path in paths if os.path.basename(path) == "SKILL.md"))


def read(process: Process, paths: list[str]) -> dict[str, Json]:
    from emulators.dialects.opencode import documents

    found = {BUILT_IN["name"]: BUILT_IN}
    for path in paths:
        fields, text = documents.read(process, path) or ({}, "")
        name, description = fields.get("name"), fields.get("description", "")
        if isinstance(name, str) and isinstance(description, str):
            found[name] = {"name": name, "description": description, "location": path, "content": text}
    return found
