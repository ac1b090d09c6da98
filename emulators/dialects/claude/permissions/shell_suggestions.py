"""The rules that claude suggests for a shell command, and how it asks about several commands at once."""

import re

from emulators.dialects.claude.permissions import programs, verdicts
from emulators.dialects.claude.permissions.shell_syntax import CheckedCommand
from emulators.dialects.claude.permissions.verdicts import PermissionVerdict
from emulators.dialects.claude.rule_syntax import PermissionRule, rule_text
from emulators.hints import Json

MOST_RULES = 5
#: A rule with one of these and a wildcard would allow any command.
NO_PREFIX = ("sh", "bash", "zsh", "fish", "dash", "ksh", "csh", "tcsh", "pwsh", "su", "busybox", *programs.WRAPPERS)
#: A rule that spells out such a command is not suggested, since its `*` could stand for what is run.
TOO_WIDE = re.compile(r"((stdbuf|command) -.*|python[\d.]* [^-\s]\S*)[^ ']\*")


def for_command(command: CheckedCommand) -> Json:
    if any(operator == "<<<" for operator, _ in command.simple.redirects):
        return for_text(command.simple.text)
    prefix = _prefix(command.text)
    return verdicts.add_rules("Bash", [f"{prefix} *"]) if prefix else for_text(command.text or command.simple.text)


def for_text(text: str) -> Json:
    """A rule for the program and its subcommand if it seems to have one, or else for just this text."""
    if (start := text.partition("<<")[0].strip()) and "<<" in text:
        content = f"{_prefix(start) or ' '.join(start.split()[:2])} *"
    elif "\n" in text:
        first = text.partition("\n")[0].strip()
        content = f"{_prefix(first) or first} *"
    else:
        content = f"{prefix} *" if (prefix := _prefix(text)) else text
    return verdicts.add_rules("Bash", [content])


def _prefix(text: str) -> str | None:
    words = text.split()
    while words and programs.HARMLESS_VARIABLES.fullmatch(words[0]):
        del words[0]
    if len(words) < 2 or "=" in words[0] or words[0].rpartition("/")[2] in NO_PREFIX:
        return None
    return " ".join(words[:2]) if re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", words[1]) else None


def rules_in(suggestions: list[Json]) -> list[PermissionRule]:
    listed = [rule for suggestion in suggestions for rule in suggestion.get("rules", ())]
    return [PermissionRule(rule_text(rule["toolName"], rule.get("ruleContent"))) for rule in listed]


def of_parts(listed: list[tuple[str, PermissionVerdict]], piped: bool) -> PermissionVerdict:
    """Asks about the parts of a line that are not allowed, which are given by their texts."""
    parts = dict(listed)
    needs = "parts require" if len(parts) > 1 else "part requires"
    message = f"This Bash command contains multiple operations. The following {needs} approval: {', '.join(parts)}"
    verdict = verdicts.ask("subcommandResults", message, _of_segments(parts) if piped else _of_commands(parts))
    verdict.rule = next((part.rule for _, part in listed if part.rule), None)
    if guarded := next((part for _, part in listed if part.is_safety_check), None):
        shared = ("decision_reason", "decision_reason_code", *verdicts.PERSON_ONLY)
        verdict.details |= {key: guarded.details.get(key) for key in shared}
        verdict.is_safety_check, verdict.is_wide_removal = True, guarded.is_wide_removal
        own = [] if guarded.kind == "subcommandResults" else guarded.suggestions
        verdict.suggest(own or ([] if verdict.suggestions else None))
    return verdict


def _of_segments(parts: dict[str, PermissionVerdict]) -> list[Json] | None:
    listed = [(text, suggestion) for text, part in parts.items() for suggestion in part.suggestions]
    return [for_text(text) if len(parts) > 1 and _is_for_moves(it) else it for text, it in listed] or None


def _is_for_moves(suggestion: Json) -> bool:
    """The rule that lets `mv` run for the session is offered only if nothing else needs approval."""
    return suggestion["destination"] == "session" and any(rule.tool == "Bash" for rule in rules_in([suggestion]))


def _of_commands(parts: dict[str, PermissionVerdict]) -> list[Json] | None:
    rules: list[Json] = []
    for text, part in parts.items():
        own = [suggestion for suggestion in part.suggestions if "rules" in suggestion]
        if own and _is_for_moves(own[0]):
            if len(parts) == 1:
                return own
            own = []
        for suggestion in own or ([] if part.kind == "rule" else [for_text(text)]):
            rules += [rule for rule in suggestion["rules"] if rule not in rules]
    return [verdicts.add_rules("Bash", []) | {"rules": rules[:MOST_RULES]}] if rules else None
