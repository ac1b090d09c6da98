"""The terminal as a thread's client: notifications change the view, and requests become dialogs."""

from emulators.dialects.codex.client import CodexClient
from emulators.dialects.codex.session import CodexSession
from emulators.dialects.codex.terminal import cells
from emulators.dialects.codex.terminal.view import CodexView
from emulators.engine.process import Process
from emulators.hints import Callable, Json, Wait
from emulators.toolkit.flags import Arguments

SHOWN_AT_ONCE = ("turn/started", "turn/completed", "turn/plan/updated", "item/started", "item/completed", "error")


class CodexTerminalClient(CodexClient):
    source = "cli"
    trigger = "user"
    interactive = initialized = True
    view: CodexView
    session: CodexSession

    def __init__(self, process: Process, arguments: Arguments) -> None:
        super().__init__(process, arguments)
        self.set_originator("codex-tui")
        #: The thread that is shown. Those of its subagents are not.
        self.thread_id = ""
        self.on_turn_end: Callable[[Json], object] = lambda turn: None
        #: Whether the turn is being interrupted in order to send the steering messages at once.
        self.sends_steering = False
        #: Whether the turn's prompt is shown already.
        self.has_echoed = False
        self._streamed = ""
        self._edited: dict[str, list[str]] = {}

    def notify(self, method: str, params: Json) -> None:
        if method in ("warning", "configWarning", "deprecationNotice"):
            self.view.warnings.add(params.get("message") or params["summary"])
        elif method == "item/started" and params["item"]["type"] == "fileChange":
            self._edited[params["item"]["id"]] = [change["path"] for change in params["item"]["changes"]]
        if params.get("threadId") != self.thread_id:
            return
        with self.view.lock:
            self._show(method, params)
        if method == "turn/completed":
            self.on_turn_end(params["turn"])
        if method in SHOWN_AT_ONCE:
            self.view.draw()

    def _show(self, method: str, params: Json) -> None:
        view = self.view
        match method:
            case "turn/started":
                view.begin_work()
            case "item/started" | "item/completed":
                self._show_item(params["item"], method == "item/completed")
            case "item/agentMessage/delta":
                self._streamed += params["delta"]
                if "\n" in params["delta"]:  # only whole lines are shown
                    cell = cells.TranscriptCell("reply", self._streamed.rpartition("\n")[0])
                    cell.pending = params["itemId"]
                    view.add(cell, cell.pending)
            case "turn/plan/updated":
                view.add(cells.of_plan(params["plan"], params["explanation"]))
            case "hook/started":
                view.hook_status = params["run"]["statusMessage"] or ""
            case "hook/completed":
                view.hook_status = ""
                view.add(cells.of_hook(params["run"]))
            case "error" if params["willRetry"]:
                view.activity, view.detail = params["error"]["message"], params["error"]["additionalDetails"] or ""
            case "turn/completed":
                steered = "• Model interrupted to submit steer instructions."
                view.transcript.end_turn(params["turn"], steered if self.sends_steering else cells.INTERRUPTED)
                view.busy_since, self.has_echoed = None, False

    def _show_item(self, item: Json, done: bool) -> None:
        view, kind, self._streamed = self.view, item["type"], ""
        if view.detail:
            view.activity = view.detail = ""
        if kind == "commandExecution" and item["processId"]:
            if done:
                view.commands.discard(item["id"])
            else:
                view.commands.add(item["id"])
        if kind == "reasoning" and (lines := "".join(item["summary"]).strip().splitlines()):
            view.activity = lines[-1].replace("**", "")
        elif kind == "userMessage":
            if done and self.has_echoed:
                self.has_echoed = False
            elif done:
                del view.steering[:1]
                view.add(cells.of_item(item, self.session.cwd))
        elif kind == "fileChange":
            if not done:
                view.add(cells.of_item(item, self.session.cwd))
            elif self._edited.pop(item["id"], None) and item["status"] == "failed":
                view.add(cells.note("✘ Failed to apply patch"))
        elif cell := cells.of_item(item, self.session.cwd, done):
            cell.pending = "" if done else item["id"]
            view.add(cell, item["id"])

    def ask(self, method: str, params: Json, wait: Wait) -> Json | None:
        from emulators.dialects.codex.terminal import requests

        match method:
            case "item/commandExecution/requestApproval":
                return requests.approve_command(self.view, params, wait)
            case "item/fileChange/requestApproval":
                return requests.approve_edits(self.view, params, self._edited.get(params["itemId"], []), wait)
            case "item/tool/requestUserInput":
                return requests.ask_questions(self.view, params, wait, self.session.interrupt)
            case "mcpServer/elicitation/request":
                return requests.approve_tool_call(self.view, params, wait)
        return None
