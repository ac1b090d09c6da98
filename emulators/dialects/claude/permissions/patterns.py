"""How a permission rule, such as `Bash(git push *)` or `Edit(src/**)`, matches a command or a path."""

import os
import re

from emulators import files
from emulators.dialects.claude.app import covers
from emulators.errors import EmulatorError
from emulators.runtime import timelimit
from emulators.toolkit.search import WILDCARDS

#: Folders and files that an edit needs permission for, whatever the rules allow.
SENSITIVE = {".claude", ".git", ".vscode", ".idea", ".bashrc", ".zshrc", ".profile", ".gitconfig", ".mcp.json"}


def names(rules: list[str], tool: str) -> bool:
    """Whether a rule matches every call of the tool."""
    return any(covers(rule.removesuffix("(*)"), tool) for rule in rules if "(" not in rule.removesuffix("(*)"))


def contents(rules: list[str], tool: str) -> list[str]:
    """What the tool's rules have in their brackets."""
    split = (rule[:-1].partition("(") for rule in rules if rule.endswith(")"))
    return [content for name, _, content in split if covers(name, tool)]


def has_command(rules: list[str], command: str) -> bool:
    for content in contents(rules, "Bash"):
        # An ending of " *", or the older ":*", also matches the command without arguments.
        stem, open_ended = re.subn(r"[: ]\*$", "", content)
        pattern = ".*".join(map(re.escape, stem.split("*"))) + ("(?: .*)?" if open_ended else "")
        if _fullmatch(pattern, command, content):
            return True
    return False


def has_path(rules: list[str], tool: str, path: str, cwd: str) -> bool:
    """Paths are written as in .gitignore, from the working folder; `//` starts at the root."""
    for content in contents(rules, tool):
        if content.startswith(("//", "~/")):
            top, glob = "" if content[0] == "/" else files.expand_home("~"), content[2:]
        else:
            top, glob = cwd, content.removeprefix("./").lstrip("/") if "/" in content[:-1] else f"**/{content}"
        pieces = re.split(r"(\*\*/|\*\*|\*|\?)", glob.rstrip("/"))
        pattern = "".join(WILDCARDS.get(piece) or re.escape(piece) for piece in pieces)
        if _fullmatch(f"{re.escape(top.rstrip('/'))}/{pattern}(?:/.*)?", path, content):
            return True
    return False


def _fullmatch(pattern: str, text: str, rule: str) -> bool:
    """Matches a rule's pattern. With several wildcards that can take very long, so there is a time limit."""
    if rule.count("*") < 3:
        return bool(re.fullmatch(pattern, text, re.DOTALL))
    try:
        return timelimit.found(rf"\A(?:{pattern})\Z", text, re.DOTALL)
    except timelimit.SearchTimeout as timeout:
        raise EmulatorError(f"matching the permission rule ({rule}) {timeout}") from None


def is_sensitive(path: str, cwd: str) -> bool:
    return not SENSITIVE.isdisjoint(os.path.relpath(path, cwd).split(os.sep))
