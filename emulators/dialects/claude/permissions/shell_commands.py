"""The verdict on one command of a shell command line, and the Bash rules that match it."""

import os
import re

from emulators.dialects.claude import layers
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions import patterns, programs, reading, shell_paths, shell_suggestions, verdicts
from emulators.dialects.claude.permissions.shell_syntax import CheckedCommand, CheckedLine
from emulators.dialects.claude.permissions.verdicts import PermissionVerdict, ask_because
from emulators.dialects.claude.rule_syntax import PermissionRule

BLOCKS_WRITES = "blockWritesOutsideWorkingDirectories"
NEEDS_APPROVAL = "This command requires approval"
#: `acceptEdits` allows these in the working folders, also behind a wrapper. It allows `touch` only with nothing but
#: paths, and `mv` only with a rule that has the text below.
ACCEPTED = ("cp", "mkdir", "rm", "rmdir", "sed")
MOVES = "mv files and folders in Accept edits this session"
#: A deny rule that spells out what these start counts for the whole line, if they open it.
WRAPPED = r"/|(command|env|nohup|time|timeout) |nice -"


def matching(rules: list[PermissionRule], command: CheckedCommand, *, allows: bool = False) -> PermissionRule | None:
    texts = programs.spellings(command, allows=allows)
    for rule, content in patterns.of_tool(rules, "Bash"):
        inner = [programs.through_xargs(command)] if content.endswith("*") else []
        if any(patterns.fits_command(content, text) for text in (*texts, *inner) if text):
            return rule
    return None


def matching_any(rules: list[PermissionRule], line: CheckedLine, *, or_all: bool = True) -> PermissionRule | None:
    """A deny or ask rule that matches any command of the line, or else all of it."""
    unseen = ("[", "export") if line.problem or "(" in line.operators else ()
    nested = [it for it in line.commands if it.simple.inside or line.keywords]
    commands = [it for it in line.commands if not (it in nested and "".join(it.words[:1]) in unseen)]
    commands += line.document_readers if or_all else []
    found = next(filter(None, (matching(rules, command) for command in commands)), None)
    whole = re.sub(r"\s*(\|\|?|&&)\s*", r" \1 ", re.sub(r"\s*\d?>>?\s*\S+", "", line.text))
    listed = patterns.of_tool(rules, "Bash") if line.commands[1:] and or_all else []
    return found or next((rule for rule, content in listed if patterns.fits_command(content, whole)), None)


def matching_unchecked(rules: list[PermissionRule], line: CheckedLine) -> PermissionRule | None:
    """The rule for a line that cannot be checked: for all of it, or for a command in a loop or a group."""
    if (len(line.commands) == 1 and not line.commands[0].simple.inside) or (line.problem and line.keywords):
        return matching_any(rules, line)
    first = next((command for command in line.commands if command.words[:1] != ["["]), None)
    name = "".join(first.words[:1]) if first and "$(" not in first.simple.inside else ""
    is_started = name in programs.WRAPPERS and name != "stdbuf"
    if first and (line.keywords or (is_started and not line.problem)) and (rule := matching(rules, first)):
        return rule
    listed = patterns.of_tool(rules, "Bash")
    texts = [line.text, " ".join(programs.unwrapped(line.text.split(" "), tuple(programs.WRAPPERS)))]
    return next((rule for rule, content in listed if any(patterns.fits_command(content, it) for it in texts)), None)


def spelling_out(rules: list[PermissionRule], line: CheckedLine, *, allows: bool) -> PermissionRule | None:
    """The rule that spells out the whole line."""
    texts = [line.text]
    joined = [operator for operator in line.operators if operator[0] not in "#\n"]
    is_single = len(line.commands) == 1 and not (allows and (joined or line.keywords))
    if not allows and is_single and not line.problem and line.commands[0].text.startswith("export "):
        texts.append("export")
    first = next((command for command in line.commands if command.words[:1] != ["["] or is_single), None)
    unseen = ("xargs", "export") if line.keywords else ("xargs",)
    if line.problem or not first or first.simple.inside or "".join(first.words[:1]) in unseen:
        return _exact(rules, texts)
    is_wrapped = "\n" not in line.operators and bool(re.match(WRAPPED, " ".join(first.words)))
    if is_single or (not allows and (line.keywords or is_wrapped)):
        redirects = "" if line.keywords else first.simple.text.removeprefix(first.text)
        texts += [text + end for text in programs.spellings(first, allows=allows) for end in ("", redirects)]
    return _exact(rules, texts)


