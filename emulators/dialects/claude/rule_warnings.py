"""Which permission rules are invalid, and claude's warnings about those that do not do what they seem to."""

import os

from emulators.dialects.claude.rule_syntax import PermissionRule

FILE_TOOLS = ("Read", "Write", "Edit", "Glob", "NotebookRead", "NotebookEdit", "Cd")
#: A path rule for one of these tools matches nothing. It has to name the other one.
PATH_RULE_TOOLS = {"Write": "Edit", "NotebookEdit": "Edit", "MultiEdit": "Edit", "Glob": "Read"}
#: Tools that claude knows, though it does not offer them here.
OTHER_TOOLS = ("Artifact", "BashOutput", "Cd", "LSP", "PowerShell", "StructuredOutput", "TaskOutput", "TodoWrite")
FLAGS = {"allow": ("--allowedTools", "--allowed-tools"), "deny": ("--disallowedTools", "--disallowed-tools")}


def problem(text: str, behavior: str) -> str | None:
    """Why a settings file may not have this rule."""
    rule = PermissionRule(text)
    tool, content = rule.tool, rule.content
    if not text.strip():
        return "Permission rule cannot be empty"
    if _is_malformed(rule):
        return "Malformed Tool(content) rule"
    if text.endswith("()") and content is None:
        return "Empty parentheses"
    if tool.startswith("mcp__") and "(" in text:
        if behavior == "allow" or tool.count("__") < 2 or "*" in tool:
            return "Parentheses in an MCP rule work only in deny and ask rules on one tool"
        if ":" not in (content or "").strip(": "):
            return "The parentheses need a parameter and a value"
    if behavior == "allow" and (why := _wildcard_problem(tool)):
        return why
    if "_" not in tool and tool[0].islower():
        return "Tool names must start with uppercase"
    return None if content is None else _content_problem(tool, content)


def _is_malformed(rule: PermissionRule) -> bool:
    return "(" in rule.tool or ")" in rule.tool


def _wildcard_problem(tool: str) -> str | None:
    server = tool.split("__")[1] if tool.startswith("mcp__") else tool
    return f'Wildcard tool name "{tool}" is not supported in allow rules' if "*" in server else None


def _content_problem(tool: str, content: str) -> str | None:
    if tool == "WebSearch" and ("*" in content or "?" in content):
        return "WebSearch does not support wildcards"
    if tool == "WebFetch" and ("://" in content or content.startswith("http")):
        return "WebFetch permissions use domain format, not URLs"
    if tool == "WebFetch" and not content.startswith("domain:"):
        return 'WebFetch permissions must use "domain:" prefix'
    if tool == "Bash" and content == ":*":
        return "Prefix cannot be empty before :*"
    return 'The ":*" syntax is only for Bash prefix rules' if tool in FILE_TOOLS and ":*" in content else None


def review(rules: dict[str, list[PermissionRule]], tools: tuple[str, ...]) -> str:
    """Drops the rules of `--allowedTools` that claude ignores. Returns its warnings about all the rules."""
    lines = []
    for rule in list(rules["allow"]):
        if why := _wildcard_problem(rule.tool):
            rules["allow"].remove(rule)
            lines.append(f'Ignoring --allowedTools rule "{rule.text}": {why}.')
    listed = [(behavior, rule) for behavior in rules for rule in sorted(rules[behavior], key=_is_from_flag)]
    for behavior, rule in listed:
        is_known = rule.tool in (*tools, *OTHER_TOOLS) or "_" in rule.tool or "*" in rule.tool
        if behavior != "allow" and not is_known:
            lines.append(f'Permission {behavior} rule "{rule.text}" matches no known tool — check for typos.')
    for behavior, rule in listed:
        if rule.content and (why := _surprise(rule.tool, rule.content, behavior)):
            where = FLAGS[behavior][1] if _is_from_flag(rule) else os.path.relpath(rule.where or ".")
            lines.append(f"Permission {behavior} rule ({where}): {rule.text} {why}.")
    for behavior, rule in listed:
        if _is_malformed(rule):
            lines.append(f"""{FLAGS[behavior][0]}: "{rule.text}" doesn't look like a complete rule.""")
    return "".join(f"{line}\n" for line in lines)


def _is_from_flag(rule: PermissionRule) -> bool:
    return rule.source == "cliArg"


def _surprise(tool: str, content: str, behavior: str) -> str | None:
    """How a valid rule does something else than it seems to."""
    if tool in PATH_RULE_TOOLS and ":*" not in content:
        return f"is not matched by file permission checks — only {PATH_RULE_TOOLS[tool]}(path) rules are"
    if tool in ("Read", "Edit") and behavior != "allow" and "," in content.partition("{")[2].rpartition("}")[0]:
        return "reads its braces as part of one name, not as a list"
    if tool != "Bash":
        return None
    if content.endswith(":*"):
        return "mixes * with the trailing :* prefix syntax" if "*" in content[:-2] else None
    if ":*" in content:
        return "has a :* that is not at the end"
    first, *rest = content.split() or [""]
    if behavior != "allow":
        return None
    if "=" in first and "*" in first and any(word[0] != "*" for word in rest):
        return "has a * in a variable's value"
    is_wild = ["*" in word for word in rest if "*" in word or not word.startswith("-")]
    if "*" not in first and is_wild[:1] == [True] and not all(is_wild):
        return "has a wildcard before the rest of the command"
    return None
