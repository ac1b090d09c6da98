"""`opencode run` in its default format."""

import os

from emulators import jsontext
from emulators.dialects.opencode import flags, frames
from emulators.dialects.opencode.flags import DIM, PLAIN
from emulators.dialects.opencode.oneshot import RunView
from emulators.hints import Json

MARKS = {"completed": "[✓]", "in_progress": "[•]"}
PATH_TOOLS = {"read": ("→", "Read"), "write": ("←", "Write"), "edit": ("←", "Edit")}


class TextRunView(RunView):
    """Writes the model's text to stdout, and all else to stderr."""

    _started = False
    _after_gap = False
    _tasks: tuple[str, ...] = ()

    def print_status(self, line: str) -> None:
        self._after_gap = False
        super().print_status(line)

    def show_start(self, assistant: Json) -> None:
        if not self._started:
            self._started = True
            self._gap()
            self.print_status(f"> {assistant['agent']} · {assistant['modelID']}")
            self._gap()

    def show_running(self, part: Json) -> None:
        if part["tool"] == "task" and part["id"] not in self._tasks:
            self._tasks += (part["id"],)
            self._show_tool(part)

    def show_part(self, kind: str, part: Json) -> None:
        if kind == "tool_use":
            self._show_tool(part)
        elif text := part.get("text", "").strip():
            self.wire.write(f"Thinking: {text}\n" if kind == "reasoning" else f"{text}\n")

    def show_error(self, error: Json) -> None:
        is_request = "data" not in error or "ref" in error["data"]
        self.print_status(flags.error(frames.indented(error) if is_request else error["data"]["message"]))

    def _gap(self) -> None:
        if not self._after_gap:
            self.print_status(PLAIN)
            self._after_gap = True

    def _show_tool(self, part: Json) -> None:
        state = part["state"]
        icon, title, note, body = _described(part["tool"], state, self.conversation.project.directory)
        if state["status"] == "error":
            icon, title, body = "✗", f"{title} failed", None
        if body is not None:
            self._gap()
        self.print_status(f"{PLAIN}{icon} {PLAIN}{title}" + (f"{DIM} {note}{PLAIN}" if note else ""))
        if body and body.strip():
            self.print_status(body)
            self._gap()
        if state["status"] == "error":
            self.print_status(flags.error(state["error"]))


def _described(tool: str, state: Json, cwd: str) -> tuple[str, str, str, str | None]:
    """A call's icon, title and note, and its body if it is shown as a block."""
    given, facts, output = state["input"], state.get("metadata", {}), state.get("output", "")
    if tool == "bash":
        return "$", str(given.get("command", "")), "", output.strip()
    if tool in PATH_TOOLS and isinstance(given.get("filePath", ""), str):
        icon, verb = PATH_TOOLS[tool]
        more = ", ".join(f"{key}={value}" for key, value in given.items() if key != "filePath")
        note = f"[{more}]" if more and tool == "read" else ""
        body = {"write": output, "edit": facts.get("diff", "")}.get(tool)
        return icon, f"{verb} {_relative(given.get('filePath', ''), cwd)}", note, body
    if tool in ("glob", "grep"):
        count = facts.get("count", facts.get("matches"))
        notes = [f"in {_relative(str(given['path']), cwd)}"] if given.get("path") else []
        notes += [] if count is None else [f"{count} match{'' if count == 1 else 'es'}"]
        return "✱", f'{tool.title()} "{given.get("pattern", "")}"', " · ".join(notes), None
    if tool == "task":
        icon = "•" if state["status"] == "running" else "✓"
        return icon, str(given.get("description", "")), f"{str(given.get('subagent_type')).title()} Agent", None
    if tool == "todowrite":
        lines = (f"{MARKS.get(todo['status'], '[ ]')} {todo['content']}" for todo in facts.get("todos", ()))
        return "#", "Todos", "", "\n".join(lines)
    if tool == "apply_patch":
        count = len(facts.get("files", ()))
        return "%", f"Patch {count} file{'' if count == 1 else 's'}" if count else "Patch", "", None
    if tool == "skill":
        return "→", f'Skill "{given.get("name", "")}"', "", None
    if tool == "webfetch":
        return "%", f"WebFetch {given.get('url', '')}", "", None
    if tool == "invalid":
        return "✗", "Invalid Tool", "", output
    return "⚙", f"{tool} {state.get('title') or (jsontext.dumps(given) if given else 'Unknown')}", "", None


def _relative(path: str, cwd: str) -> str:
    relative = path and os.path.relpath(os.path.join(cwd, path), cwd)
    return path if relative.startswith("..") else relative
