"""The menus that ask whether a call may run."""

import os

from emulators import jsontext
from emulators.dialects.claude import settings
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.terminal import call_rows
from emulators.dialects.claude.terminal.dialogs import CANCELLED, ClaudeDialog, option_rows
from emulators.dialects.claude.terminal.questions import ClaudeQuestions
from emulators.dialects.claude.tools.outcomes import REJECTED
from emulators.hints import Json, Sequence
from emulators.protocols.terminal.inputs import InputBox, Menu
from emulators.protocols.terminal.keys import Key
from emulators.protocols.terminal.text import wrapped
from emulators.toolkit.config import read_text

#: An option's label, and the permission updates that it makes.
MenuOption = tuple[str, list[Json]]
ACCEPT_EDITS = "Yes, and switch to accept edits (auto-approve file edits and common file commands) for this session"
TELL = "No, and tell Claude what to do differently"


class ClaudePermissionMenu(ClaudeDialog):
    """Its last option refuses the call. Tab opens a field for what the model is told then."""

    def __init__(
        self, app: ClaudeApp, tool: str, heading: Sequence[str], body: Sequence[str], more: list[MenuOption]
    ) -> None:
        super().__init__(f"the permission menu for {tool}")
        self._app, self._heading, self._body = app, heading, body
        self.question, self.keys = "Do you want to proceed?", "tab to amend · esc to cancel"
        self.indent = " "
        self.options: list[MenuOption] = [("Yes", []), *more, ("No", [])]
        self._menu = Menu([label for label, _ in self.options])
        self.feedback: InputBox | None = None

    def press(self, key: Key) -> None:
        menu, last = self._menu, len(self.options) - 1
        if key.name == "tab" and self.keys.startswith("tab") and menu.selected == last:
            self.feedback = None if self.feedback else InputBox()
        elif key.name == "tab":
            self._app.process.unemulated("note with an approval, after Tab", self.name)
        elif key.name == "shift-tab":
            for at in (at for at, (label, _) in enumerate(self.options) if label.endswith("(shift+tab)")):
                self._choose(at)
        elif self.feedback and menu.selected == last and key.name not in ("enter", "up", "down"):
            self.feedback.press(key)
        elif (chosen := menu.press(key)) is not None:
            self._choose(chosen)

    def _choose(self, chosen: int) -> None:
        if chosen < len(self.options) - 1:
            self.answer = {"behavior": "allow", "updatedPermissions": self.options[chosen][1]}
        elif self.feedback and (said := self.feedback.text.strip()):
            self.answer = {
                "behavior": "deny",
                "message": f"{REJECTED} To tell you how to proceed, the user said:\n{said}",
            }
        elif not self.feedback or self.options[-1][0] == "No":
            self.answer = CANCELLED

    def rows(self, columns: int) -> list[str]:
        def text(lines: Sequence[str]) -> list[str]:
            return wrapped("\n".join(lines), columns - 1, self.indent, self.indent)

        labels, keys = [label for label, _ in self.options], self.keys
        if self.feedback and labels[-1] != "No":
            labels[-1] = self.feedback.text or labels[-1]
        elif self.feedback:
            labels[-1], keys = f"No, {self.feedback.text}" if self.feedback.text else TELL, "esc to cancel"
        body = ["╌" * columns, *text(self._body), "╌" * columns, ""] if self._body else []
        options = option_rows(labels, self._menu.selected, columns, self.indent)
        return [
            ("─" if self.indent == " " else "▔") * columns,
            *text([*self._heading, ""]),
            *body,
            *text([self.question]),
            *options,
            *text(["", self.key_help(keys)]),
        ]


