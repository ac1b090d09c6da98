"""Finds and loads the `.rules` files of a thread, and those of `codex execpolicy check`."""

import json
import os

from emulators import files
from emulators.dialects.codex import flags
from emulators.dialects.codex.permissions import rule_files
from emulators.dialects.codex.permissions.rule_files import BadRules
from emulators.dialects.codex.permissions.rules import CommandRules, strongest, without_wide_rules
from emulators.dialects.codex.settings import CodexConfigError
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.toolkit.flags import Arguments
from emulators.toolkit.rust import os_error


def load(
    paths: list[str], process: Process, to_migrate: str, may_write: bool
) -> tuple[CommandRules | None, BadRules | None]:
    """One file that is not valid leaves no rules at all. `to_migrate` is a file that first loses its wide rules."""
    rules = CommandRules([], {})
    for path in paths:
        try:
            text = files.read(path).decode()
            if path == to_migrate and (migrated := without_wide_rules(text)) != text:
                text = migrated
                if may_write:
                    files.replace(path, text.encode())
            rule_files.read(path, text, rules, process.unemulated)
        except BadRules as error:
            return None, error
        except (OSError, UnicodeDecodeError) as error:
            raise CodexConfigError(f"failed to read rules file {path}: {_cause(error)}") from None
    return rules, None


def warning(error: BadRules) -> Json:
    """The app server's `configWarning`."""
    start, end = ({"line": line, "column": column} for line, column in (error.span[:2], error.span[2:]))
    return {
        "summary": "Error parsing rules; custom rules not applied.",
        "details": f"failed to parse rules file {error.path}: {error.details}",
        "path": error.path,
        "range": {"start": start, "end": end},
    }


def refusal(error: BadRules) -> Refusal:
    """How `exec` ends."""
    line = error.span[0]
    return Refusal(f"Error loading rules:\n{error.path}:{line}: {error} (problem is on or around line {line})")


def check(process: Process, arguments: Arguments) -> None:
    given = {"--rules <PATH>": "--rules" in arguments, "<COMMAND>...": arguments.words}
    if missing := [name for name in given if not given[name]]:
        raise flags.missing_arguments(missing, "codex execpolicy check --rules <PATH> <COMMAND>...")
    rules = CommandRules([], {})
    for path in arguments.all("--rules"):
        try:
            rule_files.read(path, files.read(path).decode(), rules, process.unemulated)
        except BadRules as error:
            raise Refusal(f"Error: failed to parse policy at {path}\n\nCaused by:\n    {error.details}") from None
        except (OSError, UnicodeDecodeError) as error:
            raise Refusal(f"Error: failed to read policy at {path}\n\nCaused by:\n    {_cause(error)}") from None
    found = rules.matches(arguments.words, os.getcwd() if "--resolve-host-executables" in arguments else None)
    shown = ({key: value for key, value in match.items() if key != "source"} for match in found)
    result: Json = {"matchedRules": [{"prefixRuleMatch": match} for match in shown]}
    if found:
        result["decision"] = strongest(found)
    if "--pretty" in arguments:
        process.wire.write(json.dumps(result, indent=2, ensure_ascii=False) + "\n")
    else:
        process.wire.send(result)


def _cause(error: OSError | UnicodeDecodeError) -> str:
    return os_error(error) if isinstance(error, OSError) else "stream did not contain valid UTF-8"
