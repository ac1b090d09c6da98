"""How a permission rule, such as `Bash(git push *)` or `Edit(src/**)`, matches a command or a path."""

from __future__ import annotations

import os
import re

from emulators.dialects.claude.app import covers
from emulators.toolkit.search import WILDCARDS

#: Folders and files that an edit needs leave for, whatever the rules allow.
SENSITIVE = {".claude", ".git", ".vscode", ".idea", ".bashrc", ".zshrc", ".profile", ".gitconfig", ".mcp.json"}


def names(rules: list[str], tool: str) -> bool:
    """Whether a rule stands for every call of the tool."""
    return any(covers(rule.removesuffix("(*)"), tool) for rule in rules if "(" not in rule.removesuffix("(*)"))


def contents(rules: list[str], tool: str) -> list[str]:
    """What the tool's rules have in their brackets."""
    parted = (rule[:-1].partition("(") for rule in rules if rule.endswith(")"))
    return [content for name, _, content in parted if covers(name, tool)]


def has_command(rules: list[str], command: str) -> bool:
    for content in contents(rules, "Bash"):
        # An ending of " *", or the older ":*", also matches the command without arguments.
        stem, open_ended = re.subn(r"[: ]\*$", "", content)
        pattern = ".*".join(map(re.escape, stem.split("*"))) + "(?: .*)?" * open_ended
        if re.fullmatch(pattern, command, re.DOTALL):
            return True
    return False


def has_path(rules: list[str], tool: str, path: str, cwd: str) -> bool:
    """Paths are written as in .gitignore, from the working folder; `//` starts at the root."""
    for content in contents(rules, tool):
        if content.startswith(("//", "~/")):
            top, glob = "" if content[0] == "/" else os.path.expanduser("~"), content[2:]
        else:
            top, glob = cwd, content.removeprefix("./").lstrip("/") if "/" in content[:-1] else f"**/{content}"
        if re.fullmatch(f"{re.escape(top.rstrip('/'))}/{_translated(glob.rstrip('/'))}(?:/.*)?", path, re.DOTALL):
            return True
    return False


def _translated(glob: str) -> str:
    return "".join(WILDCARDS.get(piece) or re.escape(piece) for piece in re.split(r"(\*\*/|\*\*|\*|\?)", glob))


def is_sensitive(path: str, cwd: str) -> bool:
    return not SENSITIVE.isdisjoint(os.path.relpath(path, cwd).split(os.sep))
