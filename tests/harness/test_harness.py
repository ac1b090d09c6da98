import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from emulators.errors import EmulatorError, ScriptError, StateError
from emulators.harness import live, places, states
from emulators.harness.harness import Harness
from emulators.state import folder
from emulators.state.journal import JournalReader

SLEEP = [sys.executable, "-c", "import time; print(flush=True); time.sleep(600)"]


@pytest.fixture(autouse=True)
def _own_roots(tmp_path, monkeypatch):
    """So that no other run on this machine is the last one, or sweeps this test's folders."""
    (tmp_path / "runs").mkdir()
    monkeypatch.setattr(folder, "user_root", lambda: str(tmp_path / "shm"))
    monkeypatch.setattr(places, "temp_root", lambda: str(tmp_path / "runs"))


@pytest.fixture
def script(tmp_path):
    path = tmp_path / "script.yaml"
    path.write_text("turns: [{reply: one}, {reply: two}, {reply: three}]")
    return path


def ask(env):
    return subprocess.run(["pi", "-p"], input="hi", env=env, capture_output=True, text=True, check=True).stdout.strip()


def prompts(state):
    return sum(event["event"] == "prompt" for event in JournalReader(str(state)).events())


def started(argv, env):
    process = subprocess.Popen(argv, env=env, stdout=subprocess.PIPE, start_new_session=True)
    with process.stdout:
        process.stdout.readline()
    return process


def test_a_state_used_again_keeps_its_counts_and_homes(script, tmp_path):
    state = tmp_path / "my state"
    with Harness(script, state) as harness:
        assert harness.state.startswith(folder.user_root())
        assert ask(harness.env) == "one"
        Path(harness.env["CODEX_HOME"], "note").touch()
    assert harness.state == str(state)
    assert not os.path.lexists(state / "live")
    assert os.listdir(tmp_path / "shm") == os.listdir(tmp_path / "runs") == []
    with Harness(script, state) as harness:
        assert ask(harness.env) == "two"
        assert Path(harness.env["CODEX_HOME"], "note").exists()


def test_the_last_of_two_harnesses_copies_their_state_back(script, tmp_path):
    with Harness(script, tmp_path / "state") as first:
        process = started(SLEEP, first.env)
        with Harness(script, tmp_path / "state") as second:
            assert ask(second.env) == "one"
        assert process.poll() is None
        assert ask(first.env) == "two"
    assert process.wait() < 0
    assert (tmp_path / "state/journal.jsonl").read_text().count('"event":"prompt"') == 2


def test_a_copy_of_a_state_in_use_is_its_own(script, tmp_path):
    with Harness(script, tmp_path / "state") as first:
        shutil.copytree(tmp_path / "state", tmp_path / "copy", symlinks=True)
        with Harness(script, tmp_path / "copy") as second:
            assert ask(second.env) == ask(first.env) == "one"


def test_a_shells_state_stays_live_until_it_is_old_or_gone(script, tmp_path):
    shells = {}
    for name in ("fresh", "old", "gone"):
        with Harness(script, tmp_path / name) as harness:
            harness.keep_for_shell()
        assert ask(harness.env) == "one"
        shells[name] = harness.env["AGENTEMU_STATE"]
    for name in ("held", "journal.jsonl"):
        os.utime(f"{shells['old']}/{name}", (1, 1))
    shutil.rmtree(tmp_path / "gone")
    with Harness():
        assert [name for name, path in shells.items() if os.path.exists(path)] == ["fresh"]
    assert prompts(tmp_path / "old") == 1


def test_surplus_shells_states_are_removed_after_an_hour(monkeypatch):
    monkeypatch.setattr(live, "SHELLS_KEPT", 1)
    shells = []
    for _ in range(3):
        with Harness() as harness:
            harness.keep_for_shell()
            shells.append(harness.state)
    for path, minutes in zip(shells, (90, 30, 0), strict=True):
        for name in ("held", "."):
            os.utime(f"{path}/{name}", (0, time.time() - 60 * minutes))
    with Harness():
        assert [os.path.exists(path) for path in shells] == [False, True, True]


def test_old_runs_do_not_pile_up(tmp_path):
    with Harness() as going:
        for _ in range(states.RUNS_KEPT + 5):
            with Harness():
                pass
        assert len(list(tmp_path.glob("runs/run-*"))) == states.RUNS_KEPT + 2
        assert ask(going.env) == "ok"


