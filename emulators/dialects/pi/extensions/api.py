"""Serves the `pi` and `ctx` objects of js/api.mjs and js/context.mjs."""

import os
from collections.abc import Callable
from typing import Any

from emulators.dialects.pi import compaction, frames, slash, surface
from emulators.dialects.pi.app import PiApp
from emulators.dialects.pi.extensions import nested, tree
from emulators.dialects.pi.extensions.loader import journal_limit
from emulators.dialects.pi.extensions.tools import BuiltInTools
from emulators.dialects.pi.inbox import PiPrompt
from emulators.dialects.pi.rpc.methods import METHODS
from emulators.dialects.pi.store import PiStore
from emulators.engine.events import Call, HookDetails, ToolOutcome
from emulators.runtime import waiting
from emulators.toolkit import markdown
from emulators.toolkit.node import JavaScriptError
from emulators.types import Json

SECTIONS = {"event": surface.EVENTS, "api": surface.EXTENSION_API}
#: The methods of pi's API that take no argument and change nothing, by their object.
GETTERS: dict[str, dict[str, Callable[[PiApp], object]]] = {
    "pi": {
        "getActiveTools": lambda app: app.conversation.toolbox.active,
        "getCommands": lambda app: slash.commands(app.resources, app.events.commands),
        "getSessionName": lambda app: app.conversation.store.name,
        "getSettings": lambda app: app.settings.values,
        "getThinkingLevel": lambda app: app.session.effort,
    },
    "ctx": {
        "getContextUsage": lambda app: compaction.context_usage(app.conversation),
        "getSystemPrompt": lambda app: "\n\n".join(app.conversation.system_sections().values()),
        "hasPendingMessages": lambda app: app.session.inbox.count > 0,
        "isIdle": lambda app: not app.conversation.streaming,
        "isProjectTrusted": lambda app: app.settings.trusted,
    },
    "sessionManager": {
        "getBranch": lambda app: app.conversation.store.branch(),
        "getCwd": lambda app: app.session.cwd,
        "getEntries": lambda app: app.conversation.store.entries,
        "getHeader": lambda app: app.conversation.store.header,
        "getLeafId": lambda app: app.conversation.store.leaf,
        "getSessionFile": lambda app: app.conversation.store.path,
        "getSessionId": lambda app: app.session.id,
        "getSessionName": lambda app: app.conversation.store.name,
        "getTree": lambda app: app.conversation.store.tree(),
    },
    "internal": {
        "tools": lambda app: app.conversation.toolbox.allowed_declarations(),
        "scope": lambda app: [frames.present(model=model, thinkingLevel=level) for model, level in app.catalogue.scope],
        "promptOptions": lambda app: _prompt_options(app),
        "messages": lambda app: app.conversation.store.messages(),
        "pending": lambda app: app.session.inbox.pending_messages(),
        "model": lambda app: app.conversation.model,
        "models": lambda app: app.catalogue.available,
    },
}


