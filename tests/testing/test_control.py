"""`agentemu control`, through a client that is written from docs/control.md."""

import json
import re
import subprocess

import pytest

from emulators.testing.control import server as control
from tests import clients, wire

PAGE = (clients.ROOT / "docs/control.md").read_text()


@pytest.fixture
def server(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["agentemu", "control"], cwd=tmp_path, text=True, bufsize=1, **pipes) as process:
        yield process
        process.stdin.close()
        assert (process.stdout.read(), process.wait()) == ("", 0)


def ask(server, line):
    server.stdin.write(f"{line if isinstance(line, str) else json.dumps(line)}\n")
    return json.loads(server.stdout.readline())


def test_the_pages_example(server, tmp_path):
    env = None
    for way, text in re.findall(r"(?m)^(->|<-|--) (.*)", PAGE):
        if way == "->":
            server.stdin.write(f"{text}\n")
        elif way == "--":
            pi = subprocess.Popen(["pi", "-p", "hello"], env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        else:
            message = json.loads(server.stdout.readline())
            env = message.get("result", {}).get("env")
            assert fits(json.loads(text.replace(", ...", "").replace("...", "")), message), message
    assert pi.communicate()[0] == b"Hello.\n"


def fits(shown, message):
    if isinstance(shown, dict):
        return all(fits(value, message[key]) for key, value in shown.items())
    return shown in ("", message)


def test_the_page_has_every_method():
    names = [*control.PROPERTIES, *(name for name in vars(control.EmulationMethods) if name[0] != "_")]
    assert [name for name in names if f"`{name}`" not in PAGE] == []


@pytest.mark.parametrize(
    ("line", "code", "why"),
    [
        ("{", -32700, "not JSON"),
        ("[]", -32600, "not a message"),
        ({"method": "_with_function"}, -32601, "no method"),
        ({"method": "prompts", "params": {"emulation": 7}}, -32602, "no emulation 7"),
        ({"method": "prompts", "params": [1]}, -32602, "prompts"),
        ({"method": "open", "params": {"rael": True}}, -32602, "rael"),
        ({"method": "open", "params": {"script": {"turns": 3}}}, -32000, "turns: expected a list"),
    ],
)
def test_a_bad_request_is_answered_and_the_server_goes_on(server, line, code, why):
    error = ask(server, line if isinstance(line, str) else {"id": 1, **line})["error"]
    assert error["code"] == code and why in error["message"]
    assert ask(server, {"id": 2, "method": "hello"})["result"]["protocol"] == 1


def test_what_a_scripts_function_prints_stays_off_stdout(server, tmp_path):
    (tmp_path / "replies.py").write_text("def reply(request):\n    print('noise', flush=True)\n    return 'hi'")
    opened = ask(server, {"id": 1, "method": "open", "params": {"script": {"default": {"call": "replies.py:reply"}}}})
    assert wire.said(wire.frames(wire.one_shot("pi", env=opened["result"]["env"], cwd=tmp_path).stdout)) == ["hi"]


def test_env_as_json(tmp_path):
    (tmp_path / "s.yaml").write_text("default: {reply: hi}")
    command = ["env", "OPENCODE_DB=/mine", "agentemu", "env", "--json", "--state", "state", "-s"]
    variables = json.loads(subprocess.check_output([*command, "s.yaml"], cwd=tmp_path))
    assert variables["OPENCODE_DB"] is None
    env = {name: value for name, value in variables.items() if value is not None}
    assert wire.said(wire.frames(wire.one_shot("pi", env=env, cwd=tmp_path).stdout)) == ["hi"]
    failed = subprocess.run([*command, "absent.yaml"], cwd=tmp_path, capture_output=True)
    assert (failed.returncode, failed.stdout) == (1, b"")
