"""Whether a command runs, needs approval or is refused, by the rules and the approval policy."""

from emulators.dialects.codex import actions
from emulators.dialects.codex.permissions import CodexPermissions, commands
from emulators.dialects.codex.permissions.rules import CommandRules, is_too_wide, strongest
from emulators.hints import Json

FORCED_REMOVAL = "rm -f style commands are not permitted. Use a safer approach"
NEVER = "approval required by policy, but AskForApproval is set to Never"
NO_RULE_PROMPTS = "approval required by policy rule, but AskForApproval::Granular.rules is false"


class CommandVerdict:
    """`argv` is a shell and its script. `escalated` says that the model wants it run outside the sandbox."""

    def __init__(
        self, policy: CodexPermissions, argv: list[str], cwd: str, escalated: bool, wanted_prefix: list[str] | None
    ) -> None:
        self._policy, self._cwd, self._escalated = policy, cwd, escalated
        self._rules = policy.rules or CommandRules([], {})
        self.commands = commands.plain(argv[-1]) or [argv]
        by_command = [self._rules.matches(words, cwd) for words in self.commands]
        matches = [match for found in by_command for match in found]
        unmatched = [words for words, found in zip(self.commands, by_command, strict=True) if not found]
        doubtful = [words for words in unmatched if self._needs_approval(words)]
        decision, shown = strongest(matches), actions.join(argv)
        rule = _most_specific(matches, decision)
        self.asks = decision == "prompt" or bool(doubtful)
        #: Whether rules allow every part of it, so that it runs outside the sandbox.
        self.trusted = decision == "allow" and not unmatched
        #: Why it must not run.
        self.refusal: str | None = None
        #: What the client is told when it is asked, and the rule that it is offered.
        self.reason: str | None = None
        self.amendment: list[str] | None = None
        #: What has decided, and its file.
        self.rule, self.source = policy.summary, ""
        if self.trusted or decision in ("prompt", "forbidden"):
            self.rule, self.source = f"{decision} {actions.join(rule['matchedPrefix'])}", rule["source"]
        elif any(map(commands.is_dangerous, doubtful)):
            self.rule = f"forced removal, {policy.summary}"
        if decision == "forbidden":
            default = f"policy forbids commands starting with `{actions.join(rule['matchedPrefix'])}`"
            self.refusal = f"`{shown}` rejected: {rule.get('justification', default)}"
        elif doubtful and policy.approval == "never":
            self.refusal = f"`{shown}` rejected: {FORCED_REMOVAL}"
        elif decision == "prompt" and not policy.may_ask("rules"):
            self.refusal = NEVER if policy.approval == "never" else NO_RULE_PROMPTS
        elif decision == "prompt":
            why = f": {rule['justification']}" if "justification" in rule else " by policy"
            self.reason = f"`{shown}` requires approval{why}"
        elif doubtful and policy.may_ask():
            usable = not matches and self._is_usable_prefix(wanted_prefix or [])
            self.amendment = wanted_prefix if usable else doubtful[0]
        elif not doubtful and not matches:
            self.amendment = unmatched[0]  # for a second try outside the sandbox

    def _needs_approval(self, words: list[str]) -> bool:
        """For a command that no rule matches. There is no list of safe commands: `untrusted` asks about all."""
        policy = self._policy
        return policy.approval == "untrusted" or (self._escalated and policy.sandboxed) or commands.is_dangerous(words)

    def _is_usable_prefix(self, prefix: list[str]) -> bool:
        """Whether the prefix that the model proposes is narrow enough, and would let the whole command through."""
        if not prefix or is_too_wide(prefix):
            return False
        rules = self._rules.allowing(prefix)
        return all(rules.matches(words, self._cwd) or not self._needs_approval(words) for words in self.commands)


def _most_specific(matches: list[Json], decision: str | None) -> Json:
    """Of the rules with that decision, the last of those with the longest prefix."""
    deciding = [match for match in reversed(matches) if match["decision"] == decision]
    return max(deciding, key=lambda match: len(match["matchedPrefix"]), default={})
