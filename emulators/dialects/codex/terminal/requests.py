"""Puts a thread's requests to the user: approvals, questions, and an MCP server's forms."""

from emulators import jsontext
from emulators.dialects.codex import actions
from emulators.dialects.codex.terminal import cells
from emulators.dialects.codex.terminal.dialogs import CodexDialog, described
from emulators.dialects.codex.terminal.view import CodexView
from emulators.hints import Callable, Json, Wait
from emulators.protocols.terminal.inputs import InputBox
from emulators.protocols.terminal.keys import Key
from emulators.protocols.terminal.text import wrapped

CONFIRM = "\nPress enter to confirm or esc to cancel"
PROCEED, REFUSE = "Yes, proceed (y)", "No, and tell Codex what to do differently (esc)"
OTHER = ("None of the above", "Optionally, add details in notes (tab)")
TOOL_CALL_OPTIONS = (
    ("Allow", "Run the tool and continue"),
    ("Allow for this session", "Run the tool and remember this choice for this session"),
    ("Always allow", "Run the tool and remember this choice for future tool calls"),
    ("Cancel", "Cancel this tool call"),
)


def _approval(view: CodexView, name: str, lines: list[str], more: dict[str, str], wait: Wait) -> int:
    """Returns 0 for yes, 1 for the option in `more`, and -1 for no."""
    options = [PROCEED, *(f"{text} ({letter})" for letter, text in more.items()), REFUSE]
    shortcuts = {"y": 0, "n": -1, "ctrl-c": -1, **dict.fromkeys(more, 1)}
    choice = view.choose(CodexDialog(name, [*lines, "", ""], options, CONFIRM, shortcuts), wait)
    return -1 if choice == len(options) - 1 else choice


def approve_command(view: CodexView, params: Json, wait: Wait) -> Json:
    script, prefix = cells.script_of(params["command"]), params.get("proposedExecpolicyAmendment")
    reason = [f"Reason: {params['reason']}", ""] if params.get("reason") else []
    lines = ["Would you like to run the following command?", "", "Environment: local", "", *reason, f"$ {script}"]
    start = cells.script_of(actions.join(prefix)) if prefix else "\n"
    more = {} if "\n" in start else {"p": f"Yes, and don't ask again for commands that start with `{start}`"}
    choice = _approval(view, "the approval menu for a command", lines, more, wait)
    brief = script.partition("\n")[0] + " ..." * ("\n" in script)
    brief = brief if len(brief) <= 80 else f"{brief[:77]}..."
    said = [
        f"✔ You approved codex to run {brief} this time",
        f"✔ You approved codex to always run commands that start with {start}",
        f"✗ You canceled the request to run {brief}",
    ]
    view.add_before_item(cells.note(said[choice]), params["itemId"])
    return {"decision": params["availableDecisions"][choice]}


def approve_edits(view: CodexView, params: Json, paths: list[str], wait: Wait) -> Json:
    lines = ["Would you like to make the following edits?", ""]
    lines += [f"Description: {params['reason'] or 'Apply proposed file edits'}"]
    lines += [f"Destination: {path}" for path in paths]
    more = {"a": "Yes, and don't ask again for these files"}
    choice = _approval(view, "the approval menu for edits", lines, more, wait)
    return {"decision": ("accept", "acceptForSession", "cancel")[choice]}


def approve_tool_call(view: CodexView, params: Json, wait: Wait) -> Json:
    meta = params.get("_meta") or {}
    if meta.get("codex_approval_kind") != "mcp_tool_call":
        view.process.unemulated("form for an MCP server on a terminal (it is declined)", params["serverName"])
        return {"action": "decline"}
    given = [f"{one['name']}: {_text(one['value'])}" for one in meta["tool_params_display"]]
    lines = ["Field 1/1", params["message"], "", *given, *[""] * bool(given)]
    hint = "enter to submit | esc to cancel"
    dialog = CodexDialog("the approval menu for an MCP tool", lines, described(TOOL_CALL_OPTIONS), hint)
    dialog.indent = "  "
    if (choice := view.choose(dialog, wait)) not in (0, 1, 2):
        return {"action": "cancel"}
    if choice == 2:
        view.process.unemulated("saving of `Always allow` beyond the session", params["serverName"])
    return {"action": "accept", "_meta": {"persist": (None, "session", "always")[choice]}}


def _text(value: object) -> str:
    return value if isinstance(value, str) else jsontext.dumps(value)


class CodexQuestionDialog(CodexDialog):
    indent = "  "

    def __init__(self, question: Json, number: int, total: int) -> None:
        self.options = [*((one["label"], one["description"]) for one in question["options"]), OTHER]
        lines = [f"Question {number}/{total} ({total - number + 1} unanswered)", question["question"], ""]
        submit = "all" if number == total > 1 else "answer"
        hint = f"\ntab to add notes | enter to submit {submit} | esc to interrupt"
        super().__init__("a question", lines, described(self.options), hint)
        self.notes: InputBox | None = None

    def press(self, key: Key) -> None:
        wants_notes = key.name == "enter" and self.menu.selected == len(self.options) - 1
        if self.notes is None and (key.name == "tab" or wants_notes):
            self.notes = InputBox()
        elif self.notes is None or key.name in ("enter", "up", "down", "ctrl-c"):
            super().press(key)
        elif key.name in ("tab", "escape"):
            self.notes = None
        else:
            self.notes.press(key)

    def rows(self, columns: int) -> list[str]:
        rows = super().rows(columns)
        if self.notes is None:
            return rows
        notes = wrapped(self.notes.text or "Add notes", columns, "  › ", "    ")
        rule = "  " + "─" * (columns - 4)
        return [*rows[:-2], rule, *notes, rule, "  tab or esc to clear notes | enter to submit answer", ""]


def ask_questions(view: CodexView, params: Json, wait: Wait, interrupt: Callable[[], object]) -> Json:
    answers, details, total = {}, [], len(params["questions"])
    for number, question in enumerate(params["questions"], 1):
        dialog = CodexQuestionDialog(question, number, total)
        if (choice := view.choose(dialog, wait)) < 0:
            interrupt()
            wait(lambda: False)
        label, notes = dialog.options[choice][0], [*filter(None, [dialog.notes and dialog.notes.text.strip()])]
        answers[question["id"]] = {"answers": [label, *(f"user_note: {text}" for text in notes)]}
        details += [f"  • {question['question']}", f"    answer: {label}", *(f"    note: {text}" for text in notes)]
    view.add(cells.TranscriptCell("note", f"• Questions {total}/{total} answered", details))
    return {"answers": answers}
