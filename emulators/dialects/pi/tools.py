"""pi's built-in tools: their effects, and its words for how they went."""

from __future__ import annotations

import os

from emulators.dialects.pi import frames
from emulators.engine import edits
from emulators.engine.commands import Command, bash
from emulators.engine.events import Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.pi.session import PiSession
    from emulators.engine.events import Call


def execute(session: PiSession, call: Call) -> Outcome:
    try:
        return TOOLS[call.name](session, call)
    except OSError as error:
        return Outcome(f"{error.strerror}, access '{error.filename}'", failed=True, native={"details": {}})


def _bash(session: PiSession, call: Call) -> Outcome:
    session.show_progress(call, {"content": []})
    command = Command([bash(), "-c", call.input["command"]], session.cwd, {"AI_AGENT": "pi"})
    command.finish(
        session.wait,
        on_output=lambda _: session.show_progress(call, {"content": frames.text(command.out.text), "details": {}}),
    )
    output, status = command.out.text, command.status
    native = {"structuredContent": {"output": output, "truncated": False, "exit_code": status, "wall_time_seconds": 0}}
    if status:
        return Outcome(f"{output}\n\nCommand exited with code {status}", failed=True, native=native | {"isError": True})
    return Outcome(output or "(no output)", native=native)


def _read(session: PiSession, call: Call) -> Outcome:
    content = edits.read(os.path.join(session.cwd, call.input["path"]))
    return Outcome(content, native={"structuredContent": content})


def _write(session: PiSession, call: Call) -> Outcome:
    edits.write(os.path.join(session.cwd, call.input["path"]), call.input["content"])
    return Outcome(f"Successfully wrote to {call.input['path']}")


def _edit(session: PiSession, call: Call) -> Outcome:
    given, change = call.input["path"], call.input["edits"][0]
    path = os.path.join(session.cwd, given)
    try:
        before, after = edits.replaced(path, change["oldText"], change["newText"])
    except edits.NoSingleMatch as found:
        what = f"Found {found.count} occurrences of the" if found.count else "Could not find the exact"
        return Outcome(f"{what} text in {given}.", failed=True, native={"details": {}})
    edits.write(path, after)
    details = {"patch": f"--- {given}\n+++ {given}\n{edits.unified(before, after)}"}
    return Outcome(f"Successfully replaced 1 block(s) in {given}.", native={"details": details})


TOOLS: dict[str, Callable[[PiSession, Call], Outcome]] = {"bash": _bash, "read": _read, "write": _write, "edit": _edit}
