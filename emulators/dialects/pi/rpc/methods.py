"""The RPC commands that are answered at once. Each returns its response's `data`, or None if there is none."""

import os

from emulators.dialects.pi import compaction, frames, models, slash
from emulators.dialects.pi.app import PiApp
from emulators.dialects.pi.settings import absolute
from emulators.dialects.pi.store import SessionDirectory, role_of
from emulators.errors import Refusal
from emulators.hints import Callable, Json

#: Stands for `data: null`.
NULL: Json = {}
#: JSON is written by recursion, and a session's tree is as deep as the session is long.
MAX_TREE_DEPTH = 400


class BadCommand(Refusal):
    """The client broke the protocol. pi's own words seldom say how, so the journal gets an explanation."""

    def __init__(self, message: str, explanation: str = "") -> None:
        super().__init__(message)
        self.explanation = explanation or message


def text_in(command: Json, key: str, method: str = "startsWith", variable: str = "text") -> str:
    """Returns a string field. pi checks none, so a wrong one gives the JavaScript error of calling `method` on it."""
    value = command.get(key)
    if isinstance(value, str):
        return value
    words = f"Cannot read properties of {'null' if key in command else 'undefined'} (reading '{method}')"
    words = words if value is None else f"{variable}.{method} is not a function"
    raise BadCommand(words, f"{command['type']}: `{key}` must be a string")


def _get_state(app: PiApp, command: Json) -> Json:
    session, conversation, settings = app.session, app.conversation, app.settings
    with session.lock:
        return frames.present(
            model=conversation.model,
            thinkingLevel=session.effort,
            isStreaming=conversation.streaming,
            isCompacting=False,
            steeringMode=settings.get("steeringMode", "one-at-a-time"),
            followUpMode=settings.get("followUpMode", "one-at-a-time"),
            sessionFile=conversation.store.path,
            sessionId=session.id,
            sessionName=conversation.store.name,
            autoCompactionEnabled=settings.get("compaction.enabled", True),
            messageCount=len(conversation.store.context()),
            pendingMessageCount=session.inbox.count,
        )


def _get_last_assistant_text(app: PiApp, command: Json) -> Json:
    for message in reversed(app.conversation.store.messages()):
        text = frames.text_of(message.get("content")).strip()
        if message.get("role") == "assistant" and (text or message.get("stopReason") == "stop"):
            return frames.present(text=text or None)
    return {}


def _get_entries(app: PiApp, command: Json) -> Json:
    store = app.conversation.store
    ids = [entry["id"] for entry in store.entries]
    if "since" in command and command["since"] not in ids:
        raise Refusal(f"Entry not found: {command['since']}")
    start = ids.index(command["since"]) + 1 if "since" in command else 0
    return {"entries": store.entries[start:], "leafId": store.leaf}


def _get_tree(app: PiApp, command: Json) -> Json:
    store = app.conversation.store
    if len(store.branch()) > MAX_TREE_DEPTH:
        raise Refusal(f"agentemu: get_tree is limited to {MAX_TREE_DEPTH} entries in a branch; use get_entries")
    return {"tree": store.tree(), "leafId": store.leaf}


def _get_fork_messages(app: PiApp, command: Json) -> Json:
    users = (entry for entry in app.conversation.store.entries if role_of(entry) == "user")
    texts = ((entry["id"], frames.text_of(entry["message"].get("content"))) for entry in users)
    return {"messages": [{"entryId": id, "text": text} for id, text in texts if text]}


def _export_html(app: PiApp, command: Json) -> Json:
    from emulators.dialects.pi.export import export

    path = text_in(command, "outputPath") if command.get("outputPath") else ""
    return {"path": export(app.conversation.store, path)}


def _set_session_name(app: PiApp, command: Json) -> None:
    name = text_in(command, "name", "trim", "command.name").strip()
    if not name:
        raise Refusal("Session name cannot be empty")
    app.conversation.set_name(name)


def _set_model(app: PiApp, command: Json) -> Json:
    provider, id = command.get("provider", "undefined"), command.get("modelId", "undefined")
    model = app.catalogue.exact(provider, id)
    if model is None:
        raise Refusal(f"Model not found: {provider}/{id}")
    app.conversation.set_model(model, None, "set")
    return model


def _cycle_model(app: PiApp, command: Json) -> Json:
    choices = app.catalogue.scope or [(model, None) for model in app.catalogue.available]
    at = next((at for at, (model, _) in enumerate(choices) if model == app.conversation.model), -1)
    if all(model == app.conversation.model for model, _ in choices):
        return NULL
    model, level = choices[(at + 1) % len(choices)]
    app.conversation.set_model(model, level, "cycle")
    return {"model": model, "thinkingLevel": app.session.effort, "isScoped": bool(app.catalogue.scope)}


