"""Masks what differs between two good runs: folders, ids and times."""

import os
import re
import tempfile
from collections.abc import Callable, Collection
from functools import cache

from emulators.harness import places
from emulators.report.history import History
from emulators.state import folder

#: Shorter ids, which only a client would choose, could be ordinary words.
SHORTEST_ID = 12
VOLATILE = {
    r"\b[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b": "<id>",
    r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?": "<time>",
    r"(?<= in )\d+\.\d+s\b": "<duration>",  # as test runners end their output
    # The notification that a task in the background has ended: its ids and file, its advice and its counts.
    r"(?<=<task-notification>\n)<task-id>.*\n<tool-use-id>.*\n<output-file>.*\n": "",
    r"(?<=</summary>\n)<note>.*</note>\n(?=<result>|</task-notification>)": "",
    r"<usage>.*</usage>\n(?=</task-notification>)": "",
}
NAME = r"[\w.-]"


class RunMasks:
    """Replaces the folders and ids of one run with names that every run shares."""

    def __init__(self, state: str, history: History) -> None:
        folders = {os.path.expanduser("~"): "~"}
        folders |= {os.path.dirname(one["path"]): "<script>" for one in history.events if one["event"] == "script"}
        working = (one["cwd"] for one in history.events if one["event"] == "start" or one["event"] == "session")
        folders |= dict.fromkeys(working, "<folder>")
        origin = os.path.join(state, "origin")
        folders |= dict.fromkeys([state, *([os.path.realpath(origin)] if os.path.islink(origin) else [])], "<state>")
        self._spellings = cache(_spellings)
        self._folders = {spelling: name for path, name in folders.items() for spelling in self._spellings(path)}
        self._paths = _Texts(self._folders, before=rf"(?<!{NAME})", after=r"(?![\w-]|\.\w)")
        self._ids = _Texts({id for one in history.events if len(id := one.get("session") or "") >= SHORTEST_ID})
        temporary = "|".join(map(re.escape, _spellings(tempfile.gettempdir())))
        self._temporary = {
            re.compile(rf"{re.escape(folder.user_root())}/live-{NAME}+"): "<state>",
            re.compile(rf"{re.escape(places.temp_root())}/t-{NAME}+(/tmp\w{{8}})?"): "<tmp>",
            re.compile(rf"({temporary})/(pytest-of-{NAME}+/pytest-\d+(/popen-gw\d+)?/{NAME}+|tmp{NAME}+)"): "<tmp>",
        }

    def apply(self, text: str, cwd: str) -> str:
        own = self._spellings(cwd)
        text = self._paths.replace(text, lambda path: "<cwd>" if path in own else self._folders[path])
        for pattern, name in self._temporary.items():
            text = pattern.sub(name, text)
        text = self._ids.replace(text, lambda _: "<id>")
        for source, name in VOLATILE.items():
            text = re.sub(source, name, text)
        return text


def _spellings(path: str) -> set[str]:
    return {path, os.path.realpath(path)} - {"/"} if path else set()


class _Texts:
    """Finds the longest of many texts at each place. A regex that listed them would try each one in turn."""

    def __init__(self, texts: Collection[str], before: str = "", after: str = "") -> None:
        self._texts = texts
        self._lengths = sorted({len(text) for text in texts}, reverse=True)
        columns = ("".join(set(column)) for column in zip(*texts, strict=False))
        start = "".join(f"[{re.escape(letters)}]" for letters in columns)
        self._start, self._after = re.compile(before + (start or "(?!)")), re.compile(after)

    def replace(self, text: str, name: Callable[[str], str]) -> str:
        pieces, done, at = [], 0, 0
        while found := self._start.search(text, at):
            start, at = found.start(), found.start() + 1
            for candidate in (text[start : start + length] for length in self._lengths):
                if candidate in self._texts and self._after.match(text, start + len(candidate)):
                    pieces += [text[done:start], name(candidate)]
                    done = at = start + len(candidate)
                    break
        return "".join(pieces) + text[done:]
