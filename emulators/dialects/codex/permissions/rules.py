"""The prefix rules of `.rules` files, and which of them match a command."""

import os

from emulators import files, jsontext
from emulators.hints import Json

#: From the weakest to the strongest.
DECISIONS = ("allow", "prompt", "forbidden")


class CommandRules:
    def __init__(self, prefixes: list[Json], hosts: dict[str, list[str]]) -> None:
        #: Each has a `pattern` with the alternatives for each word, a `decision` and a `justification`.
        self.prefixes = prefixes
        #: For a program's name, the only paths that count as that program.
        self.hosts = hosts

    def matches(self, words: list[str], cwd: str | None = ".") -> list[Json]:
        """The rules that match, as `execpolicy check` shows them.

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
        rule = {"pattern": [[word] for word in prefix], "decision": "allow", "justification": None}
        return CommandRules([*self.prefixes, rule], self.hosts)

    def _matches(self, words: list[str], more: Json) -> list[Json]:
        found = []
        for rule in self.prefixes:
            prefix = words[: len(rule["pattern"])]
            if len(prefix) == len(rule["pattern"]) and all(map(list.__contains__, rule["pattern"], prefix)):
                reason = {"justification": rule["justification"]} if rule["justification"] else {}
                found.append({"matchedPrefix": prefix, "decision": rule["decision"], **more, **reason})
        return found


def strongest(matches: list[Json]) -> str | None:
    return max((match["decision"] for match in matches), key=DECISIONS.index, default=None)


def save_allowed(home: str, prefix: list[str]) -> None:
    """Adds a rule to the user's own file, unless it is there. Raises OSError."""
    line = f'prefix_rule(pattern=[{", ".join(map(jsontext.dumps, prefix))}], decision="allow")\n'.encode()
    os.makedirs(os.path.join(home, "rules"), exist_ok=True)
    with open(os.path.join(home, "rules", "default.rules"), "ab+") as file:
        file.seek(0)
        text = file.read()
        if line.rstrip() not in text.splitlines():
            files.append(file.fileno(), line if text.endswith(b"\n") or not text else b"\n" + line)
