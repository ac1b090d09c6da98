"""Plays each section of docs/how-to.md in a folder with its files."""

import os
import re
import subprocess
import sys

import pytest

from tests import clients

SECTIONS = dict(text.split("\n", 1) for text in (clients.ROOT / "docs/how-to.md").read_text().split("\n## ")[1:])
SHOWN = {
    "Test my orchestrator": "1 passed",
    "Test a driver that types on a terminal": "2 passed",
    "Test my hooks and rules": "allow Bash(git *)",
    "Test an hmz flow": "6 passed",
    "Find out why a test fails": "the only difference is in case",
    "Check against the real CLI": "agree: exit status 0",
}


@pytest.mark.timeout(600)
@pytest.mark.parametrize("title", SECTIONS)
def test_a_how_to(title, tmp_path):
    folder, lines = tmp_path / "project", []
    env = os.environ | ({"PATH": clients.real_path(), "HOME": str(tmp_path)} if "real CLI" in title else {})
    python = clients.hmz() and clients.python() if "hmz" in title else sys.executable
    if "terminal" in title:
        clients.tmux()
    for language, text in re.findall(r"(?s)```(\w+)\n(.*?)```", SECTIONS[title]):
        if language == "sh":
            lines.append(text)
            continue
        name, content = text.removeprefix("# ").split("\n", 1)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
        if name.startswith("test_"):
            lines.append(f"'{python}' -m pytest -q -p no:asyncio --basetemp ../tmp {name}")
    command = ["sh", "-ec", "\n".join(["exec 2>&1 </dev/null", *lines])]
    done = subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True)
    assert done.returncode == 0 and SHOWN[title] in done.stdout, done.stdout
