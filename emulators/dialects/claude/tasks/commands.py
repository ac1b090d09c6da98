"""A command as a task: in the background, or in the foreground once it has run for a while."""

import contextlib

from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.tasks import board
from emulators.engine.events import Call
from emulators.hints import Json
from emulators.runtime import waiting
from emulators.state import secrets
from emulators.toolkit.commands import Command

TIME_LIMIT_NOTE = "<note>If the work in progress still needs it, start it again.</note>"


class CommandTask(board.ClaudeTask):
    def __init__(self, agent: ClaudeAgent, call: Call, command: Command) -> None:
        super().__init__(agent.app, f"b{agent.session.ids.hex(8)}", call, "local_bash", call.input["command"])
        self._command, self._client = command, agent.app.client
        self._board, self._announced = agent.task_board(), False
        self.owner = agent.identity.get("agent_id")

    def announce(self, in_background: bool = False) -> None:
        self._announced = True
        about = {"tool_use_id": self.call_id, "description": self.description, "task_type": self.kind}
        owned = {"owned_by_subagent": True, "parent_task_id": self.owner} if self.owner else {}
        self._client.notify("task_started", **self.ids, **about, **owned, is_backgrounded=in_background)

    def end_in_foreground(self, status: str) -> None:
        self._client.notify("task_notification", **self._ending(status, self.description) | {"output_file": ""})

    def go_to_background(self, limit_ms: float) -> None:
        self._board.add(self, lambda: self._follow(limit_ms))
        self._append("")
        if self._announced:
            self._client.notify("task_updated", **self.ids, patch={"is_backgrounded": True})
        else:
            self.announce(in_background=True)

    def stop(self) -> board.Notices:
        self._command.kill()
        notices = self._finish("killed", self.description)
        if self.stopped_by == "exit":
            notices.reverse()
            notices[0][1]["output_file"] = ""
        return notices

    def _follow(self, limit_ms: float) -> None:
        command, more = self._command, ""
        command.finish(waiting.wait, limit_ms / 1000, lambda text: None if self.stopped_by else self._append(text))
        name, code = f'Background command "{self.description}"', command.exit_code
        if command.timed_out:
            status, summary = "killed", f"{name} was stopped after reaching its background time limit"
            more = TIME_LIMIT_NOTE
        elif code:
            status, summary = "failed", f"{name} failed with exit code {code}"
        else:
            status, summary = "completed", f"{name} completed (exit code 0)"
        if not self.stopped_by:
            self._board.end(self, self._finish(status, summary), self.notification(status, summary, more))

    def _finish(self, status: str, summary: str) -> board.Notices:
        self._append("\n[killed]\n" if status == "killed" else f"\n[exited with code {self._command.exit_code}]\n")
        updated = self.ids | {"patch": {"status": status, "end_time": self._client.ids.now()}}
        return [
            ("task_updated", updated),
            ("task_notification", self._ending(status.replace("killed", "stopped"), summary)),
        ]

    def _ending(self, status: str, summary: str) -> Json:
        about = {"tool_use_id": self.call_id, "status": status, "output_file": self.output_file, "summary": summary}
        return self.ids | about | {"duration_ms": self._client.ids.now() - self.began}

    def _append(self, text: str) -> None:
        with contextlib.suppress(OSError), open(self.output_file, "a", encoding="utf-8", errors="replace") as file:
            file.write(secrets.hidden(text))
