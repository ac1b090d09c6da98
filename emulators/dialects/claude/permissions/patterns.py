"""How what a rule has in its brackets matches a command, a path or a host."""

import os
import re

from emulators import files
from emulators.dialects.claude.rule_syntax import PermissionRule, fits
from emulators.dialects.claude.workspace import ClaudeWorkspace

_ONE_CHARACTER = re.compile(r"\[[^\]]+\]|\\?.", re.DOTALL)


def of_tool(rules: list[PermissionRule], tool: str) -> list[tuple[PermissionRule, str]]:
    """The tool's rules that have something in their brackets, each with that. Of equal ones, the last counts."""
    found = {}
    for rule in rules:
        if rule.tool == tool and rule.content:
            is_anchored = tool != "Bash" and rule.content.lstrip("!").startswith("/")  # its file may say from where
            found[rule.content, rule.where if is_anchored else ""] = rule, rule.content
    return list(found.values())


def is_command(content: str, command: str) -> bool:
    """Whether the rule spells out just this command."""
    if content.endswith(":*"):
        return command == content[:-2]
    return command == content and "*" not in content


def fits_command(content: str, command: str) -> bool:
    """An ending of " *", or the older ":*", also matches the command without arguments."""
    spaced = re.sub(r"[ \t]+", " ", command)
    if content.endswith(":*"):
        return f"{spaced} ".startswith(re.sub(r"[ \t]+", " ", f"{content[:-2]} "))
    pattern = re.sub(r"[ \t]+", " ", content.strip())
    pieces = [piece.replace("\\*", "*") for piece in re.split(r"(?<!\\)\*", pattern)]
    if len(pieces) == 1:
        return command == content
    return fits(pieces, spaced) or (len(pieces) == 2 and pattern == f"{spaced} *")


def fits_host(content: str, host: str) -> bool:
    """A leading `*.` stands for any subdomains, and any other `*` for a part of one name."""
    pattern, names = content.removeprefix("domain:").lower().rstrip("."), host.rstrip(".").split(".")
    wanted = pattern.split(".")
    if wanted[0] == "*":
        names = names[-len(wanted) :]
    return len(wanted) == len(names) and all(fits(a.split("*"), b) for a, b in zip(wanted, names, strict=True))


def path_rule(
    rules: list[PermissionRule], tool: str, path: str, workspace: ClaudeWorkspace, *, allows: bool = False
) -> PermissionRule | None:
    """The rule that matches the path. Patterns are those of .gitignore, in any case, and `!` takes one back."""
    found: dict[tuple[str, str], PermissionRule] = {}
    for rule, content in of_tool(rules, tool):
        tops, pattern = _anchored(rule, content.removeprefix("!"), workspace, allows)
        for top in tops:
            if not (path.startswith(f"{top.rstrip('/')}/") and _fits_path(pattern, path[len(top) :].strip("/"))):
                continue
            if content.startswith("!"):
                found.pop((rule.source, top), None)
            else:
                found.setdefault((rule.source, top), rule)
    return next(iter(found.values()), None)


def _anchored(rule: PermissionRule, content: str, workspace: ClaudeWorkspace, allows: bool) -> tuple[list[str], str]:
    """The folders that a pattern starts from, and the pattern as a .gitignore there would have it."""
    if content.startswith(("//", "~/")):
        tops, pattern = ["/" if content[0] == "/" else files.expand_home("~")], content[1:]
    elif content.startswith("/"):
        beside_file = rule.source in ("user", "--settings")
        tops, pattern = [os.path.dirname(rule.where) if beside_file else workspace.root], content
    else:
        tops = [workspace.cwd] if allows else [workspace.cwd, workspace.root, *workspace.added]
        pattern = content.removeprefix("./")
    if pattern.endswith("/**") and pattern != "/**":
        pattern = "/" + pattern[:-3].lstrip("/") if allows else pattern[:-3]
    return [form for top in tops if top for form in (top, os.path.realpath(top))], pattern


def _fits_path(pattern: str, path: str) -> bool:
    """Whether the relative path, or a folder above it, matches."""
    wanted, names = pattern.lower().strip("/").split("/"), path.lower().split("/")
    if "/" not in pattern[:-1]:
        wanted.insert(0, "**")
    ends = {0}
    for glob in wanted:
        if glob == "**":
            ends = set(range(min(ends, default=len(names) + 1), len(names) + 1))
        else:
            ends = {end + 1 for end in ends if end < len(names) and _fits_name(glob, names[end])}
    return bool(ends - {len(names)} if pattern.endswith("/") else ends)


def _fits_name(glob: str, name: str) -> bool:
    """Each `*` is matched once, without going back, so that no pattern takes long."""
    pieces = ["".join(map(_character, _ONE_CHARACTER.findall(piece))) for piece in re.split(r"(?<!\\)\*", glob)]
    middle = "".join(f"(?>.*?{piece})" for piece in pieces[1:-1])
    try:
        return bool(re.fullmatch(pieces[0] + (f"{middle}.*{pieces[-1]}" if pieces[1:] else ""), name, re.DOTALL))
    except re.error:
        return False


def _character(piece: str) -> str:
    if piece == "?":
        return "."
    if len(piece) > 2:
        return "[" + "-".join(map(re.escape, piece[1:-1].split("-"))) + "]"
    return re.escape(piece[-1])
