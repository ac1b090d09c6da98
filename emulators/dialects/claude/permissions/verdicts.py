"""The verdict of the permission rules on a call, and the updates that it suggests to the client."""

import os

from emulators.hints import Json

ACCEPT_EDITS: Json = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}


class PermissionVerdict:
    """`behavior` is "allow", "ask" or "deny". `kind` says what decided, and `message` is for the model if refused.

    `details` are the fields that the request to the client has about it, such as `permission_suggestions`.
    """

    def __init__(self, behavior: str, kind: str | None = None, message: str = "", **details: object) -> None:
        self.behavior, self.kind, self.message = behavior, kind, message
        self.details: Json = details


def ask(kind: str | None, message: str, suggestions: list[Json], **details: object) -> PermissionVerdict:
    return PermissionVerdict("ask", kind, message, permission_suggestions=suggestions, **details)


def not_granted(what: str) -> str:
    return f"Claude requested permissions to {what}, but you haven't granted it yet."


def add_rules(tool: str, contents: list[str | None], destination: str = "localSettings") -> Json:
    rules = [{"toolName": tool} | ({"ruleContent": content} if content else {}) for content in contents]
    return {"type": "addRules", "rules": rules, "behavior": "allow", "destination": destination}


def add_folder_of(path: str) -> Json:
    return {"type": "addDirectories", "directories": [os.path.dirname(path)], "destination": "session"}


def read_folder_of(path: str) -> Json:
    return add_rules("Read", [f"/{path if os.path.isdir(path) else os.path.dirname(path)}/**"], "session")
