"""Runs the examples in docs/claude.md."""

import re
import subprocess

import pytest

from tests import clients

PAGE = (clients.ROOT / "docs/claude.md").read_text()


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)[1]


@pytest.mark.parametrize("language", ["sh", "python", "js"])
def test_an_example(agentemu, tmp_path, language):
    (tmp_path / "script.yaml").write_text(block("yaml"))
    (tmp_path / "work").mkdir()
    example = tmp_path / f"work/example.{'mjs' if language == 'js' else language}"
    example.write_text(block(language))
    if language == "sh":
        command = ["sh", "-e", example]
    else:
        agentemu.script(tmp_path / "script.yaml")
        command = clients.node_program(example, tmp_path) if language == "js" else [clients.python(), example]
    done = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "Hello to you.\n"), done.stderr
