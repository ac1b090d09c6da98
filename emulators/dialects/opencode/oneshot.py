"""`opencode run`: one prompt, and its session's finished parts as JSON lines or as text."""

import os

from emulators.dialects.opencode import frames, inbox, models, permissions
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.conversation import Conversation, PromptError
from emulators.dialects.opencode.flags import DANGER, PLAIN, WARNING, refusal
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.replies import PACKAGE
from emulators.dialects.opencode.session import OpencodeSession
from emulators.engine.tools import load
from emulators.errors import NotEmulated
from emulators.hints import Json
from emulators.toolkit.flags import Arguments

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
    kind = RunView if arguments.get("--format") == "json" else load(PACKAGE, "text_view.TextRunView")
    view: RunView = kind(session.conversation, arguments)
    app.listeners.append(view.on_event)
    body = _choices(view, arguments) | {"parts": [*attached, {"type": "text", "text": text}]}
    try:
        if name := arguments.get("--command"):
            from emulators.dialects.opencode import slash

            body = slash.expand(session.conversation, name, text, body | {"parts": []})
        prompt = inbox.store(session.conversation, body)
        session.play(prompt)
        error = None if prompt.answer else app.server_error()
    except PromptError as refused:
        error = refused.body or app.server_error()
    if error:
        view.show_error(error)
    app.listeners.remove(view.on_event)
    app.store.flush()
    session.project.stop()
    return int(view.failed or bool(error))


def _directory(arguments: Arguments) -> str:
    """The directory to work in. `$PWD` wins over the real working directory, as it does in opencode."""
    start = os.environ.get("PWD") or os.getcwd()
    given = arguments.get("--dir")
    if given and not os.path.isdir(os.path.join(start, given)):
        raise refusal(f"Failed to change directory to {given}")
    return os.path.join(start, given or "")


def _attachment(project: Project, name: str) -> Json:
    from emulators.dialects.opencode import attachments

    path = os.path.normpath(os.path.join(project.directory, name))
    if not os.path.exists(path):
        raise refusal(f"File not found: {name}")
    return attachments.local_file(path, os.path.basename(path))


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
        from emulators.dialects.opencode import forks

        return forks.fork(app, project, earlier)
    if earlier and (session := app.find(earlier["id"])):
        return session
    title = (arguments.get("--title") or frames.title(text)) if "--title" in arguments else None
    return app.create(project, title=title, permission=permissions.rules(permissions.UNATTENDED))


def _choices(view: "RunView", arguments: Arguments) -> Json:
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


class RunView:
    """Picks the events that `run` shows, and shows them as JSON lines."""

    def __init__(self, conversation: Conversation, arguments: Arguments) -> None:
        self.conversation = conversation
        self.wire = conversation.session.wire
        self.failed = self._idle = False
        self._thinking = "--thinking" in arguments
        self._auto = "--auto" in arguments

    def on_event(self, project: Project, kind: str, properties: Json) -> None:
        if kind == "permission.asked":  # a subagent's too
            if not self._auto:
                asked = f"{properties['permission']} ({', '.join(properties['patterns'])})"
                self.print_status(f"{WARNING}! {PLAIN}permission requested: {asked}; auto-rejecting")
            project.reply(properties["id"], "once" if self._auto else "reject")
        elif properties.get("sessionID") != self.conversation.id or self._idle:
            return
        elif kind == "session.idle":
            self._idle = True
        elif kind == "message.updated" and properties["info"]["role"] == "assistant":
            self.show_start(properties["info"])
        elif kind == "message.part.updated":
            self._on_part(properties["part"])
        elif kind == "session.error" and not self.conversation.refusing:
            self.failed = True
            self.show_error(properties["error"])

    def print_status(self, line: str) -> None:
        self.wire.error(f"{line}\n")

    def show_start(self, assistant: Json) -> None: ...

    def show_running(self, part: Json) -> None: ...

    def show_part(self, kind: str, part: Json) -> None:
        self._line(kind, part=part)

    def show_error(self, error: Json) -> None:
        self._line("error", error=error)

    def _on_part(self, part: Json) -> None:
        kind = part["type"]
        if kind == "step-finish":  # it may be the last line, on which a client may read the store
            self.conversation.context.store.flush()
        if kind == "tool":
            if part["state"]["status"] == "running":
                self.show_running(part)
            elif part["state"]["status"] != "pending":
                self.show_part("tool_use", part)
        elif kind.startswith("step-"):
            self.show_part(kind.replace("-", "_"), part)
        elif "end" in part.get("time", ()) and (kind == "text" or self._thinking):
            self.show_part(kind, part)

    def _line(self, kind: str, **fields: object) -> None:
        now = self.conversation.context.ids.now()
        self.wire.send({"type": kind, "timestamp": now, "sessionID": self.conversation.id, **fields})
