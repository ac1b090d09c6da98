"""The paths that a shell command reads and changes, checked against the working folders and the file rules."""

import os
import re
from itertools import pairwise

from emulators import files
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions import file_rules, programs, reading, verdicts
from emulators.dialects.claude.permissions.shell_syntax import CheckedCommand
from emulators.dialects.claude.permissions.verdicts import ACCEPT_EDITS, PERSON_ONLY, PermissionVerdict, ask_because

#: The programs whose other words are paths to read.
READERS = """
    base64 cat cd cmp column comm cut diff expand file fmt fold head hexdump ls man md5sum nl numfmt od paste pr rev
    sha1sum sha256sum sort stat strings tac tail tsort unexpand uniq wc
"""
#: Those whose first word is a pattern or a program, unless an option gives one.
SEARCHERS = ("grep", "egrep", "fgrep", "git grep", "rg", "sed", "jq", "awk")
#: The options whose value is no path.
VALUE_OPTIONS = {
    **dict.fromkeys(SEARCHERS[:4], "-e --regexp -A -B -C -m --include --exclude --exclude-dir"),
    "rg": "-e --regexp -A -B -C -m -g --glob -t --type -T --max-depth",
    "sed": "-e --expression",
    "jq": "--arg --argjson --indent",
    "awk": "-F -v",
    "cut": "-d -f -c -b",
    "paste": "-d",
    "column": "-s -c -o",
}
FIND_PATHS = ("-newer", "-anewer", "-cnewer", "-samefile", "-files0-from")
TILDE = "Tilde expansion variants (~user, ~+, ~-) in paths require manual approval"
TRAVERSAL = (
    "Path contains '..' traversal after a directory segment, which may follow a symlink outside the working directory"
)
WILDCARDS = (
    "*, ? and square brackets count as wildcards, so what this may change or delete can't be checked. "
    "A path without them can be."
)
AFTER_CD = "Commands that change directories and {} require explicit approval to ensure paths are evaluated correctly."


def program_of(command: CheckedCommand) -> tuple[str, list[str]]:
    name, *given = programs.unwrapped(command.words, (*programs.TRANSPARENT, "env")) or [""]
    return os.path.basename(name) if os.path.basename(name) in ("rm", "rmdir") else name, given


def operands(name: str, given: list[str]) -> list[str]:
    """The words of a command that are paths."""
    if name == "git":
        name, given = f"git {''.join(given[:1])}", given[1:]
    if name == "find":
        words = [word for word in given if word not in ("-H", "-L", "-P")]
        tops = next((words[:index] for index, word in enumerate(words) if word[:1] in "-(!"), words)
        return (tops or ["."]) + [path for option, path in pairwise(words) if option in FIND_PATHS]
    if name not in (*READERS.split(), *SEARCHERS, *programs.CHANGERS, "git diff"):
        return []
    with_value, found, rest = VALUE_OPTIONS.get(name, "").split(), [], list(given)
    while rest:
        word = rest.pop(0)
        if word == "--":
            found += rest
            break
        if word in with_value:
            del rest[:1]
        elif re.match(r"--(from-|to-)?file=", word):
            found.append(word.partition("=")[2])
        elif not word.startswith("-"):
            found.append(word)
    if name in SEARCHERS and not {"-e", "-f", "--regexp", "--expression"} & set(given):
        del found[:1]
    is_recursive = name.endswith("grep") and any(re.match(r"-\w*[rR]|--recursive", word) for word in given)
    if not found and (name in ("ls", "rg") or is_recursive):
        return ["."]
    return ["~"] if name == "cd" and not given else found


def is_behind_env(command: CheckedCommand) -> bool:
    return programs.unwrapped(command.words)[:1] == ["env"]


def changes(command: CheckedCommand) -> bool:
    name, given = program_of(command)
    only_prints = name == "sed" and not is_behind_env(command) and reading.sed_is_safe(given, may_change=False)
    return name in programs.CHANGERS and not only_prints


def uses(command: CheckedCommand) -> list[tuple[str, str, str]]:
    """For each path: what uses it, the tool whose rules cover that, and the path as it was given."""
    name, given = program_of(command)
    paths = [path for path in operands(name, given) if (name, path) != ("tee", "/dev/null")]
    sources = paths[:-1] if name in ("cp", "mv") else []
    is_plain_copy = command.text.startswith("cp ") and not any(re.match(r"-\w*[rRa]", word) for word in given)
    changed = paths[-1:] if is_plain_copy else paths if changes(command) else []
    inside_target = [os.path.join(paths[-1], os.path.basename(source)) for source in sources]
    read = paths if name == "sed" or not changes(command) else sources
    found = [(name, "Edit", path) for path in changed + inside_target] + [(name, "Read", path) for path in read]
    found += [("Output redirection", "Edit", path) for path in command.simple.writes]
    return found + [("Input redirection", "Read", path) for path in command.simple.reads]


