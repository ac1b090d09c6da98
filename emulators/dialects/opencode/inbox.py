"""Takes in a client's prompt: stores it as a user message, and starts or steers a turn with it."""

from __future__ import annotations

from emulators.dialects.opencode import frames, models, permissions
from emulators.engine.events import Prompt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.opencode.session import OpencodeSession
    from emulators.types import Json


class Unplayable(Exception):
    """The request names an agent, a command or a model that opencode does not have."""


class Ticket:
    """A stored prompt, and in the end what its client is answered."""

    def __init__(self, message: Json) -> None:
        self.message = message
        self.done = False
        #: The turn's last message; None if the turn could not be played.
        self.answer: Json | None = None
        self.on_done: Callable[[Json | None], object] | None = None

    def settle(self, answer: Json | None) -> None:
        self.answer, self.done = answer, True
        if self.on_done:
            self.on_done(answer)


def submit(session: OpencodeSession, body: Json, on_done: Callable[[Json | None], object] | None = None) -> Ticket:
    """`body` is that of `POST /session/ID/message`. Raises `Unplayable`."""
    with session.submitting:
        prompt = store(session, body)
        ticket: Ticket = prompt.native
        ticket.on_done = on_done
        with session.lock:
            if body.get("noReply"):
                session.prompts += 1
                ticket.settle(ticket.message)
            elif session.active:
                prompt.kind = "steer"
                session.steer(prompt)
            else:
                session.start(prompt)
    return ticket


def store(session: OpencodeSession, body: Json) -> Prompt:
    project, app = session.project, session.app
    project.start()
    name = body.get("agent") or project.default_agent()
    if name not in project.agents:
        known = ", ".join(sorted(name for name, agent in project.agents.items() if not agent.get("hidden")))
        raise refuse(session, f'Agent not found: "{name}". Available agents: {known}')
    now = app.ids.now()
    user: Json = {"id": body.get("messageID") or app.new_id("msg"), "role": "user", "sessionID": session.id}
    user |= {"time": {"created": now}, "agent": name, "model": _model(session, project.agents[name], body)}
    user |= {key: body[key] for key in ("tools", "system", "format") if key in body}
    if user.get("format", {}).get("type") == "json_schema":
        user["format"] = {"retryCount": 2} | user["format"]
    model = user["model"]
    chosen = {"id": model["modelID"], "providerID": model["providerID"], "variant": model.get("variant", "default")}
    if (session.info.get("agent"), session.info.get("model")) != (name, chosen):
        session.update(agent=name, model=chosen)
    parts = body["parts"]
    if any(part["type"] == "file" for part in parts):
        from emulators.dialects.opencode.attachments import expanded

        parts = [inner for part in parts for inner in expanded(session, part)]
    parts = [{"id": app.new_id("prt"), **part, "messageID": user["id"], "sessionID": session.id} for part in parts]
    message: Json = {"info": user, "parts": parts}
    if project.plugins:
        project.plugins.hear(session, body, message)
    session.save_message(user)
    for part in message["parts"]:
        session.save_part(part)
    session.update()
    if body.get("tools"):
        session.update(permission=permissions.rules({k: "allow" if on else "deny" for k, on in body["tools"].items()}))
    app.store.flush()
    return Prompt(frames.said(message["parts"]), native=Ticket(message))


def refuse(session: OpencodeSession, message: str) -> Unplayable:
    """The client hears no more than "unexpected error" from its request, so the journal has the reason."""
    session.process.journal.record({"event": "refusal", "message": message})
    session.publish("session.error", error=frames.error("UnknownError", message))
    return Unplayable(message)


def _model(session: OpencodeSession, agent: Json, body: Json) -> Json:
    """The request's, or else the agent's, the session's, its last prompt's or the default."""
    last = session.info.get("model")
    model = body.get("model") or agent.get("model") or (last and models.parse(f"{last['providerID']}/{last['id']}"))
    model = model or session.user.get("model") or session.project.models.default()
    model = {"providerID": model["providerID"], "modelID": model["modelID"]}
    variant = body.get("variant") or (agent.get("variant") if agent.get("model") == model else None)
    return model | ({"variant": variant} if variant else {})
