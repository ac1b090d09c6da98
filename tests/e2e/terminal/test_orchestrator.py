"""cli-agent-orchestrator, unmodified, which types into tmux and reads each CLI's state from the screen."""

import json
import socket
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from contextlib import suppress

import pytest

from tests import clients

PROFILE = "---\nname: worker\ndescription: Does the work\n---\nKeep it short.\n"
TURNS = [
    {
        "when": {"prompt": "write the parser", "system": "Keep it short."},
        "steps": [{"wait": {"file": "go"}}, {"write": {"path": "parser.py", "content": "pass"}}, {"say": "Written."}],
    },
    {"when": {"prompt": "and a test"}, "reply": "Tested, né ✓"},
]


@pytest.fixture
def cao(agentemu, tmux, tmp_path):
    """Calls the API of a `cao-server` on loopback."""
    agentemu.script({"trusted": True, "turns": TURNS})
    (tmp_path / "cao/agent-store").mkdir(parents=True)
    (tmp_path / "cao/agent-store/worker.md").write_text(PROFILE)
    # It starts a login shell, whose /etc/profile may set PATH anew.
    (tmp_path / ".bash_profile").write_text(f"PATH='{agentemu.env['PATH']}'\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    own = {"HOME": str(tmp_path), "CAO_HOME_DIR": str(tmp_path / "cao"), "CAO_API_PORT": port}
    env = agentemu.env | own | {"SHELL": "/bin/bash", "IS_SANDBOX": "1"}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(method, path, **query):
        url = f"http://127.0.0.1:{port}{path}?{urllib.parse.urlencode(query)}"
        try:
            with opener.open(urllib.request.Request(url, method=method)) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            pytest.fail(f"{method} {path}: {error.read().decode()}\n{tmux('capture-pane', '-p', check=False)}")

    def listens():
        assert server.poll() is None
        with suppress(urllib.error.URLError):
            return call("GET", "/health")

    with subprocess.Popen([clients.pypi("cao-server"), "--host", "127.0.0.1", "--port", port], env=env) as server:
        try:
            agentemu.wait_for(listens, timeout=120)
            yield call
        finally:
            print(tmux("capture-pane", "-p", check=False))
            server.kill()


@pytest.mark.timeout(400)
@pytest.mark.parametrize("provider", ["claude_code", "codex"])
def test_it_starts_the_cli_follows_two_turns_and_ends_it(agentemu, tmux, cao, provider):
    folder = agentemu.workspace(git=False)  # in a repository, the real claude adds a panel that it cannot read
    started = cao("POST", "/sessions", provider=provider, agent_profile="worker", working_directory=folder)
    terminal = f"/terminals/{started['id']}"

    def becomes(status):
        agentemu.wait_for(lambda: cao("GET", terminal)["status"] == status, timeout=60)

    def is_answered(text):
        agentemu.wait_for("say", text=text)
        if provider == "codex":  # as on the real one, the rules around the input box keep it from seeing the turn's end
            agentemu.wait_for(lambda: text in cao("GET", f"{terminal}/output", mode="full")["output"])
        else:
            becomes("completed")
            agentemu.wait_for(lambda: cao("GET", f"{terminal}/output", mode="last")["output"] == text)

    becomes("idle")
    cao("POST", f"{terminal}/input", message="write the parser\nin one file")
    agentemu.wait_for("prompt")
    becomes("processing")
    (folder / "go").touch()
    is_answered("Written.")
    assert (folder / "parser.py").read_text().strip() == "pass"
    cao("POST", f"{terminal}/input", message="and a test")
    is_answered("Tested, né ✓")
    cao("POST", f"{terminal}/exit")
    agentemu.wait_for(lambda: tmux("display-message", "-p", "#{pane_current_command}") == "bash\n")
    assert agentemu.prompts == ["write the parser\nin one file", "and a test"]
