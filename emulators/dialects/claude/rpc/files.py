"""The control requests about the working folder and its files."""

import base64
import os
from collections import Counter
from itertools import islice

from emulators.dialects.claude import backups, settings, store, trust
from emulators.dialects.claude.permissions import file_rules
from emulators.dialects.claude.rpc.request import ControlRequest
from emulators.dialects.claude.tools.files import text_of
from emulators.errors import Refusal
from emulators.hints import Iterator, Json
from emulators.runtime import waiting
from emulators.toolkit import edits
from emulators.toolkit.config import listing

MAX_SUGGESTIONS, MAX_SEARCHED = 15, 100_000
DEFAULT_BYTES, MAX_BYTES = 1_000_000, 10_000_000


def read_file(control: ControlRequest) -> None:
    """The client may read what the model could read without asking."""
    given, limit = "".join(settings.texts(control.fields.get("path"))), control.fields.get("max_bytes")
    path = control.app.workspace.absolute(given)
    limit = min(limit, MAX_BYTES) if isinstance(limit, int) and limit > 0 else DEFAULT_BYTES
    if (
        not (os.path.isfile(path) and os.access(path, os.R_OK))
        or file_rules.reading(control.app, path).behavior != "allow"
    ):
        control.fail(f"read denied: {given}")
        return
    with open(path, "rb") as file:
        data, more = file.read(limit), file.read(1)
    found: Json = {"absPath": path, "requested_path": given} | ({"truncated": True} if more else {})
    if control.fields.get("encoding") == "base64":
        control.succeed(found | {"contents": base64.b64encode(data).decode(), "encoding": "base64"})
    else:
        text = data.decode("utf-8", "replace")
        control.succeed(found | {"contents": text, "lossy": text.encode() != data})


def seed_read_state(control: ControlRequest) -> None:
    """The model counts as having read the file, unless that has changed since `mtime`."""
    workspace, seen = control.app.workspace, control.fields.get("mtime")
    path = workspace.absolute(str(control.fields.get("path")))
    if os.path.isfile(path) and isinstance(seen, int | float) and int(os.path.getmtime(path) * 1000) <= seen:
        workspace.last_read[path] = hash(text_of(path))
    control.succeed()


def file_suggestions(control: ControlRequest) -> None:
    """The paths that have the query's characters in its order. Those that have them together come first."""
    cwd, query = control.app.workspace.cwd, control.fields.get("query")
    found: list[str] = []
    if query in ("", ".", "./"):
        found = [name + "/" * os.path.isdir(f"{cwd}/{name}") for name in listing(cwd)]
    elif isinstance(query, str):
        control.app.process.unemulated("ranking of file suggestions, and ignore files", "file_suggestions")
        wanted = query.removeprefix("./").lower()
        found = [path for path in islice(_paths(cwd), MAX_SEARCHED) if _has_in_order(path.lower(), wanted)]
        found.sort(key=lambda path: (wanted not in path.lower(), len(path), path))
    control.succeed({"suggestions": [{"path": path} for path in found[:MAX_SUGGESTIONS]], "cwd": cwd})


def _paths(top: str) -> Iterator[str]:
    for parent, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name not in (".git", "node_modules")]
        start = f"{parent}/".removeprefix(f"{top}/")
        yield from (start + name for name in [*(f"{folder}/" for folder in folders), *names])


def _has_in_order(text: str, wanted: str) -> bool:
    rest = iter(text)
    return all(char in rest for char in wanted)


def rewind_files(control: ControlRequest) -> None:
    is_dry = bool(control.fields.get("dry_run"))
    try:
        changes = backups.rewind(control.app, str(control.fields.get("user_message_id")), is_dry)
    except Refusal as refusal:
        if is_dry:
            control.succeed({"canRewind": False, "error": str(refusal)})
        else:
            control.fail(str(refusal))
        return
    if is_dry:
        hunks = [hunk for now, then in changes.values() for hunk in edits.hunks(now or "", then or "")]
        signs = Counter(line[0] for hunk in hunks for line in hunk.lines)
        counts = {"insertions": signs["+"], "deletions": signs["-"]}
        control.succeed({"canRewind": True, "filesChanged": list(changes), **counts})
    else:
        control.succeed({"canRewind": True, "skippedLinks": 0})


def register_repo_root(control: ControlRequest) -> None:
    """Makes a folder inside a working folder one of its own."""
    workspace, given = control.app.workspace, str(control.fields.get("directory"))
    path, why = _resolved(control, given), ""
    if not os.path.exists(path):
        why = "target path could not be resolved"
    elif not os.path.isdir(path):
        why = f"{given} is not a directory"
    elif path == os.path.realpath(workspace.root):
        why = f"{given} is the session's working directory, which is already registered"
    elif path in workspace.added:
        why = f"{given} is already a registered working directory"
    elif not workspace.contains(path):
        why = f"{given} is not a subdirectory of the session's working directory"
    if why:
        control.fail(f"register_repo_root: {why}")
        return
    workspace.added.append(path)
    workspace.listed.append(path)
    for name in ("reload_claude_md", "reload_plugins", "reload_skills"):
        if control.fields.get(name):
            control.app.process.unemulated(f"loading of what the folder brings, with {name}", "register_repo_root")

    def answer() -> None:
        fields = {"directory": path, "source": "register_repo_root"}
        control.session.agent.run_hooks("DirectoryAdded", "register_repo_root", fields, waiting.wait)
        control.succeed({"directory": path})

    control.when_connected(answer)


def set_cwd(control: ControlRequest) -> None:
    """Moves the session, with its file, to another folder."""
    app, session = control.app, control.session
    path = _resolved(control, str(control.fields.get("path")))
    is_accepted = control.fields.get("trust_accepted") and control.fields.get("trusted_directory") == path
    is_same = path == app.workspace.root
    if session.active:
        control.succeed({"status": "rejected", "reason": "busy", "message": "A turn is in progress."})
    elif not os.path.exists(path):
        control.succeed(
            {"status": "rejected", "reason": "not_found", "message": f"Couldn't find a directory at {path}."}
        )
    elif not os.path.isdir(path):
        control.succeed({"status": "rejected", "reason": "not_a_directory", "message": f"{path} is not a directory."})
    elif not (is_same or is_accepted or trust.is_trusted(app.process, app.home, path)):
        root = settings.project_root(path)
        control.succeed({"status": "needs_trust", "directory": path} | ({} if root == path else {"trust_root": root}))
    else:
        if not is_same:
            app.process.unemulated("loading of the new folder's settings, and the turn that tells the model", "set_cwd")
            os.chdir(path)
            app.workspace.root = app.workspace.cwd = session.cwd = path
            session.agent.store.move(store.project(app.writable_home(), path), path)
        control.succeed({"status": "ok", "cwd": path, "changed": not is_same, "transcript_relocated": True})


def _resolved(control: ControlRequest, given: str) -> str:
    path = control.app.workspace.absolute(given)
    return os.path.realpath(path) if os.path.exists(path) else path
