"""The verdict of the permission rules on a call, and the updates that it suggests to the client."""

import os

from emulators.dialects.claude.rule_syntax import PermissionRule
from emulators.hints import Any, Json

ACCEPT_EDITS: Json = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}
#: What the client is told of a call that only a person may allow.
PERSON_ONLY: Json = {"classifier_approvable": False, "suppress_always_allow_rule": True}


class PermissionVerdict:
    """`behavior` is "allow", "ask" or "deny". `kind` says what decided, and `message` is for the model if refused.

    `details` are the fields that the request to the client has about it, such as `permission_suggestions`.
    """

    def __init__(self, behavior: str, kind: str | None = None, message: str = "", **details: Any) -> None:
        self.behavior, self.kind, self.message = behavior, kind, message
        self.details: Json = details
        #: The rule that decided, or that a part of the call matches.
        self.rule: PermissionRule | None = None
        #: The allow rules for the commands of a line.
        self.part_rules: list[PermissionRule] = []
        #: Whether it is asked only because nothing allows it.
        self.by_default = False
        #: Whether it protects a path, so that no rule allows the call; and whether `bypassPermissions` does not either.
        self.is_safety_check = kind == "safetyCheck"
        self.is_wide_removal = False
        #: What the real CLI may judge differently, if anything.
        self.doubt = ""
        #: What the result of a refusal has in its `tool_result_meta`.
        self.meta: Json = {}

    @property
    def suggestions(self) -> list[Json]:
        return self.details.get("permission_suggestions") or []

    @property
    def is_by_ask_rule(self) -> bool:
        return self.behavior == "ask" and self.rule is not None

    def add_ask_rule(self, rule: PermissionRule) -> None:
        """Tells the client that an ask rule matches too."""
        content = {"rule_content": rule.content} if rule.content else {}
        self.rule = rule
        self.details["matched_ask_rule"] = {"source": rule.source_name, "tool_name": rule.tool, **content}

    def suggest(self, suggestions: list[Json] | None) -> "PermissionVerdict":
        self.details["permission_suggestions"] = suggestions
        return self


def ask(kind: str | None, message: str, suggestions: list[Json] | None, **details: Any) -> PermissionVerdict:
    return PermissionVerdict("ask", kind, message, **details).suggest(suggestions)


def ask_because(why: str, updates: list[Json] | None = None, message: str = "", **details: Any) -> PermissionVerdict:
    return ask("other", message or why, updates, decision_reason=why, **details)


def by_rule(behavior: str, rule: PermissionRule, message: str = "") -> PermissionVerdict:
    verdict = PermissionVerdict(behavior, "rule", message)
    verdict.rule = rule
    if behavior == "ask":
        verdict.details |= {"decision_reason_rule_source": rule.source_name, "server_policy_ask_only": False}
    return verdict


def not_granted(what: str) -> str:
    return f"Claude requested permissions to {what}, but you haven't granted it yet."


def add_rules(tool: str, contents: list[str | None], destination: str = "localSettings") -> Json:
    rules = [{"toolName": tool} | ({"ruleContent": content} if content else {}) for content in contents]
    return {"type": "addRules", "rules": rules, "behavior": "allow", "destination": destination}


def folder_of(path: str) -> str:
    return path if os.path.isdir(path) else os.path.dirname(path)


def add_folders(folders: list[str]) -> Json:
    return {"type": "addDirectories", "directories": folders, "destination": "session"}


def read_folders(folders: list[str]) -> list[Json]:
    return [add_rules("Read", [f"/{folder}/**"], "session") for folder in folders if folder != "/"]
