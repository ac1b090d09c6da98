"""Whether a call may run, by the rules and the approval mode."""

import os
import re

from emulators import files
from emulators.dialects.qwen import catalogue, shell_safety
from emulators.dialects.qwen.calls import SHELL
from emulators.dialects.qwen.chat import Chat
from emulators.dialects.qwen.rules import QwenRule
from emulators.engine.events import Call
from emulators.engine.process import Process
from emulators.hints import Literal
from emulators.toolkit import search, shell

Decision = Literal["allow", "ask", "deny"]
EDITS, READS = ("write_file", "edit", "notebook_edit"), ("read_file", "glob", "grep_search")
#: The mode `auto` does not let these be changed unchecked.
PROTECTED = r"""(?ix)/(\.git|\.husky|\.qwen|\.github/workflows)(/|$)
    |/(package\.json|\.npmrc|(gnu)?makefile|\.?justfile|taskfile\.ya?ml|(qwen|agents)\.md|\.mcp\.json)$"""
#: Nor does it follow an allow rule for one of these.
INTERPRETERS = r"""(?x)((ba|z|fi|t?c|da|k|pw|s|)sh|python\d?|node|deno|tsx|bunx?|ruby|perl|php|lua|g?awk|cargo|p?np[mx]
    |yarn|g?make|gradle|mvn|rake|task|just|go|uvx|pipx|eval|exec|source|\*|)"""


class QwenVerdict:
    def __init__(self, decision: Decision, cause: str = "default", reason: str = "") -> None:
        self.decision, self.cause, self.reason = decision, cause, reason


def decide(chat: Chat, call: Call, process: Process) -> QwenVerdict:
    """Also notes the rule or mode on the call, and gives a notice for what it cannot be sure of."""
    check = _Check(chat, call)
    verdict = check.verdict()
    rule = check.rule
    call.rule, call.rule_source = (rule.text, rule.source) if rule else (chat.mode, "the approval mode")
    for doubt in check.doubts if verdict.cause != "rule" or verdict.decision != "deny" else ():
        process.unemulated(doubt, f"a call of {call.name}")
    return verdict


