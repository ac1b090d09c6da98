"""The slash commands that claude carries out itself. Any other prompt that starts with a slash goes to the model."""

from __future__ import annotations

from emulators.dialects.claude import opening
from emulators.engine.events import Stop, Usage
from emulators.errors import NotEmulated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from emulators.dialects.claude.session import ClaudeSession
    from emulators.engine.events import Prompt

NOT_EMULATED = (
    *("agents", "autocompact", "color", "config", "context", "cost", "effort", "fast", "mcp", "model"),
    *("output-style", "recap", "reload-plugins", "reload-skills", "rename", "usage"),
)
SUMMARY = "This session is being continued from a previous conversation."


def run(session: ClaudeSession, prompt: Prompt) -> None:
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
        _end(session, name, _print(session, name, given, "No goal set" + ". Usage: `/goal <condition>`" * (not given)))
    if name == "goal":
        prompt.kind = "goal"


def set_goal(session: ClaudeSession, prompt: Prompt) -> str:
    """Returns the prompt as it is stored. The goal counts as met by the turn that follows."""
    name, given = _parts(prompt)
    _print(session, name, given, f"Goal set: {given}")
    tags = {"name": "/goal", "message": "goal", "args": given}
    return f"\n{' ' * 12}".join(f"<command-{tag}>{text}</command-{tag}>" for tag, text in tags.items())


def _parts(prompt: Prompt) -> tuple[str, str]:
    name, given = (*prompt.text[1:].split(maxsplit=1), "", "")[:2]
    return name, given.strip()


def _clear(session: ClaudeSession) -> NoReturn:
    round, id = session.ledger.round, session.ids.uuid4()
    session.emit(
        {
            "type": "conversation_reset",
            "new_conversation_id": id,
            "uuid": id,
            "trigger": "clear",
            "timestamp": session.ids.iso(),
            "user_message_uuid": round.lead or session.ids.uuid4(),
        }
    )
    session.notify("background_tasks_changed", tasks=[])
    opening.start_over(session)
    session.show_init()
    _end(session, "clear", "")


def _compact(session: ClaudeSession, given: str) -> NoReturn:
    session.hook("PreCompact", "manual", trigger="manual", custom_instructions=given or None)
    session.notify("status", status="compacting")
    if not session.prompts:
        why = "Not enough messages to compact."
        session.notify("status", status=None, compact_result="failed", compact_error=why)
        session.show_init()
        _end(session, "compact", _print(session, "compact", given, why))
    session.hook("SessionStart", "compact", source="compact")
    session.notify("status", status=None, compact_result="success")
    session.show_init()
    leaf, size, summary = session.store.leaf, session.ledger.context, session.ids.uuid4()
    session.ledger.add(session.model, Usage())
    kept = {
        "preserved_segment": {"head_uuid": leaf, "anchor_uuid": summary, "tail_uuid": leaf},
        "preserved_messages": {"anchor_uuid": summary, "uuids": [leaf], "all_uuids": [leaf]},
    }
    counts = {"pre_tokens": size, "post_tokens": len(SUMMARY) // 4, "cumulative_dropped_tokens": 0, "duration_ms": 0}
    session.notify(
        "compact_boundary", compact_metadata={"trigger": "manual", **counts, **kept}, logical_parent_uuid=leaf
    )
    session.tell(
        SUMMARY, {"uuid": summary, "isReplay": False, "isSynthetic": True}, {"uuid": summary, "isCompactSummary": True}
    )
    ran = {"isReplay": True, "local_command_run": {"command": "compact", "args": given}}
    session.tell("<local-command-stdout>Compacted </local-command-stdout>", ran, {})
    _end(session, "compact", "")


def _print(session: ClaudeSession, name: str, given: str, text: str) -> str:
    source = f"<local-command-stdout>{text}</local-command-stdout>"
    session.pronounce(
        text, {"local_command_source": source, "local_command_run": {"command": name, "args": given}}, None
    )
    return text


def _end(session: ClaudeSession, name: str, text: str) -> NoReturn:
    round = session.ledger.round
    round.steps, round.ending = 0, {"result": text, "local_command": name}
    raise Stop(f"/{name}")
