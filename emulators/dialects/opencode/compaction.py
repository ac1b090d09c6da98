"""The summary that opencode asks its model for. Like a title, it takes no entry."""

from __future__ import annotations

from emulators.engine.events import Block, Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.opencode.session import OpencodeSession
    from emulators.types import Json

SUMMARY = "A summary."


def begin(session: OpencodeSession, model: Json, **why: bool) -> None:
    """Adds the user message that asks for a summary, and opens the answer to it."""
    id, agent = session.app.new_id("msg"), session.info.get("agent") or session.project.default_agent()
    session.user = {"id": id, "role": "user", "sessionID": session.id, "agent": agent}
    session.user["model"] = {key: model[key] for key in ("providerID", "modelID")}
    session.user["time"] = {"created": session.ids.now()}
    session.save_message(session.user)
    part = {"id": session.app.new_id("prt"), "messageID": id, "sessionID": session.id}
    session.save_part({**part, "type": "compaction", **why})
    session.begin_message(mode="compaction", agent="compaction", summary=True)
    session.set_status("busy")


def summarise(session: OpencodeSession, model: Json, auto: bool = False) -> None:
    """On the client's order, once the running turn is over."""
    message, block = Message(), Block("text", SUMMARY, 0, final=True)
    with session.submitting:
        session.join()
        begin(session, model, auto=auto)
        session.on_open(message)
        session.on_block_start(message, block)
        session.on_delta(message, block, SUMMARY)
        session.on_block_end(message, block)
        session.on_message_end(message)
        session.publish("session.compacted")
        session.set_status("busy")
        session.set_status("idle")
