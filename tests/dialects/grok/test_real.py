"""The real grok under `--real`."""

import os
import subprocess
import sys
from pathlib import Path

from emulators.dialects.grok.real import observer
from emulators.real.observer import Launch
from tests import clients


def test_nothing_in_the_users_home_can_be_reached_through_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(observer, "is_accounts_home", lambda folder: folder == str(tmp_path))
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".bashrc").touch()
    (tmp_path / ".gitconfig").write_text("kept")
    launch = Launch([], {"HOME": str(tmp_path)}, os.getcwd(), 1, True, Path.cwd(), False, None, None)
    observer.GrokObserver().prepare(launch)
    home = Path(launch.env["HOME"])
    assert os.listdir(home) == [".gitconfig"]
    assert (home / ".gitconfig").read_text() == "kept" and not (home / ".gitconfig").is_symlink()


def test_a_refused_call_after_an_allowed_one_of_its_message_is_journalled():
    Path("a").write_text("text")
    Path("s.yaml").write_text("turns: [{steps: [{parallel: [{read: a}, {shell: exit 3, expect: refused}]}]}]")
    command = [sys.executable, "-m", "emulators", "run", "--compare", "-s", "s.yaml", "--", "grok", "-p", "go"]
    env = os.environ | {"PATH": clients.real_path()}
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_stand_in_comes_before_the_systems_program():
    step = "{shell: sh -c 'uname -x' && uname -x, expect: ok}"
    Path("s.yaml").write_text(f"commands: [{{run: uname -x, times: 2}}]\nturns: [{{steps: [{step}, {{say: Done.}}]}}]")
    command = [
        sys.executable,
        "-m",
        "emulators",
        "run",
        "--real",
        "--strict",
        "-s",
        "s.yaml",
        "--",
        "grok",
        "--yolo",
        "-p",
        "go",
    ]
    env = os.environ | {"PATH": clients.real_path()}
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