def _cycle_thinking_level(app: PiApp, command: Json) -> Json:
    if not app.conversation.model["reasoning"]:
        return NULL
    levels = models.levels(app.conversation.model)
    app.conversation.set_level(levels[(levels.index(str(app.session.effort)) + 1) % len(levels)])
    return {"level": app.session.effort}


def _new_session(app: PiApp, command: Json) -> Json:
    if _cancelled(app, "session_before_switch", reason="new"):
        return {"cancelled": True}
    directory = SessionDirectory(app.settings, app.session.cwd)
    app.replace(directory.create(parent=command.get("parentSession") or None), "new")
    return {"cancelled": False}


def _switch_session(app: PiApp, command: Json) -> Json:
    path = text_in(command, "sessionPath", variable="normalized")
    if _cancelled(app, "session_before_switch", reason="resume", targetSessionFile=path):
        return {"cancelled": True}
    if "\0" in path:
        raise BadCommand("A path cannot hold a null byte")
    app.conversation.abort()  # it may be the same file, and the turn's last entries belong in it
    path = absolute(path.encode(errors="replace").decode())
    app.replace(SessionDirectory(app.settings, app.settings.cwd).resume(path), "resume")
    return {"cancelled": False}


def _fork(app: PiApp, command: Json, position: str = "before") -> Json:
    store, id = app.conversation.store, command.get("entryId")
    if _cancelled(app, "session_before_fork", entryId=id, position=position):
        return {"cancelled": True}
    entry = next((entry for entry in store.entries if entry["id"] == id), None)
    if entry is None or (position == "before" and role_of(entry) != "user"):
        raise Refusal("Invalid entry ID for forking")
    if store.path and not (store.written and os.path.exists(store.path)):
        raise Refusal("This session has not been saved yet. Send a message before cloning or forking it.")
    copy = SessionDirectory(app.settings, app.session.cwd).create(parent=store.path)
    copy.take(store.branch(entry["id"])[: -1 if position == "before" else None])
    if any(role_of(one) in ("user", "assistant") for one in copy.entries):
        copy.write()
    app.replace(copy, "fork")
    text = frames.text_of(entry["message"].get("content")) if position == "before" else None
    return frames.present(text=text, cancelled=False)


def _cancelled(app: PiApp, event: str, **fields: object) -> bool:
    return bool(app.events.run_handlers(event, **fields).get("cancel"))


METHODS: dict[str, Callable[[PiApp, Json], Json | None]] = {
    "clear_queue": lambda app, _: app.session.inbox.clear(),
    "abort": lambda app, _: app.conversation.abort(),
    "get_state": _get_state,
    "get_messages": lambda app, _: {"messages": app.conversation.store.messages()},
    "get_last_assistant_text": _get_last_assistant_text,
    "get_entries": _get_entries,
    "get_tree": _get_tree,
    "get_fork_messages": _get_fork_messages,
    "get_commands": lambda app, _: {"commands": slash.commands(app.resources, app.events.commands)},
    "get_session_stats": lambda app, _: compaction.statistics(app.conversation),
    "get_available_models": lambda app, _: {"models": app.catalogue.available},
    "get_available_thinking_levels": lambda app, _: {"levels": models.levels(app.conversation.model)},
    "set_model": _set_model,
    "cycle_model": _cycle_model,
    "set_thinking_level": lambda app, command: app.conversation.set_level(command.get("level")),
    "cycle_thinking_level": _cycle_thinking_level,
    "set_session_name": _set_session_name,
    "set_steering_mode": lambda app, command: app.settings.save({"steeringMode": command.get("mode")}),
    "set_follow_up_mode": lambda app, command: app.settings.save({"followUpMode": command.get("mode")}),
    "set_auto_retry": lambda app, command: app.settings.save({"retry": {"enabled": command.get("enabled")}}),
    "set_auto_compaction": lambda app, command: app.settings.save({"compaction": {"enabled": command.get("enabled")}}),
    "compact": lambda app, command: compaction.compact_on_request(app.conversation, command.get("customInstructions")),
    "export_html": _export_html,
    "new_session": _new_session,
    "switch_session": _switch_session,
    "fork": _fork,
    "clone": lambda app, _: _fork(app, {"entryId": app.conversation.store.leaf}, "at"),
}
