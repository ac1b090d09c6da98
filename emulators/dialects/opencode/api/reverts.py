"""The routes under `/api` that take a session back to one of its messages."""

from emulators.dialects.opencode import diffs, history, snapshots
from emulators.dialects.opencode.api import sessions
from emulators.dialects.opencode.api.state import opened, stored
from emulators.dialects.opencode.api.turns import working_files
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.serve.request import NO_CONTENT, ApiRequest
from emulators.types import Json


def stage(request: ApiRequest, id: str) -> Json:
    """Puts back the files that later messages have changed. The messages stay until `commit`."""
    session, body = opened(request, id), request.body({"messageID": sessions.MESSAGE_ID, "files?": bool}, checked=False)
    found, project = sessions.context(request, id)["data"], session.project
    later = found[found.index(sessions.message(request, id, body["messageID"])["data"]) + 1 :]
    steps = [one["snapshot"] for one in later if "snapshot" in one and body.get("files", True)]
    targets = {name: step["start"] for step in reversed(steps) for name in step.get("files", ())}
    revert: Json = {"messageID": body["messageID"], "diff": "", "files": []}
    if now := working_files(project):
        earlier = stored(request, id).get("revert", {})
        before = snapshots.taken.get(earlier.get("snapshot", ""), now)
        _undo(project, earlier)
        for name, hash in targets.items():
            history.restore(project, hash, [name])
        after = snapshots.WorkingFiles(project.worktree, project.directory)
        for change in (one for one in after.diffs(before) if one["file"] in targets):
            counts = {"status": change["status"], **diffs.counts(change["patch"])}
            revert["files"].append({"path": change["file"], **counts, "patch": after.git_diff(before, change["file"])})
        revert |= {"snapshot": before.hash, "diff": "".join(one["patch"] for one in revert["files"]).strip()}
    sessions.update(request, id, revert=revert)
    session.emit("revert.staged", revert=revert)
    return {"data": revert}


def clear(request: ApiRequest, id: str) -> object:
    session = opened(request, id)
    if revert := stored(request, id).get("revert"):
        _undo(session.project, revert)
        sessions.update(request, id, revert=None)
        session.emit("revert.cleared")
    return NO_CONTENT


def commit(request: ApiRequest, id: str) -> object:
    session = opened(request, id)
    if revert := stored(request, id).get("revert"):
        sessions.update(request, id, revert=None)
        session.emit("revert.committed", messageID=revert["messageID"])
        session.prompts = sum(one["type"] == "user" for one in sessions.context(request, id)["data"])
    return NO_CONTENT


def _undo(project: Project, revert: Json) -> None:
    if revert.get("files"):
        history.restore(project, revert["snapshot"], [one["path"] for one in revert["files"]])
