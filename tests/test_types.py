"""A misspelt key or kind fails mypy."""

import re
import subprocess
import sys

from tests import clients

HEAD = """\
from emulators.state.journal import Journal, JournalReader
from emulators.types import Entry, Step, TurnOutcome

def use(step: Step, entry: Entry, outcome: TurnOutcome, journal: Journal) -> None:
"""
#: A line with a word in it, the word, and a misspelling.
LINES = [
    ('print(step["@"])', "seconds", "secnods"),
    ('print(entry["when"]["@"])', "regex", "regexp"),
    ('outcome = "@"', "interrupted", "interupted"),
    ('step = {"do": "@"}', "shell", "shel"),
    ('print(step["do"] == "@")', "wait_file", "wait_fiel"),
    ('print([one["@"] for one in JournalReader("").events() if one["event"] == "say"])', "text", "txet"),
    ('print([one["event"] == "@" for one in JournalReader("").events()])', "prompt", "promt"),
    ('journal.record({"event": "@", "text": ""})', "say", "sya"),
    ('journal.record({"event": "say", "@": ""})', "text", "txet"),
    ('journal.record({"event": "end", "outcome": "@", "usage": {}})', "interrupted", "interupted"),
]


def test_only_the_misspelt_lines_fail(tmp_path):
    imports, signature = HEAD.split("\n\n")
    lines, misspelt = imports.splitlines(), []
    for number, (line, right, wrong) in enumerate(LINES):
        for word in (right, wrong):
            lines += [signature.strip().replace("use", f"use_{number}_{word}"), f"    {line.replace('@', word)}"]
        misspelt.append(len(lines))
    (tmp_path / "snippet.py").write_text("\n".join(lines))
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--follow-imports=silent",
        f"--cache-dir={tmp_path}",
        tmp_path / "snippet.py",
    ]
    output = subprocess.run(command, cwd=clients.ROOT, capture_output=True, text=True).stdout
    assert sorted({int(line) for line in re.findall(r"snippet\.py:(\d+): error", output)}) == misspelt, output
