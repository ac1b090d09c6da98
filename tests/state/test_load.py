"""One state folder under many processes, kills and bad days."""

import fcntl
import json
import os
import random
import resource
import shutil
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import psutil
import pytest

from tests.wire import ONE_SHOT, TWO_WAY, Conversation, frames, one_shot, said


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def agentemu_cli(agentemu_every_cli):
    return agentemu_every_cli


def numbered(count):
    return {"turns": [{"reply": f"reply {number}", "optional": True} for number in range(count)]}


def events(agentemu, kind):
    return [event for event in agentemu.events if event["event"] == kind]


def ends_clearly(status, stderr, words):
    assert status == 1
    assert words in stderr.decode()
    assert b"Traceback" not in stderr and b"permission denied" not in stderr.lower()


def test_300_processes_take_300_entries_once_each(agentemu):
    agentemu.script(numbered(300))
    with ThreadPoolExecutor(100) as pool:
        runs = list(pool.map(one_shot, islice(cycle(TWO_WAY), 300)))
    assert [run.stderr for run in runs if run.returncode] == []
    replies = Counter(text for run in runs for text in said(frames(run.stdout)))
    assert replies == {f"reply {number}": 1 for number in range(300)}


def test_200_kills_lose_nothing(agentemu):
    turns = [{"reply": f"reply {number}", "times": 40, "optional": True} for number in range(1000)]
    agentemu.script({"turns": turns})
    chance = random.Random(7)

    def talk_until_killed(cli, delay):
        printed = []
        with Conversation(cli) as talk:
            printed += said(talk.open().turn("first"))
            killer = threading.Timer(delay, talk.process.kill)
            killer.start()
            try:
                while True:
                    printed += said(talk.turn("again"))
            except EOFError as end:
                printed += said(end.args[0])
            except BrokenPipeError:
                pass
            killer.join()
        return [(talk.process.pid, text) for text in printed]

    with ThreadPoolExecutor(4) as pool:
        runs = pool.map(talk_until_killed, [*TWO_WAY] * 40, [chance.uniform(0, 0.03) for _ in range(200)])
        printed = Counter(reply for run in runs for reply in run)
    assert said(frames(one_shot("pi").stdout))[0].startswith("reply ")
    taken = [event["entry"] for event in events(agentemu, "prompt")]
    assert taken == [at // 40 for at in range(len(taken))]
    assert printed.total() >= 200
    assert printed <= Counter((event["pid"], event["text"]) for event in events(agentemu, "say"))
    assert agentemu.live == 0


def test_input_split_at_every_byte_gives_the_same_turn(agentemu, agentemu_cli):
    agentemu.script({"default": {"steps": [{"say": {"template": "heard {prompt}"}}]}})
    for piece in (None, 1):
        with Conversation(agentemu_cli, piece=piece) as talk:
            assert said(talk.open().turn("né\u2028✓ 𝄞")) == ["heard né\u2028✓ 𝄞"]


def test_a_full_disk(agentemu, agentemu_cli, tmp_path):
    """A limit on file size fails a write part of the way, as a full disk does."""
    env = os.environ | {"AGENTEMU_STATE": str(tmp_path / "state")}
    full = one_shot(
        agentemu_cli,
        "x" * 2_000_000,
        env=env,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000)),
    )
    ends_clearly(full.returncode, full.stderr, "agentemu: ")
    assert said(frames(one_shot(agentemu_cli, env=env).stdout)) == ["ok"]
    assert all(json.loads(line) for line in (tmp_path / "state/journal.jsonl").read_text().splitlines())


def test_a_state_folder_that_cannot_be_written(agentemu, agentemu_cli, tmp_path):
    (tmp_path / "locked").mkdir(0o500)
    state = "/sys/agentemu" if os.geteuid() == 0 else str(tmp_path / "locked/state")  # modes do not bind root
    done = one_shot(agentemu_cli, env=os.environ | {"AGENTEMU_STATE": state})
    ends_clearly(done.returncode, done.stderr, f"cannot use the state folder {state}")


def test_a_state_folder_that_vanishes(agentemu, agentemu_cli, tmp_path):
    env = os.environ | {"AGENTEMU_STATE": str(tmp_path / "state")}
    with Conversation(agentemu_cli, env=env, stderr=subprocess.PIPE) as talk:
        talk.open().turn("one")
        shutil.rmtree(tmp_path / "state")
        talk.prompt("two")
        talk.process.stdout.read()
        ends_clearly(talk.process.wait(), talk.process.stderr.read(), "was removed while it was in use")


def test_a_newer_state_format_is_left_as_it_is(agentemu, agentemu_cli, tmp_path):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/format").write_text("99\n")
    done = one_shot(agentemu_cli, env=os.environ | {"AGENTEMU_STATE": str(tmp_path / "state")})
    ends_clearly(done.returncode, done.stderr, "has format 99, newer than")
    assert os.listdir(tmp_path / "state") == ["format"]


@pytest.mark.parametrize(("closed", "words"), [(True, "the client closed it"), (False, "has not read stdout")])
@pytest.mark.parametrize("agentemu_cli", ONE_SHOT)
def test_a_client_that_does_not_read(agentemu, agentemu_cli, closed, words):
    agentemu.script({"default": {"steps": [{"say": {"repeat": "x", "times": 2_000_000}}]}})
    agentemu.expect("error")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    env = os.environ | {"AGENTEMU_STALL": "1"}
    with subprocess.Popen([agentemu_cli, *ONE_SHOT[agentemu_cli]], env=env, **pipes) as process:
        if closed:
            process.stdout.close()
        process.stdin.write(b"hello")
        process.stdin.close()
        ends_clearly(process.wait(), process.stderr.read(), words)


@pytest.mark.parametrize(
    "command", ["claude auth status", "codex login status", "codex --help", "pi --list-models", "opencode models"]
)
def test_a_probe_may_lose_its_reader(agentemu, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command.split(), stdin=subprocess.DEVNULL, stdout=writer, stderr=subprocess.PIPE, timeout=120)
    os.close(writer)
    assert done.returncode == 0, done.stderr
    agentemu.verify()


def test_a_stdout_that_was_never_open(agentemu, agentemu_cli):
    agentemu.expect("error")
    done = one_shot(agentemu_cli, preexec_fn=lambda: os.close(1))
    ends_clearly(done.returncode, done.stderr, "cannot write to stdout")


def test_a_pattern_without_end_holds_no_lock_and_is_given_up(agentemu):
    agentemu.script({"turns": [{"when": {"regex": "^(a+)+$"}, "reply": "no", "optional": True}, {"reply": "yes"}]})
    agentemu.expect("error")
    with Conversation("pi", stderr=subprocess.PIPE) as stuck:
        stuck.prompt("a" * 80 + "b")
        while not psutil.Process(stuck.process.pid).children():
            time.sleep(0.01)
        with open(os.path.join(agentemu.env["AGENTEMU_STATE"], "journal.jsonl")) as journal:
            fcntl.flock(journal, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert said(frames(one_shot("claude").stdout)) == ["yes"]
        assert "when.regex ran for 5 s" in json.dumps(stuck.until(stuck.ends_turn))


def test_a_turn_survives_output_without_end(agentemu, agentemu_cli):
    agentemu.script({"turns": [{"steps": [{"shell": "head -c 300000000 /dev/zero | tr '\\0' x"}, {"say": "done"}]}]})
    capped = one_shot(agentemu_cli, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30)))
    assert said(frames(capped.stdout)) == ["done"]
    assert agentemu.tools[0].failed is False
