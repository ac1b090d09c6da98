"""Whether the rules and the permission mode allow a call, deny it, or ask the user."""

import os
import re

from emulators import files, jsontext
from emulators.dialects.claude import skills, toolset
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions import file_rules, outside, patterns, shell_commands, shell_rules, verdicts
from emulators.dialects.claude.permissions.shell_syntax import CheckedLine
from emulators.dialects.claude.permissions.verdicts import PermissionVerdict, not_granted
from emulators.dialects.claude.rule_syntax import PermissionRule, fits
from emulators.engine.events import Call
from emulators.engine.tools import load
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
#: A rule such as `Agent(model:opus)` cannot name these, which the tools' own rules are about.
SUBJECTS = ("command", "file_path", "notebook_path", "path", "url")
#: Where a model judges, allow rules for these count for nothing, since they could run anything.
INTERPRETERS = re.compile(
    r"(python[\d.]*|node|deno|tsx|ruby|perl|php|lua|npx|bunx|(npm|yarn|pnpm|bun) run|npm exec|(ba|da|z)?sh|fish|ssh|"
    r"eval|exec|env|xargs|sudo|timeout( \d+)?|time|nice|nohup|stdbuf|command)(:\*| ?\*.*| -.*\*)?|\*.*"
)
#: Hosts that are certainly not among the documentation sites that claude fetches without asking.
OWN_HOSTS = re.compile(r"[:.](example(\.\w+)?|test|invalid|localhost|internal|local|\d+)$")
LONGEST_DESCRIPTION = 50
UNUSUAL_SYNTAX = "This app must approve shell commands that use $, backticks, ~, brackets or similar syntax."


def path_of(app: ClaudeApp, name: str, input: Json) -> str:
    given = str(input.get(PATH_TOOLS[name][1], ""))
    if name == "Glob" and (pattern := str(input.get("pattern"))).startswith("/"):
        given = os.path.dirname(re.split(r"[*?\[{]", pattern)[0])
    return app.workspace.absolute(given)


def matches(app: ClaudeApp, texts: list[str], name: str, input: Json) -> bool:
    """Whether one of these rules matches the call; for a command line, any part of it."""
    rules = [PermissionRule(text) for text in texts]
    if any(rule.names(name) for rule in rules):
        return True
    if name in PATH_TOOLS:
        path = path_of(app, name, input)
        return any(patterns.path_rule(rules, tool, path, app.workspace) for tool in (name, PATH_TOOLS[name][0]))
    if name == "Bash":
        return bool(shell_commands.matching_any(rules, CheckedLine(input["command"])))
    return bool(subject_rule(rules, name, input))


def only_reads(app: ClaudeApp, call: Call) -> bool:
    if call.name == "Bash" and isinstance(command := call.input.get("command"), str):
        return shell_rules.only_reads(command)
    offered = app.tools("", has_schema=True)
    if call.name not in (*offered, *toolset.of_agent(app.agents.get(app.agent_name or "", {}), offered)):
        return False
    return call.name in READERS or bool(app.mcp and app.mcp.only_reads(call.name))


def own_verdict(app: ClaudeApp, call: Call) -> PermissionVerdict:
    """The verdict of the deny and ask rules and of the tool's own check, before any hook or mode has its say."""
    name = call.name
    if rule := _parameter_rule(app.rules["deny"], call):
        what = f"{name} with {rule.content}" if rule.content else name
        return verdicts.by_rule("deny", rule, f"Permission to use {what} has been denied.")
    found = _of_tool(app, call)
    if name in PATH_TOOLS:
        found = outside.on_path(app, PATH_TOOLS[name][0], path_of(app, name, call.input), found)
    if found.behavior != "deny" and (rule := _parameter_rule(app.rules["ask"], call)):
        if found.behavior == "allow" or (found.by_default and not found.rule):
            return verdicts.by_rule("ask", rule, not_granted(f"use {name}"))
        found.suggest(None).add_ask_rule(rule)
    return found


def is_final(call: Call, found: PermissionVerdict) -> bool:
    """Whether neither a hook's permission nor a mode can overrule the verdict."""
    return found.behavior == "deny" or found.is_by_ask_rule or found.is_wide_removal or call.name in INTERACTIVE


def without_person(app: ClaudeApp, found: PermissionVerdict) -> PermissionVerdict:
    """Where a model judges, a removal that only a person may allow is refused."""
    if not found.is_wide_removal or found.is_by_ask_rule or not app.is_judged:
        return found
    why = "Permission for this command was denied by a built-in Claude Code safety check, not by the user."
    return PermissionVerdict("deny", "safetyCheck", why, decision_reason=found.details["decision_reason"])


