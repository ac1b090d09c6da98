from contextlib import ExitStack

import pytest

from tests.dialects.acp_agent.driving import AcpClient


@pytest.fixture
def start(agentemu, tmp_path, monkeypatch):
    """Starts an agent in a fresh folder."""
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(AcpClient(**options))


@pytest.fixture
def play(agentemu, start):
    """Opens a session whose first turn has these steps, for a client with these capabilities."""

    def opened(*steps, **capabilities):
        agentemu.script({"turns": [{"steps": steps}], "default": {"reply": "later"}})
        return start().initialize(**capabilities).new()

    return opened
