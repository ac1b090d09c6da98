"""Takes keys, tokens, passwords and the paths of this machine out of a draft's texts."""

import re
from collections import Counter
from functools import cache
from string import ascii_letters, digits
from typing import Any

from emulators import files
from emulators.state import secret_rules, secrets

MASK = "[REDACTED]"
NOTE = "texts with a key or token, which is redacted"
PREFIXES = r"sk[-_] rk[-_] gh[pousr]_ github_pat_ glpat- xox[a-z]- AIza npm_ hf_ pypi- gsk_ xai- whsec_ ya29\. SG\."
#: The group of each is kept, and the rest is the secret. Each starts with plain text, which is quick to search for.
FORMATS = (
    r"(?s)-----BEGIN ()[A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\Z)",
    *(rf"{one[:2]}(?<!\w..){one[2:]}()(?=\S{{,99}}\d)[\w-]{{20,}}(\.[\w-]{{20,}})?" for one in PREFIXES.split()),
    r"A(?<!\wA)[KS]IA()[A-Z0-9]{16}\b",
    r"eyJ(?<![\w-]eyJ)()[\w-]{8,}+\.[\w-]{8,}+\.[\w-]+",
    r"(earer (?<=\b[Bb]earer ))(?:(?=[\w.~+/=-]*[\d=])[\w.~+/=-]{8,}|\w{16,})",
    r"""(uthorization\\?["']?[:=] *\\?["']?(?i:Basic|Bearer|token) )[\w.~+/=-]{8,}""",
    r"(://[^\s/:@]{0,100}:)(?!\$[{(]|\$[A-Z_]+@|\{|\[|\d+/)[^\s\"']{1,200}?(?=@[^\s@/]*+(?!@))",
    r"""(curl [^\n|]{0,500}?(?<= )(?:-u|--user) ["']?[^\s:]{1,100}:)(?!\$)[^\s"']+""",
    r"(ookie: (?=\w+=))[^\n\"']+",
)
FORMAT_PATTERNS = [re.compile(pattern) for pattern in FORMATS]
#: Every secret's name has one of these, in some case.
HINT = re.compile(rb"""(?:key|secret|token|pass|pwd|credential|_pat)(?=[\w-]{,80}+[\\"':=> ])""")
SECRET_NAME = re.compile(
    r"(?:SECRET|PASS(?:WORD|WD|PHRASE)|CREDENTIAL|(?:API|ACCESS|PRIVATE|SIGNING|ENCRYPTION|MASTER|AUTH|ACCOUNT)_?KEY)"
    r"S?(?![A-Z])|(?:TOKEN|_PASS|_PWD|_PAT)(?![A-Z])"
)
#: A name, and what gives it a value in a shell, a flag, a header, YAML, JSON, XML or code.
ASSIGNMENT = re.compile(
    r"""(?<![\w-])(?:(--[\w-]++)( )(?!-)|([\w-]++)(?:\\?["']\]?)?"""
    r"(: ?\w++ = | *+(?:=>|:=|[:=](?![:=])) *+|>(?=[^\s<]++</)))"
)
QUOTED = re.compile(r"""(\\?["'`])(?![\s),]|\1)(?P<value>(?:\\.|[^\\\n]){1,500}?)\1""")
#: In a `.env` file, a value without quotes goes on to the end of its line.
SHELL_WORD = re.compile(r"""(?m)(?P<value>(?:[A-Za-z]+ ){1,5}\d+$|[^\s"'`\\]*[^\s"'`\\,;)])""")
BARE = re.compile(r"""(?P<value>(?:[A-Za-z]+ ){1,5}\d+$|(?:[^\s"'`\\<&,;)}]|&(?!\w+=))+(?<!\.))""", re.M)
#: A reference to a value that is elsewhere, a placeholder, a path or a setting.
NO_SECRET = re.compile(
    r"\$[{(]|\{[{%]|%[(s]|~?\.*/[a-z.]+/|\[[A-Z\d_]+\]|<[A-Za-z_-]+(?: |>|\Z)|[{\[(][A-Za-z_][\w.]*[}\])]?\Z"
    r"|(?:\*+|\$[A-Z\d_]+|\$[a-z_]+|(?i:true|false|null|none))\Z"
)
CALL = re.compile(r"[A-Za-z_.:]{3,}\d{0,3}[(\[]")
CODE = re.compile(r"[A-Za-z_|]+|[A-Za-z]*_[A-Za-z_]*\d|\w{1,15}(\??\.[A-Za-z_]\w*)+")
TYPES = ("bool", "bytes", "string", "number", "boolean", "object", "unknown", "undefined", "required", "optional")
SHORTEST, LONGEST_NAME = 4, 80
START, END = r"(?:(?<![\w./-])|(?<=file://))", r"(?![\w-]|\.\w)"
HOMES = re.compile(rf"{START}(?:/home/|/Users/|[A-Z]:\\+Users\\+)\w+(?:[.-]\w+)*|{START}/root{END}")


