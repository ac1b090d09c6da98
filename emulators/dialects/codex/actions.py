"""How codex shows a command: quoted, and summarised as reads, listings and searches."""

import os
import re

from emulators.hints import Json
from emulators.toolkit import shell

#: What can stand bare, in single quotes and in double quotes. The longest run wins, and of equals the first.
STYLES = (
    (re.compile(r"[-+./:@\]\w]*", re.ASCII), ""),
    (re.compile(r"\^?[^'^\\]*"), "'"),
    (re.compile(r"[^`$!^]*"), '"'),
)
READERS = ("cat", "head", "tail", "nl", "less", "more", "bat", "sed")
LISTERS = ("ls", "tree", "du", "eza")
SEARCHERS = ("grep", "egrep", "fgrep", "rg", "ag")
#: Left out of a summary when they only shape another command's output.
FILTERS = ("wc", "tr", "cut", "sort", "uniq", "tee", "column", "yes", "printf", "echo", "true", "xargs", "awk")
#: The flags that take a value.
COUNTS = ("-n", "-c")
SEARCH_OPTIONS = ("-g", "--glob", "-t", "--type", "-A", "-B", "-C", "-m")
GENERIC_FOLDERS = ("", "build", "dist", "node_modules", "src")


def join(argv: list[str]) -> str:
    return " ".join(_quoted(word) or "''" for word in argv)


def parsed(line: str) -> list[Json]:
    """The line's actions in a rollout's format. One unrecognised command makes the whole line `unknown`."""
    whole, found, folder = shell.parse(line), [], ""
    for simple in whole.commands:
        words = simple.words
        if not whole.plain or simple.redirects or simple.assignments:
            return [{"type": "unknown", "cmd": line}]
        if words[0] == "cd" and len(words) == 2:
            folder = os.path.join(folder, words[1])
        elif not (words[0] in FILTERS or (words[0] in READERS and not _files(words))):
            found.append(_action(words, folder))
    return [action for action in found if action] if found and all(found) else [{"type": "unknown", "cmd": line}]


def shown(actions: list[Json], cwd: str) -> list[Json]:
    """Parsed actions in the app server's format."""
    result = []
    for action in actions:
        one = {"type": action["type"].replace("list_files", "listFiles"), "command": action["cmd"]}
        one |= {key: value for key, value in action.items() if key not in ("type", "cmd")}
        result.append(one | {"path": os.path.normpath(os.path.join(cwd, one["path"]))} if "name" in one else one)
    return result


def _quoted(word: str) -> str:
    pieces, at = [], 0
    while at < len(word):
        runs = ((found[0] if (found := pattern.match(word, at)) else "", mark) for pattern, mark in STYLES)
        run, mark = max(runs, key=lambda one: len(one[0]))
        pieces.append(mark + (re.sub(r'(["\\])', r"\\\1", run) if mark == '"' else run) + mark)
        at += len(run)
    return "".join(pieces)


def _action(words: list[str], folder: str) -> Json | None:
    name, command = words[0], join(words)
    if name in READERS and len(paths := _files(words)) == 1 and (name != "sed" or "-n" in words):
        return {"type": "read", "cmd": command, "name": _short(paths[0]), "path": os.path.join(folder, paths[0])}
    first, second, *_ = *_operands(words, SEARCH_OPTIONS), None, None
    if name == "find" and "-name" in words[:-1]:
        return {"type": "search", "cmd": command, "query": words[words.index("-name") + 1], "path": _short(first)}
    if name in (*LISTERS, "find") or words[:2] in (["rg", "--files"], ["git", "ls-files"]):
        return {"type": "list_files", "cmd": command, "path": _short(second if name == "git" else first)}
    if name in SEARCHERS:
        return {"type": "search", "cmd": command, "query": first, "path": _short(second)}
    return None


def _files(words: list[str]) -> list[str]:
    operands = _operands(words, COUNTS if words[0] in ("head", "tail") else ())
    return operands[1:] if words[0] == "sed" else operands


def _operands(words: list[str], valued: tuple[str, ...]) -> list[str]:
    return [word for at, word in enumerate(words[1:]) if not word.startswith("-") and words[at] not in valued]


def _short(path: str | None) -> str | None:
    return path and next((part for part in path.split("/")[::-1] if part not in GENERIC_FOLDERS), path)
