"""`agentemu run`, `env`, `install` and `capabilities`, as processes."""

import json
import os
import pty
import shlex
import signal
import subprocess
import sys

import psutil
import pytest

from emulators.cli import COMMANDS
from emulators.registry import CLIS

AGENTEMU = [sys.executable, "-m", "emulators"]
COUNT_SIGNALS = """
import os, select, signal, sys
got = []
signal.signal(int(sys.argv[1]), lambda *_: got.append(os.write(1, b"got\\n")))
os.write(1, b"ready\\n")
while not select.select([0], [], [], 0.05)[0]:
    pass
input()
sys.exit(40 + len(got))
"""


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.yaml").write_text(
        "turns:\n  - {when: {prompt: hello}, reply: one}\n  - {when: {prompt: hello}, reply: two}"
    )
    (tmp_path / "bad.yaml").write_text("turns:\n  - repli: one\n")


def call(*argv, **how):
    return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, **how)


def agentemu(line, **how):
    return call(*AGENTEMU, *shlex.split(line), **how)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_help_lists_every_command():
    listed = agentemu("--help").stdout.partition("Commands:")[2]
    assert [line.split()[0] for line in listed.strip().splitlines()] == list(COMMANDS)
    assert "Did you mean 'verify'?" in agentemu("verfy").stderr


@pytest.mark.parametrize(
    ("line", "status", "stdout", "stderr"),
    [
        ("-- pi -p anything", 0, "ok\n", ""),
        ("-s s.yaml pi -p hello", 0, "one\n", ""),
        ("-s s.yaml -- sh -c 'pi -p hello; exit 7'", 7, "one\n", ""),
        ("-s s.yaml -- sh -c 'pi -p bye; true'", 1, "", "nearest: turns[0]"),
        ("-s s.yaml --strict -- pi -p hello", 1, "one\n", "s.yaml:3) was never used"),
        ("-s s.yaml --fail-fast -- sh -c 'pi -p bye; sleep 600'", 1, "", "stopping sh at the first miss"),
        ("--timeout 0.2 -- sleep 600", 124, "", "stopping sleep after 0.2 seconds"),
        ("-s s.yaml -- true", 0, "", "warning: no emulator started"),
        ("-- sh -c 'kill -9 $$'", 137, "", "warning"),
        ("-- no-such-program", 127, "", "no-such-program: command not found"),
        ("-- ./s.yaml", 126, "", "./s.yaml: Permission denied"),
        ("-s bad.yaml -- echo ran", 1, "", "bad.yaml:2"),
        ("-s none.yaml -- echo ran", 1, "", "none.yaml: cannot read the script"),
        ("--state s.yaml -- echo ran", 1, "", "cannot use the state folder"),
    ],
)
def test_run(line, status, stdout, stderr):
    done = agentemu(f"run {line}")
    assert (done.returncode, done.stdout) == (status, stdout), done.stderr
    assert stderr in done.stderr if stderr else not done.stderr
    assert "Traceback" not in done.stderr


def test_an_earlier_runs_miss_does_not_fail_the_next():
    assert agentemu("run -s s.yaml --state state -- sh -c 'pi -p hello; pi -p bye'").returncode == 1
    done = agentemu("run -s s.yaml --state state --strict --fail-fast -- pi -p hello")
    assert (done.returncode, done.stdout) == (0, "two\n")


def test_functions_run_in_run(tmp_path):
    (tmp_path / "f.py").write_text("import os\ndef reply(request):\n    return str(os.getpid())\n")
    (tmp_path / "f.yaml").write_text("default: {call: 'f.py:reply'}")
    answered, parent = agentemu("run -s f.yaml -- sh -c 'pi -p hi; echo $PPID'").stdout.split()
    assert answered == parent


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_is_passed_on(number):
    argv = [*AGENTEMU, "run", "--", sys.executable, "-c", COUNT_SIGNALS, str(int(number))]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        argv, **pipes, start_new_session=True, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as run:
        assert run.stdout.readline() == "ready\n"
        run.send_signal(number)
        assert run.stdout.readline() == "got\n"
        run.communicate("\n")
    assert run.returncode == 41


def test_on_a_terminal_the_command_reads_it_and_gets_ctrl_c_once():
    ours, theirs = pty.openpty()
    argv = [*AGENTEMU, "run", "--", sys.executable, "-c", COUNT_SIGNALS, str(int(signal.SIGINT))]
    with subprocess.Popen(argv, preexec_fn=lambda: os.login_tty(theirs)) as run:
        os.close(theirs)
        screen = b""
        for awaited, typed in ((b"ready", b"\x03"), (b"got", b"\n")):
            while awaited not in screen:
                screen += os.read(ours, 1024)
            os.write(ours, typed)
    os.close(ours)
    assert run.returncode == 41


