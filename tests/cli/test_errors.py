"""What can go wrong around any command."""

import os
import subprocess
import sys

import pytest


def shell(line, folder):
    program = f'agentemu() {{ "$0" -m emulators "$@"; }}; {line}'
    command = ["sh", "-c", program, sys.executable]
    return subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("words", ["schema", "capabilities", "--help"])
def test_a_full_disk_under_the_output_is_one_line(words, tmp_path):
    done = shell(f"agentemu {words} >/dev/full", tmp_path)
    assert (done.returncode, done.stderr) == (1, "agentemu: no space left on device\n")


@pytest.mark.parametrize("words", ["run -s s.yaml -- true", "install here", "log --state s", "verify --state s"])
def test_a_vanished_working_folder_is_one_line(words, tmp_path):
    done = shell(f"mkdir gone; cd gone; rmdir ../gone; agentemu {words}", tmp_path)
    assert (done.returncode, done.stderr) == (1, "agentemu: the working folder no longer exists\n")


@pytest.mark.parametrize(
    "words",
    [
        "run -s '' -- true",
        "run --state '' -- true",
        "env -s ''",
        "drill -s '' -- true",
        "install ''",
        "install here -s ''",
        "log --state ''",
        "verify --state ''",
        "verify --snapshot ''",
        "verify --junit ''",
    ],
)
def test_an_empty_path_does_not_pass_for_none(words, tmp_path):
    done = shell(f"agentemu {words}", tmp_path)
    assert done.returncode == 2
    assert "the path is empty" in done.stderr


def test_env_fails_its_eval_in_a_vanished_working_folder(tmp_path):
    done = shell("mkdir gone; cd gone; rmdir ../gone; agentemu env -s s.yaml", tmp_path)
    assert "export PATH=" in done.stdout
    assert done.stdout.endswith("false\n")


def test_a_cache_that_path_cannot_name_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a:b"))
    done = shell("""agentemu run -- sh -c 'test "$(command -v codex)" = "$CODEX_PATH"'""", tmp_path)
    assert done.returncode == 0