class _Check:
    def __init__(self, chat: Chat, call: Call) -> None:
        self.chat, self.name, self.given = chat, call.name, call.input
        self.command: str = call.input["command"] if call.name == SHELL else ""
        named = call.input.get("file_path") or call.input.get("path") if call.name in EDITS + READS else None
        self.path = os.path.normpath(os.path.join(chat.cwd, str(named))) if named else None
        self.rule: QwenRule | None = None
        self.doubts: list[str] = []

    def verdict(self) -> QwenVerdict:
        name, mode, rules = self.name, self.chat.mode, self.chat.rules
        if rule := self._restricting(rules.deny):
            self.rule = rule
            rest = " Other uses of this tool are still permitted." if rule.specifier else ""
            text = f'This "{name}" invocation was denied by permission rules. Matching deny rule: "{rule.text}".{rest}'
            return QwenVerdict("deny", "rule", text)
        if mode == "yolo":
            return QwenVerdict("allow")
        if mode == "plan" and self.command and (safety := self._safety(self.command)) != "reads":
            if safety == "writes":
                return QwenVerdict("deny", "mode", "Plan mode blocked this shell command")
            return QwenVerdict("ask", "mode", "Plan mode could not determine whether this shell command is read-only")
        self.rule = self._restricting(rules.ask)
        forced = self.rule is not None
        protected = mode == "auto" and name not in READS and re.search(PROTECTED, self.path or "")
        if not forced and self._allowed() and not protected:
            return QwenVerdict("allow")
        if mode == "plan" and name not in READS and not self.command:
            return QwenVerdict("deny", "plan", f'Tool blocked by plan mode: "{name}" is not a read-only tool.')
        if mode == "auto-edit" and name in EDITS + READS:
            return QwenVerdict("allow", "auto-edit")
        if mode == "auto" and not forced and (name not in EDITS or self.chat.contains(self.path or "/")):
            if protected or name not in EDITS + READS:
                self.doubts.append("the verdict of the mode auto, which asks the model (the call is allowed here)")
            return QwenVerdict("allow")
        return QwenVerdict("ask", "rule" if forced else "default")

    def _safety(self, command: str) -> str:
        if (safety := shell_safety.safety(command)) == "unsure":
            self.doubts.append(f"whether `{command[:80]}` only reads")
        return safety

    def _restricting(self, rules: list[QwenRule]) -> QwenRule | None:
        """The first rule that fits the call, one of its commands, or a file that such a command uses."""
        if not self.command:
            return self._first(rules, self.name, self.path, follows_links=True)
        line, folder = shell.parse(self.command), self.given.get("directory") or self.chat.cwd
        moves = any(simple.words[:1] in (["cd"], ["pushd"]) for simple in line.commands)

        def fitting(tool: str, path: str) -> QwenRule | None:
            whole = os.path.normpath(os.path.join(folder, files.expand_home(path)))
            return self._first(rules, tool, whole, follows_links=True)

        for simple in line.commands:
            for tool, path in shell_safety.files_of(simple):
                if path and (rule := fitting(tool, path)) and not (moves and rule.specifier):
                    return rule
                words = (piece for word in [".", *simple.words] for piece in re.split(r"[\s=@]", word))
                may_fit = not path and any(fitting(tool, word) for word in words)
                if may_fit or (moves and any(rule.covers(tool) for rule in rules)):
                    self.doubts.append(f"whether a rule for files applies to `{self.command[:80]}`")
        if not line.plain and any(rule.covers(SHELL) for rule in rules):
            self.doubts.append(f"whether a rule applies to a part of `{self.command[:80]}`")
        found = (self._first(rules, SHELL, simple.text) for simple in line.commands if not simple.inside)
        return next(filter(None, found), None)

    def _allowed(self) -> bool:
        chat, rules = self.chat, self.chat.rules.allow
        if chat.mode == "auto":
            rules = [rule for rule in rules if not _is_broad(rule)]
        if not self.command:
            self.rule = self._first(rules, self.name, self.path)
            if self.name.startswith("mcp__"):
                return bool(self.rule or (chat.servers and chat.servers.trusts(self.name)))
            inside = self.name in READS and chat.contains(self.path or chat.cwd)
            return bool(self.rule or inside or self.name not in (*EDITS, *READS, "monitor", "web_fetch"))
        line = shell.parse(self.command)
        found = [(simple.text, self._first(rules, SHELL, simple.text)) for simple in line.commands if not simple.inside]
        self.rule = next((rule for _, rule in found if rule), None)
        if not self.rule:
            return self._safety(self.command) == "reads"
        if not line.plain and self.rule.specifier:
            self.doubts.append(f"whether a rule applies to a part of `{self.command[:80]}`")
        return all(rule or self._safety(text) == "reads" for text, rule in found)

    def _first(
        self, rules: list[QwenRule], tool: str, subject: str | None, follows_links: bool = False
    ) -> QwenRule | None:
        for rule in (rule for rule in rules if rule.covers(tool)):
            if not rule.specifier:
                return rule
            if tool == SHELL:
                if _fits_command(rule.specifier, subject or ""):
                    return rule
            elif subject and self._fits_path(rule.specifier, subject, follows_links):
                return rule
            elif tool not in catalogue.ABOUT and not tool.startswith("mcp__"):
                self.doubts.append(f"the rule {rule.text}")
        return None

    def _fits_path(self, pattern: str, path: str, follows_links: bool) -> bool:
        if re.search(r"[()!]", pattern):
            self.doubts.append(f"the pattern {pattern}")
        if pattern.startswith(("//", "~/")):
            whole = files.expand_home(pattern.removeprefix("/"))
        else:
            whole = re.sub(r"[*?\[{]", r"\\\g<0>", self.chat.cwd) + f"/{pattern}"
        patterns = {os.path.normpath(whole), os.path.normpath(whole).removesuffix("/**")}
        paths = {path, os.path.realpath(path) if follows_links else path}
        patterns |= {os.path.realpath(one) for one in patterns if follows_links}
        return any(search.fits(one, glob) for one in paths for glob in patterns)


def _is_broad(rule: QwenRule) -> bool:
    program = rule.specifier.strip().partition(" ")[0]
    open_ended = "*" in rule.specifier or program == rule.specifier
    return rule.tool == SHELL and open_ended and bool(re.fullmatch(INTERPRETERS, program))


def _fits_command(pattern: str, command: str) -> bool:
    command = re.sub(r"""^(\w+=("[^"]*"|'[^']*'|\S)*\s+)+""", "", command.strip())
    command = " ".join(command.split())
    if "*" not in pattern:
        return command == pattern or command.startswith(f"{pattern} ")
    pieces = ({" *": "( .*)?", "*": ".*"}.get(piece) or re.escape(piece) for piece in re.split(r"( ?\*)", pattern))
    return bool(re.fullmatch("".join(pieces), command, re.S))


def rules_for(call: Call, cwd: str) -> list[str]:
    """The rules by which "always allow" remembers a call."""
    if call.name in READS:
        path = os.path.join(cwd, call.input.get("file_path") or call.input.get("path") or "")
        return [f"Read(/{os.path.dirname(path) if call.name == 'read_file' else path}/**)"]
    if call.name != SHELL:
        return [call.name]
    found = []
    for simple in shell.parse(call.input["command"]).commands:
        if simple.words and not simple.inside and shell_safety.safety(simple.text) != "reads":
            program, *rest = simple.words
            has_action = re.fullmatch(r"git|p?npm|yarn|docker|pip3?|cargo|kubectl", program) and rest[:1] != []
            kept = 2 if has_action and re.fullmatch(r"[a-z][a-z-]*", rest[0]) else 1
            found.append(f"Bash({' '.join(simple.words[:kept])}{' *' if simple.words[kept:] else ''})")
    return list(dict.fromkeys(found))