class ExtensionApi:
    def __init__(self, app: PiApp) -> None:
        self._app = app
        self._wire = app.process.wire

    def functions(self) -> dict[str, Callable[..., Any]]:
        """Returns what JavaScript may call. Those before `wait_for_idle` block Node, and so may not call it."""
        app = self._app
        return BuiltInTools(app.settings, app.events).functions() | {
            "getters": lambda: {owner: list(names) for owner, names in GETTERS.items()},
            "check_surface": lambda kind, names, path: app.process.check_surface(SECTIONS[kind], names, path),
            "front_matter": markdown.split,
            "get": lambda owner, name: GETTERS[owner][name](app),
            "agent_dir": lambda: app.settings.home,
            "listen": lambda event: app.events.handled.add(event),
            "set_commands": self._set_commands,
            "add_tool": lambda **tool: app.conversation.toolbox.add(**tool, run=self._run_tool),
            "set_tools": lambda names: app.conversation.toolbox.activate(names),
            "set_level": lambda level: app.conversation.set_level(level),
            "set_name": lambda name: app.conversation.set_name(name),
            "set_label": lambda **fields: app.conversation.store.add("label", **fields),
            "append_entry": lambda **fields: app.conversation.append_entry("custom", **fields),
            "set_prompt_options": self._set_prompt_options,
            "projection": self._projection,
            "send_user": self._send_user,
            "send_custom": self._send_custom,
            "progress": lambda **fields: app.events.show("tool_execution_update", **fields),
            "show": self._show,
            "dismiss": lambda id: app.events.dialogs.pop(id, None),
            "journal": self._journal,
            "report": self._report,
            "abort": lambda: app.session.interrupt(),
            "shut_down": lambda: app.events.on_shutdown(),
            "wait_for_idle": lambda: app.session.join(),
            "execute_tool": lambda **call: nested.execute(app.conversation, **call),
            "navigate_tree": lambda **target: tree.navigate(app.conversation, **target),
            "reload": lambda: app.reload(),
            "command": lambda **command: METHODS[command["type"]](app, command),
        }

    def _set_commands(self, commands: list[Json]) -> None:
        self._app.events.commands = {
            one["name"]: slash.command(one["name"], one.get("description"), "extension", one["sourceInfo"])
            for one in commands
        }

    def _set_prompt_options(self, options: Json) -> None:
        conversation = self._app.conversation
        if options != conversation.prompt_options:
            conversation.prompt_options, conversation.system.revision = options, None

    def _projection(self, drafts: Any = ()) -> Json:
        """Returns the entries that the model's context is made from, and their messages. `drafts` come last."""
        store, ids = self._app.conversation.store, self._app.process.ids
        preview = PiStore(ids, None, store.header, store.branch())
        for draft in drafts:
            preview.add(draft["type"], **draft)
        context = preview.context()
        messages: dict[str, list[Json]] = {}
        for entry, message in context:
            messages.setdefault(entry["id"], []).append(message)
        entries = [{"sourceEntry": one, "messages": messages.get(one["id"], [])} for one in preview.context_entries()]
        return {"entries": entries, "messages": [message for _, message in context]}

    def _send_user(self, text: str, images: list[Json], behavior: str | None = None) -> None:
        inbox = self._app.session.inbox
        inbox.deliver(inbox.user_prompt(text, images), behavior)

    def _send_custom(self, message: Json, behavior: str | None = None, trigger: bool | None = None) -> None:
        conversation, inbox = self._app.conversation, self._app.session.inbox
        message = frames.custom(message, conversation.session.ids.now())
        if behavior == "nextTurn":
            inbox.for_next_prompt.append(message)
        elif trigger or (conversation.streaming and trigger is None):
            inbox.deliver(PiPrompt(frames.text_of(message["content"]), message), behavior or "steer")
        else:
            conversation.add_side_message(message)

    def _show(self, request: Json, waits: bool = False) -> str:
        """Sends a notice or a dialog to the client, and returns its id."""
        id = self._app.process.ids.uuid4()
        if waits:
            self._app.events.dialogs[id] = request.get("title")
            waiting.spawn(self._await_answer, id, request.get("method"))
        self._wire.send({"type": "extension_ui_request", "id": id, **request})
        self._wire.flush()
        waiting.wake()
        return id

    def _await_answer(self, id: str, method: object) -> None:
        with waiting.WaitingFor(f"an answer to its extension_ui_request {method}"):
            waiting.wait(lambda: id not in self._app.events.dialogs)

    def _run_tool(self, call: Call) -> ToolOutcome:
        host = self._app.events.host
        assert host
        try:
            blocks = frames.blocks_of(self._app.conversation.assistant["content"], "toolCall")
            made = next((block["arguments"] for block in blocks if block.get("id") == call.id), call.input)
            given = {"name": call.name, "id": call.id, "input": call.input, "args": made}
            outcome = frames.outcome(host.call("execute", given))
        except JavaScriptError as error:
            return frames.error(journal_limit(self._app.settings, str(error)))
        if call.name == "bash" and outcome.output == "(no output)":
            outcome.output = ""  # a script's `{output}` is the command's
        return outcome

    def _journal(self, event: str, path: str, given: Any, stdout: str, problem: str, blocked: object = None) -> None:
        ran = HookDetails(path, given, stdout=stdout, problem=problem)
        reason = blocked if isinstance(blocked, str) else ""
        # A client's own command is no part of the agent's work, so a snapshot leaves it out.
        self._app.session.record_hook(event, "block" if blocked else "none", reason, ran, event == "user_bash")

    def _report(self, path: str, event: str, error: str) -> None:
        journal_limit(self._app.settings, error)
        if event == "tool_call":  # the blocked call's result shows it
            return
        if self._app.settings.mode == "rpc":
            self._wire.send({"type": "extension_error", "extensionPath": path, "event": event, "error": error})
        else:
            self._wire.error(f"Extension error ({path}): {error}\n")


def _prompt_options(app: PiApp) -> Json:
    resources = app.resources
    skills = [
        {"name": name, "description": skill.fields["description"], "filePath": skill.path, "sourceInfo": skill.source}
        | {"baseDir": os.path.dirname(skill.path), "disableModelInvocation": skill.hidden}
        for name, skill in resources.skills.items()
    ]
    return frames.present(
        cwd=app.session.cwd,
        customPrompt=resources.preamble or None,
        appendSystemPrompt=resources.addendum,
        selectedTools=app.conversation.toolbox.active,
        contextFiles=[{"path": path, "content": text} for path, text in resources.context_files()],
        skills=skills,
        hiddenTools=[],
        promptGuidelines=[],
        sections={},
        toolSnippets={},
        toolGuidelines={},
    )
