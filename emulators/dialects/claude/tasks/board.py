"""A process's tasks: the frames about them, and the notifications that they leave for the model."""

import contextlib
import os

from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.tasks.results import HeldResults
from emulators.engine.events import Call, Prompt
from emulators.engine.session import AgentSession
from emulators.hints import Callable, Json
from emulators.runtime import waiting

ORIGIN = {"kind": "task-notification", "producer": "session-task"}
#: How long the end of the process waits for a stopped task to journal its own end.
STOP_SECONDS = 5
UNREAD_VARIABLES = ("CLAUDE_CODE_BG_TASKS_REPORT_RUNNING", "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS")
#: System frames, each as its subtype and its fields.
Notices = list[tuple[str, Json]]


class ClaudeTask:
    """`kind` is "local_bash" or "local_agent". `subject` is the command, or the agent's type."""

    def __init__(self, app: ClaudeApp, id: str, call: Call, kind: str, subject: str) -> None:
        ids = app.process.ids
        self.id, self.call_id, self.kind, self.subject, self.began = id, call.id, kind, subject, ids.now()
        self.description: str = call.input.get("description") or subject
        self.ids = {"task_id": id, "run_id": f"{ids.hex(9)}-{ids.hex(8)}"}
        self.output_file = f"{app.task_folder()}/{id}.output"
        #: The id of the subagent that has started it, if one has.
        self.owner: str | None = None
        #: Whether the call's result has been shown. The task shows nothing before that.
        self.released = False
        #: Who has stopped it: "parent", "user", "system", or the process's "exit".
        self.stopped_by = ""

    def stop(self) -> Notices:
        """Ends its work, and returns the notices that say so."""
        raise NotImplementedError

    def after_stop(self) -> Prompt | None:
        """Returns the notification, if the model is to hear of the stop."""
        return None

    def listed(self) -> Json:
        about = {"task_type": self.kind, "description": self.description, "start_time": self.began}
        return self.ids | about | ({"subagent_type": self.subject} if self.kind == "local_agent" else {})

    def for_hooks(self) -> Json:
        kind, key = ("shell", "command") if self.kind == "local_bash" else ("subagent", "agent_type")
        return {"id": self.id, "type": kind, "status": "running", "description": self.description, key: self.subject}

    def notification(self, status: str, summary: str, more: str = "") -> Prompt:
        parts = {"task-id": self.id, "tool-use-id": self.call_id, "output-file": self.output_file, "status": status}
        lines = [f"<{tag}>{text}</{tag}>" for tag, text in (parts | {"summary": escaped(summary)}).items()]
        text = "\n".join(filter(None, ["<task-notification>", *lines, more, "</task-notification>"]))
        return Prompt(text, "notification", [{"origin": ORIGIN | {"runId": self.ids["run_id"]}}])


class TaskBoard:
    """`session` is the main agent's."""

    def __init__(self, app: ClaudeApp, session: AgentSession) -> None:
        self._app, self._session = app, session
        #: The tasks in the background that have not ended, and every one that there has been.
        self.running: dict[str, ClaudeTask] = {}
        self.known: dict[str, ClaudeTask] = {}
        #: The notifications that the main agent has not been given yet.
        self.notifications: list[Prompt] = []
        self.results = HeldResults(app)
        #: The tasks whose threads have not ended. That of a stopped task goes on for a moment.
        self._with_thread: set[ClaudeTask] = set()

    @property
    def agents(self) -> list[ClaudeTask]:
        return [task for task in list(self.running.values()) if task.kind == "local_agent"]

    def add(self, task: ClaudeTask, run: Callable[[], object]) -> None:
        """`run` gets a thread of its own once the call's result has been shown. It calls `end`, if not stopped."""

        def run_when_released() -> None:
            waiting.wait(lambda: task.released or task.stopped_by)
            run()
            self._with_thread.remove(task)
            waiting.wake()

        with contextlib.suppress(OSError):  # then there is no output file
            os.makedirs(os.path.dirname(task.output_file), 0o700, exist_ok=True)
        self.running[task.id] = self.known[task.id] = task
        self._show_list()
        self._with_thread.add(task)
        waiting.spawn(run_when_released)

    def release(self, call_id: str) -> None:
        for task in list(self.running.values()):
            if task.call_id == call_id:
                task.released = True
        waiting.wake()

    def end(self, task: ClaudeTask, notices: Notices, notification: Prompt) -> None:
        with self._session.lock:
            if task.id in self.running:
                self._remove(task, notices)
                self._notify(task, notification)

    def stop(self, tasks: list[ClaudeTask], by: str, answer: Callable[[], object] = lambda: None) -> None:
        """`answer` is called once the client has been shown that they have ended."""
        with self._session.lock:
            tasks = [task for task in tasks if task.id in self.running]
            for task in tasks:
                task.stopped_by = by
                self._remove(task, task.stop())
            answer()
            for task in tasks:
                self._notify(task, task.after_stop())

    def close(self) -> None:
        """Stops every task, as the process is about to end."""
        self.notifications.clear()
        self.stop(list(self.running.values()), "exit")

    def take_notifications(self) -> list[Prompt]:
        """Those that wait, as one prompt."""
        taken, self.notifications = self.notifications, []
        return [Prompt("\n".join(it.text for it in taken), "notification", taken[0].native)] if taken else []

    def pass_on_result(self, result: Json, text: str) -> None:
        """Once its input has ended, claude holds results back: in a stream for subagents, and else for any task."""
        self.results.add(result, text)
        for name in UNREAD_VARIABLES if self.agents else ():
            if os.environ.get(name):
                self._app.process.unemulated(f"effect of {name} on a subagent in the background", "the environment")
        if self._app.client.input_open or (self._app.client.streams and not self.agents):
            self.results.release()

    def wait_for_all(self) -> None:
        """Returns when no task runs, the turns for their notifications have been played, and every result is sent."""
        while not self._is_idle():
            names = ", ".join(f"`{task.description}`" for task in list(self.running.values()))
            with waiting.WaitingFor(f"the end of what runs in the background: {names}"):
                waiting.wait(lambda: not self.running)
            self._session.join()
        self.results.release()
        waiting.wait(lambda: not self._with_thread, STOP_SECONDS)

    def _is_idle(self) -> bool:
        with self._session.lock:
            return not self.running and self._session.join(0)

    def _remove(self, task: ClaudeTask, notices: Notices) -> None:
        for subtype, fields in notices:
            self._app.client.notify(subtype, **fields)
        del self.running[task.id]
        self._show_list()

    def _notify(self, task: ClaudeTask, notification: Prompt | None) -> None:
        if notification and not task.owner:
            self.notifications.append(notification)
            if not self._session.active:
                self._session.start(*self.take_notifications())
        self._app.client.wire.flush()
        waiting.wake()

    def _show_list(self) -> None:
        tasks = [task.listed() for task in list(self.running.values())]
        self._app.client.notify("background_tasks_changed", tasks=tasks)


def escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
