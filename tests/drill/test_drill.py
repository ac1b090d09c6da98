"""`agentemu drill`, as a process, on drivers whose flaws are known."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest

from emulators.drill.catalogue import PIPE_FAULTS as FAULTS
from tests import clients
from tests.wire import CLIS

DRILL = [sys.executable, "-m", "emulators", "drill"]
NAIVE, CAREFUL = ([sys.executable, "-IS", f"{clients.FIXTURES}/drill/{name}.py"] for name in ("naive", "careful"))
FLAWED, SERVED = ([sys.executable, "-S", f"{os.path.dirname(__file__)}/{name}.py"] for name in ("flawed", "served"))
HANGING = ["stderr-flood", "linger"]
FATAL = [name for name, fault in FAULTS.items() if fault.fatal]
#: What the real CLI could never show in its one-shot JSON mode.
NEVER = {"claude": "line-separator", "opencode": "retry-notice", "qwen": "retry-notice"}
#: The same, where its two-way mode can show it.
NEVER_IN_ONE_SHOT = NEVER | {"grok": "retry-notice"}


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PWD", str(tmp_path))  # which opencode believes
    monkeypatch.setenv("PYTHONPATH", str(clients.ROOT))


def drill(*cmd, faults=(), options=()):
    named = [word for fault in faults for word in ("--fault", fault)]
    return subprocess.run([*DRILL, *named, *options, "--", *cmd], capture_output=True, text=True)


def grades(*cmd, faults=(), options=()):
    """Each fault's grade, for a command that uses one CLI."""
    done = drill(*cmd, faults=faults, options=["--json", *options])
    assert done.returncode in (0, 1) and done.stdout, done.stderr
    found = {row["fault"]: row["grade"] for row in json.loads(done.stdout)}
    assert done.returncode == (set(found.values()) != {"coped"}), done.stderr
    return found


def sh(line):
    return "sh", "-c", line


def script(tmp_path, value):
    (tmp_path / "s.json").write_text(json.dumps(value))
    return ["-s", "s.json"]


@pytest.mark.parametrize("cli", CLIS)
def test_a_careful_driver_copes_with_everything(cli):
    assert grades(*CAREFUL, cli, "hello") == {name: "coped" for name in FAULTS if name != NEVER_IN_ONE_SHOT.get(cli)}


@pytest.mark.parametrize("cli", CLIS)
def test_a_careful_two_way_driver_copes_with_everything(cli):
    assert grades(*FLAWED, cli, "hello") == {name: "coped" for name in FAULTS if name != NEVER.get(cli)}


@pytest.mark.parametrize("cli", CLIS)
def test_a_naive_driver_gets_bad_grades(cli):
    deserved = dict.fromkeys(FAULTS, "coped") | dict.fromkeys(HANGING, "hung")
    deserved |= dict.fromkeys(["line-separator", "banner"], "failed needlessly")
    deserved |= dict.fromkeys(["split-character", *FATAL], "hid a failure")
    deserved["cut-line"] = "coped"  # its JSON error is a report of a kind
    deserved.pop(NEVER_IN_ONE_SHOT.get(cli), None)
    found = grades(*NAIVE, cli, "hello", faults=[name for name in FAULTS if name not in HANGING])
    assert found | grades(*NAIVE, cli, "hello", faults=HANGING, options=["--timeout", "2.5"]) == deserved


@pytest.mark.parametrize("cli", CLIS)
def test_a_two_way_driver_is_caught_by_what_it_does_not_expect(cli):
    deserved = {
        "long-line": "hid a failure",
        "unknown-event": "failed needlessly",
        "retry-notice": "failed needlessly",
        "linger": "left processes",
    }
    found = grades(*FLAWED, cli, "hello", "strict", "drops-long-lines", "never-kills", faults=deserved)
    assert found == {name: grade for name, grade in deserved.items() if name != NEVER.get(cli)}


