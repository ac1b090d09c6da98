"""The permission rules for shell commands: which only read, which paths they touch, and which cannot be checked."""

import os
import re

from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions import patterns, verdicts
from emulators.dialects.claude.permissions.verdicts import ACCEPT_EDITS, PermissionVerdict
from emulators.toolkit import shell
from emulators.toolkit.shell import CommandLine, SimpleCommand

#: Commands that read the paths that they are given, and how many of their first words are no paths.
READERS = {
    **dict.fromkeys(("cat", "cd", "cmp", "cut", "diff", "du", "file", "find", "head", "ls", "nl", "od"), 0),
    **dict.fromkeys(("md5sum", "sha1sum", "sha256sum", "sort", "stat", "tail", "uniq", "wc"), 0),
    **dict.fromkeys(("grep", "jq", "rg", "sed"), 1),
}
HARMLESS = (
    *("[", "basename", "date", "dirname", "echo", "expr", "false", "id", "nproc", "printf", "pwd", "realpath"),
    *("seq", "sleep", "test", "tr", "true", "uname", "which", "whoami"),
)
#: Commands that change the paths that they are given. `acceptEdits` allows them in the working folders.
WRITERS = ("cp", "mkdir", "mv", "rm", "rmdir", "sed", "tee", "touch")
READING_GIT = ("blame", "describe", "diff", "grep", "log", "ls-files", "rev-list", "rev-parse", "show", "status")
LISTING_GIT = ("branch", "remote", "tag")
#: Options that make a reader write, or run other commands.
ESCAPES = {"find": r"-(delete|exec|ok|fprint|fls)", "sed": r"-i|--in-place", "sort": r"-o|--output", "git": r"--output"}
#: Commands whose remaining words are the command that a rule is matched against.
WRAPPERS = re.compile(r"^(?:(?:timeout +\S+|time|nice|nohup) +)+")
KNOWN_VARIABLES = re.compile(r"\$(HOME|PWD|USER|PATH|SHELL|TMPDIR)\b")
NEEDS_APPROVAL = "This command requires approval"


def matches(app: ClaudeApp, rules: list[str], command: str) -> bool:
    """Whether a rule matches any command of the line, or a path that one reads or writes."""
    for simple in shell.parse(command).commands if rules else ():
        if patterns.has_command(rules, WRAPPERS.sub("", " ".join(simple.words))):
            return True
        for _, path, writes in _paths(simple):
            if patterns.has_path(rules, "Edit" if writes else "Read", app.workspace.absolute(path), app.workspace.root):
                return True
    return patterns.has_command(rules, command)


def only_reads(command: str) -> bool:
    line = shell.parse(command)
    return not _why_unchecked(command, line) and all(_reads(simple) and not simple.writes for simple in line.commands)


def verdict(app: ClaudeApp, command: str) -> PermissionVerdict:
    line = shell.parse(command)
    if why := _why_unchecked(command, line):
        if command in patterns.contents(app.rules["allow"], "Bash"):
            return PermissionVerdict("allow", "rule")
        return verdicts.ask("other", why, [], decision_reason=why)
    unknown = [simple for simple in line.commands if not (_reads(simple) or _allowed_by_rule(app, simple))]
    if len(line.commands) == 1 or all(_name(simple) in WRITERS for simple in unknown):
        for simple in line.commands:
            if asking := _on_paths(app, simple):
                return asking
        unknown = [simple for simple in unknown if _name(simple) not in WRITERS]
    else:
        others = [simple for simple in unknown if _name(simple) not in WRITERS]
        unknown = [simple for simple in line.commands if _on_paths(app, simple) or simple in others]
    if not unknown:
        return PermissionVerdict("allow", "subcommandResults")
    suggested = [_suggestion(unknown)]
    if len(line.commands) == 1:
        return verdicts.ask("other", NEEDS_APPROVAL, suggested, decision_reason=NEEDS_APPROVAL)
    parts = "parts require" if unknown[1:] else "part requires"
    message = f"The following {parts} approval: {', '.join(simple.text for simple in unknown)}"
    message = f"This Bash command contains multiple operations. {message}"
    return verdicts.ask("subcommandResults", message, suggested)


