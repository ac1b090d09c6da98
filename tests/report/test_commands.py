"""`agentemu log` and `agentemu verify`, on what real emulator processes did."""

import json
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from emulators.harness.harness import Harness
from emulators.report.verdict import problems
from emulators.state.journal import Journal
from tests import wire

AGENTEMU = [sys.executable, "-m", "emulators"]
HOSTILE = "\x1b]0;title\x07\x9b2J\r[red]<b>&]]>\u202e\uffff\n  agent      forged"
SCRIPT = """\
turns:
  - when: {prompt: build}
    name: the build
    steps:
      - shell: echo built; exit 1
        expect: failed
      - {ask: {question: Why}, expect: refused}
      - say: It fails.
  - {when: {prompt: deploy}, reply: Deployed.}
  - {when: {prompt: rest}, reply: Fine., optional: true}
"""


class Folder:
    def __init__(self, path):
        self.path, self.state, self.script = path, path / "state", path / "s.yaml"
        self.script.write_text(SCRIPT)

    def play(self, *prompts):
        with Harness(self.script, self.state) as harness:
            for prompt in prompts:
                wire.one_shot("pi", prompt, env=harness.env, cwd=self.path)
        return harness

    def ask(self, command, *arguments, status=0):
        argv = [*AGENTEMU, command, "--state", self.state, *arguments]
        done = subprocess.run(argv, cwd=self.path, capture_output=True)
        assert done.returncode == status, done
        assert b"Traceback" not in done.stderr
        return (done.stdout + done.stderr).decode()


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def test_the_log_reads_like_a_conversation(folder):
    folder.play("build it", "deplo")
    log = iter(" ".join(line.split()) for line in folder.ask("log").splitlines())
    for wanted in [
        "start pi --mode json",
        "pi, session 1",
        "user build it",
        'entry turns[0] "the build"',
        "tool bash: echo built; exit 1",
        "failed built",
        "refused",
        "agent It fails.",
        "pi, session 2",
        "MISS no entry matches; the nearest is turns[1]: when.prompt",
        "turn failed",
    ]:
        assert any(line.startswith(wanted) for line in log), wanted


def test_the_json_log_is_the_journal(folder):
    folder.play(HOSTILE)
    journal = (folder.state / "journal.jsonl").read_bytes()
    assert wire.frames(folder.ask("log", "--json").encode()) == wire.frames(journal)


def test_text_cannot_act_on_a_terminal_or_break_the_junit_file(folder):
    folder.play(HOSTILE)
    log, verdict = folder.ask("log"), folder.ask("verify", "--junit", "out/junit.xml", status=1)
    for output in (log, verdict, folder.ask("log", "--json"), folder.ask("verify", "--json", status=1)):
        assert output.replace("\n", "").isprintable()
        assert "[red]<b>&]]>" in output
        assert "\n  agent      forged" not in output
    suite = ElementTree.parse(folder.path / "out/junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("5", "2")
    assert "\\x1b]0;title" in suite.find("*/failure[@type='miss']").text


def test_follow_starts_before_a_run_and_outlasts_it(folder):
    command = [*AGENTEMU, "log", "--follow", "--json", "--state", folder.state]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as log:
        try:
            prompts = (event["prompt"] for event in map(json.loads, log.stdout) if event["event"] == "prompt")
            for prompt in ("build", "deploy"):
                folder.play(prompt)
                assert next(prompts) == prompt
            log.send_signal(signal.SIGINT)
            assert (log.stderr.read(), log.wait()) == (b"", 130)
        finally:
            log.kill()


def test_verify_passes_once_every_entry_is_used(folder):
    folder.play("build")
    assert f"unused: turns[1] ({folder.script}:9) was never used" in folder.ask("verify", status=1)
    folder.play("deploy")
    assert folder.ask("verify") == "ok: 2 prompts\n"


def test_a_miss_has_the_whole_prompt_and_the_nearest_entry(folder):
    prompt = "build " + "the billing page, " * 200 + "again"
    folder.play("build", "deploy", prompt)
    assert f'{prompt}\n  nearest: turns[0] "the build" ({folder.script}:2): used up' in folder.ask("verify", status=1)
    result = json.loads(folder.ask("verify", "--json", status=1))
    [miss] = result["problems"]
    assert (result["ok"], miss["kind"], miss["prompt"], miss["nearest"]["entry"]) == (False, "miss", prompt, 0)


def test_a_broken_script_is_reported_once(folder):
    with Harness(folder.script, folder.state) as harness:
        folder.script.write_text("turn: []")
        for _ in range(2):
            wire.one_shot("pi", env=harness.env)
    assert folder.ask("verify", status=1).count("s.yaml:1: unknown key `turn`") == 1


def test_only_a_strict_verdict_minds_violations_and_unused_entries(folder):
    folder.script.write_text(SCRIPT + "start: [{when: {cli: pi}, steps: []}, {when: {cli: codex}, steps: []}]")
    folder.play("build", "a miss of an earlier run")
    since = folder.play("deploy").offset
    journal = Journal(str(folder.state), "pi")
    journal.record({"event": "violation", "message": "spoke out of turn"})
    journal.close()
    assert problems(str(folder.state), strict=False, since=since) == []
    violation, unused = problems(str(folder.state), strict=True, since=since)
    assert "spoke out of turn" in violation.message
    assert unused.message.startswith("start[1] ")


def test_a_snapshot_is_written_only_on_request_and_then_compared(folder):
    folder.play("build", "deploy")
    assert "there is no snapshot" in folder.ask("verify", "--snapshot", "new/a.txt", status=1)
    folder.ask("verify", "--snapshot", "new/a.txt", "--update")
    stored = folder.path / "new/a.txt"
    stored.write_bytes(stored.read_text().replace("\n", " \r\n").encode("utf-8-sig"))  # as an editor may save it
    folder.ask("verify", "--snapshot", stored)
    folder.play("rest")
    assert "+  agent      Fine." in folder.ask("verify", "--snapshot", stored, status=1)
    assert "cannot use the snapshot" in folder.ask("verify", "--snapshot", "new", status=1)


@pytest.mark.parametrize("command", ["log", "verify"])
def test_a_folder_that_is_no_state(folder, command):
    assert "is not a state folder" in folder.ask(command, status=1)