def dialog_for(app: ClaudeApp, request: Json) -> ClaudeDialog:
    tool, given = request["tool_name"], request["input"]
    suggested = settings.objects(request.get("permission_suggestions"))
    rules = [rule.get("ruleContent", "") for update in suggested for rule in update.get("rules", ())]
    if tool == "AskUserQuestion":
        return ClaudeQuestions(given)
    if tool == "Bash":
        return _for_command(app, given, suggested)
    if tool in ("Write", "Edit"):
        return _for_change(app, tool, given, suggested)
    if tool == "ExitPlanMode" and given.get("plan"):
        return _for_plan(app, given["plan"])
    if tool == "Read":
        more = [(f"Yes, allow reading from {os.path.dirname(given['file_path'])} during this session", suggested)]
        return ClaudePermissionMenu(
            app, tool, ["Read file"], [f"Read({given['file_path']})"], more if suggested else []
        )
    fields = [f"{key}: {value if isinstance(value, str) else jsontext.dumps(value)}" for key, value in given.items()]
    if tool.startswith("mcp__"):
        _, server, name = tool.split("__", 2)
        title = f"{server} — {name.replace('_', ' ').title()}"
        more = [(f"Yes, and don't ask again for {title} commands in {app.workspace.root}", suggested)] if rules else []
        return ClaudePermissionMenu(app, tool, ["Tool use", f"{title} Tool: (MCP)"], fields, more)
    if tool == "WebFetch":
        host = str(given.get("url")).partition("://")[2].partition("/")[0].partition(":")[0]
        more = [(f"Yes, and don't ask again for {host}", suggested)] if rules else []
        menu = ClaudePermissionMenu(app, tool, ["Fetch", f"Claude wants to fetch content from {host}"], fields, more)
        menu.question, menu.options[-1] = "Do you want to allow Claude to fetch this content?", (TELL, [])
    elif tool == "ExitPlanMode":
        menu = ClaudePermissionMenu(app, tool, ["Exit plan mode?"], [], [])
        menu.question, menu.indent = "Claude wants to exit plan mode", "   "
        menu.options[0] = "Yes, and switch to default (ask each time) for this session", [_mode("default")]
    else:
        app.process.unemulated(f"wording of the permission menu for {tool}", "the terminal")
        more = [(f"Yes, and don't ask again for {tool}", suggested)] if rules else []
        return ClaudePermissionMenu(app, tool, ["Tool use", tool], fields, more)
    menu.keys = "enter to confirm · esc to cancel"
    return menu


def _for_command(app: ClaudeApp, given: Json, suggested: list[Json]) -> ClaudePermissionMenu:
    folders = [update for update in suggested if update["type"] == "addDirectories"]
    rules = [update for update in suggested if update["type"] == "addRules"]
    more: list[MenuOption] = []
    if folders:
        more.append(
            (f"Yes, and always allow access to {', '.join(folders[0]['directories'])} from this project", folders)
        )
    elif len(texts := [str(rule.get("ruleContent")) for update in rules for rule in update["rules"]]) == 1:
        more.append((f"Yes, and don’t ask again for: {texts[0]}", rules))
    elif texts:
        listed = " and ".join(texts) if len(texts) == 2 else f"{', '.join(texts[:-1])}, and {texts[-1]}"
        more.append((f"Yes, and don't ask again for {listed} commands in {app.workspace.root}", rules))
    if suggested and app.offers_auto and app.mode in ("default", "acceptEdits"):
        more.append(("Yes, and switch to auto mode · auto mode handles these prompts for you", [_mode("auto")]))
    heading = ["Bash command", str(given.get("description") or "Run shell command")]
    return ClaudePermissionMenu(app, "Bash", heading, [given["command"]], more)


def _for_change(app: ClaudeApp, tool: str, given: Json, suggested: list[Json]) -> ClaudePermissionMenu:
    path, before = given["file_path"], read_text(given["file_path"])
    if tool == "Edit":
        after = (before or "").replace(given["old_string"], given["new_string"], -1 if given.get("replace_all") else 1)
        title, verb, body = "Edit", "make this edit to", [line[1:] for line in call_rows.diff(before or "", after)]
    elif before is not None:
        title, verb, body = "Overwrite", "overwrite", call_rows.diff(before, given["content"])
    else:
        lines = given["content"].removesuffix("\n").split("\n")
        title, verb, body = "Create", "create", [f"{number:>2} {line}" for number, line in enumerate(lines, 1)]
    heading = [f"{title} file", os.path.relpath(path, app.workspace.root)]
    menu = ClaudePermissionMenu(
        app, tool, heading, body, [(f"{ACCEPT_EDITS} (shift+tab)", suggested)] if suggested else []
    )
    menu.question = f"Do you want to {verb} {os.path.basename(path)}?"
    return menu


def _for_plan(app: ClaudeApp, plan: str) -> ClaudePermissionMenu:
    manual = ("Yes, manually approve edits", [_mode("default")])
    menu = ClaudePermissionMenu(app, "ExitPlanMode", ["Ready to code?", "", "Here is Claude's plan:"], [plan], [manual])
    menu.question, menu.keys, menu.indent = "Would you like to proceed?", "esc to cancel", "   "
    if app.may_bypass:
        menu.options[0] = "Yes, and bypass permissions", [_mode("bypassPermissions")]
    elif app.offers_auto:
        menu.options[0] = "Yes, and use auto mode", [_mode("auto")]
    else:
        menu.options[0] = "Yes, auto-accept edits", [_mode("acceptEdits")]
    menu.options[-1], menu.feedback = ("Tell Claude what to change", []), InputBox()
    return menu


def _mode(mode: str) -> Json:
    return {"type": "setMode", "mode": mode, "destination": "session"}
