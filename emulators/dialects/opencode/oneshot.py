"""`opencode run`: one prompt, and a view of its session's finished parts."""

from __future__ import annotations

import os

from emulators.dialects.opencode import frames, inbox, models, permissions
from emulators.dialects.opencode.conversation import PromptError
from emulators.dialects.opencode.flags import DANGER, PLAIN, WARNING, refusal
from emulators.dialects.opencode.views import RunView, TextRunView
from emulators.errors import NotEmulated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.opencode.app import OpencodeApp
    from emulators.dialects.opencode.project import Project
    from emulators.dialects.opencode.session import OpencodeSession
    from emulators.toolkit.flags import Arguments
    from emulators.types import Json

#: Nobody is there to answer these.
UNATTENDED = dict.fromkeys(("question", "plan_enter", "plan_exit"), "deny")
REFUSED = {
    "--mini": "--mini must be used without the run subcommand",
    "--demo": "--demo requires --mini",
    "--replay-limit": "--replay-limit requires --mini",
}


def run(app: OpencodeApp, arguments: Arguments) -> int:
    if arguments.get("--attach"):
        raise NotEmulated("`opencode run --attach`")
    project = app.project(_directory(arguments))
    for flag, why in REFUSED.items():
        if flag in arguments:
            raise refusal(why)
    attached = [_attachment(project, name) for name in arguments.all("--file")]
    app.process.begin()
    words = " ".join('"' + word.replace('"', '\\"') + '"' if " " in word else word for word in arguments.words)
    text = "\n".join(filter(None, (words, app.process.read_input())))
    if not (text.strip() or arguments.get("--command")):
        raise refusal("You must provide a message or a command")
    project.start()
    session = _open(app, project, arguments, text)
    view = (RunView if arguments.get("--format") == "json" else TextRunView)(session.conversation, arguments)
    app.listeners.append(view.on_event)
    body = _choices(view, arguments) | {"parts": [*attached, {"type": "text", "text": text}]}
    try:
        if name := arguments.get("--command"):
            from emulators.dialects.opencode import slash

            body = slash.expand(session.conversation, name, text, body | {"parts": []})
        prompt = inbox.store(session.conversation, body)
        session.play(prompt)
        played = prompt.answer is not None
    except PromptError:
        played = False
    if not played:
        view.show_error(app.server_error())
    app.listeners.remove(view.on_event)
    app.store.flush()
    session.project.stop()
    return int(view.failed or not played)


def _directory(arguments: Arguments) -> str:
    """The directory to work in. `$PWD` wins over the real working directory, as it does in opencode."""
    start = os.environ.get("PWD") or os.getcwd()
    given = arguments.get("--dir")
    if given and not os.path.isdir(os.path.join(start, given)):
        raise refusal(f"Failed to change directory to {given}")
    return os.path.join(start, given or "")


def _attachment(project: Project, name: str) -> Json:
    from urllib.parse import quote

    path = os.path.normpath(os.path.join(project.directory, name))
    if not os.path.exists(path):
        raise refusal(f"File not found: {name}")
    mime = "application/x-directory" if os.path.isdir(path) else "text/plain"
    url = f"file://{quote(os.fsencode(path))}"
    return {"type": "file", "url": url, "filename": os.path.basename(path), "mime": mime}


def _open(app: OpencodeApp, project: Project, arguments: Arguments, text: str) -> OpencodeSession:
    earlier = None
    if id := arguments.get("--session"):
        if not (earlier := app.store.session(id)):
            raise refusal("Session not found")
    elif "--continue" in arguments:
        earlier = next((info for info in app.store.sessions(project_id=project.id) if "parentID" not in info), None)
    elif "--fork" in arguments:
        raise refusal("--fork requires --continue or --session")
    if earlier and "--fork" in arguments:
        return app.fork(project, earlier)
    if earlier and (session := app.find(earlier["id"])):
        return session
    title = (arguments.get("--title") or frames.title(text)) if "--title" in arguments else None
    return app.create(project, title=title, permission=permissions.rules(UNATTENDED))


def _choices(view: RunView, arguments: Arguments) -> Json:
    """The agent, model and variant of the request."""
    name, model = arguments.get("--agent"), arguments.get("--model")
    agent = view.conversation.project.agents.get(name or "")
    if name and (not agent or agent["mode"] == "subagent"):
        why = "is a subagent, not a primary agent" if agent else "not found"
        view.print_status(f'{WARNING}! {PLAIN} agent "{name}" {why}. Falling back to default agent')
        name = None
    if "--share" in arguments:
        view.print_status(f"{DANGER}!  Session sharing has been discontinued")
    return {"agent": name, "model": model and models.parse(model), "variant": arguments.get("--variant")}