@pytest.mark.parametrize("start", ["sleep 600", "env -i /bin/sleep 600"])
def test_what_is_left_running_is_ended_and_named(start):
    if start.startswith("env") and sys.platform != "linux":
        pytest.skip("only Linux lets a process adopt its orphans")
    done = agentemu(f"run -- sh -c '{start} & echo $!'")
    assert done.returncode == 0
    assert f"left running: sleep 600 (pid {int(done.stdout)})" in done.stderr
    assert gone(int(done.stdout))


def test_what_the_shell_started_before_is_left_alone():
    done = call("sh", "-c", "sleep 600 >&- 2>&- & echo $!; exec agentemu run -- true")
    assert not gone(int(done.stdout))
    os.kill(int(done.stdout), signal.SIGKILL)


def test_orphans_and_hung_emulators_are_ended(tmp_path):
    steps = [{"orphan": 600}, {"ignore": ["SIGTERM"]}, {"shell": "touch hung"}, {"hang": 600}]
    (tmp_path / "s.json").write_text(json.dumps({"turns": [{"steps": steps}]}))
    agentemu("run -s s.json --state state -- sh -c 'pi -p hi & until [ -e hung ]; do sleep 0.05; done'")
    events = [json.loads(line) for line in agentemu("log --json --state state").stdout.splitlines()]
    (orphan,) = [event for event in events if event.get("fault") == "orphan"]
    assert gone(orphan["child"])
    assert gone(orphan["pid"])


def test_the_next_command_copies_back_a_killed_runs_state(tmp_path):
    assert agentemu("run -s s.yaml --state state -- sh -c 'pi -p hello; kill -9 $PPID'").returncode == -9
    assert "hello" in agentemu("log --state state").stdout
    assert not os.path.lexists(tmp_path / "state/live")
    assert agentemu("run -s s.yaml --state state -- pi -p hello").stdout == "two\n"


def test_run_with_a_compiled_script_stays_light():
    agentemu("run -s s.yaml -- true")
    report = call(sys.executable, "-X", "importtime", "-m", "emulators", "run", "-s", "s.yaml", "--", "true").stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in imported
    assert not imported & {"pydantic", "rich", "ruamel.yaml", "asyncio"}


def test_env_sets_a_shell_up_afresh_each_time():
    once = 'eval "$(agentemu env -s s.yaml)"; pi -p hello'
    done = call("sh", "-ec", f"{once}; {once}; pi -p hello; agentemu verify >&2")
    assert (done.returncode, done.stdout) == (0, "one\none\ntwo\n"), done.stderr


def test_env_quotes_its_paths(tmp_path):
    name = "it's $(a) `b` state"
    call("sh", "-ec", 'eval "$(agentemu env -s s.yaml --state "$1")"; pi -p hello', "sh", name)
    assert call(*AGENTEMU, "run", "-s", "s.yaml", "--state", name, "--", "pi", "-p", "hello").stdout == "two\n"


@pytest.mark.parametrize("options", ["-s bad.yaml", "-s none.yaml", "--state s.yaml", "--no-such-option"])
def test_env_fails_but_still_hides_the_real_clis(options):
    done = call("sh", "-c", f'eval "$(agentemu env {options})"; echo $?; head -n 2 "$(command -v claude)"')
    assert done.stdout.startswith("1\n")
    assert "agent-emulators launcher" in done.stdout
    assert done.stderr and "Traceback" not in done.stderr


def test_installed_paths_are_built_in_and_the_variables_win(tmp_path):
    assert agentemu("install bin -s s.yaml --state state").returncode == 0
    pi = [tmp_path / "bin/pi", "-p", "hello"]
    assert call(*pi, cwd="/").stdout == "one\n"
    assert call(*pi, env=os.environ | {"AGENTEMU_STATE": "other"}).stdout == "one\n"
    assert call(*pi).stdout == "two\n"
    assert "bad.yaml:2" in call(*pi, env=os.environ | {"AGENTEMU_SCRIPT": "bad.yaml"}).stderr


def test_capabilities():
    rows = {line.split()[0]: line.split()[1:] for line in agentemu("capabilities").stdout.splitlines() if line.strip()}
    assert rows["goals"] == ["yes" if cli in ("claude", "codex") else "no" for cli in CLIS]
    assert tuple(json.loads(agentemu("capabilities --json").stdout)) == CLIS
