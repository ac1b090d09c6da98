"""Whether the rules and the permission mode allow a call, refuse it, or want somebody asked."""

from __future__ import annotations

import os

from emulators.dialects.claude import patterns, verdicts
from emulators.dialects.claude.verdicts import ACCEPT_EDITS, Verdict, not_granted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.launch import Launch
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


def path_of(launch: Launch, name: str, input: Json) -> str:
    return launch.absolute(str(input.get(ON_PATHS[name][1], "")))


def matches(launch: Launch, rules: list[str], name: str, input: Json) -> bool:
    """Whether one of the rules matches the call; for a command line, any part of it."""
    if patterns.names(rules, name):
        return True
    if name in ON_PATHS:
        path = path_of(launch, name, input)
        return any(patterns.has_path(rules, tool, path, launch.cwd) for tool in (name, ON_PATHS[name][0]))
    if name == "Bash":
        from emulators.dialects.claude import shell_rules

        return shell_rules.matches(launch, rules, input["command"])
    return _subject(name, input) in patterns.contents(rules, name)


def only_reads(launch: Launch, call: Call) -> bool:
    if call.name == "Bash" and isinstance(command := call.input.get("command"), str):
        from emulators.dialects.claude import shell_rules

        return shell_rules.only_reads(command)
    if call.name not in launch.tools("", shaped=True):
        return False
    return call.name in READERS or bool(launch.servers and launch.servers.only_reads(call.name))


def binding(launch: Launch, call: Call) -> Verdict | None:
    """What neither a hook's leave nor any mode can overrule."""
    name = call.name
    if matches(launch, launch.rules["deny"], name, call.input):
        if name == "Bash":
            what = f"Bash with command {call.input['command']}"
            return Verdict("deny", "subcommandResults", f"Permission to use {what} has been denied.")
        return Verdict("deny", "rule", f"Permission to use {name} has been denied.")
    if name in INTERACTIVE:
        return Verdict("ask", None, not_granted(f"use {name}"), **INTERACTIVE[name], requires_user_interaction=True)
    if matches(launch, launch.rules["ask"], name, call.input):
        return Verdict("ask", "rule", not_granted(f"use {name}"))
    return None


def judge(launch: Launch, call: Call) -> Verdict:
    if launch.mode == "bypassPermissions":
        return Verdict("allow", "mode")
    verdict = _by_rules(launch, call)
    if verdict.behavior != "ask" or verdict.kind == "mode":
        return verdict
    # In these two modes the real CLI has a model judge the call. Here, all that only reads passes in both.
    if launch.mode == "auto" or (launch.mode == "plan" and call.name != "Bash" and only_reads(launch, call)):
        return Verdict("allow", "mode")
    if launch.mode == "plan":
        return Verdict("deny", "mode", f"Cannot use {call.name} for this while in plan mode.")
    return verdict


def _by_rules(launch: Launch, call: Call) -> Verdict:
    name, allowed = call.name, launch.rules["allow"]
    if name in ON_PATHS:
        return _on_path(launch, call, path_of(launch, name, call.input))
    if name.startswith("mcp__") and launch.mode == "plan" and not only_reads(launch, call):
        return Verdict("ask", "mode", f"Cannot call {name} while in plan mode.")
    if patterns.names(allowed, name) or (name != "Bash" and matches(launch, allowed, name, call.input)):
        return Verdict("allow", "rule")
    if name == "Bash":
        from emulators.dialects.claude import shell_rules

        return shell_rules.judge(launch, call.input["command"])
    if name not in GUARDED and not name.startswith("mcp__"):
        return Verdict("allow")
    suggestion = verdicts.add_rules(name, [_subject(name, call.input)])
    served = {"server_policy_ask_only": True} if name.startswith("mcp__") else {}
    return Verdict("ask", None, not_granted(f"use {name}"), permission_suggestions=[suggestion], **served)


def _on_path(launch: Launch, call: Call, path: str) -> Verdict:
    inside, allowed = launch.inside(path), matches(launch, launch.rules["allow"], call.name, call.input)
    if ON_PATHS[call.name][0] == "Read":
        if inside or allowed:
            return Verdict("allow", "mode" if inside else "rule")
        suggested, message = [verdicts.read_folder_of(path)], not_granted(f"read from {path}")
        return Verdict("ask", "workingDir", message, permission_suggestions=suggested, decision_reason=OUTSIDE)
    if launch.mode == "plan":
        return Verdict("ask", "mode", f"Cannot write to {path} while in plan mode.")
    suggested = [ACCEPT_EDITS] * (launch.mode == "default") + [verdicts.add_folder_of(path)] * (not inside)
    if patterns.is_sensitive(path, launch.cwd):
        why = f"Claude requested permissions to edit {path} which is a sensitive file."
        return Verdict(
            "ask", "safetyCheck", why, permission_suggestions=suggested, decision_reason=why, classifier_approvable=True
        )
    if inside and launch.mode in ("acceptEdits", "auto"):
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


def description(launch: Launch, call: Call) -> str | None:
    """The few words that the client is given about a call."""
    if call.name in ON_PATHS:
        path = path_of(launch, call.name, call.input)
        path, home = path.removeprefix(f"{launch.cwd}/"), os.path.expanduser("~/")
        return f"~/{path.removeprefix(home)}" if path.startswith(home) else path
    keys = () if call.name.startswith("mcp__") else ("description", "command", "url", "query")
    return next((call.input[key] for key in keys if isinstance(call.input.get(key), str)), None)
