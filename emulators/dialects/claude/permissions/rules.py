"""Whether the rules and the permission mode allow a call, refuse it, or want somebody asked."""

from __future__ import annotations

import os

from emulators.dialects.claude.permissions import patterns, verdicts
from emulators.dialects.claude.permissions.verdicts import ACCEPT_EDITS, Verdict, not_granted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.app import App
    from emulators.engine.events import Call
    from emulators.types import Json

#: For each tool that works on a path: the tool whose rules cover it, and the key that holds the path.
ON_PATHS = {
    "Read": ("Read", "file_path"),
    "Glob": ("Read", "path"),
    "Grep": ("Read", "path"),
    "Write": ("Edit", "file_path"),
    "Edit": ("Edit", "file_path"),
    "NotebookEdit": ("Edit", "notebook_path"),
}
#: Put to the person in every mode.
INTERACTIVE = {"AskUserQuestion": {}, "ExitPlanMode": {"auto_mode_offered": True}}
#: The other built-in tools that need leave.
GUARDED = ("WebFetch", "WebSearch", "Monitor", "Workflow")
READERS = ("Read", "Glob", "Grep", "Agent", "WebFetch", "WebSearch", "AskUserQuestion", "StructuredOutput")
OUTSIDE = "Path is outside allowed working directories"


def path_of(app: App, name: str, input: Json) -> str:
    return app.absolute(str(input.get(ON_PATHS[name][1], "")))


def matches(app: App, rules: list[str], name: str, input: Json) -> bool:
    """Whether one of the rules matches the call; for a command line, any part of it."""
    if patterns.names(rules, name):
        return True
    if name in ON_PATHS:
        path = path_of(app, name, input)
        return any(patterns.has_path(rules, tool, path, app.cwd) for tool in (name, ON_PATHS[name][0]))
    if name == "Bash":
        from emulators.dialects.claude.permissions import shell_rules

        return shell_rules.matches(app, rules, input["command"])
    return _subject(name, input) in patterns.contents(rules, name)


def only_reads(app: App, call: Call) -> bool:
    if call.name == "Bash" and isinstance(command := call.input.get("command"), str):
        from emulators.dialects.claude.permissions import shell_rules

        return shell_rules.only_reads(command)
    if call.name not in app.tools("", shaped=True):
        return False
    return call.name in READERS or bool(app.servers and app.servers.only_reads(call.name))


def binding(app: App, call: Call) -> Verdict | None:
    """What neither a hook's leave nor any mode can overrule."""
    name = call.name
    if matches(app, app.rules["deny"], name, call.input):
        if name == "Bash":
            what = f"Bash with command {call.input['command']}"
            return Verdict("deny", "subcommandResults", f"Permission to use {what} has been denied.")
        return Verdict("deny", "rule", f"Permission to use {name} has been denied.")
    if name in INTERACTIVE:
        return Verdict("ask", None, not_granted(f"use {name}"), **INTERACTIVE[name], requires_user_interaction=True)
    if matches(app, app.rules["ask"], name, call.input):
        return Verdict("ask", "rule", not_granted(f"use {name}"))
    return None


def judge(app: App, call: Call) -> Verdict:
    if app.mode == "bypassPermissions":
        return Verdict("allow", "mode")
    verdict = _by_rules(app, call)
    if verdict.behavior != "ask" or verdict.kind == "mode":
        return verdict
    # In these two modes the real CLI has a model judge the call. Here, all that only reads passes in both.
    if app.mode == "auto" or (app.mode == "plan" and call.name != "Bash" and only_reads(app, call)):
        return Verdict("allow", "mode")
    if app.mode == "plan":
        return Verdict("deny", "mode", f"Cannot use {call.name} for this while in plan mode.")
    return verdict


def _by_rules(app: App, call: Call) -> Verdict:
    name, allowed = call.name, app.rules["allow"]
    if name in ON_PATHS:
        return _on_path(app, call, path_of(app, name, call.input))
    if name.startswith("mcp__") and app.mode == "plan" and not only_reads(app, call):
        return Verdict("ask", "mode", f"Cannot call {name} while in plan mode.")
    if patterns.names(allowed, name) or (name != "Bash" and matches(app, allowed, name, call.input)):
        return Verdict("allow", "rule")
    if name == "Bash":
        from emulators.dialects.claude.permissions import shell_rules

        return shell_rules.judge(app, call.input["command"])
    if name not in GUARDED and not name.startswith("mcp__"):
        return Verdict("allow")
    suggestion = verdicts.add_rules(name, [_subject(name, call.input)])
    served = {"server_policy_ask_only": True} if name.startswith("mcp__") else {}
    return Verdict("ask", None, not_granted(f"use {name}"), permission_suggestions=[suggestion], **served)


def _on_path(app: App, call: Call, path: str) -> Verdict:
    inside, allowed = app.inside(path), matches(app, app.rules["allow"], call.name, call.input)
    if ON_PATHS[call.name][0] == "Read":
        if inside or allowed:
            return Verdict("allow", "mode" if inside else "rule")
        suggested, message = [verdicts.read_folder_of(path)], not_granted(f"read from {path}")
        return Verdict("ask", "workingDir", message, permission_suggestions=suggested, decision_reason=OUTSIDE)
    if app.mode == "plan":
        return Verdict("ask", "mode", f"Cannot write to {path} while in plan mode.")
    suggested = [ACCEPT_EDITS] * (app.mode == "default") + [verdicts.add_folder_of(path)] * (not inside)
    if patterns.is_sensitive(path, app.cwd):
        why = f"Claude requested permissions to edit {path} which is a sensitive file."
        return Verdict(
            "ask", "safetyCheck", why, permission_suggestions=suggested, decision_reason=why, classifier_approvable=True
        )
    if inside and app.mode in ("acceptEdits", "auto"):
        return Verdict("allow", "mode")
    if allowed:
        return Verdict("allow", "rule")
    message = not_granted(f"write to {path}")
    if inside:
        return Verdict("ask", None, message, permission_suggestions=suggested)
    return Verdict("ask", "workingDir", message, permission_suggestions=suggested, decision_reason=OUTSIDE)


def _subject(name: str, input: Json) -> str | None:
    """What a rule for this tool has in its brackets."""
    if name == "WebFetch":
        return "domain:" + str(input.get("url", "")).partition("//")[2].split("/")[0].rpartition("@")[2].split(":")[0]
    return input.get("subagent_type") if name == "Agent" else None


def description(app: App, call: Call) -> str | None:
    """The few words that the client is given about a call."""
    if call.name in ON_PATHS:
        path = path_of(app, call.name, call.input)
        path, home = path.removeprefix(f"{app.cwd}/"), os.path.expanduser("~/")
        return f"~/{path.removeprefix(home)}" if path.startswith(home) else path
    keys = () if call.name.startswith("mcp__") else ("description", "command", "url", "query")
    return next((call.input[key] for key in keys if isinstance(call.input.get(key), str)), None)