def _absolute(folder: str, given: str) -> str:
    return os.path.normpath(os.path.join(folder, files.expand_home(re.sub(r"[\0\ud800-\udfff]", "", given))))


def _without_wildcard(given: str) -> str:
    """The folder that holds whatever the wildcards match."""
    return os.path.dirname(re.split(r"[*?\[]", given)[0]) or "." if re.search(r"[*?\[]", given) else given


def denial(app: ClaudeApp, command: CheckedCommand, folders: list[str]) -> PermissionVerdict | None:
    """Applies the Read and Edit deny rules, with relative paths from each of the folders."""
    for folder in folders:
        for what, tool, given in uses(command):
            if tool == "Edit" and "*" in given:
                continue
            path = _absolute(folder, _without_wildcard(given))
            if rule := file_rules.restricting(app, "deny", tool, path):
                real = os.path.realpath(path) if os.path.exists(path) else path
                shown = real if tool == "Read" else file_rules.link_out(app, path) or path
                way = "from" if tool == "Read" else "to"
                return verdicts.by_rule("deny", rule, f"{what} {way} '{shown}' was blocked by a deny rule.")
    return None


def of_redirects(app: ClaudeApp, command: CheckedCommand) -> PermissionVerdict | None:
    for given in command.simple.writes:
        if command.after_cd:
            why = "This command changes folder, so where it saves its output can't be checked before it runs"
            return ask_because(why, None, AFTER_CD.format("write via output redirection"))
        if re.search(r"^~|[*?\[]", given):
            return ask_because("A path in this command can't be checked before it runs")
        if found := _of_change(app, command.folder, "Output redirection to", given, [], app.mode == "acceptEdits"):
            return found
    for given in command.simple.reads:
        if (command.after_cd and not given.startswith("/")) or re.search(r"[*?\[]", given):
            why = "Input redirection target is a glob or follows a cd - manual approval required"
            message = f"Input redirection from '{given}' requires manual approval: the file it names depends on glob"
            message += " expansion or a directory change in the same command."
            return ask_because(why, None, message, blocked_path=given)
        if found := _of_read(app, command.folder, "Input redirection from", given):
            return found
    return None


def of_operands(app: ClaudeApp, command: CheckedCommand, accepted: bool) -> PermissionVerdict | None:
    """Asks about a path that the command may not use. `accepted` lets it change those in the working folders."""
    name, given = program_of(command)
    paths = operands(name, given)
    if name == "cd" and len(paths) > 1:
        why = "cd with two or more directory arguments"
        return ask_because(why, [], f"{why} requires manual approval.")
    if not changes(command):
        has_rule = any(rule.tool == "Read" for rule in app.rules["deny"])
        relative = [path for path in paths if not path.startswith(("/", "~"))]
        unsure = [path for path in relative if not command.after_known_cd or re.search(r"\.\.|[*?\[]", path)]
        unsure += [path for path in relative if file_rules.link_out(app, _absolute(command.folder, path))]
        if command.after_cd and has_rule and name != "cd" and unsure:
            why = "This command changes folder, so the files it reads can't be checked against your Read deny rules"
            return ask_because(why, [], f"{name} reads a file by a relative path after a cd in a compound command")
        return next(filter(None, (_of_read(app, command.folder, f"{name} in", path) for path in paths)), None)
    mode = [ACCEPT_EDITS] if app.mode in ("default", "plan") else []
    if name in ("cp", "mv") and any(word.startswith("-") for word in given):
        why = f"With these options, the files {name} changes can't be checked before it runs"
        return ask_because(why, mode, f"{name} with flags requires manual approval to ensure path safety.")
    paths = [path for path in paths if (name, path) != ("tee", "/dev/null")]
    if command.after_cd and (paths or name not in ("sed", "tee")):
        why = "This command changes folder, so what it may create, change or delete can't be checked before it runs"
        return ask_because(why, mode, AFTER_CD.format("perform write operations"))
    if (
        command.text.startswith("rm ")
        and len(paths) == 1
        and (found := _of_link(app, command, paths[0], mode, accepted))
    ):
        return found
    asked = [found for path in paths if (found := _of_change(app, command.folder, f"{name} in", path, mode, accepted))]
    asked.sort(key=_rank)
    return asked[0] if asked else None


def _rank(found: PermissionVerdict) -> tuple[bool, ...]:
    """Of the paths of one command, the one that takes most to allow is asked about."""
    return "suppress_always_allow_rule" not in found.details, not found.is_safety_check, "is inside" in found.message


def _of_any(app: ClaudeApp, given: str) -> PermissionVerdict | None:
    if re.match(r"~[^/]", given):
        return ask_because(TILDE, blocked_path=given)
    given = files.expand_home(given)
    if re.search(r"(^|/)(?!\.\.?/)[^/]+/(\./)*\.\.(/|$)", given):
        return ask_because(TRAVERSAL, blocked_path=given)
    return None


