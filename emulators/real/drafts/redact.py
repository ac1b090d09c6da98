"""Takes keys, tokens and the paths of this machine out of a draft's texts."""

from __future__ import annotations

import os
import re
from collections import Counter
from typing import Any

from emulators.state import secrets

MARK = "[REDACTED]"
NAMED = r"(?:api[_-]?key|access[_-]?key|private[_-]?key|secret|token|password|passwd|credential)s?"
#: The group of each is kept, and the rest is the secret.
SECRETS = [
    re.compile(pattern)
    for pattern in (
        r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)",
        r"()\b(?:sk|rk)[-_](?=[\w-]*\d)[\w-]{20,}",
        r"()\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza|npm_|hf_|pypi-|gsk_|xai-)(?=[\w-]*\d)[\w-]{20,}",
        r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        r"()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+",
        r"(?i)(\bBearer |\bAuthorization: *(?:Basic|token) )(?=[\w.~+/=-]*[\d=])[\w.~+/=-]{8,}",
        r"(://[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)",
        # A value that is quoted, or that has a digit and is no call: code such as `token = next_token()` stays.
        rf"""(?i)({NAMED}[\w-]{{0,30}}["']? ?[:=] ?["'])[^\s"'$\[{{]{{8,}}(?=["'])""",
        rf"(?i)({NAMED}[\w-]{{0,30}}(?:=|: )|--{NAMED} )(?=[\w+/=.!@#-]*\d)(?=\d*[a-z])[\w+/=.!@#-]{{8,}}+(?![(\[])",
    )
]
SECRET_KEY = re.compile(rf"(?i)[\w-]*{NAMED}|authorization")
START, END = r"(?:(?<![\w./-])|(?<=file://))", r"(?![\w-]|\.\w)"
HOMES = re.compile(rf"{START}(?:/home/|/Users/|[A-Z]:\\+Users\\+)\w+(?:[.-]\w+)*|{START}/root{END}")


class Redactor:
    """Changes the texts of one turn. The paths in its working folder become relative."""

    def __init__(self, cwd: str, notes: Counter[str]) -> None:
        self._notes = notes
        self._places = [*_folder(cwd, "", "."), *_folder(os.path.expanduser("~"), "~/", "~")]

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self._member(key, inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.value(inner) for inner in value]
        return self.text(value) if isinstance(value, str) else value

    def text(self, text: str) -> str:
        before, text = text, secrets.hidden(text)
        for pattern in SECRETS:
            text = pattern.sub(rf"\1{MARK}", text)
        self._notes.update(["texts with a key or token, which is redacted"] * (text != before))
        for pattern, replacement in self._places:
            text = pattern.sub(replacement, text)
        # A script is UTF-8, which has no lone surrogates.
        return HOMES.sub("~", text).encode(errors="replace").decode()

    def _member(self, key: str, value: Any) -> Any:
        if isinstance(value, str) and value and SECRET_KEY.fullmatch(key):
            self._notes["texts with a key or token, which is redacted"] += 1
            return MARK
        return self.value(value)


def _folder(path: str, before_name: str, alone: str) -> list[tuple[re.Pattern[str], str]]:
    """What replaces a folder's path, before a name in it and by itself."""
    folder = START + re.escape(path.rstrip("/"))
    return (
        [(re.compile(rf"{folder}/(?=[\w.*])"), before_name), (re.compile(folder + END), alone)]
        if path.strip("/")
        else []
    )
