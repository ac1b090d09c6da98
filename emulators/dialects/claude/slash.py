"""The slash commands that claude carries out itself. Any other prompt that starts with a slash goes to the model."""

from __future__ import annotations

import os

from emulators.dialects.claude.base import ClaudeBaseSession
from emulators.dialects.claude.store import ClaudeStore
from emulators.engine.events import Prompt, StopTurn, Usage
from emulators.errors import NotEmulated
from emulators.hints import NoReturn

NOT_EMULATED = (
    *("agents", "autocompact", "color", "config", "context", "cost", "effort", "fast", "mcp", "model"),
    *("output-style", "recap", "reload-plugins", "reload-skills", "rename", "usage"),
)
SUMMARY = "This session is being continued from a previous conversation."


def run(session: ClaudeBaseSession, prompt: Prompt) -> None:
    """Ends the turn if the command needs no model, or marks the prompt as a goal."""
    name, given = _parts(prompt)
    if "--disable-slash-commands" in session.app.arguments:
        return
    if name in NOT_EMULATED:
        raise NotEmulated(f"/{name}")
    if name in ("clear", "reset", "new"):
        _clear(session)
    if name == "compact":
        _compact(session, given)
    if name == "goal" and given in ("", "clear"):
        session.show_init()
        text = "No goal set" if given else "No goal set. Usage: `/goal <condition>`"
        _end(session, name, _print(session, name, given, text))
    if name == "goal":
        prompt.kind = "goal"


def set_goal(session: ClaudeBaseSession, prompt: Prompt) -> str:
    """Returns the prompt as it is stored. The goal counts as met by the turn that follows."""
    name, given = _parts(prompt)
    _print(session, name, given, f"Goal set: {given}")
    tags = {"name": "/goal", "message": "goal", "args": given}
    return f"\n{' ' * 12}".join(f"<command-{tag}>{text}</command-{tag}>" for tag, text in tags.items())


def _parts(prompt: Prompt) -> tuple[str, str]:
    name, given = (*prompt.text[1:].split(maxsplit=1), "", "")[:2]
    return name, given.strip()


def _clear(session: ClaudeBaseSession) -> NoReturn:
    """Ends the conversation, and carries on in a new, empty one."""
    app, ids = session.app, session.ids
    uuid, prompt = ids.uuid4(), (app.turn.opening_uuids or [ids.uuid4()])[-1]
    reset = {"type": "conversation_reset", "trigger": "clear", "new_conversation_id": uuid, "uuid": uuid}
    app.client.emit(reset | {"timestamp": ids.iso(), "user_message_uuid": prompt})
    app.client.notify("background_tasks_changed", tasks=[])
    session.end_conversation("clear")
    session.store.close()
    session.id = app.client.session_id = ids.uuid4()
    session.prompts, app.totals.by_model = 0, {}
    session.store = ClaudeStore(app, f"{os.path.dirname(session.store.path)}/{session.id}.jsonl", session.id)
    session.announce()
    session.run_hooks("SessionStart", "clear", {"source": "clear"})
    session.show_init()
    _end(session, "clear", "")


def _compact(session: ClaudeBaseSession, given: str) -> NoReturn:
    client, totals = session.client, session.app.totals
    session.run_hooks("PreCompact", "manual", {"trigger": "manual", "custom_instructions": given or None})
    client.notify("status", status="compacting")
    if not session.prompts:
        why = "Not enough messages to compact."
        client.notify("status", status=None, compact_result="failed", compact_error=why)
        session.show_init()
        _end(session, "compact", _print(session, "compact", given, why))
    session.run_hooks("SessionStart", "compact", {"source": "compact"})
    client.notify("status", status=None, compact_result="success")
    session.show_init()
    leaf, summary = session.store.leaf, session.ids.uuid4()
    totals.add(session.model, Usage())
    metadata = {
        "trigger": "manual",
        "pre_tokens": totals.context_tokens,
        "post_tokens": len(SUMMARY) // 4,
        "cumulative_dropped_tokens": 0,
        "duration_ms": 0,
        "preserved_segment": {"head_uuid": leaf, "anchor_uuid": summary, "tail_uuid": leaf},
        "preserved_messages": {"anchor_uuid": summary, "uuids": [leaf], "all_uuids": [leaf]},
    }
    client.notify("compact_boundary", compact_metadata=metadata, logical_parent_uuid=leaf)
    frame = {"uuid": summary, "isReplay": False, "isSynthetic": True}
    session.add_user_message(SUMMARY, frame, {"uuid": summary, "isCompactSummary": True})
    frame = {"isReplay": True, "local_command_run": {"command": "compact", "args": given}}
    session.add_user_message("<local-command-stdout>Compacted </local-command-stdout>", frame, {})
    _end(session, "compact", "")


def _print(session: ClaudeBaseSession, name: str, given: str, text: str) -> str:
    frame = {"local_command_source": f"<local-command-stdout>{text}</local-command-stdout>"}
    session.add_synthetic_message(text, frame | {"local_command_run": {"command": name, "args": given}}, None)
    return text


def _end(session: ClaudeBaseSession, name: str, text: str) -> NoReturn:
    session.app.turn.num_turns, session.app.turn.ending = 0, {"result": text, "local_command": name}
    raise StopTurn(f"/{name}")
