"""A conversation's messages and parts. Each change is stored, and published as an event for the views."""

from emulators.dialects.opencode import frames, permissions
from emulators.dialects.opencode.project import Project
from emulators.engine.session import AgentSession
from emulators.hints import Json


class PromptError(Exception):
    """A prompt names an agent, a command or a model that opencode does not have, or a plugin has thrown at it."""

    #: What the client is told in place of "unexpected error", with the status 400.
    body: Json | None = None


class Conversation:
    def __init__(self, project: Project, info: Json, session: AgentSession) -> None:
        self.id: str = info["id"]
        self.project = project
        self.context = project.context
        self.info = info
        #: The engine's side of the conversation, for waiting and for the journal.
        self.session = session
        #: As `GET /session/status` gives it.
        self.status: Json = {"type": "idle"}
        #: The user message that is being answered; the latest assistant message, and its parts.
        self.user: Json = {}
        self.assistant: Json = {}
        self.parts: list[Json] = []
        #: The retries of the current request so far.
        self.attempts = 0
        #: Whether the client has had the working files changed since the last snapshot, as by a revert.
        self.files_changed = False
        #: Whether the error that is being published also fails the client's request.
        self.refusing = False

    @property
    def rules(self) -> permissions.Rules:
        return [*self.project.agents[self.user["agent"]]["permission"], *self.info.get("permission", ())]

    def describe_rule(self, rule: Json) -> tuple[str, str]:
        """The rule in words, and the file or variable that has it, if any does."""
        words, layers = f"{rule['action']} {rule['permission']}({rule['pattern']})", self.project.layers[::-1]
        owners = [(source, layer.get("agent", {}).get(self.user["agent"], {})) for source, layer in layers]
        for source, owner in owners + layers:
            if rule in permissions.rules(permissions.of_tools(owner) | owner.get("permission", {})):
                return words, source
        return words, ""

    def publish(self, kind: str, **properties: object) -> None:
        self.project.publish(kind, sessionID=self.id, **properties)

    def hook(self, name: str, given: Json, output: Json, error: type[Exception]) -> Json:
        """Runs a hook of the plugins and returns its output. If the hook throws, it raises `error`."""
        plugins = self.project.plugins
        return plugins.trigger(self.session, name, given, output, error) if plugins else output

    def refuse(self, message: str, published: bool = True) -> PromptError:
        """Publishes and journals why a prompt fails. The client's request only gets "unexpected error"."""
        self.context.process.journal.record({"event": "refusal", "message": message})
        if published:
            self.refusing = True
            self.publish("session.error", error=frames.error("UnknownError", message))
            self.refusing = False
        return PromptError(message)

    def update(self, **changes: object) -> None:
        self.info.update(changes)
        self.info["time"]["updated"] = self.context.ids.now()
        self.context.store.save_session(self.info)
        self.publish("session.updated", info=self.info)

    def save_message(self, info: Json) -> None:
        self.context.store.save_message(info)
        self.publish("message.updated", info=info)

    def save_part(self, part: Json) -> None:
        self.context.store.save_part(part)
        self.publish("message.part.updated", part=part, time=self.context.ids.now())

    def new_part(self, message: Json, kind: str, **fields: object) -> Json:
        id = self.context.new_id("prt")
        return {"id": id, "messageID": message["id"], "sessionID": self.id, "type": kind, **fields}

    def add_part(self, kind: str, **fields: object) -> Json:
        self.parts.append(self.new_part(self.assistant, kind, **fields))
        self.save_part(self.parts[-1])
        return self.parts[-1]

    def set_status(self, kind: str, **fields: object) -> None:
        self.status = {"type": kind, **fields}
        if kind == "idle":
            self.context.store.flush()
        self.publish("session.status", status=self.status)
        if kind == "idle":
            self.publish("session.idle")

    def begin_message(self, **fields: object) -> None:
        id, now, project = self.context.new_id("msg"), self.context.ids.now(), self.project
        self.assistant = frames.assistant(id, self.user, project.directory, project.worktree, now) | fields
        self.parts = []
        self.save_message(self.assistant)

    def complete_message(self, **fields: object) -> None:
        self.assistant.update(fields)
        self.assistant["time"]["completed"] = self.context.ids.now()
        self.save_message(self.assistant)

    def begin_prompt(self, agent: str, model: Json) -> Json:
        """Adds a user message of opencode's own, which is the one to answer from now on."""
        self.user = {"id": self.context.new_id("msg"), "role": "user", "sessionID": self.id, "agent": agent}
        self.user |= {"model": model, "time": {"created": self.context.ids.now()}}
        self.save_message(self.user)
        return self.user

    def add_context(self, before: list[Json], after: list[Json]) -> None:
        """Keeps, for `when.context`, the text that a hook has added to these parts."""
        old, new = ([str(part.get("text", "")) for part in parts] for parts in (before, after))
        for text in (text for text in new if text not in old):
            kept = max((one for one in old if one in text), key=len, default="")
            self.session.added_context.append(text.replace(kept, "", 1))

    def restore(self, message: Json) -> None:
        """Counts a stored message if it is a prompt, on a resume or a fork."""
        own = (part["type"] == "compaction" or part.get("synthetic") for part in message["parts"])
        if message["info"]["role"] == "user" and not (message["parts"] and all(own)):
            self.session.prompts += 1
            self.user = message["info"]
