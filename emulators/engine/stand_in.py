"""The program behind each name in the script's `commands`."""

import os
import sys

from emulators import files, jsontext
from emulators.engine.matcher import MISSED_STATUS, ScriptMatcher
from emulators.errors import EmulatorError
from emulators.hints import NoReturn
from emulators.state import secrets
from emulators.state.journal import Journal

#: The `cli` of its events.
NAME = "command"


def main(state: str, script: str | None, python: str | None) -> NoReturn:
    words = [os.path.basename(sys.argv[0]), *sys.argv[1:]]
    argv = [os.fsencode(word).decode(errors="surrogateescape") for word in words]
    matcher = ScriptMatcher(Journal(state, NAME), script, python)
    try:
        secrets.follow_driver(state)
        entry = matcher.command(argv)
        why = (
            matcher.error or f"no entry of the script's `commands` answers this call of {argv[0]} (see `agentemu log`)"
        )
    except (EmulatorError, OSError) as error:
        entry, why = None, str(error)
    entry = entry or {"stderr": f"agentemu: {why}\n", "status": MISSED_STATUS}
    try:
        files.write_all(1, jsontext.encode(entry.get("stdout", "")))
        files.write_all(2, jsontext.encode(entry.get("stderr", "")))
    except OSError:
        pass  # its caller need not read it
    os._exit(entry.get("status", 0))
