"""Backups of the files that Write and Edit change, so that a client can put them back as they were at a prompt."""

import glob
import os

from emulators import files
from emulators.dialects.claude import settings
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.app import ClaudeApp
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.state import secrets
from emulators.toolkit import edits

SNAPSHOT, DELTA = "file-history-snapshot", "file-history-delta"


def take_snapshot(agent: ClaudeAgent, prompt: str) -> None:
    """Backs up the files that have been changed so far, as the prompt with this uuid finds them."""
    latest = next(reversed(_snapshots(agent.app).values()), {})
    backups = {
        name: it if _is_current(agent.app, name, it) else _back_up(agent, name, it) for name, it in latest.items()
    }
    snapshot = {"messageId": prompt, "trackedFileBackups": backups, "timestamp": agent.session.ids.iso()}
    _add(agent, {"type": SNAPSHOT, "messageId": prompt, "snapshot": snapshot, "isSnapshotUpdate": False})


def track(agent: ClaudeAgent, path: str) -> None:
    """Backs up a file before its first change."""
    name = path.removeprefix(f"{agent.app.workspace.root}/")
    for prompt, backups in list(_snapshots(agent.app).items())[-1:]:
        if name not in backups:
            row = {"type": DELTA, "messageId": agent.store.leaf, "snapshotMessageId": prompt, "trackingPath": name}
            _add(agent, row | {"backup": _back_up(agent, name, {}), "timestamp": agent.session.ids.iso()})


def _changes(app: ClaudeApp, prompt: str) -> dict[str, tuple[str | None, str | None]] | None:
    """For each file that differs: its text now and at that prompt, or None where there is no such file."""
    if prompt not in (snapshots := _snapshots(app)):
        return None
    first: Json = {}
    for backups in snapshots.values():
        first |= {name: backup for name, backup in backups.items() if name not in first}
    pairs = {name: (_current(app, name), _content(app, backup)) for name, backup in (first | snapshots[prompt]).items()}
    return {os.path.join(app.workspace.root, name): pair for name, pair in pairs.items() if pair[0] != pair[1]}


def rewind(app: ClaudeApp, prompt: str, is_dry: bool = False) -> dict[str, tuple[str | None, str | None]]:
    """Puts the files back as that prompt found them, and returns the changes. Raises Refusal."""
    if app.backups is None:
        raise Refusal("File rewinding is not enabled.")
    try:
        if (changes := _changes(app, prompt)) is None:
            raise Refusal("No file checkpoint found for this message.")
        if is_dry:
            return changes
        for path, (_, text) in changes.items():
            if text is None:
                edits.delete(path)
            else:
                edits.write(path, text)
    except OSError as error:
        raise Refusal(f"Failed to rewind: {edits.node_error(error, f'open {error.filename!r}')}") from None
    return changes


def rewind_and_report(agent: ClaudeAgent, prompt: str) -> None:
    """`--rewind-files`."""
    rows = agent.store.current_chain()
    if not any((row.get("type"), row.get("uuid")) == ("user", prompt) for row in rows):
        why = f"requires a user message UUID, but {prompt} is not a user message in this session"
        raise Refusal(f"Error: --rewind-files {why}")
    try:
        rewind(agent.app, prompt)
    except Refusal as refusal:
        raise Refusal(f"Error: {refusal}") from None
    agent.session.wire.write(f"Files rewound to state at message {prompt}\n")


def _snapshots(app: ClaudeApp) -> dict[str, Json]:
    """For each prompt, the backup of each file."""
    found: dict[str, Json] = {}
    for row in app.backups or ():
        if row["type"] == SNAPSHOT:
            backups = settings.table(settings.table(row, "snapshot"), "trackedFileBackups")
            found[str(row.get("messageId"))] = {name: settings.table(backups, name) for name in backups}
        elif (prompt := str(row.get("snapshotMessageId"))) in found:
            found[prompt][str(row.get("trackingPath"))] = settings.table(row, "backup")
    return found


def _add(agent: ClaudeAgent, row: Json) -> None:
    if agent.app.backups is not None:
        agent.app.backups.append(row)
        agent.main.store.deferred_rows.append(row)


def _back_up(agent: ClaudeAgent, name: str, former: Json) -> Json:
    app, ids, version = agent.app, agent.session.ids, former.get("version", 0) + 1
    text, file_name = _current(app, name), f"{ids.hex(16)}@v{version}"
    if text is not None:
        os.makedirs(folder := f"{app.writable_home()}/file-history/{app.client.session_id}", exist_ok=True)
        files.replace(f"{folder}/{file_name}", secrets.pack(text).encode("utf-8", "surrogateescape"))
    parent = os.path.realpath(os.path.dirname(os.path.join(app.workspace.root, name)))
    about = {"version": version, "backupTime": ids.iso(), "realParentDir": parent}
    return {"backupFileName": None if text is None else file_name, **about}


def _is_current(app: ClaudeApp, name: str, backup: Json) -> bool:
    try:
        return _content(app, backup) == _current(app, name)
    except OSError:
        return False


def _current(app: ClaudeApp, name: str) -> str | None:
    try:
        return edits.read(os.path.join(app.workspace.root, name), "surrogateescape")
    except OSError:
        return None


def _content(app: ClaudeApp, backup: Json) -> str | None:
    """A fork finds the backups of the session that it came from. Raises OSError if the backup is gone."""
    if not (name := backup.get("backupFileName")):
        return None
    top = f"{app.writable_home()}/file-history"
    found = glob.glob(f"{glob.escape(top)}/*/{glob.escape(str(name))}") or [f"{top}/{app.client.session_id}/{name}"]
    return secrets.unpack(edits.read(found[0], "surrogateescape"))