def _why_unchecked(command: str, line: CommandLine) -> str | None:
    """Why the line cannot be judged by its words."""
    if line.broken:
        return "Parse error"
    if re.search(r"<<-?\s*\w", command) and any(op in ("<<", "<<-") for s in line.commands for op, _ in s.redirects):
        return "A here-document with an unquoted end marker can run commands of its own"
    if line.plain or shell.parse(KNOWN_VARIABLES.sub("", command)).plain:
        return None
    what = "A nested command in this command" if re.search(r"\$\(|`|<\(", command) else "A variable in this command"
    return f"{what if any(s.expands for s in line.commands) else 'This command'} can't be checked before it runs"


def _name(simple: SimpleCommand) -> str:
    return simple.words[0] if simple.words and not simple.assignments else ""


def _reads(simple: SimpleCommand) -> bool:
    name, given = _name(simple), simple.words[1:]
    if name in ESCAPES and any(re.match(ESCAPES[name], word) for word in given):
        return False
    if name == "git" and given:
        listing = given[0] in LISTING_GIT and all(word in ("-a", "-v", "-l", "--show-current") for word in given[1:])
        return listing or given[0] in READING_GIT
    return name in READERS or name in HARMLESS or (name in ("python", "python3", "node") and given == ["--version"])


def _allowed_by_rule(app: ClaudeApp, simple: SimpleCommand) -> bool:
    spellings = (simple.text, WRAPPERS.sub("", " ".join(simple.assignments + simple.words)))
    return any(patterns.has_command(app.rules["allow"], spelling) for spelling in spellings)


def _paths(simple: SimpleCommand) -> list[tuple[str, str, bool]]:
    """What touches each path, the path, and whether it is written."""
    name = _name(simple)
    given = [word for word in simple.words[1:] if not word.startswith("-")][READERS.get(name, 0) :]
    writes = name in WRITERS and not _reads(simple)
    return [
        *(("Output redirection to", path, True) for path in simple.writes),
        *(("Input redirection from", path, False) for path in simple.reads),
        *((f"{name} in", path, writes) for path in given if (writes or name in READERS) and path != "/dev/null"),
    ]


def _on_paths(app: ClaudeApp, simple: SimpleCommand) -> PermissionVerdict | None:
    """Asks about the first path that the command may not touch."""
    for what, given, writes in _paths(simple):
        path = app.workspace.absolute(os.path.expandvars(given))
        inside, redirected = app.workspace.contains(path), what.startswith("Output")
        if patterns.has_path(app.rules["allow"], "Edit" if writes else "Read", path, app.workspace.root):
            continue
        accepted = app.mode in ("acceptEdits", "auto") or (not redirected and _allowed_by_rule(app, simple))
        if inside and (not writes or (accepted and not patterns.is_sensitive(path, app.workspace.root))):
            continue
        if writes:
            side = "inside" if inside else "outside"
            message = f"{what} '{path}' needs approval. The path is {side} the working directories for this session."
            more = [verdicts.add_folder_of(path)]
            if app.mode == "default" and not redirected:
                more.append(ACCEPT_EDITS)
        else:
            message = f"{what} '{path}' was blocked. It is outside the allowed working directories for this session."
            more = [verdicts.read_folder_of(path)]
        return verdicts.ask(None, message, [_suggestion([simple]), *more], blocked_path=path)
    return None


def _suggestion(commands: list[SimpleCommand]) -> dict[str, object]:
    """Suggests a rule for each command: by its subcommand if it seems to have one, or else for just this command."""
    contents: list[str | None] = []
    for simple in commands:
        has_subcommand = re.fullmatch(r"[a-z][a-z0-9-]*", "".join(simple.words[1:2]))
        contents.append(f"{' '.join(simple.words[:2])} *" if has_subcommand else simple.text)
    return verdicts.add_rules("Bash", contents)
