"""Decides whether a call may run, must be asked for, or is denied."""

import os
import re

from emulators.dialects.grok import rules
from emulators.dialects.grok.conversation import GrokConversation
from emulators.dialects.grok.rules import GrokRule
from emulators.hints import Iterator
from emulators.toolkit import shell

#: The commands that run unasked.
SAFE = re.compile(
    r"(ls|cat|pwd|date|whoami|hostname|uptime|ps|head|tail|wc|sort|uniq|tr|cut|grep|rg|echo|printf|cd|sleep|touch|mkdir"
    r"|pushd|popd|set|kubectl (get|logs|describe)|git (-C \S+ |--no-pager )*(status|branch|log|diff|ls-files|show|grep"
    r"|rev-parse|blame|describe|merge-base|shortlog|check-ignore|check-attr|cat-file|ls-tree|show-ref|for-each-ref"
    r"|rev-list|name-rev|count-objects))( .*)?",
    re.DOTALL,
)
#: Those of them that do not, and those for which that is not known.
UNSAFE = re.compile(r"(sort|git) (.* )?(--output|--compress)|sort (.* )?-o|rg (.* )?--pre\b|uniq [^-]\S* \S|ps \w*e")
UNSURE = re.compile(r"(ps|kubectl|uniq|rg) (.* )?-|git (-c|.* (--ext|--textconv|--filters|-O))|set$")
#: No allow rule covers the first, and only one with a pattern covers the second.
ASKED = re.compile(r"rm |git (.* )?--output")
CHANGES = re.compile(
    r"(?!.* /dev/null$)((cp|mv|tee|rmdir|ln|truncate|install) |(sed (.* )?-i|sort (.* )?-o|dd .*of=|uniq [^-]\S* \S))"
)
WRAPPER = re.compile(r"timeout( -\S+)* \d\S* |nice( -n -?\d+)? |env( \w+=\S*)* |stdbuf( -\S+)+ ")
READERS = ("cat", "head", "tail", "wc", "sort", "uniq", "cut", "grep", "rg", "sed", "cp")
WRITERS = ("touch", "tee", "mkdir", "rm", "mv")
#: An allow rule does not cover a change to these. It may not cover others of the user's settings either.
PROTECTED = re.compile(r"/(\.git/hooks/|\.grok/config\.toml$|\.claude/settings(\.local)?\.json$)")
MAYBE_PROTECTED = re.compile(r"^/etc/|/\.(git|grok|cursor|ssh)/|/\.claude/|/\.(\w*(rc|profile|env|login)|mcp\.json)$")


class GrokVerdict:
    """`action` is "allow", "ask" or "deny"."""

    def __init__(self, action: str, rule: GrokRule | None = None, mode: str = "") -> None:
        self.action = action
        self.rule, self.source = (rule.text, rule.source) if rule else (mode, "")
        self.denial = rule.denial if rule else "denied by prompt policy (tool not pre-approved)"