def test_a_driver_of_opencodes_server_is_drilled_on_the_event_stream():
    assert grades(*SERVED) == {name: "coped" for name in FAULTS if name != "linger"}
    deserved = {"line-separator": "failed needlessly", "crash": "hid a failure", "refusal-status-0": "hid a failure"}
    assert grades(*SERVED, "naive", faults=deserved) == deserved


def test_faults_on_a_stream_that_nobody_follows_are_not_graded():
    assert grades(*SERVED, "deaf", faults=["split-lines", "unknown-event", "crash"]) == {"crash": "coped"}


def test_split_and_joined_lines_really_come_so(tmp_path):
    (tmp_path / "reads.py").write_text(
        "import json, os\nfor read in iter(lambda: os.read(0, 1 << 16), b''): print(json.dumps(read.decode()))"
    )
    line = f"pi --mode json hello | {sys.executable} reads.py > reads"

    def reads(fault):
        assert grades(*sh(line), faults=[fault]) == {fault: "coped"}
        return [json.loads(line) for line in (tmp_path / "reads").read_text().splitlines()]

    *_, first, second, third = reads("split-lines")
    assert json.loads(first + second)["type"] == "agent_settled" and third == "\n"
    assert any("text_start" in read and "agent_settled" in read for read in reads("joined-lines"))


@pytest.mark.parametrize(
    ("flaws", "grade"),
    [([], "coped"), (["retries"], "coped"), (["rephrases"], "coped"), (["carries-on"], "hid a failure")],
)
@pytest.mark.parametrize("prompts", ["one,two", "same,same"])
def test_a_later_turn_is_no_retry(prompts, flaws, grade):
    faults = ["crash", "death-at-start"]
    assert grades(*FLAWED, "pi", prompts, *flaws, faults=faults) == dict.fromkeys(faults, grade)


def test_falling_back_on_another_cli_is_a_retry():
    assert grades(*sh("pi -p hello || codex exec --skip-git-repo-check hello"), faults=["crash"]) == {"crash": "coped"}


def test_a_driver_that_needs_the_exact_answer_is_given_it():
    assert grades(*FLAWED, "pi", "hello", "exact", faults=["split-character"]) == {"split-character": "coped"}


def test_one_lost_answer_among_equal_ones_is_caught():
    assert grades(*FLAWED, "pi", "a,b", "drops-long-lines", faults=["long-line"]) == {"long-line": "hid a failure"}


def test_an_answer_that_is_garbled_on_its_way_to_the_next_prompt_is_caught():
    line = f'pi -p "review $({shlex.join(NAIVE)} pi hello)" > /dev/null'
    assert grades(*sh(line), faults=["split-character"]) == {"split-character": "hid a failure"}


def test_faults_are_injected_into_any_script_and_a_retry_finds_its_entry(tmp_path):
    (tmp_path / "answer.txt").write_text("from a file")
    (tmp_path / "agent.py").write_text(
        "calls = []\ndef reply(request):\n    print('noise'); calls.append(1)\n    yield {'say': f'call {len(calls)}'}"
    )
    turns = [{"steps": [{"shell": "true"}, {"say": {"file": "answer.txt"}}]}, {"call": "agent.py:reply"}]
    start = [{"steps": [{"raw": {"text": "own start", "to": "stderr"}}]}]
    options = script(tmp_path, {"turns": turns, "default": {"reply": "the rest"}, "start": start})
    line = f"""got=$(for n in 1 2 3; do {shlex.join(CAREFUL)} pi hello 2; done 2> errors | xargs)
        echo "$got"; grep -q "own start" errors && test "$got" = "from a file call 1 the rest" """
    faults = ["split-character", "unknown-event", "banner", "crash", "death-at-start"]
    assert grades(*sh(line), faults=faults, options=options) == dict.fromkeys(faults, "coped")


def test_only_the_clis_and_modes_in_use_are_graded():
    line = "pi -p hello && claude -p --output-format json hello && codex --version"
    faults = ["unknown-event", "banner", "crash"]
    done = drill(*sh(line), faults=faults, options=["--json"])
    assert json.loads(done.stdout) == [
        {"fault": "crash", "cli": "pi", "grade": "coped"},
        {"fault": "banner", "cli": "claude", "grade": "coped"},
        {"fault": "crash", "cli": "claude", "grade": "coped"},
    ]