def may_read(app: ClaudeApp, path: str) -> bool:
    """Whether the model could read the file without asking."""
    found = own_verdict(app, call := Call("", "Read", {"file_path": path}, {"do": "read"}))
    is_open = app.mode in ("auto", "bypassPermissions") or any(rule.names("Read") for rule in app.rules["allow"])
    return not is_final(call, found) and (found.behavior == "allow" or is_open)


def in_mode(app: ClaudeApp, call: Call, found: PermissionVerdict) -> PermissionVerdict:
    """What the mode, and a rule for the whole tool, make of a verdict that is not final."""
    own_mode = next((mode for start, mode in app.server_modes.items() if call.name.startswith(start)), "")
    if app.mode == "bypassPermissions" and not own_mode:
        return PermissionVerdict("allow", "mode")
    is_judged = app.is_judged or (app.mode == "bypassPermissions" and own_mode == "auto")
    rule = next((rule for rule in _in_force(app) if rule.names(call.name)), None)
    if rule and not found.is_safety_check and (found.behavior, found.kind) != ("ask", "mode"):
        return verdicts.by_rule("allow", rule)
    if call.name == "Bash" and found.behavior == "allow":
        found = _with_unusual_syntax(app, call, found)
        if found.kind == "subcommandResults" and app.is_judged:
            found.kind = found.kind if _check(app, call, app.mode).is_all_by_rule() else "classifier"
        return found
    if found.behavior == "allow" or found.kind == "mode" or not is_judged or own_mode == "default":
        return found
    if call.name in PATH_TOOLS and found.details.get("classifier_approvable") is False:
        return found
    if call.name in ("Read", "Glob", "Grep"):
        return PermissionVerdict("allow", "mode")
    judged = PermissionVerdict("allow", "classifier")
    if app.mode == "plan" and (call.name == "Bash" or not only_reads(app, call)):
        judged = PermissionVerdict("deny", "mode", f"Cannot use {call.name} for this while in plan mode.")
    judged.doubt = f"a call that a model judges in {app.mode} mode"
    return judged


def _in_force(app: ClaudeApp) -> list[PermissionRule]:
    """The allow rules that count in this mode."""
    if not app.is_judged:
        return app.rules["allow"]
    rules = app.rules["allow"]
    return [rule for rule in rules if rule.tool != "Bash" or not INTERPRETERS.fullmatch(rule.content or "sh")]


def _check(app: ClaudeApp, call: Call, mode: str) -> shell_rules.ShellCheck:
    return shell_rules.ShellCheck(shell_rules.supposing(app, _in_force(app), mode), call.input["command"])


def _with_unusual_syntax(app: ClaudeApp, call: Call, allowed: PermissionVerdict) -> PermissionVerdict:
    """A client must approve any but the simplest syntax, unless rules allow every command of the line."""
    has_tool = "--permission-prompt-tool" in app.arguments and app.arguments.get("--permission-prompts") != "none"
    if not has_tool and os.environ.get("CLAUDE_CODE_ENTRYPOINT") not in ("sdk-py", "sdk-ts"):
        return allowed
    check = _check(app, call, app.mode)
    if allowed.kind == "rule" or CheckedLine(call.input["command"]).is_simple or check.is_all_by_rule():
        return allowed
    if app.is_judged:
        allowed.doubt = f"a call that a model judges in {app.mode} mode"
        return allowed
    return verdicts.ask("other", UNUSUAL_SYNTAX, [])


def _of_tool(app: ClaudeApp, call: Call) -> PermissionVerdict:
    name = call.name
    if name == "Bash":
        found = _check(app, call, app.mode).verdict()
        is_open = found.behavior == "ask" and not is_final(call, found)
        if app.mode == "auto" and is_open and not _parameter_rule(app.rules["ask"], call):
            edit = _check(app, call, "acceptEdits").verdict()
            if edit.behavior == "allow" and not _with_unusual_syntax(app, call, edit).doubt:
                return PermissionVerdict("allow", "mode")
        return found
    if name in PATH_TOOLS:
        path = path_of(app, name, call.input)
        return file_rules.reading(app, path) if PATH_TOOLS[name][0] == "Read" else file_rules.changing(app, path)
    if name in INTERACTIVE:
        details = INTERACTIVE[name] | {"requires_user_interaction": True}
        return PermissionVerdict("ask", None, not_granted(f"use {name}"), **details)
    subject = _subject(name, call.input)
    if name != "Agent" and (rule := subject_rule(app.rules["deny"], name, call.input)):
        why = f"denied access to {subject}." if name == "WebFetch" else "execution blocked by permission rules"
        return verdicts.by_rule("deny", rule, f"{name} {why}")
    if name.startswith("mcp__") and app.mode == "plan" and not only_reads(app, call):
        return PermissionVerdict("ask", "mode", f"Cannot call {name} while in plan mode.")
    if name == "Skill":
        return _of_skill(app, call)
    if name == "ExitWorktree" and call.input.get("action") == "remove" and app.workspace.worktree:
        if rule := subject_rule(app.rules["allow"], name, call.input):
            return verdicts.by_rule("allow", rule)
        if loss := load("emulators.dialects.claude", "worktree_folders.loss")(app.workspace.worktree):
            return verdicts.ask_because(loss)
    if name not in GUARDED and not name.startswith("mcp__"):
        return PermissionVerdict("allow")
    suggested, message = [verdicts.add_rules(name, [subject])], not_granted(f"use {name}")
    if rule := subject_rule(app.rules["ask"], name, call.input):
        return verdicts.by_rule("ask", rule, message).suggest(suggested)
    if rule := subject_rule(app.rules["allow"], name, call.input):
        return verdicts.by_rule("allow", rule)
    found = verdicts.ask(None, message, suggested, server_policy_ask_only=name.startswith("mcp__") or None)
    found.by_default = name != "WebFetch"
    if name == "Monitor":
        found.doubt = "Monitor's command"
    elif name == "WebFetch" and not OWN_HOSTS.search(subject or ""):
        found.doubt = "a host that it may fetch without asking"
    return found