class GrokPermissions:
    def __init__(self, conversation: GrokConversation) -> None:
        self._conversation, settings = conversation, conversation.settings
        self._rules = rules.in_force(settings)
        self._mode = rules.default_mode(settings)
        if self._mode not in ("default", "dontAsk", "acceptEdits", "plan"):
            self._unsure(f"the defaultMode {self._mode}")

    def verdict(self, kind: str, subject: str, hook_asks: bool) -> GrokVerdict:
        """`kind` is a rule's word for the tool, and `subject` its command, path or name."""
        found = self._for_command(subject) if kind == "bash" else self._for_tool(kind, subject)
        found = GrokVerdict("ask", mode="a hook") if hook_asks and found.action == "allow" else found
        return GrokVerdict("deny", mode="dontAsk") if found.action == "ask" and self._mode == "dontAsk" else found

    def _first(self, action: str, accesses: list[tuple[str, str]], narrow: bool = False) -> GrokRule | None:
        fitting = (rule for rule in self._rules if rule.action == action and (rule.pattern.strip("*") or not narrow))
        cwd = self._conversation.cwd
        return next((rule for rule in fitting if any(rule.matches(*one, cwd) for one in accesses)), None)

    def _unsure(self, what: str) -> None:
        self._conversation.process.unemulated(f"the verdict on {what}", "the permission rules")

    def _for_tool(self, kind: str, subject: str) -> GrokVerdict:
        conversation, access = self._conversation, [(kind, subject)]
        if rule := self._first("deny", access):
            return GrokVerdict("deny", rule)
        if conversation.always_approves:
            return GrokVerdict("allow", mode="always-approve")
        if rule := self._first("ask", access):
            return GrokVerdict("ask", rule)
        rule = self._first("allow", access)
        if kind != "edit":
            return GrokVerdict("ask" if kind == "mcp" and not rule else "allow", rule, "default mode")
        path = os.path.normpath(os.path.join(conversation.cwd, subject))
        allowed = (rule or conversation.allows_edits or self._mode == "acceptEdits") and not PROTECTED.search(path)
        if allowed and MAYBE_PROTECTED.search(path) and not path.endswith("/.env"):
            self._unsure(f"a change to {subject}")
        return GrokVerdict("allow", rule, self._mode) if allowed else GrokVerdict("ask", mode="default mode")

    def _for_command(self, text: str) -> GrokVerdict:
        line = shell.parse(text)
        commands = list(_commands(line))
        texts = [_peeled(command) for command in commands]
        files = [access for command in commands for access in _files(command)]
        accesses = [*(("bash", one) for one in (text.strip(), *texts)), *files]
        limits = {rule.kind for rule in self._rules if rule.action != "allow"}
        if rule := self._first("deny", accesses):
            return GrokVerdict("deny", rule)
        if limits & {"read", "edit"}:
            words = [(kind, word) for one in commands for word in one.words[1:] for kind in ("read", "edit")]
            others = [access for access in words if not any(access[1] == path for _, path in files)]
            moves = any(one.startswith(("cd ", "mv ")) for one in texts) or not (line.plain or "bash" in limits)
            if moves or self._first("deny", others) or self._first("ask", others):
                self._unsure(f"the files that `{text[:80]}` touches")
            if any(re.search(r"[*?[]", path) for _, path in files):
                return GrokVerdict("ask", mode="a file rule and a glob")
        if (rule := self._first("ask", accesses)) or ("bash" in limits and not line.plain):
            return GrokVerdict("ask", rule, "a rule, and a command that cannot be split")
        if self._conversation.always_approves:
            return GrokVerdict("allow", mode="always-approve")
        made = [os.path.join(self._conversation.cwd, path) for kind, path in files if kind == "edit"]
        moves = any(one.startswith(("cd ", "pushd ")) for one in texts)
        simple = line.plain and not any(command.writes for command in commands) and not any(map(ASKED.match, texts))
        simple = simple and not (made and moves) and not any(map(PROTECTED.search, made))
        allowing = [self._first("allow", [("bash", one)], bool(CHANGES.match(one))) for one in texts]
        odd = len(commands) > len(line.commands) or any(one.assignments for one in commands) or "env " in text
        if any(allowing) and (odd or any(one.expands for one in commands) or any(map(MAYBE_PROTECTED.search, made))):
            self._unsure(f"`{text[:80]}` under an allow rule")
        if simple and allowing and all(allowing):
            return GrokVerdict("allow", allowing[0])
        safe = simple and all(SAFE.fullmatch(one) and not UNSAFE.match(one) for one in texts)
        documents = any("<<" in operator for one in commands for operator, _ in one.redirects)
        if safe and (documents or any(map(UNSURE.match, texts)) or any(map(MAYBE_PROTECTED.search, made))):
            self._unsure(f"`{text[:80]}`")
        plain = safe and not any(one.assignments or re.match(r"env \w+=", one.text) for one in commands)
        return GrokVerdict("allow" if plain else "ask", mode="default mode")


def _commands(line: shell.CommandLine) -> Iterator[shell.SimpleCommand]:
    """The line's commands, and those of each script that it gives to a shell."""
    for command in line.commands:
        yield command
        if found := re.fullmatch(r"(?s)(?:\S*/)?(?:ba|da|z|k)?sh -\w*c (.*)", _peeled(command)):
            yield from _commands(shell.parse(found[1]))


def _peeled(command: shell.SimpleCommand) -> str:
    text = " ".join(command.words)
    while found := WRAPPER.match(text):
        text = text[found.end() :]
    return text


def _files(command: shell.SimpleCommand) -> Iterator[tuple[str, str]]:
    yield from (("read", path) for path in command.reads)
    yield from (("edit", path) for path in command.writes)
    name = _peeled(command).partition(" ")[0]
    words = command.words[command.words.index(name) + 1 :] if name in command.words else []
    operands = [word for word in words if not word.startswith("-")]
    if name in READERS:
        yield from (("read", path) for path in (operands[:-1] if name == "cp" else operands))
    if name in WRITERS or name == "cp" or (name == "sed" and any(word.startswith("-i") for word in words)):
        yield from (("edit", path) for path in (operands[-1:] if name == "cp" else operands))
