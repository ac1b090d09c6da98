"""Makes a script that the emulators can find out of a test's mapping."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from emulators import files
from emulators.script import compiler, source
from emulators.script.functions import Function
from emulators.script.plan import Plan

ORIGIN = "the script"


def write(script: Mapping[str, Any], state: str, folder: str, live: dict[str, Function]) -> str:
    """Writes the script and its plan into the state, and returns its path. Its functions are added to `live`.

    The files that it names are found in `folder`.
    """
    script = dict(script)
    if isinstance(script.get("turns"), list | tuple):
        script["turns"] = [_portable(entry, folder, live) for entry in script["turns"]]
    if "default" in script:
        script["default"] = _portable(script["default"], folder, live)
    data, plan = compiler.compile_value(script, folder=folder, origin=ORIGIN)
    # The emulators find a plan by the digest of its script, so one from another folder must differ.
    content = json.dumps({**data, "x-folder": folder}).encode()
    inlined = {os.path.join(folder, name): digest for name, digest in plan["files"].items()}
    path = os.path.join(state, "script.json")
    source.pin(Plan(plan | {"digest": files.digest(content), "files": inlined}, path), state)
    files.replace(path, content)
    return path


def _portable(entry: object, folder: str, live: dict[str, Function]) -> object:
    """The entry with a `call` that means the same in any process."""
    if not isinstance(entry, Mapping):
        return entry
    call = entry.get("call")
    if callable(call):
        return {**entry, "call": f"{compiler.LIVE}:{_registered(call, live)}"}
    if isinstance(call, str) and compiler.CALL.fullmatch(call):
        return {**entry, "call": os.path.join(folder, call)}
    return entry


def _registered(function: Function, live: dict[str, Function]) -> str:
    name = stem = re.sub(r"\W", "", getattr(function, "__name__", type(function).__name__))
    count = 1
    while live.setdefault(name, function) != function:
        count += 1
        name = f"{stem}.{count}"
    return name
