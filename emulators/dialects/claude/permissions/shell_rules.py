"""The verdict on a shell command line, from those on its commands."""

import copy
import os
import re

from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions import programs, reading, shell_commands, shell_paths, shell_suggestions
from emulators.dialects.claude.permissions.shell_commands import asked_by, matching, matching_any, spelling_out
from emulators.dialects.claude.permissions.shell_syntax import CheckedCommand, CheckedLine
from emulators.dialects.claude.permissions.verdicts import PERSON_ONLY, PermissionVerdict, ask, ask_because, by_rule
from emulators.dialects.claude.rule_syntax import PermissionRule

CHANGES_FOLDER = ("cd", "pushd", "popd")
SHELLS = ("sh", "bash", "zsh", "dash")
DENIED_IN_SCRIPT = "A permission rule denies a command inside this shell -c script."
SCRIPT_REASON = "A permission rule denies a command in this shell -c script"
CD_BEFORE_GIT = "This command changes directory before running a version-control command."
MAKES_REPOSITORY = "This command creates git repository structure files (HEAD/objects/refs/hooks) and then runs git."
BACKGROUND = "This command uses `&` to keep running in the background, where it can't be checked."
FROM_DOCUMENT = "Part of this command comes from a $(cat <<…) here-document and would be missing if cat failed."


def only_reads(text: str) -> bool:
    line = CheckedLine(text)
    safe = (reading.only_reads(command) and not programs.problem(command) for command in line.commands)
    if line.sets_variable:
        return False
    return not line.problem and all(safe) and not any(command.simple.writes for command in line.commands)


def supposing(app: ClaudeApp, allowed: list[PermissionRule], mode: str) -> ClaudeApp:
    """A copy of the process's state with other allow rules or another mode, to judge a call by."""
    other = copy.copy(app)
    other.rules, other.mode = app.rules | {"allow": allowed}, mode
    return other


