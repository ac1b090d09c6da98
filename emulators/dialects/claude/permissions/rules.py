"""Whether the rules and the permission mode allow a call, deny it, or ask the user."""

from emulators import files
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions import patterns, shell_rules, verdicts
from emulators.dialects.claude.permissions.verdicts import ACCEPT_EDITS, PermissionVerdict, not_granted
from emulators.engine.events import Call
from emulators.hints import Json

#: For each tool that works on a path: the tool whose rules cover it, and the key that holds the path.
PATH_TOOLS = {
    "Read": ("Read", "file_path"),
    **dict.fromkeys(("Glob", "Grep"), ("Read", "path")),
    **dict.fromkeys(("Write", "Edit"), ("Edit", "file_path")),
    "NotebookEdit": ("Edit", "notebook_path"),
}
#: The user is asked about these in every mode.
INTERACTIVE = {"AskUserQuestion": {}, "ExitPlanMode": {"auto_mode_offered": True}}
#: The other built-in tools that need permission.
GUARDED = ("WebFetch", "WebSearch", "Monitor", "Workflow")
READERS = ("Read", "Glob", "Grep", "Agent", "WebFetch", "WebSearch", "AskUserQuestion", "StructuredOutput")
OUTSIDE = "Path is outside allowed working directories"


def path_of(app: ClaudeApp, name: str, input: Json) -> str:
    return app.workspace.absolute(str(input.get(PATH_TOOLS[name][1], "")))


def matches(app: ClaudeApp, rules: list[str], name: str, input: Json) -> bool:
    """Whether one of the rules matches the call; for a command line, any part of it."""
    if patterns.names(rules, name):
        return True
    if name in PATH_TOOLS:
        path = path_of(app, name, input)
        return any(patterns.has_path(rules, tool, path, app.workspace.root) for tool in (name, PATH_TOOLS[name][0]))
    if name == "Bash":
        return shell_rules.matches(app, rules, input["command"])
    return _subject(name, input) in patterns.contents(rules, name)


def only_reads(app: ClaudeApp, call: Call) -> bool:
    if call.name == "Bash" and isinstance(command := call.input.get("command"), str):
        return shell_rules.only_reads(command)
    if call.name not in app.tools("", has_schema=True):
        return False
    return call.name in READERS or bool(app.mcp and app.mcp.only_reads(call.name))


def overriding_verdict(app: ClaudeApp, call: Call) -> PermissionVerdict | None:
    """The verdict, if any, that neither a hook nor a mode can overrule."""
    name = call.name
    if matches(app, app.rules["deny"], name, call.input):
        if name == "Bash":
            what = f"Bash with command {call.input['command']}"
            return PermissionVerdict("deny", "subcommandResults", f"Permission to use {what} has been denied.")
        return PermissionVerdict("deny", "rule", f"Permission to use {name} has been denied.")
    if name in INTERACTIVE:
        details = INTERACTIVE[name] | {"requires_user_interaction": True}
        return PermissionVerdict("ask", None, not_granted(f"use {name}"), **details)
    if matches(app, app.rules["ask"], name, call.input):
        return PermissionVerdict("ask", "rule", not_granted(f"use {name}"))
    return None


def verdict(app: ClaudeApp, call: Call) -> PermissionVerdict:
    if app.mode == "bypassPermissions":
        return PermissionVerdict("allow", "mode")
    found = _by_rules(app, call)
    if found.behavior != "ask" or found.kind == "mode":
        return found
    # In these two modes the real CLI has a model judge the call. Here, all that only reads passes in both.
    if app.mode == "auto" or (app.mode == "plan" and call.name != "Bash" and only_reads(app, call)):
        return PermissionVerdict("allow", "mode")
    if app.mode == "plan":
        return PermissionVerdict("deny", "mode", f"Cannot use {call.name} for this while in plan mode.")
    return found


def _by_rules(app: ClaudeApp, call: Call) -> PermissionVerdict:
    name, allowed = call.name, app.rules["allow"]
    if name in PATH_TOOLS:
        return _on_path(app, call, path_of(app, name, call.input))
    if name.startswith("mcp__") and app.mode == "plan" and not only_reads(app, call):
        return PermissionVerdict("ask", "mode", f"Cannot call {name} while in plan mode.")
    if patterns.names(allowed, name) or (name != "Bash" and matches(app, allowed, name, call.input)):
        return PermissionVerdict("allow", "rule")
    if name == "Bash":
        return shell_rules.verdict(app, call.input["command"])
    if name not in GUARDED and not name.startswith("mcp__"):
        return PermissionVerdict("allow")
    suggestion = verdicts.add_rules(name, [_subject(name, call.input)])
    served = {"server_policy_ask_only": True} if name.startswith("mcp__") else {}
    return verdicts.ask(None, not_granted(f"use {name}"), [suggestion], **served)


def _on_path(app: ClaudeApp, call: Call, path: str) -> PermissionVerdict:
    inside, allowed = app.workspace.contains(path), matches(app, app.rules["allow"], call.name, call.input)
    if PATH_TOOLS[call.name][0] == "Read":
        if inside or allowed:
            return PermissionVerdict("allow", "mode" if inside else "rule")
        suggested, message = [verdicts.read_folder_of(path)], not_granted(f"read from {path}")
        return verdicts.ask("workingDir", message, suggested, decision_reason=OUTSIDE)
    if app.mode == "plan":
        return PermissionVerdict("ask", "mode", f"Cannot write to {path} while in plan mode.")
    suggested = [ACCEPT_EDITS] if app.mode == "default" else []
    if not inside:
        suggested.append(verdicts.add_folder_of(path))
    if patterns.is_sensitive(path, app.workspace.root):
        why = f"Claude requested permissions to edit {path} which is a sensitive file."
        return verdicts.ask("safetyCheck", why, suggested, decision_reason=why, classifier_approvable=True)
    if inside and app.mode in ("acceptEdits", "auto"):
        return PermissionVerdict("allow", "mode")
    if allowed:
        return PermissionVerdict("allow", "rule")
    message = not_granted(f"write to {path}")
    if inside:
        return verdicts.ask(None, message, suggested)
    return verdicts.ask("workingDir", message, suggested, decision_reason=OUTSIDE)


def _subject(name: str, input: Json) -> str | None:
    """What a rule for this tool has in its brackets."""
    if name == "WebFetch":
        return "domain:" + str(input.get("url", "")).partition("//")[2].split("/")[0].rpartition("@")[2].split(":")[0]
    return input.get("subagent_type") if name == "Agent" else None


def description(app: ClaudeApp, call: Call) -> str | None:
    """The few words that the client is given about a call."""
    if call.name in PATH_TOOLS:
        path = path_of(app, call.name, call.input)
        path, home = path.removeprefix(f"{app.workspace.root}/"), files.expand_home("~/")
        return f"~/{path.removeprefix(home)}" if path.startswith(home) else path
    keys = () if call.name.startswith("mcp__") else ("description", "command", "url", "query")
    return next((call.input[key] for key in keys if isinstance(call.input.get(key), str)), None)
