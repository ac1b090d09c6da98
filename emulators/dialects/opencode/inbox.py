"""Stores a client's prompt as a user message."""

from emulators.dialects.opencode import frames, models, permissions
from emulators.dialects.opencode.conversation import Conversation, PromptError
from emulators.engine.events import Prompt
from emulators.hints import Any, Callable, Json


class CommandBody(dict[str, Any]):
    """The body that a command stands for. `command` has its `name` and `arguments`."""

    command: Json


class StoredPrompt(Prompt):
    """A prompt with its user message and, once it is done, the answer for its client."""

    def __init__(self, message: Json, command: Json | None) -> None:
        super().__init__(frames.prompt_text(message["parts"]))
        self.message = message
        #: That of its `CommandBody`.
        self.command = command
        self.done = False
        #: The turn's last message; None if the model is unknown.
        self.answer: Json | None = None
        self.on_done: Callable[[Json | None], object] | None = None

    def finish(self, answer: Json | None) -> None:
        self.answer, self.done = answer, True
        if self.on_done:
            self.on_done(answer)


def store(conversation: Conversation, body: Json) -> StoredPrompt:
    """`body` is that of `POST /session/ID/message`. Raises `PromptError`."""
    project, context = conversation.project, conversation.context
    project.start()
    if "revert" in conversation.info:
        from emulators.dialects.opencode import history

        history.drop_reverted(conversation)
    name = body.get("agent") or project.default_agent()
    if not body.get("agent") and name not in project.primary_agents():
        raise conversation.refuse(f'default agent "{name}" is no visible primary agent', published=False)
    check_agent(conversation, name)
    now, model = context.ids.now(), model_for(conversation, project.agents[name], body)
    user: Json = {"id": body.get("messageID") or context.new_id("msg"), "role": "user", "sessionID": conversation.id}
    user |= {"time": {"created": now}, "agent": name, "model": model}
    user |= {key: body[key] for key in ("tools", "system", "format") if key in body}
    if user.get("format", {}).get("type") == "json_schema":
        user["format"] = {"retryCount": 2} | user["format"]
    chosen = {"id": model["modelID"], "providerID": model["providerID"], "variant": model.get("variant", "default")}
    if (conversation.info.get("agent"), conversation.info.get("model")) != (name, chosen):
        conversation.update(agent=name, model=chosen)
    parts = _parts(conversation, user, body)
    conversation.save_message(user)
    for part in parts:
        conversation.save_part(part)
    conversation.update()
    if body.get("tools"):
        actions = {tool: "allow" if on else "deny" for tool, on in body["tools"].items()}
        conversation.update(permission=permissions.rules(actions))
    context.store.flush()
    return StoredPrompt({"info": user, "parts": parts}, body.command if isinstance(body, CommandBody) else None)


def check_agent(conversation: Conversation, name: str) -> None:
    agents = conversation.project.agents
    if name not in agents:
        known = ", ".join(sorted(name for name, agent in agents.items() if not agent.get("hidden")))
        raise conversation.refuse(f'Agent not found: "{name}". Available agents: {known}')
    if agents[name]["name"] != name:
        conversation.context.process.unemulated("an agent whose `name` is not its key", name)


def _parts(conversation: Conversation, user: Json, body: Json) -> list[Json]:
    """The parts with their files read, as the `chat.message` hook leaves them. That may also change the message."""
    parts, owner = body["parts"], {"messageID": user["id"], "sessionID": conversation.id}
    new_id = conversation.context.new_id
    if any(part["type"] in ("file", "agent") for part in parts):
        from emulators.dialects.opencode import attachments

        agent = conversation.project.agents[user["agent"]]
        parts = [inner for part in parts for inner in attachments.resolved(conversation, part, agent)]
    parts = [{"id": new_id("prt"), **part, **owner} for part in parts]
    given = {key: body[key] for key in ("agent", "model", "messageID", "variant") if body.get(key)}
    output = conversation.hook("chat.message", given, {"message": user, "parts": parts}, PromptError)
    if output["parts"] is not parts:
        conversation.add_context(parts, output["parts"])
    user |= {key: value for key, value in output["message"].items() if key in ("agent", "model", "system", "tools")}
    check_agent(conversation, user["agent"])
    if any(part["type"] == "file" for part in output["parts"]):
        from emulators.dialects.opencode import attachments

        attachments.check_images(conversation, output["parts"])
    return [part | owner | {"id": str(part.get("id") or new_id("prt"))} for part in output["parts"]]


def model_for(conversation: Conversation, agent: Json, body: Json) -> Json:
    """The request's model, or else the agent's, the session's, its last prompt's or the default."""
    last = conversation.info.get("model")
    model = body.get("model") or agent.get("model") or (last and models.parse(f"{last['providerID']}/{last['id']}"))
    model = model or conversation.user.get("model") or conversation.project.models.default()
    model = {"providerID": model["providerID"], "modelID": model["modelID"]}
    variant = body.get("variant") or (agent.get("variant") if agent.get("model") == model else None)
    return model | ({"variant": variant} if variant else {})
