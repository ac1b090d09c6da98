"""The control request that takes the latest turn out of the conversation."""

from emulators.dialects.claude import frames, settings, store
from emulators.dialects.claude.rpc.request import ControlRequest
from emulators.hints import Json

#: How many of the messages on each side of the cut are named.
NAMED = 10


def rewind_conversation(control: ControlRequest) -> None:
    session, target = control.session, control.fields.get("target_message_uuid")
    if not isinstance(target, str):
        control.fail("rewind_conversation: target_message_uuid must be a string")
        return
    if others := control.fields.keys() - {"subtype", "target_message_uuid"}:
        session.process.unemulated(f"request field {min(others)}", "rewind_conversation")
    chain = session.agent.store.current_chain()
    at = next((at for at, row in enumerate(chain) if row["uuid"] == target and "promptSource" in row), None)
    if session.active:
        _refuse(control, "turn running")
    elif at is None:
        _refuse(control, "target not found")
    elif any("promptSource" in row for row in chain[at + 1 :]):
        _refuse(control, "stale target")
    else:
        kept = chain[:at]
        session.agent.store.leaf = kept[-1]["uuid"] if kept else None
        control.succeed(
            {
                "rewound": True,
                "targetMessageUuid": target,
                "prefillText": frames.text_of(settings.table(chain[at], "message").get("content")),
                "precedingAssistantUuid": store.last(kept, "assistant").get("uuid"),
                "removedUserMessageUuids": [target],
                "firstRemovedUuids": _messages(chain[at:])[:NAMED],
                "lastKeptUuids": _messages(kept)[-NAMED:],
            }
        )


def _refuse(control: ControlRequest, why: str) -> None:
    nothing = {"rewound": False, "prefillText": None, "precedingAssistantUuid": None}
    control.succeed(nothing | {"error": why, "reason": why.replace(" ", "_")})


def _messages(rows: list[Json]) -> list[str]:
    return [row["uuid"] for row in rows if row.get("type") in ("user", "assistant")]
