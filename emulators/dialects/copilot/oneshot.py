"""One prompt, from `--prompt` or stdin, answered in text or as events."""

import os

from emulators.dialects.copilot.app import CopilotApp
from emulators.dialects.copilot.client import CopilotClient
from emulators.dialects.copilot.conversation import CopilotConversation
from emulators.dialects.copilot.hooks import CopilotHooks
from emulators.dialects.copilot.session import CopilotSession
from emulators.dialects.copilot.surface import TOOLS
from emulators.engine.events import Prompt, Turn
from emulators.engine.wire import Wire
from emulators.errors import NotEmulated, Refusal
from emulators.hints import Json
from emulators.runtime.ids import is_uuid

#: How the events begin that `--output-format json` leaves out.
HIDDEN = (
    "assistant.streaming_delta", "assistant.usage", "hook.", "permission.", "session.idle", "session.resume",
    "session.shutdown", "session.start", "session.title_changed", "session.usage_", "skill.", "system.",
)  # fmt: skip
SHORTEST_PREFIX = 7
#: Those of other modes, of other models, and of a CLI that is online.
OTHER_TOOLS = ("apply_patch", "ask_user", "rg", "web_fetch")


class CopilotJsonClient(CopilotClient):
    is_one_shot = True

    def __init__(self, wire: Wire, adds_folders: bool) -> None:
        self.wire = wire
        #: With `--add-dir`, skills are loaded before anything is printed.
        self._hidden = (*HIDDEN, "session.skills_loaded") if adds_folders else HIDDEN

    def show(self, event: Json) -> None:
        if not event["type"].startswith(self._hidden):
            if "result" in event["data"] and "shellExecution" in event["data"]:
                event["data"]["result"].pop("contents", None)
            self.wire.send(event)


def run(app: CopilotApp) -> int:
    process, arguments, options = app.process, app.arguments, app.options()
    id = _session_id(app)
    process.begin()
    text = arguments.get("--prompt") or process.read_input() or ""
    if not text.strip():
        raise Refusal("No prompt provided. Give one with -p, or on stdin.")
    if arguments.get("--output-format") == "json":
        client: CopilotClient = CopilotJsonClient(process.wire, "--add-dir" in arguments)
    else:
        from emulators.dialects.copilot.text import CopilotTextClient

        client = CopilotTextClient(process.wire, "--silent" in arguments)
    cwd = app.store.summary(id).get("cwd", "") if app.store.has(id) and "-C" not in arguments else ""
    cwd = cwd if os.path.isdir(cwd) else os.getcwd()
    conversation = CopilotConversation(app, id, cwd, options, client)
    if name := arguments.get("--name"):
        conversation.summary |= {"name": name, "user_named": "true"}
    session = CopilotSession(conversation, CopilotHooks(conversation, app.trusts(cwd)))
    session.open()
    if disabled := sorted(name for name in TOOLS.names if name not in OTHER_TOOLS and not options.offers(name)):
        session.emit("session.info", {"infoType": "configuration", "message": f"Disabled tools: {', '.join(disabled)}"})
    session.on_idle = lambda turn: _finish(session, _status(turn))
    return _status(session.play(Prompt(text.strip(), native={"content": text})))


def _status(turn: Turn) -> int:
    return int(turn.outcome != "completed" and not (turn.failure and turn.failure.kind == "refusal"))


def _finish(session: CopilotSession, status: int) -> None:
    session.close("error" if status else "complete")
    conversation, arguments = session.conversation, session.conversation.app.arguments
    lasted = session.ids.now() - conversation.started
    if arguments.get("--output-format") == "json":
        usage = {"premiumRequests": 0, "totalApiDurationMs": 0, "sessionDurationMs": lasted}
        result = {"type": "result", "timestamp": session.ids.iso(), "sessionId": session.id, "exitCode": status}
        session.wire.send(result | {"usage": usage | {"codeChanges": conversation.changes}})
    elif "--silent" not in arguments:
        from emulators.dialects.copilot.text import statistics

        session.wire.error(statistics(conversation, lasted))


def _session_id(app: CopilotApp) -> str:
    arguments = app.arguments
    if (id := arguments.get("--session-id")) is not None:
        if not (is_uuid(id) or app.store.has(id)):
            raise Refusal(f"Error: No session or task matched '{id}'.")
        return id
    if "--resume" in arguments:
        if not (wanted := arguments.get("--resume")):
            raise NotEmulated("--resume without a session")
        for summary in app.store.summaries():
            by_prefix = len(wanted) >= SHORTEST_PREFIX and summary["id"].startswith(wanted)
            if by_prefix or wanted.lower() in (summary["id"], summary.get("name", "").lower()):
                return summary["id"]
        raise Refusal(f"Error: No session, task, or name matched '{wanted}'.")
    stored = app.store.summaries() if "--continue" in arguments else []
    stored.sort(key=lambda summary: summary.get("cwd") != os.getcwd())
    return stored[0]["id"] if stored else app.process.ids.uuid4()
