"""The prefix rules of `.rules` files, and which of them match a command."""

import os
import re

from emulators import files, jsontext
from emulators.hints import Json

#: From the weakest to the strongest.
DECISIONS = ("allow", "prompt", "forbidden")
#: The prefixes that are too wide to be proposed as a rule: each program, alone and with each of these words.
TOO_WIDE = {
    "bash sh zsh /bin/bash /bin/sh /bin/zsh": ("", "-c", "-lc"),
    "dash fish ksh": ("", "-c"),
    "python python3": ("", "-c", "-"),
    "node nodejs perl ruby lua julia bun": ("", "-e"),
    "pypy pypy3 pythonw pyw Rscript osascript git env sudo rm": ("",),
    "npm pnpm yarn bun": ("run",),
    "pwsh": ("", "-c", "-Command"),
    "php": ("", "-r"),
    "py": ("", "-3"),
    "deno": ("", "eval"),
}


class CommandRules:
    def __init__(self, prefixes: list[Json], hosts: dict[str, list[str]]) -> None:
        #: Each has a `pattern` with the alternatives for each word, a `decision`, a `justification` and a `source`.
        self.prefixes = prefixes
        #: For a program's name, the only paths that count as that program.
        self.hosts = hosts

    def matches(self, words: list[str], cwd: str | None = ".") -> list[Json]:
        """The rules that match, as `execpolicy check` shows them, and with their `source`.

        If none does and there is a `cwd`, a program that is given by its path is tried by its name.
        """
        if (found := self._matches(words, {})) or cwd is None or "/" not in words[0]:
            return found
        path = os.path.abspath(os.path.join(cwd, files.expand_home(words[0])))
        name = os.path.basename(path)
        return (
            self._matches([name, *words[1:]], {"resolvedProgram": path}) if path in self.hosts.get(name, [path]) else []
        )

    def allowing(self, prefix: list[str]) -> "CommandRules":
        rule = {"pattern": [[word] for word in prefix], "decision": "allow", "justification": None, "source": ""}
        return CommandRules([*self.prefixes, rule], self.hosts)

    def _matches(self, words: list[str], more: Json) -> list[Json]:
        found = []
        for rule in self.prefixes:
            prefix = words[: len(rule["pattern"])]
            if len(prefix) == len(rule["pattern"]) and all(map(list.__contains__, rule["pattern"], prefix)):
                reason = {"justification": rule["justification"]} if rule["justification"] else {}
                shown = {"matchedPrefix": prefix, "decision": rule["decision"], **more, **reason}
                found.append(shown | {"source": rule["source"]})
        return found


def strongest(matches: list[Json]) -> str | None:
    return max((match["decision"] for match in matches), key=DECISIONS.index, default=None)


def is_too_wide(prefix: list[str]) -> bool:
    return any(prefix[0] in names.split() and " ".join(prefix[1:]) in words for names, words in TOO_WIDE.items())


def without_wide_rules(text: str) -> str:
    """Takes out the lines that allow too much, if they are spelt as codex itself saves a rule."""

    def kept(line: re.Match[str]) -> str:
        words = re.findall('"([^"]*)"', line[1])
        return "" if words and (is_too_wide(words) or is_too_wide([word.lower() for word in words])) else line[0]

    return re.sub(r'(?m)^prefix_rule\(pattern=\[((?:"[^"\n]*",? *)+)\], decision="allow"\)(\r?\n|\Z)', kept, text)


def save_allowed(home: str, prefix: list[str]) -> None:
    """Adds a rule to the user's own file, unless it is there. Raises OSError."""
    line = f'prefix_rule(pattern=[{", ".join(map(jsontext.dumps, prefix))}], decision="allow")\n'.encode()
    os.makedirs(os.path.join(home, "rules"), exist_ok=True)
    with open(os.path.join(home, "rules", "default.rules"), "ab+") as file:
        file.seek(0)
        text = file.read()
        if line.rstrip() not in text.splitlines():
            files.append(file.fileno(), line if text.endswith(b"\n") or not text else b"\n" + line)
