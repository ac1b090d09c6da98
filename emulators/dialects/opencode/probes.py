"""The commands that only report: `models`, `auth list`, `session` and `export`."""

import os
import time

from emulators import files
from emulators.dialects.opencode import frames, models, providers
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.flags import DIM, PLAIN, refusal
from emulators.errors import NotEmulated
from emulators.toolkit.flags import Arguments
from emulators.types import Json

LISTED_SESSIONS = 100


def list_models(app: OpencodeApp, arguments: Arguments) -> int:
    known = app.project(os.getcwd()).models
    provider = next(iter(arguments.words), None)
    if provider and provider not in known.known:
        raise refusal(f"Provider not found: {provider}")
    for name in known.names():
        if provider in (None, models.parse(name)["providerID"]):
            app.process.wire.write(f"{name}\n")
            if "--verbose" in arguments:
                app.process.wire.write(frames.indented(providers.model(known, models.parse(name))) + "\n")
    return 0


def list_logins(app: OpencodeApp, arguments: Arguments) -> int:
    known = app.project(os.getcwd()).models.known if app.process.logged_in else {}
    names = [providers.NAMES[provider] for provider in providers.PACKAGES if provider in known]
    path, home = os.path.join(app.data, "auth.json"), os.path.join(files.expand_home("~"), "")
    shown = f"~/{path[len(home) :]}" if path.startswith(home) else path
    rows = "".join(f"●  {name} {DIM}api\n│\n" for name in names)
    app.process.wire.error(f"{PLAIN}\n")
    app.process.wire.write(f"┌  Credentials {DIM}{shown}\n│\n{rows}└  {len(names)} credentials\n\n")
    return 0


def list_sessions(app: OpencodeApp, arguments: Arguments) -> int:
    most = arguments.get("--max-count") or ""
    stored = app.store.sessions(project_id=app.project(os.getcwd()).id)
    found = [info for info in stored if "parentID" not in info][: int(most) if most.isdecimal() else LISTED_SESSIONS]
    if found and arguments.get("--format") == "json":
        listed = [
            {"id": info["id"], "title": info["title"], **{key: info["time"][key] for key in ("updated", "created")}}
            | {"projectId": info["projectID"], "directory": info["directory"]}
            for info in found
        ]
        app.process.wire.write(frames.indented(listed) + "\n")
    elif found:
        width = max(25, *(len(info["title"]) for info in found))
        rows = [("Session ID", "Title", "Updated")]
        rows += [(info["id"], info["title"], _when(info["time"]["updated"] / 1000)) for info in found]
        head, *lines = (f"{id:30}  {title:{width}}  {updated}" for id, title, updated in rows)
        app.process.wire.write("\n".join([head, "─" * len(head), *lines, ""]))
    return 0


def delete_session(app: OpencodeApp, arguments: Arguments) -> int:
    info = _stored(app, arguments.words[0])
    app.delete(app.project(os.getcwd()), info)
    app.process.wire.error(f"\x1b[92m\x1b[1mSession {info['id']} deleted{PLAIN}\n")
    return 0


def export(app: OpencodeApp, arguments: Arguments) -> int:
    if not arguments.words or "--sanitize" in arguments:
        raise NotEmulated("`opencode export` without a session id, or with --sanitize,")
    app.process.wire.error(f"Exporting session: {arguments.words[0]}\n")
    info = _stored(app, arguments.words[0])
    app.process.wire.write(frames.indented({"info": info, "messages": app.store.messages(info["id"])}) + "\n")
    return 0


def _stored(app: OpencodeApp, id: str) -> Json:
    if info := app.store.session(id):
        return info
    raise refusal(f"Session not found: {id}")


def _when(seconds: float) -> str:
    moment = time.localtime(seconds)
    clock = time.strftime("%I:%M %p", moment).lstrip("0")
    today = moment[:3] == time.localtime()[:3]
    return clock if today else f"{clock} · {moment.tm_mon}/{moment.tm_mday}/{moment.tm_year}"