def _of_read(app: ClaudeApp, folder: str, what: str, given: str) -> PermissionVerdict | None:
    if found := _of_any(app, given):
        return found
    path = os.path.realpath(_absolute(folder, _without_wildcard(given)))
    if given == "/dev/stdin" or app.workspace.contains(path) or file_rules.allowing(app, "Read", [path]):
        return None
    message = f"{what} '{path}' was blocked. It is outside the allowed working directories for this session."
    return verdicts.ask(None, message, verdicts.read_folders([verdicts.folder_of(path)]), blocked_path=path)


def _of_change(
    app: ClaudeApp, folder: str, what: str, given: str, mode: list[dict[str, object]], accepted: bool
) -> PermissionVerdict | None:
    path = _absolute(folder, given)
    is_device = path.startswith("/dev/")
    real = (not is_device and file_rules.link_out(app, path)) or path
    if re.search(r"[*?\[\]]", given):
        near = verdicts.add_folders([os.path.dirname(_absolute(app.workspace.cwd, given))])
        return ask_because(WILDCARDS, [near, *mode], blocked_path=given)
    suggested = [verdicts.add_folders([verdicts.folder_of(real)]), *mode]
    if found := _of_any(app, given):
        return found.suggest(suggested)
    is_allowed = file_rules.allowing(app, "Edit", file_rules.forms(path))
    if found := file_rules.protection(app, path) or (None if is_allowed or is_device else file_rules.escape(app, path)):
        found.details["blocked_path"] = real
        return found.suggest(suggested)
    inside = not is_device and app.workspace.contains(real)
    if is_allowed or (inside and accepted):
        return None
    side = "inside" if inside else "outside"
    message = f"{what} '{real}' needs approval. The path is {side} the working directories for this session."
    return verdicts.ask(None, message, suggested, blocked_path=real)


def _of_link(
    app: ClaudeApp, command: CheckedCommand, given: str, mode: list[dict[str, object]], accepted: bool
) -> PermissionVerdict | None:
    """Asks about a plain `rm` of one symbolic link, which changes the folder that holds the link."""
    path = _absolute(command.folder, given)
    if not os.path.islink(path) or given.endswith("/"):
        return None
    parent = os.path.dirname(path)
    if file_rules.link_out(app, path):
        why = f"{path} is a symbolic link; rm removes the link, not what it points to"
        details = {"decision_reason": why, "blocked_path": parent, "classifier_approvable": True}
        return verdicts.ask("safetyCheck", why, [verdicts.add_folders([parent]), *mode], **details)
    if found := _of_change(app, command.folder, "rm in", given, mode, accepted):
        found.message, found.details["blocked_path"] = found.message.replace(path, parent), parent
    return found


def wide_removal(app: ClaudeApp, command: CheckedCommand) -> PermissionVerdict | None:
    """Asks about removing a working folder, the home, a top folder, or what may turn out to be one of them."""
    name, given = program_of(command)
    if name not in ("rm", "rmdir"):
        return None
    home = files.expand_home("~")
    for target in operands(name, given):
        path = _absolute(command.folder, re.sub(r"^\$(HOME\b|\{HOME\})", "~", target))
        folder = os.path.dirname(path) if os.path.basename(path) == "*" else path
        details, message = dict(PERSON_ONLY), f"Dangerous {name} operation detected: '{path}'"
        if re.fullmatch(r"(\$\(.*\)|`.*`)(/\*?)?", target):
            why = "statically-unresolvable target: command substitution output"
            message = f"Dangerous {name} operation detected: the target is the output of a command substitution"
        elif folder == home or os.path.dirname(folder) == "/":
            why, details["decision_reason_code"] = f"critical path: {path}", "wide_removal"
        elif re.fullmatch(r"\$(\w+|\{\w+\})/\*?", target):
            why, details["decision_reason_code"] = (
                f"possibly-empty variable path: {command.text.split()[-1]}",
                "wide_removal",
            )
            message = f"Dangerous {name} operation detected in `{command.text}`."
        elif command.after_cd and re.search(r"\*$|(^|/)\.\.?/?$", target) and not target.startswith("/"):
            why = f"'{target}': Claude Code can't follow the directory changes in this command"
            message = f"Dangerous {name} operation detected: '{target}'"
        elif any(
            f"{top}/".startswith(f"{folder}/") for top in (command.folder, app.workspace.root, *app.workspace.added)
        ):
            why = f"working directory or its ancestor: {path}"
        else:
            continue
        why = f"Dangerous {name} operation on {why}"
        verdict = verdicts.ask("safetyCheck", message, [], decision_reason=why, **details)
        verdict.is_wide_removal = True
        return verdict
    return None
