"""The `statusLine` command, whose output is shown above the footer."""

from _thread import allocate_lock

from emulators.dialects.claude import environment, frames, models, settings
from emulators.dialects.claude.session import ClaudeSession
from emulators.engine.events import Usage
from emulators.hints import Callable, Json
from emulators.protocols.terminal.text import printable
from emulators.runtime import waiting
from emulators.toolkit import hooks


class ClaudeStatusLine:
    def __init__(self, session: ClaudeSession, draw: Callable[[], None]) -> None:
        self._session, self._app, self._draw = session, session.app, draw
        self._setting = settings.table(session.app.settings, "statusLine")
        self.lines: list[str] = []
        self._running, self._requests = allocate_lock(), 0

    def refresh(self) -> None:
        if isinstance(self._setting.get("command"), str) and not self._app.are_hooks_off:
            self._requests += 1
            waiting.spawn(self._run, self._requests)

    def _run(self, request: int) -> None:
        """One command runs at a time. Of the requests that come meanwhile, the last counts."""
        app, padding, interval = self._app, self._setting.get("padding"), self._setting.get("refreshInterval")
        with self._running:
            if request != self._requests:
                return
            env = environment.of_child(app, "harness", None) | {"CLAUDE_PROJECT_DIR": app.workspace.root}
            ran = hooks.run(self._setting, self._input(), app.workspace.cwd, waiting.wait, env)
            indent = " " * min(padding, 1000) if isinstance(padding, int) else ""
            printed = printable(ran.stdout).split("\n") if ran.status == 0 else []
            self.lines = [indent + line.strip() for line in printed if line.strip()]
        self._draw()
        if isinstance(interval, int | float) and not waiting.wait(lambda: request != self._requests, max(interval, 1)):
            self.refresh()

    def _input(self) -> Json:
        session, app = self._session, self._app
        agent, workspace, window = session.agent, app.workspace, models.traits(session.model).window
        usage = next((message.usage for message in reversed(session.turn.messages) if message.closed), None)
        counted = usage or Usage()
        sent = counted.input + counted.cache_read + counted.cache_write
        used = min(round(100 * sent / window), 100)
        totals = app.totals.row(session.ids.now())
        payload: Json = {"session_id": session.id, "transcript_path": agent.store.path, "cwd": workspace.cwd}
        payload |= {"prompt_id": app.turn.prompt_id} if app.turn.prompt_id else {}
        payload |= {"effort": {"level": agent.effort()}} if agent.effort() else {}
        payload |= {"session_name": agent.title} if agent.title else {}
        return payload | {
            "model": {"id": session.model, "display_name": models.title(session.model)},
            "workspace": {"current_dir": workspace.cwd, "project_dir": workspace.root, "added_dirs": workspace.listed},
            "version": app.version,
            "output_style": {"name": app.settings.get("outputStyle", "default")},
            "cost": {
                "total_cost_usd": app.totals.cost,
                "total_duration_ms": totals["totalDuration"],
                "total_api_duration_ms": totals["totalAPIDuration"],
                "total_lines_added": totals["totalLinesAdded"],
                "total_lines_removed": totals["totalLinesRemoved"],
            },
            "context_window": {
                "total_input_tokens": sent,
                "total_output_tokens": counted.output,
                "context_window_size": window,
                "current_usage": usage and frames.tokens(usage),
                "used_percentage": usage and used,
                "remaining_percentage": usage and 100 - used,
            },
            "exceeds_200k_tokens": counted.total > 200_000,
            "fast_mode": frames.fast_mode(app, session.model)["fast_mode_state"] == "on",
            "thinking": {"enabled": app.settings.get("alwaysThinkingEnabled") is not False},
        }