def _of_skill(app: ClaudeApp, call: Call) -> PermissionVerdict:
    """A skill needs permission if it changes what the model may do."""
    skill = skills.find(app, call.input["skill"])
    name = skill.name if skill else call.input["skill"]
    message = f"Execute skill: {name}. The user can add the allow rule Skill({name}) to .claude/settings.local.json"
    message += " to let it run without asking."
    for behavior in ("deny", "ask", "allow"):
        if rule := subject_rule(app.rules[behavior], "Skill", {"skill": name}):
            why = "Skill execution blocked by permission rules" if behavior == "deny" else message
            return verdicts.by_rule(behavior, rule, why)
    if skill and skill.fields.get("hooks"):
        why = "This skill has hooks that can run commands for the rest of the session."
        return verdicts.ask_because(why, None, message, suppress_always_allow_rule=True)
    if skill and (skill.tools("allowed-tools") or skill.tools("disallowed-tools")):
        return verdicts.ask(None, message, [verdicts.add_rules("Skill", [name])])
    return PermissionVerdict("allow")


def _parameter_rule(rules: list[PermissionRule], call: Call) -> PermissionRule | None:
    """A rule for the whole tool, or one such as `Agent(model:opus)` for a value in its input."""
    for rule, content in patterns.of_tool(rules, call.name):
        key, _, pattern = (text.strip() for text in content.partition(":"))
        value = call.input.get(key) if pattern and key not in SUBJECTS else None
        text = value if isinstance(value, str) else jsontext.dumps(value)
        if isinstance(value, str | int | float) and fits(pattern.split("*"), text):
            return rule
    return next((rule for rule in rules if rule.names(call.name)), None)


def subject_rule(rules: list[PermissionRule], name: str, input: Json) -> PermissionRule | None:
    """The rule for this host, skill or type of agent."""
    subject = _subject(name, input)
    for rule, content in patterns.of_tool(rules, name) if subject else ():
        if name == "WebFetch" and content.startswith("domain:"):
            if patterns.fits_host(content, str(subject).removeprefix("domain:")):
                return rule
        elif content.lstrip("/") == subject or (name == "Skill" and _fits_skill(content, str(subject))):
            return rule
    return None


def _fits_skill(content: str, skill: str) -> bool:
    return content.endswith((":*", " *")) and skill.startswith(content[:-2].lstrip("/"))


def _subject(name: str, input: Json) -> str | None:
    """What a rule for this tool has in its brackets."""
    if name == "WebFetch":
        authority = re.split(r"[/?#]", str(input.get("url", "")).partition("//")[2])[0]
        return "domain:" + authority.rpartition("@")[2].split(":")[0].lower()
    if name == "Skill":
        return str(input.get("skill", "")).strip().lstrip("/")
    return str(input.get("subagent_type") or "general-purpose") if name == "Agent" else None


def description(app: ClaudeApp, call: Call) -> str | None:
    """The few words that the client is given about a call."""
    if call.name == "Skill" and (skill := skills.find(app, call.input.get("skill"))):
        return skill.description
    if call.name in ("Glob", "Grep"):
        return str(call.input.get("pattern"))
    if call.name == "Bash" and not call.input.get("description"):
        command = " ".join(str(call.input.get("command")).split())
        return command if len(command) <= LONGEST_DESCRIPTION else f"{command[: LONGEST_DESCRIPTION - 1]}…"
    if call.name in PATH_TOOLS:
        path = path_of(app, call.name, call.input)
        path, home = path.removeprefix(f"{app.workspace.root}/"), files.expand_home("~/")
        return f"~/{path.removeprefix(home)}" if path.startswith(home) else path
    keys = () if call.name.startswith("mcp__") else ("description", "command", "url", "query")
    return next((call.input[key] for key in keys if isinstance(call.input.get(key), str)), None)
