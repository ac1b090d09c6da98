"""How codex reads a command line: as plain commands for its rules, and for commands that are dangerous."""

import os
import re
import subprocess

from emulators.toolkit import shell
from emulators.toolkit.commands import bash

#: A part of a word that means itself: bare, in single quotes or in double quotes.
_PART = re.compile(r"""(?!=)([^\s;&|()<>'"\\$`*?\[\]{}~#^]++)|'([^']*)'|"((?:[^"\\$`]|\\[^$`"\\\n])*+)\"""")
_TOKEN = re.compile(rf"(?:[ \t\r]|\\\n)*+(?:(?P<operator>&&|\|\|?|;|\n|\Z)|(?P<word>(?:{_PART.pattern})++))")
_NO_PROGRAM = re.compile(r"""\w+\+?=.*|.*['"].*|\d+|!|if|for|while|until|case|select|function""", re.S)
DECLARATIONS = ("declare", "typeset", "export", "readonly", "local", "unset", "unsetenv")
SHELLS = ("bash", "sh", "zsh")
MAX_WRAPPERS = 8


def plain(script: str) -> list[list[str]] | None:
    """The script's commands, if it is only literal words joined by `&&`, `||`, `;`, `|` and line ends."""
    commands: list[list[str]] = []
    words: list[str] = []
    at, needs_more = 0, False
    while token := _TOKEN.match(script, at):
        at, word, operator = token.end(), token["word"], token["operator"]
        if word:
            if not words and (word in DECLARATIONS or _NO_PROGRAM.fullmatch(word)):
                return None
            words.append("".join("".join(part) for part in _PART.findall(word)))
            continue
        if words:
            commands.append(words)
            words, needs_more = [], operator in ("&&", "||", "|")
        elif operator not in ("\n", ""):
            return None
        if not operator:
            return commands if commands and not needs_more else None
    return None


def is_dangerous(words: list[str], depth: int = 0) -> bool:
    """Whether it is `rm` with force: itself, behind `sudo` or `env`, or in the script of a shell or of `trap`."""
    if depth > MAX_WRAPPERS:
        return True
    name, rest = os.path.basename(words[0]) if words else "", words[1:]
    if name == "rm":
        flags = rest[: rest.index("--")] if "--" in rest else rest
        return any(re.fullmatch(r"--force|-(?!-)[^\\]*f[^\\]*", flag) for flag in flags)
    if name == "env":
        while rest and re.match(r"(-i|--ignore-environment)$|[^-=][^=]*=", rest[0]):
            rest = rest[1:]
    if name in ("env", "trap") and rest[:1] == ["--"]:
        rest = rest[1:]
    if name in ("sudo", "env"):
        return is_dangerous(rest, depth + 1)
    if name == "trap" and rest:
        return is_dangerous(["sh", "-c", rest[0]], depth + 1)
    if name in SHELLS and len(rest) == 2 and rest[0] in ("-c", "-lc"):
        return any(is_dangerous(inner, depth + 1) for inner in _literal(rest[1])) and _is_valid(rest[1])
    return False


def _literal(script: str) -> list[list[str]]:
    """Every command of a script, without the words that are only known when it runs."""
    found = []
    for simple in shell.parse(re.sub(r"(?<!\\)\\(?=\w)", r"\\\\", script)).commands:  # codex does not undo an escape
        words = [word for word in simple.words if not (simple.expands and re.search("[$`]", word))]
        if words[:1] == simple.words[:1]:
            found.append(words)
    return found


def _is_valid(script: str) -> bool:
    """With `-n`, bash reads the script and runs none of it."""
    check = subprocess.run([bash(), "-n"], input=script.encode(errors="replace"), capture_output=True, env={})
    return check.returncode == 0
