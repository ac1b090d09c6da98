"""`--resume-drops-turn`: checks that `--resume-session-at` leaves out that one turn and nothing else."""

from emulators.dialects.claude import frames, settings, store
from emulators.hints import Json
from emulators.runtime.ids import is_uuid


def refusal(rows: list[Json], leaf: str, turn: str) -> str | None:
    """Why the session must not be resumed at `leaf`. `turn` is the uuid of the prompt that the client means to drop."""
    chain = store.chain(rows)
    start = next((at + 1 for at, row in enumerate(chain) if row["uuid"] == leaf), len(chain))
    why = _problem(chain[start:], turn) if is_uuid(turn) else f"declared turn id is not a UUID: {turn}"
    opening = f"Resume rejected by --resume-drops-turn: resuming at {leaf} would discard entries not attributable"
    return why and f"{opening} to turn {turn}: {why}"


def _problem(dropped: list[Json], turn: str) -> str | None:
    started = False
    for at, row in enumerate(dropped):
        attachment = settings.table(row, "attachment").get("type")
        kind = f"attachment ({attachment})" if attachment else row.get("type")
        entry = f"entry {at} [type={kind}, uuid={row['uuid']}]"
        if started and attachment == "queued_command":
            return f"range contains absorbed queued content; {entry}"
        if started and row.get("isCompactSummary"):
            return f"range contains a compaction summary; {entry}"
        if started and "promptSource" in row:
            return f"range contains a user entry not attributable to the declared turn; {entry}"
        if started or (row["uuid"] != turn and _is_incidental(row)):
            continue
        if row["uuid"] != turn:
            return f"range does not start with the declared turn prompt; first discarded {entry}"
        if row.get("type") != "user" or row.get("isMeta") or "sourceToolAssistantUUID" in row:
            return f"declared turn id names a non-prompt user entry; {entry}"
        started = True
    return None


def _is_incidental(row: Json) -> bool:
    """Whether the row is one of the CLI's own notes, which may lie between two turns."""
    if row.get("type") == "attachment":
        return settings.table(row, "attachment").get("type") not in ("queued_command", "structured_output")
    text = frames.text_of(settings.table(row, "message").get("content"))
    is_note = row.get("isMeta") or row.get("toolDenialKind") == "user-rejected" or text.startswith("[Request interr")
    return row.get("type") == "system" or bool(is_note)