class ShellCheck:
    def __init__(self, app: ClaudeApp, text: str) -> None:
        self.app, self.rules, self.line = app, app.rules, CheckedLine(text.strip())
        self.commands = [command for command in self.line.commands if not self._is_dropped(command)]
        self.names = [shell_paths.program_of(command)[0] for command in self.commands]
        self.has_cd = len(self.commands) > 1 and any(name in CHANGES_FOLDER for name in self.names)
        known = self._opening_cd()
        #: The folder of an opening `cd`, if the other commands are sure to run there.
        self.followed = known if set(self.line.operators) == {"&&"} else ""
        only_reads_there = bool(known) and not any(map(shell_paths.changes, self.commands))
        for command in self.line.commands:
            command.folder = (command is not self.line.commands[0] and self.followed) or app.workspace.cwd
            command.after_cd, command.after_known_cd = self.has_cd and not self.followed, only_reads_there
        self.segments = self.line.segments()
        self.piped = len(self.segments) > 1
        self.denied = f"Permission to use Bash with command {self.line.text} has been denied."

    def verdict(self) -> PermissionVerdict:
        found = self._verdict()
        doubts = (
            [found.doubt] if found.behavior == "deny" else [self.line.doubt, *map(programs.doubt, self.line.commands)]
        )
        doubts.append(shell_commands.doubt(self.rules["deny"] + self.rules["ask"], self.line))
        found.doubt = next(filter(None, doubts), "")
        return found

    def _verdict(self) -> PermissionVerdict:
        found, line = self._judge(), self.line
        if found.behavior == "deny":
            return found
        if not found.is_wide_removal:
            found = self._wide_removal() or found
        if found.behavior == "allow" and line.has_short_document:
            found = ask_because(FROM_DOCUMENT, [])
        if found.behavior == "allow" and "&" in line.operators:
            found = ask("safetyCheck", BACKGROUND, None, decision_reason=BACKGROUND, **PERSON_ONLY)
        is_unopposed = found.behavior == "allow" or found.by_default
        if not found.is_by_ask_rule and (rule := matching_any(self.rules["ask"], line, or_all=not is_unopposed)):
            if is_unopposed:
                found = asked_by(rule)
            else:
                found.add_ask_rule(rule)
        is_unknown = line.sets_variable and not self.app.workspace.has_shell
        if not line.problem and (line.uses_own_variable or (is_unknown and found.behavior == "allow")):
            if found.behavior == "allow":
                found = ask_because("A variable set in this command can't be checked before it runs")
                found.by_default = True
            found.suggest([])
        elif is_unknown and found.by_default:
            found.suggest(None)
        elif found.behavior == "ask":
            found.suggest(self._suggestions(found))
        if found.behavior == "allow" and not found.rule:
            rules = (matching(self.rules["allow"], command, allows=True) for command in self.commands)
            found.part_rules = list(dict.fromkeys(filter(None, rules)))
        return found

    def is_all_by_rule(self) -> bool:
        return bool(self.commands) and all(matching(self.rules["allow"], it, allows=True) for it in self.commands)

    def _judge(self) -> PermissionVerdict:
        line = self.line
        problem = line.problem or next(filter(None, map(programs.problem, line.commands)), "")
        denying = matching_any(self.rules["deny"], line)
        if problem and not denying and ">" not in line.text:
            denying = shell_commands.matching_unchecked(self.rules["deny"], line)
        if rule := spelling_out(self.rules["deny"], line, allows=False) or (denying if problem else None):
            return by_rule("deny", rule, self.denied)
        if not problem:
            return self._of_parts(denying)
        found = None if line.problem else self._of_parts(None)
        if line.operators and not line.problem and any(it.is_safety_check for it in self._of_changes()):
            line.doubt = "a protected path beside a command that cannot be checked"
        if found and found.behavior == "deny" and self.followed:
            found.doubt = "a denied path after a cd, beside a command that cannot be checked"
        if found and (found.behavior == "deny" or found.is_safety_check):
            several = found.kind == "safetyCheck" and not found.is_wide_removal and len(self.commands) > 1
            return shell_suggestions.of_parts([(line.text, found)], self.piped) if several else found
        if rule := shell_commands.matching_unchecked(self.rules["ask"], line):
            return asked_by(rule)
        allowed = self._allowed_exactly()
        is_spelt_out = allowed and allowed.rule and allowed.rule.content == line.text
        return allowed if allowed and is_spelt_out else ask_because(problem, [])

    def _of_parts(self, denying: PermissionRule | None) -> PermissionVerdict:
        """Judges each segment of a pipe, or else each command. `denying` is a deny rule that the line matches."""
        obstacle = self._obstacle()
        if obstacle and obstacle.message != CD_BEFORE_GIT:
            return self._denial_in_folders() or (by_rule("deny", denying, self.denied) if denying else obstacle)
        is_followed = self.followed and not shell_paths.denial(self.app, self.commands[0], [self.app.workspace.cwd])
        if self.has_cd and not is_followed and (found := self._denial_in_folders()):
            return found
        if self.piped:
            parts = [(text, ShellCheck(self.app, text)._judge()) for text in self.segments]
        else:
            judged = (shell_commands.verdict(self.app, it, self.line) for it in self.commands)
            parts = [(it.text or it.simple.text, part) for it, part in zip(self.commands, judged, strict=True)]
        if refused := next((part for _, part in parts if part.behavior == "deny"), None):
            found = PermissionVerdict("deny", "subcommandResults", refused.message if self.piped else self.denied)
            found.rule = refused.rule
            return found
        if self.followed:
            found = next(filter(None, (shell_paths.denial(self.app, it, [it.folder]) for it in self.commands)), None)
        else:
            found = self._denial_in_folders()
        found = found or obstacle or self._joined([(text, part) for text, part in parts if part.behavior != "allow"])
        if denying and found.behavior == "ask" and not (found.by_default or found.is_by_ask_rule):
            return by_rule("deny", denying, self.denied)
        is_open = found.behavior == "ask" and (found.is_by_ask_rule or found.is_safety_check)
        return (is_open and not found.is_wide_removal and not self.piped and self._leaving_by_link()) or found

    def _joined(self, unallowed: list[tuple[str, PermissionVerdict]]) -> PermissionVerdict:
        parts = [part for _, part in unallowed]
        for command in self.commands if self.piped else ():
            if (found := shell_paths.of_redirects(self.app, command)) and found.is_safety_check:
                return found
        if not parts:
            redirects = (shell_paths.of_redirects(self.app, command) for command in self.commands)
            moved = (shell_paths.of_operands(self.app, it, True) for it in self.commands if it.after_cd)
            allowed = self._allowed_exactly() or PermissionVerdict("allow", "subcommandResults")
            return next(filter(None, (*redirects, *moved)), allowed)
        by_default = not self.piped and all(part.by_default for part in parts)
        if by_default and (allowed_exactly := self._allowed_exactly()):
            return allowed_exactly
        if not self.piped:
            if wide := next((part for part in parts if part.is_wide_removal), None):
                if not all(part.by_default or part is wide for part in parts):
                    self.line.doubt = "a wide removal beside another command that asks"
                return wide
            if len(parts) == 1 and (not by_default or len(self.commands) == 1):
                return parts[0]
        found = shell_suggestions.of_parts(unallowed, self.piped)
        found.by_default = by_default
        return found

    def _obstacle(self) -> PermissionVerdict | None:
        """Asks about a line whose commands cannot be judged one by one."""
        if "(" in self.line.operators:
            return ask_because("A group of commands in parentheses or braces can't be checked before it runs")
        if sum(name in CHANGES_FOLDER for name, _ in map(shell_paths.program_of, self.line.commands)) > 1:
            return ask_because("This command changes folder more than once, so it's hard to tell where it runs")
        if "git" not in self.names:
            return None
        if self.has_cd and not any(map(self._is_cd_to_cwd, self.commands)):
            return ask_because(CD_BEFORE_GIT)
        made = [path for it in self.commands for _, tool, path in shell_paths.uses(it) if tool == "Edit"]
        if any(re.match(r"(\./)?(HEAD$|(objects|refs|hooks)(/|$))", path) for path in made):
            return ask_because(MAKES_REPOSITORY)
        return None

    def _denial_in_folders(self) -> PermissionVerdict | None:
        folders = [self.app.workspace.cwd]
        for name, command in zip(self.names, self.commands, strict=True):
            if name == "cd":
                folders.append(os.path.join(folders[-1], "".join(command.words[1:2])))
            elif found := shell_paths.denial(self.app, command, folders):
                return found
        for command in self.commands if "(" in self.line.operators else ():
            if found := shell_paths.denial(self.app, command, folders[:1]):
                found.message = f"cd in '{self.app.workspace.absolute(command.words[-1])}' was blocked."
                found.doubt = "a subshell that changes to a denied folder"
                return found
        return None

    def _wide_removal(self) -> PermissionVerdict | None:
        """Also looks into the scripts that a shell is given."""
        commands, folders = list(self.line.commands), [self.app.workspace.cwd]
        for outer in self.line.commands:
            name, *given = programs.unwrapped(outer.words, (*programs.TRANSPARENT, "env", "sudo")) or [""]
            if name == "cd":
                folders.append(os.path.join(folders[-1], "".join(given[:1])))
            if os.path.basename(name) not in SHELLS or not given[1:] or not re.fullmatch(r"-\w*c", given[0]):
                continue
            script = ShellCheck(self.app, given[1])
            for inner in script.commands:
                inner.folder = outer.folder
            removes = {"rm", "rmdir"} & set(script.names)
            after_cd = (shell_paths.denial(self.app, inner, folders[1:]) for inner in script.commands)
            if removes and (script._judge().behavior == "deny" or any(after_cd)):
                found = ask("safetyCheck", DENIED_IN_SCRIPT, [], decision_reason=SCRIPT_REASON, **PERSON_ONLY)
                found.is_wide_removal = True
                return found
            commands += script.line.commands
        return next(filter(None, (shell_paths.wide_removal(self.app, command) for command in commands)), None)

    def _leaving_by_link(self) -> PermissionVerdict | None:
        """A change that only a person may allow comes before an ask rule, and before the line's other changes."""
        written = (shell_paths.of_redirects(self.app, it) for it in self.commands if it.simple.writes)
        for found in [*filter(None, written)][:1] or self._of_changes():  # a redirect is looked at first
            if found.details.get("suppress_always_allow_rule"):
                return found
            if not found.is_safety_check:
                break
        return None

    def _of_changes(self) -> list[PermissionVerdict]:
        """What would be asked about the commands' paths even if edits were accepted."""
        app = self.app
        asked = (shell_paths.of_redirects(app, it) or shell_paths.of_operands(app, it, True) for it in self.commands)
        return list(filter(None, asked))

    def _is_cd_to_cwd(self, command: CheckedCommand) -> bool:
        workspace, words = self.app.workspace, command.words
        return len(words) == 2 and words[0] == "cd" and workspace.absolute(words[1]) == workspace.cwd

    def _is_dropped(self, command: CheckedCommand) -> bool:
        """Among other commands, a `cd` that spells out the current folder is not judged."""
        return len(self.line.commands) > 1 and command.text == f"cd {self.app.workspace.cwd}"

    def _opening_cd(self) -> str:
        """The working folder that `cd /PATH` or `cd ./PATH` opens the line with."""
        words = self.commands[0].words if self.has_cd else []
        if len(words) != 2 or words[0] != "cd" or not re.match(r"\.{0,2}/|\.$", words[1]) or self.line.keywords:
            return ""
        folder = self.app.workspace.absolute(words[1])
        return folder if self.app.workspace.contains(folder) else ""

    def _allowed_exactly(self) -> PermissionVerdict | None:
        rule = spelling_out(self.rules["allow"], self.line, allows=True)
        return by_rule("allow", rule) if rule else None

    def _suggestions(self, found: PermissionVerdict) -> list[dict[str, object]] | None:
        """Adds a rule for the line to other suggestions, and withholds rules that would not be enough."""
        listed, is_joined = found.suggestions, found.kind == "subcommandResults" and not self.piped
        if found.is_safety_check and is_joined:
            return []
        moves = any(
            it.startswith("mv ") for command in self.commands for it in programs.spellings(command, allows=True)
        )
        if moves and any(update["type"] == "setMode" for update in listed):
            listed = [update for update in listed if update["type"] != "setMode"]
            if "is inside" not in found.message or self.line.text != self.commands[0].simple.text:
                return None
        if not listed or found.is_safety_check:
            return listed or found.details.get("permission_suggestions")
        if not any(rule.tool == "Bash" for rule in shell_suggestions.rules_in(listed)):
            if is_joined or all(update["destination"] == "localSettings" for update in listed):
                return listed
            listed = [shell_suggestions.for_text(self.line.text), *listed]
        if any(shell_suggestions.TOO_WIDE.match(rule.content or "") for rule in shell_suggestions.rules_in(listed)):
            return None
        if any("rules" not in update for update in listed):
            return listed
        app = supposing(self.app, self.rules["allow"] + shell_suggestions.rules_in(listed), self.app.mode)
        is_enough = ShellCheck(app, self.line.text)._judge().behavior == "allow" and "&" not in self.line.operators
        return listed if is_enough else None