def doubt(rules: list[PermissionRule], line: CheckedLine) -> str:
    """claude removes a command's quotes and fills in its variables for some comparisons, and not for others."""
    quoted = [rule for rule, content in patterns.of_tool(rules, "Bash") if re.search("['\"$]", content)]
    is_plain = not (line.problem or line.keywords or line.text.endswith((";", "&")) or "$HOME" in line.text)
    for command in line.commands if quoted else ():
        inner = programs.unwrapped(command.words, tuple(programs.WRAPPERS))
        if is_plain and inner == command.words and not "".join(inner[:1]).startswith("/"):
            continue
        typed = command.typed_words[len(command.words) - len(inner) :]
        texts = (
            command.text,
            command.simple.text,
            " ".join(typed),
            " ".join([os.path.basename("".join(typed[:1])), *typed[1:]]),
        )
        if any(patterns.fits_command(rule.content or "", text) for rule in quoted for text in texts):
            return "a rule with quotes or a variable, for a command that can be spelt in several ways"
    return ""


def denying(app: ClaudeApp, command: CheckedCommand) -> PermissionRule | None:
    """The deny rule for the command. An ask rule that spells it out comes before a deny rule with a wildcard."""
    texts = programs.spellings(command, allows=False)
    if rule := _exact(app.rules["deny"], texts):
        return rule
    filled_in = [text for text in texts if "$HOME" not in text]
    return None if _exact(app.rules["ask"], filled_in) else matching(app.rules["deny"], command)


def _exact(rules: list[PermissionRule], texts: list[str]) -> PermissionRule | None:
    listed = patterns.of_tool(rules, "Bash")
    return next((rule for rule, content in listed if any(patterns.is_command(content, it) for it in texts)), None)


def asked_by(rule: PermissionRule) -> PermissionVerdict:
    return verdicts.by_rule("ask", rule, verdicts.not_granted("use Bash"))


def verdict(app: ClaudeApp, command: CheckedCommand, line: CheckedLine) -> PermissionVerdict:
    if rule := denying(app, command):
        return verdicts.by_rule("deny", rule)
    if rule := matching(app.rules["ask"], command):
        return asked_by(rule)
    if denied := shell_paths.denial(app, command, [command.folder]):
        return denied
    rule, accepts = matching(app.rules["allow"], command, allows=True), app.mode == "acceptEdits"
    if hides_reads := _hides_reads(app, command):
        listed = patterns.of_tool(app.rules["allow"], "Bash")
        rule = next((rule for rule, content in listed if patterns.fits_command(content, command.text)), None)
    if found := (
        shell_paths.wide_removal(app, command)
        or shell_paths.of_redirects(app, command)
        or shell_paths.of_operands(app, command, accepts or rule is not None)
    ):
        return found
    if rule:
        return verdicts.by_rule("allow", rule)
    name, given = shell_paths.program_of(command)
    if name == "sed" and not shell_paths.is_behind_env(command) and not reading.sed_is_safe(given, may_change=accepts):
        why = "This sed command may write files or run commands, and Claude Code could not check it"
        return ask_because(why, None, "sed command requires approval (contains potentially dangerous operations)")
    if accepts and _is_accepted(app, command):
        return PermissionVerdict("allow", "mode")
    exports = any(re.match(r"(\w+=\S* )*export \w+=", it.text) for it in line.commands)
    is_known = (app.workspace.has_shell or not (line.sets_variable or exports)) and not hides_reads
    if is_known and reading.only_reads(command) and not any(_changes_inside(command, it) for it in line.commands):
        return PermissionVerdict("allow", "other")
    moves = accepts and command.text.startswith("mv ") and not layers.is_on(app.layers, BLOCKS_WRITES)
    suggested = verdicts.add_rules("Bash", [MOVES], "session") if moves else shell_suggestions.for_command(command)
    found = ask_because(NEEDS_APPROVAL, [suggested])
    found.by_default = True
    return found


def _hides_reads(app: ClaudeApp, command: CheckedCommand) -> bool:
    """Whether `xargs` gives paths to a program that reads them, where a rule restricts reading."""
    name = "".join(programs.started_by(command.words)[:1]) if command.words[:1] == ["xargs"] else ""
    is_restricted = any(rule.tool == "Read" for rule in app.rules["deny"] + app.rules["ask"])
    return is_restricted and name in (*shell_paths.READERS.split(), *shell_paths.SEARCHERS)


def _is_accepted(app: ClaudeApp, command: CheckedCommand) -> bool:
    first, *given = command.text.split() or [""]
    if first == "touch":
        return not any(word.startswith("-") for word in given)
    if first == "mv":
        return any(rule.content == MOVES for rule in app.rules["allow"])
    return any(text.partition(" ")[0] in ACCEPTED for text in programs.spellings(command, allows=True))


def _changes_inside(outer: CheckedCommand, inner: CheckedCommand) -> bool:
    """Whether the inner command is substituted into the outer one, and does more than read."""
    is_inside = len(inner.simple.inside) > len(outer.simple.inside) and inner.text in outer.text
    return is_inside and (bool(inner.simple.writes) or not reading.only_reads(inner))