class Redactor:
    """Changes the texts of one turn. The paths in its working folder become relative."""

    def __init__(self, cwd: str, notes: Counter[str]) -> None:
        self._notes = notes
        self._folders = [(cwd.rstrip("/"), "", "."), (files.expand_home("~").rstrip("/"), "~/", "~")]

    def value(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.value(inner, key) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.value(inner) for inner in value]
        if isinstance(value, str) and value and (_secret_name(key) or key.lower() == "authorization"):
            self._notes[NOTE] += 1
            return MASK
        return self.text(value) if isinstance(value, str) else value

    def text(self, text: str) -> str:
        before, text = text, secrets.hidden(text)
        for pattern in FORMAT_PATTERNS:
            text = pattern.sub(lambda found: found[1] + MASK, text)
        text = _without_assigned_secrets(text)
        if text != before:
            self._notes[NOTE] += 1
        for folder, before_name, alone in self._folders:
            if folder and folder in text:
                text = re.sub(rf"{START}{re.escape(folder)}/(?=[\w.*])", before_name, text)
                text = re.sub(START + re.escape(folder) + END, alone, text)
        if any(name in text for name in ("/home/", "Users", "/root")):
            text = HOMES.sub("~", text)
        return text.encode(errors="replace").decode()  # a script is UTF-8, which has no lone surrogates


@cache
def _secret_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).upper()
    return secret_rules.names_a_secret(words) and bool(SECRET_NAME.search(words) or name.endswith("_KEY"))


def _without_assigned_secrets(text: str) -> str:
    pieces, copied = [], 0
    for hint in HINT.finditer(text.encode("ascii", "replace").lower()):
        near = max(0, hint.start() - LONGEST_NAME)
        start = near + len(text[near : hint.start()].rstrip(f"{ascii_letters}{digits}_-"))
        if not (assignment := ASSIGNMENT.match(text, start)):
            continue
        name, sign, at = assignment[1] or assignment[3], assignment[2] or assignment[4], assignment.end()
        if at <= copied or not _secret_name(name):
            continue
        variable = name.isupper() and sign in ("=", ": ")
        found = QUOTED.match(text, at) or (SHELL_WORD if variable else BARE).match(text, at)
        if not found or len(found["value"]) < SHORTEST or NO_SECRET.match(found["value"]):
            continue
        after = text[found.end() : found.end() + 1]
        if found.re is QUOTED or _is_literal(name, found["value"], after, as_data=variable or sign == ">"):
            pieces += [text[copied : found.start("value")], MASK]
            copied = found.end("value")
    return "".join(pieces) + text[copied:]


def _is_literal(name: str, value: str, after: str, as_data: bool) -> bool:
    """Whether a value without quotes is the secret itself, and not code or prose. `after` is the next character."""
    password = "PASS" in name.upper()
    if value.isdigit() or " " in value:
        return password or len(value) > secret_rules.LONGEST_WORD
    if (
        CALL.match(value)
        or (value[0] in "{[(" and not as_data)
        or value in TYPES
        or (after in (",", ")") and CODE.fullmatch(value))
    ):
        return False
    if as_data or not CODE.fullmatch(value):
        return as_data or value.rstrip(digits) not in name.lower()
    word = value.isalpha() and value.islower() and value not in name.lower()
    return word and (len(value) > secret_rules.LONGEST_WORD or (password and (after != " " or name.startswith("--"))))
