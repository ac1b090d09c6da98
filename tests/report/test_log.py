"""The options of `agentemu log`."""

import json
import re
import subprocess
import sys

import pytest

from tests import clients, wire

SECRET = "sk-0123456789abcdefghij"
DRIVER = f"""
import sys
sys.path.append({str(clients.ROOT)!r})
from tests import wire
for cli in wire.TWO_WAY:
    with wire.Conversation(cli) as talk:
        talk.open().turn(f"to {{cli}} {SECRET}")
        talk.finish()
"""


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    command = ["env", f"MY_TOKEN={SECRET}", "agentemu", "run", "--wire", "--state", "state", "--"]
    subprocess.run([*command, sys.executable, "-c", DRIVER], cwd=folder, check=True)
    assert SECRET not in (folder / "state/trace.jsonl").read_text()

    def log(*words, status=0):
        done = subprocess.run(
            ["agentemu", "log", "--state", "state", *words], cwd=folder, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done.stdout or done.stderr

    return log


@pytest.mark.parametrize("cli", wire.TWO_WAY)
def test_one_clis_wire(log, cli):
    events = [json.loads(line) for line in log("--cli", cli, "--wire", "--json").splitlines()]
    assert {event["cli"] for event in events} == {cli}
    sent = {to: "".join(one["text"] for one in events if one.get("to") == to) for to in ("cli", "client")}
    assert f"to {cli} [MY_TOKEN]" in sent["cli"] and wire.said(wire.frames(sent["client"].encode())) == ["ok"]
    assert "  to client  {" in log("--cli", cli, "--wire") and "to client" not in log("--cli", cli)


def test_times_labels_and_one_session(log):
    times = [float(time) for time in re.findall(r"(?m)^ +(\d+\.\d{3})  \w", log("--times"))]
    assert times[0] == 0 < times[-1] and times == sorted(times)
    assert re.search(r"(?m)^claude, process \d+ \(shop0, claude-\S+\)$", log())
    id = re.search(r"session +(\S+) opened", log("--cli", "codex"))[1]
    assert log("--session", id[:-4]) == log("--session", "2") == log("--cli", "codex")
    assert "no session absent" in log("--session", "absent", status=1)
