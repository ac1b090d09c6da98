import pytest

from tests.dialects.opencode.driving import Server


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    """The working folder. opencode goes by `$PWD`."""
    folder = tmp_path.resolve() / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PWD", str(folder))
    return folder


@pytest.fixture
def serve(agentemu):
    """Starts `opencode serve` under these entries."""
    servers = []

    def start(*turns, flags=(), **env):
        agentemu.script({"turns": list(turns)})
        servers.append(Server(flags, env))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
