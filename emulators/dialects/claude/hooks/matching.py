"""Whether a hook applies: its group's `matcher`, and its own `if`."""

import os
import re

from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions import patterns, programs, rules
from emulators.dialects.claude.permissions.shell_syntax import CheckedLine
from emulators.hints import Json
from emulators.runtime import timelimit
from emulators.toolkit import shell

#: A tool's older name, which still matches it.
ALIASES = {"Agent": "Task"}
SUBSTITUTION = re.compile(r"\$\([^()]*\)|`[^`]*`")


def matches(matcher: object, subject: str | None) -> bool:
    """A matcher is absent, `*`, exact names joined by `|` or commas, or else a pattern to search for."""
    if subject is None or not isinstance(matcher, str) or matcher in ("", "*"):
        return True
    names = {subject, ALIASES.get(subject, subject)}
    if re.fullmatch(r"[\w|, -]+", matcher, re.ASCII):
        return not names.isdisjoint(name.strip() for name in re.split("[|,]", matcher))
    if re.search(r"\(\?([a-zA-Z]+\)|P)", matcher):  # Python's own syntax, which JavaScript refuses
        return False
    pattern = re.sub(r"\(\?<(?![=!])", "(?P<", matcher)
    try:
        return any(timelimit.found(pattern, name) for name in names)
    except (re.error, timelimit.SearchTimeout):
        return False


def condition_holds(app: ClaudeApp, condition: str, payload: Json) -> bool:
    """`if` is one permission rule. Unlike a rule in settings, it covers only the very tool that it names."""
    tool, given = payload.get("tool_name", ""), payload.get("tool_input", {})
    name, _, content = condition[:-1].partition("(") if condition.endswith(")") else (condition, "", "")
    if not tool or name not in (tool, ALIASES.get(tool)):
        return False
    if content in ("", "*"):
        return True
    if tool == "Bash":
        return _command_fits(content, CheckedLine(given["command"]))
    if tool not in rules.PATH_TOOLS:
        return rules.matches(app, [f"{tool}({content})"], tool, given)
    if content.startswith("**/"):  # it also reaches outside the working folder
        content = f"//{content}"
    elif "/" in content.rstrip("/") and not content.startswith(("/", "~")):
        content = f"/{os.path.normpath(os.path.join(app.workspace.root, content))}"
    path, key = rules.path_of(app, tool, given), rules.PATH_TOOLS[tool][1]
    spellings = (path, os.path.realpath(path))
    return any(rules.matches(app, [f"{tool}({content})"], tool, {key: spelling}) for spelling in spellings)


def _command_fits(pattern: str, line: CheckedLine) -> bool:
    """A hook runs for a line that cannot be checked, unless its pattern is only a program that is surely not in it."""
    if line.problem and not (re.fullmatch(r"[^\s*:]+[ :]?\*", pattern) and _programs_are_known(line)):
        return True
    for command in line.commands:
        # Unlike a deny rule, it does not look behind a program's path.
        texts = [text for text in programs.spellings(command, allows=False) if text.partition(" ")[0] in command.words]
        if any(
            patterns.fits_command(pattern, text) for text in (command.text, *texts, programs.through_xargs(command))
        ):
            return True
    return False


def _programs_are_known(line: CheckedLine) -> bool:
    """Whether all that is unknown are plain substitutions, or the bare variables of a single command."""
    rest = SUBSTITUTION.sub("", line.text)
    if len(line.commands) == 1 and '"' not in rest:
        rest = re.sub(r"(?<= )\$[\w?]+", "", rest)
    return not (line.keywords or re.search(r"[$({\\]|<<", rest) or shell.parse(line.text).broken)
