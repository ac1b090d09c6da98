"""Takes messages out of a conversation, and their changes out of the working files."""

import os

from emulators.dialects.opencode import frames, snapshots
from emulators.dialects.opencode.conversation import Conversation
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.snapshots import WorkingFiles
from emulators.types import Json


def remove_message(conversation: Conversation, id: str) -> None:
    store = conversation.context.store
    for message in store.messages(conversation.id):
        if message["info"]["id"] == id:
            _forget_usage(conversation, message["parts"])
    store.delete_message(conversation.id, id)
    conversation.publish("message.removed", messageID=id)
    conversation.session.prompts, conversation.user = 0, {}
    for message in store.messages(conversation.id):
        conversation.restore(message)


def remove_part(conversation: Conversation, message_id: str, id: str) -> None:
    store = conversation.context.store
    parts = (part for message in store.messages(conversation.id) for part in message["parts"])
    _forget_usage(conversation, [part for part in parts if part["id"] == id])
    store.delete_part(conversation.id, id)
    conversation.publish("message.part.removed", messageID=message_id, partID=id)


def revert(conversation: Conversation, message_id: str, part_id: str | None) -> None:
    """Undoes the changes to files from that message or part on. The messages stay until the next prompt."""
    messages = conversation.context.store.messages(conversation.id)
    point, patches = _find_point(messages, message_id, part_id)
    if not point:
        return
    project = conversation.project
    if earlier := conversation.info.get("revert", {}).get("snapshot"):
        restore(project, earlier)
    if project.takes_snapshots:
        before = WorkingFiles(project.worktree, project.directory)
        for patch in reversed(patches):
            restore(project, patch["hash"], [os.path.relpath(path, project.worktree) for path in patch["files"]])
        after = WorkingFiles(project.worktree, project.directory)
        point |= {
            "snapshot": earlier or before.hash,
            "diff": after.git_diff(snapshots.taken.get(earlier, before)).strip(),
        }
    start = [message["info"]["id"] for message in messages].index(point["messageID"])
    parts = (part for message in messages[start:] for part in message["parts"])
    steps = [snapshots.taken[part["snapshot"]] for part in parts if part.get("snapshot") in snapshots.taken]
    diffs = steps[-1].diffs(steps[0]) if steps else []
    conversation.publish("session.diff", diff=diffs)
    summary = {key: sum(diff[key] for diff in diffs) for key in ("additions", "deletions")}
    conversation.update(summary=summary | {"files": len(diffs)}, revert=point)


def unrevert(conversation: Conversation) -> None:
    if point := conversation.info.pop("revert", None):
        if "snapshot" in point:
            restore(conversation.project, point["snapshot"])
        conversation.update()


def drop_reverted(conversation: Conversation) -> None:
    """Removes what has been reverted, before the conversation goes on."""
    if not (point := conversation.info.get("revert")):
        return
    messages = {message["info"]["id"]: message for message in conversation.context.store.messages(conversation.id)}
    if point["messageID"] in messages:
        for id in [*messages][[*messages].index(point["messageID"]) + ("partID" in point) :]:
            remove_message(conversation, id)
        parts = [part["id"] for part in messages[point["messageID"]]["parts"]]
        for id in parts[parts.index(point["partID"]) :] if point.get("partID") in parts else ():
            remove_part(conversation, point["messageID"], id)
    del conversation.info["revert"]
    conversation.update()


def _find_point(messages: list[Json], message_id: str, part_id: str | None) -> tuple[Json, list[Json]]:
    """Where to go back to, and the `patch` parts after it. That is the prompt, unless a part has content before it."""
    point: Json = {}
    prompt, patches = None, []
    for message in messages:
        id = message["info"]["id"]
        prompt = id if message["info"]["role"] == "user" else prompt
        for at, part in enumerate(message["parts"]):
            if point:
                patches += [part] if part["type"] == "patch" else []
            elif part["id"] == part_id or (id == message_id and not part_id):
                inside = part_id and any(one["type"] in ("text", "tool") for one in message["parts"][:at])
                point = {"messageID": id, "partID": part_id} if inside else {"messageID": prompt or id}
    return point, patches


def restore(project: Project, hash: str, names: list[str] | None = None) -> None:
    """Puts these files, or else all that it has, back as they are in a snapshot."""
    snapshot = snapshots.taken.get(hash)
    if snapshot and names is None:
        names = [
            name for name in WorkingFiles(project.worktree, project.directory).changed(snapshot) if name in snapshot
        ]
    restored = [snapshot.restore(name) for name in names or ()] if snapshot else [False]
    if not all(restored):
        project.context.process.unemulated("restoring files that this process has no copy of", hash)


def _forget_usage(conversation: Conversation, parts: list[Json]) -> None:
    for part in parts:
        if part["type"] == "step-finish":
            frames.add_step(conversation.info, part, -1)
            conversation.context.store.save_session(conversation.info)
