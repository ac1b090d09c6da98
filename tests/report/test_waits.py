"""A stuck run says what each emulator was waiting for."""

import json
import re
import subprocess
import sys

import pytest

from tests import wire
from tests.testing.conftest import suite  # noqa: F401

USER = json.dumps({"type": "user", "message": {"role": "user", "content": "go"}}) + "\n"
ASKING = ["claude", "--verbose", "--input-format=stream-json", "--output-format=stream-json"]
STUCK = {
    "the end of stdin": (["codex", *wire.ONE_SHOT["codex"]], "go", {"say": "hi"}),
    "an answer to its request can_use_tool": (
        [*ASKING, "--permission-prompt-tool=stdio", "--permission-mode=default"],
        USER,
        {"shell": "touch x"},
    ),
    "the file /no/such": (ASKING, USER, {"wait": {"file": "/no/such"}}),
    "a reader of its stdout": (ASKING, USER, {"say": {"repeat": "x", "times": 1 << 20}}),
    "its call `shell: tail -f s.json`": ([*ASKING, "--allowedTools=Bash"], USER, {"shell": "tail -f s.json"}),
    "more input, or the end of stdin": (["pi", "--mode", "rpc"], "", {"say": "hi"}),
}
#: Starts a CLI, writes to it and does no more. Once the wait is on record, it has `run` stopped.
DRIVER = """
import os, signal, subprocess, sys, time
how, awaited, text, *argv = sys.argv[1:]
cli = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
os.write(cli.stdin.fileno(), text.encode())
trace = os.environ["AGENTEMU_STATE"] + "/trace.jsonl"
while not (os.path.exists(trace) and awaited in open(trace).read()):
    time.sleep(0.05)
if how == "signal":
    os.kill(os.getppid(), signal.SIGTERM)
else:
    subprocess.run(["pi", "-p", "unscripted"], input="")
time.sleep(600)
"""


@pytest.mark.parametrize(("awaited", "how"), [*((one, "miss") for one in STUCK), ("the end of stdin", "signal")])
def test_a_stopped_run(tmp_path, awaited, how):
    argv, text, step = STUCK[awaited]
    (tmp_path / "s.json").write_text(json.dumps({"turns": [{"when": {"prompt": "go"}, "steps": [step]}]}))
    command = ["agentemu", "run", "--state", "state", "--fail-fast", "-s", "s.json", "--", sys.executable, "-c", DRIVER]
    done = subprocess.run([*command, how, awaited, text, *argv], cwd=tmp_path, capture_output=True, text=True)
    sentence = rf"{argv[0]} \(pid \d+\) was waiting for {re.escape(awaited)} \(since \d+\.\d s ago\)\n"
    assert re.search(sentence, done.stderr) and "agentemu: cannot write" not in done.stderr
    for later in ("log", "verify"):
        output = subprocess.run(["agentemu", later, "--state", "state"], cwd=tmp_path, capture_output=True, text=True)
        assert re.search(sentence, output.stdout) if later == "log" else "cannot write" not in output.stdout


def test_a_failed_test_names_the_wait_and_the_command_for_its_timeline(suite, tmp_path):  # noqa: F811
    source = """
        def test_stuck(agentemu):
            agentemu.script({"default": {"steps": [{"say": "hi"}, {"wait": {"file": "/no/such"}}]}})
            subprocess.Popen(["pi", "-p", "go"], stdin=subprocess.DEVNULL)
            trace = os.path.join(agentemu.env["AGENTEMU_STATE"], "trace.jsonl")
            agentemu.wait_for(lambda: subprocess.call(["grep", "-qs", "/no/such", trace]) == 0)
            agentemu.wait_for("end", timeout=0)
    """
    output = suite(source, status=1)
    assert output.count("was waiting for the file /no/such") >= 2
    subprocess.run(re.search("timeline: (.*)", output)[1], shell=True, cwd=tmp_path, check=True)
    assert "still waiting for the file /no/such" in (tmp_path / "run.html").read_text()
