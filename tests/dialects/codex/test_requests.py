"""What the app server's requests do to files, where a scenario cannot compare it."""

import os
import tomllib
from pathlib import Path

import pytest

from tests.dialects.codex.driving import Server

SETTINGS = '''\
# Mine.
model = "gpt-5.5"  # the old one
developer_instructions = """
[no table]
# no comment
"""
features.goals = false

[mcp_servers.a]  # a server
command = "a#b"
args = [
  "one",  # the first
]
enabled = false

[[skills.config]]
name = "s"
enabled = false
'''


@pytest.mark.parametrize(
    ("key", "value", "before", "after"),
    [
        ("model", "né", '"gpt-5.5"', '"né"'),
        ("features.hooks", True, "goals = false\n", "goals = false\nfeatures.hooks = true\n"),
        ("mcp_servers.a.command", "c", '"a#b"', '"c"'),
        ("mcp_servers.a.args", None, 'args = [\n  "one",  # the first\n]\n', ""),
        ("mcp_servers.a.cwd", "/", "]\nenabled = false\n", ']\nenabled = false\ncwd = "/"\n'),
        (
            'desktop."a.b".c',
            [{"d": 1}, 2],
            '"s"\nenabled = false\n',
            '"s"\nenabled = false\n\n[desktop."a.b"]\nc = [{ d = 1 }, 2]\n',
        ),
    ],
    ids=lambda value: str(value)[:20],
)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "BOM and CRLF"])
def test_a_write_changes_only_its_own_lines(agentemu, key, value, before, after, start, newline):
    path = Path(os.environ["CODEX_HOME"], "config.toml")
    path.write_text(start + SETTINGS, encoding="utf-8", newline=newline)
    with Server() as server:
        server.request("config/value/write", {"keyPath": key, "value": value, "mergeStrategy": "replace"})
    assert path.read_text(encoding="utf-8") == SETTINGS.replace(before, after)


def test_a_write_into_an_inline_table(agentemu):
    path = Path(os.environ["CODEX_HOME"], "config.toml")
    path.write_text("# Mine.\nfeatures = {goals = false}")
    with Server() as server:
        server.request("config/value/write", {"keyPath": "features.hooks", "value": True, "mergeStrategy": "upsert"})
    assert path.read_text().startswith("# Mine.\n")
    assert tomllib.loads(path.read_text()) == {"features": {"goals": False, "hooks": True}}


def test_a_search_leaves_out_what_git_ignores(agentemu):
    folder = agentemu.workspace({".gitignore": "built/\n", "src/parser.py": ""})
    (folder / "built").mkdir()
    (folder / "built/parser.py").touch()
    with Server() as server:
        found = server.request("fuzzyFileSearch", {"query": "parser.py", "roots": [str(folder)]})["files"]
    assert [one["path"] for one in found] == ["src/parser.py"]


def test_a_changed_skill_is_reported(agentemu):
    skill = Path(os.environ["CODEX_HOME"], "skills/s/SKILL.md")
    skill.parent.mkdir(parents=True)
    with Server().start() as server:
        server.request("skills/list", {})
        skill.write_text("---\nname: s\ndescription: d\n---\n")
        server.until(lambda frame: frame.get("method") == "skills/changed")
        assert "s" in [one["name"] for one in server.request("skills/list", {})["data"][0]["skills"]]