def test_a_fault_that_is_never_injected_is_not_graded():
    done = drill(*sh("test -e once || { touch once; pi -p hello; }"), faults=["crash"])
    assert (done.returncode, done.stdout) == (2, "")
    assert "not graded, it was never injected" in done.stderr


def test_the_report_has_a_command_that_reproduces_each_bad_grade(tmp_path):
    options = script(tmp_path, {"turns": [{"reply": "done"}]})
    done = drill(*sh("pi -p 'say $HOME'; true"), faults=["split-lines", "banner", "crash"], options=options)
    assert done.returncode == 1 and "will be run many times" in done.stderr and "[2/2] pi crash" in done.stderr
    lines = done.stdout.splitlines()
    assert [line.split("  ")[-1].strip() for line in lines[1:5]] == ["pi", "coped", "-", "hid a failure"]
    (command,) = [line for line in lines if "agentemu drill" in line]
    again = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert again.returncode == 1 and command in again.stdout and "coped with 0 of 1 fault" in again.stdout


@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        ("pi -p hello; echo broken >&2; exit 3", [], "fails without a fault, so it cannot be drilled:\n  it exited 3"),
        ("pi -p other; true", ["-s", "s.json"], "no script entry matches"),
        ("echo hello", [], "gave no prompt to an emulator"),
        ("exec sleep 600", ["--timeout", "0.2"], "still running after"),
        ("mkdir out && pi -p hello", [], "fails when it is run again without a fault"),
        ("pi -p hello && mkdir out", [], "fails when it is run again without a fault"),
    ],
)
def test_a_command_that_fails_by_itself_stops_the_drill(tmp_path, line, options, message):
    script(tmp_path, {"turns": [{"when": {"prompt": "hello"}, "reply": "a"}]})
    done = drill(*sh(line), options=["--json", *options])
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_missing_command_is_named():
    done = drill("no-such-driver")
    assert done.returncode == 2 and "cannot run no-such-driver" in done.stderr


def test_only_processes_beyond_the_plain_runs_count_as_left():
    line = "sleep 600 & pi -p hello || { sleep 600 & exit 1; }"
    found = grades(*sh(line), faults=["split-lines", "crash"])
    assert found == {"split-lines": "coped", "crash": "left processes"}


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs to put processes on one CPU")
def test_a_command_that_is_short_of_cpu_gets_more_time(tmp_path):
    (tmp_path / "spin.py").write_text(
        "import os, time\nos.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "while not os.path.exists('go'): time.sleep(0.02)\n"
        "while time.time() < os.path.getmtime('go') + 2.6: pass"
    )
    with subprocess.Popen([sys.executable, "spin.py"], start_new_session=True) as rival:  # an equal share of the CPU
        line = f"pi -p hello || {{ touch go; {sys.executable} -IS spin.py; exit 1; }}"
        try:
            assert grades(*sh(line), faults=["crash"], options=["--timeout", "2"]) == {"crash": "coped"}
        finally:
            rival.kill()


@pytest.mark.parametrize("loop", ["while :; do :; done", "exec yes"])
def test_a_command_in_a_loop_has_hung(loop):
    assert grades(*sh(f"pi -p hello || {loop}"), faults=["crash"], options=["--timeout", "1.5"]) == {"crash": "hung"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_drill_that_is_stopped_ends_its_command(tmp_path, number):
    line = "sleep 600 & echo $! > draft; mv draft pid; wait"

    def heed():  # a suite that runs in the background ignores SIGINT
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen([*DRILL, "--", *sh(line)], stderr=subprocess.PIPE, preexec_fn=heed) as process:
        while not (tmp_path / "pid").exists():
            time.sleep(0.02)
        sleeper = psutil.Process(int((tmp_path / "pid").read_text()))
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE
