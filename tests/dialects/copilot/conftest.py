import subprocess

import pytest


@pytest.fixture
def copilot(agentemu, tmp_path, monkeypatch):
    """Runs it to its end, in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    return lambda *words, stdin=b"": subprocess.run(["copilot", *words], input=stdin, capture_output=True, timeout=60)
