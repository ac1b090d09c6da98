"""Whether a hook applies: its group's `matcher`, and its own `if`."""

import re

from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions import rules
from emulators.hints import Json
from emulators.runtime import timelimit
from emulators.toolkit import shell

#: A tool's older name, which still matches it.
ALIASES = {"Agent": "Task"}
#: A command line with a substitution or a variable, so that claude cannot tell what its arguments will be.
UNKNOWN_WORDS = re.compile(r"`|\$(?!HOME\b)[\w({]")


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
    if tool == "Bash" and UNKNOWN_WORDS.search(re.sub(r"'[^']*'", "", given["command"])):
        programs = [simple.words[0] for simple in shell.parse(given["command"]).commands if simple.words]
        names_only_program = re.fullmatch(r"[^\s*]+[ :]?\*", content)
        if not names_only_program or any(map(UNKNOWN_WORDS.search, programs)):
            return True
    return rules.matches(app, [f"{tool}({content})"], tool, given)