def test_a_run_whose_live_folder_is_out_of_sight_is_not_taken_for_finished(tmp_path, monkeypatch):
    monkeypatch.setattr(states.places, "temp_root", lambda: str(tmp_path))
    os.symlink("/dev/shm/of-another-container", os.path.join(elsewhere := states.fresh(), folder.LIVE))
    os.utime(elsewhere, (1, 1))
    for _ in range(states.RUNS_KEPT + 2):
        states.fresh()
    assert os.path.isdir(elsewhere)


def test_finding_a_state(script, tmp_path, monkeypatch):
    with pytest.raises(StateError, match="nothing has run yet"):
        states.find(None)
    with pytest.raises(StateError, match="not a state folder"):
        states.find(str(tmp_path))
    default = folder.default_state(str(script))
    with Harness(script) as harness:
        assert ask(harness.env | {"AGENTEMU_STATE": default}) == "one"
        os.utime(f"{default}/journal.jsonl", (1, 1))
        assert states.find(None) == default
    with Harness() as run:
        states.remember(run.folder)
    assert states.find(None) == run.folder
    monkeypatch.setenv("AGENTEMU_SCRIPT", str(script))
    assert states.find(None) == default
    monkeypatch.setenv("AGENTEMU_STATE", harness.folder)
    assert states.find(None) == harness.folder
    assert states.find(default) == default


def test_a_bad_script_leaves_nothing_live(tmp_path):
    with pytest.raises(ScriptError, match=r"missing\.yaml"), Harness(tmp_path / "missing.yaml"):
        pass
    assert not list(tmp_path.glob(f"shm/{live.PREFIX}*"))


def test_a_state_that_is_a_file(script):
    with pytest.raises(StateError, match="cannot use the state folder"), Harness(None, script):
        pass


def test_a_users_file_is_not_taken_for_the_states(script, tmp_path):
    (tmp_path / "plan.json").write_text("mine")
    with pytest.raises(StateError, match=r"has a `plan\.json` of its own"), Harness(script, tmp_path):
        pass
    assert (tmp_path / "plan.json").read_text() == "mine"


def test_the_environment():
    base = {"PATH": "/bin", "XDG_DATA_HOME": "/data", "OPENCODE_DB": "/db", "AGENTEMU_SCRIPT": "/outer", "HOME": "/me"}
    with Harness(environ=base) as harness:
        first, names, *rest = harness.env["PATH"].split(":")
        assert (first, os.listdir(names), rest) == (harness.bin, [], ["/bin"])
        assert harness.env["CODEX_PATH"] == harness.path("codex")
        assert harness.env["XDG_DATA_HOME"].startswith(harness.folder)
        assert [name for name, value in harness.changes.items() if value is None] == ["AGENTEMU_SCRIPT", "OPENCODE_DB"]
        assert "HOME" not in harness.changes
    with Harness(environ=base, keep_xdg=True) as harness:
        assert not {"XDG_DATA_HOME", "XDG_CONFIG_HOME"} & harness.changes.keys()


def test_real_clis_are_found_behind_launchers(tmp_path):
    (tmp_path / "codex").write_text("#!/bin/sh\n")
    (tmp_path / "codex").chmod(0o755)
    with Harness(environ={"PATH": str(tmp_path)}) as outer, Harness(environ=outer.env, real=True) as harness:
        assert harness.path("codex") == shutil.which("codex", path=harness.env["PATH"])
        with open(harness.path("codex")) as launcher:
            assert repr(str(tmp_path / "codex")) in launcher.read()
        with pytest.raises(EmulatorError, match="the real pi is not on PATH"):
            harness.path("pi")


def test_only_its_own_processes_are_ended():
    stubborn = [*SLEEP[:2], f"import signal; signal.signal(15, signal.SIG_IGN); {SLEEP[2]}"]
    with Harness() as other:
        strangers = [started(SLEEP, other.env), started(SLEEP, os.environ)]
        with Harness() as harness:
            ours = [started(stubborn, harness.env), started(SLEEP, {"AGENTEMU_STATE": harness.state})]
        alive = [process.poll() is None for process in strangers]
    strangers[1].kill()
    assert [process.wait() for process in ours + strangers] == [-9, -15, -15, -9]
    assert alive == [True, True]
    assert [text.rpartition(" (pid ")[2] for text in harness.left] == [f"{process.pid})" for process in ours]
