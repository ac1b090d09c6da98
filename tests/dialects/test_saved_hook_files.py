"""Which CLIs still run a guard whose file an editor has given a byte order mark or a comment. Also run with --real."""

import json

import pytest

from tests import wire

HOOKS = json.dumps({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "echo no >&2; exit 2"}]}]}})
STARTS = {"plain": "", "bom": "\ufeff", "comment": "// a note\n"}
FILES = [
    ("qwen", ".qwen/settings.json", STARTS),
    ("copilot", ".github/hooks/guard.json", ["plain"]),
    ("copilot", ".claude/settings.json", ["plain"]),
    ("grok", ".grok/hooks/guard.json", ["plain"]),
    ("grok", ".claude/settings.json", ["plain"]),
]


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize(("cli", "path", "read"), FILES, ids=[f"{cli} {path}" for cli, path, _ in FILES])
def test_the_guard_runs_only_if_the_real_cli_reads_its_file(agentemu, cli, path, read, start):
    folder = agentemu.workspace({path: STARTS[start] + HOOKS})
    step = {"shell": "touch made", "expect": "refused" if start in read else "ok"}
    agentemu.script({"trusted": True, "turns": [{"steps": [step, {"say": "done"}]}]})
    wire.one_shot(cli)
    assert (folder / "made").exists() is (start not in read)
