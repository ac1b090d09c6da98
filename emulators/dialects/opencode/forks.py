"""Forks a session."""

from emulators.dialects.opencode import frames
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.session import OpencodeSession, create_session
from emulators.hints import Json


def fork(app: OpencodeApp, project: Project, source: Json, before: str | None = None) -> OpencodeSession:
    """Copies a stored session's messages, up to the one with that id, into a new session."""
    title, mark, number = source["title"].rpartition(" (fork #")
    if not (mark and number.endswith(")") and number[:-1].isdecimal()):
        title, number = source["title"], "0)"
    fields = {"title": f"{title} (fork #{int(number[:-1]) + 1})", "metadata": source.get("metadata")}
    session = create_session(project, app.sessions, None, fields)
    copy, new_ids = session.conversation, {}
    for message in app.store.messages(source["id"]):
        info = message["info"]
        if info["id"] == before:
            break
        id = new_ids[info["id"]] = app.new_id("msg")
        parent = {"parentID": new_ids[info["parentID"]]} if info.get("parentID") in new_ids else {}
        copy.save_message(info | parent | {"id": id, "sessionID": session.id})
        copy.restore(message)
        for part in message["parts"]:
            copy.save_part(part | {"id": app.new_id("prt"), "messageID": id, "sessionID": session.id})
            if part["type"] == "step-finish":
                frames.add_step(copy.info, part)
    app.store.save_session(copy.info)
    session.announce(forked_from=source["id"])
    return session
