"""A full /dev/shm, and a user with no home. Each test has its own mounts, and leaves this machine's alone."""

import os
import re
import shutil
import subprocess

import pytest

from tests.wire import ONE_SHOT

UNSHARE = ["unshare", "--map-root-user", "--mount"]


@pytest.fixture
def shell(tmp_path):
    """Runs commands with a /dev/shm of 256 KB."""
    mount = "mount -t tmpfs -o size=256k tmpfs /dev/shm"
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "sh", "-c", mount], capture_output=True).returncode:
        pytest.skip("this system gives no mount namespace")

    def shell(commands):
        argv = [*UNSHARE, "sh", "-c", f"{mount} || exit; {commands}"]
        env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        done = subprocess.run(argv, cwd=tmp_path, env=env, input="", capture_output=True, text=True)
        assert "Traceback" not in done.stderr
        return done

    return shell


@pytest.mark.parametrize("free", [0, 4, 8, 12])
def test_a_full_dev_shm_is_named_and_nothing_is_left_in_it(shell, free, tmp_path):
    (tmp_path / "s.yaml").write_text("default: {reply: fine}")
    done = shell(
        f"head -c {256 - free}k /dev/zero > /dev/shm/other; agentemu run -s s.yaml --state state -- pi -p hi;"
        "echo status $?; find /dev/shm -type f"
    )
    assert "/dev/shm is full" in done.stderr
    assert done.stdout == "status 1\n/dev/shm/other\n"


@pytest.mark.parametrize(
    "start", ["agentemu run --", 'eval "$(agentemu env)";', "agentemu install bin >&2; env PATH=bin"]
)
def test_a_prompt_that_does_not_fit_does_not_keep_it_full(shell, start, tmp_path):
    (tmp_path / "prompt").write_text("x" * 500_000)
    done = shell(f"{start} pi -p < prompt; {start} pi -p hi")
    assert re.search("/dev/shm is full|file /dev/shm/.*no space left", done.stderr)
    assert done.stdout == "ok\n"


def test_a_state_that_does_not_fit_is_not_left_half_copied(shell, tmp_path):
    (tmp_path / "prompt").write_text("x" * 500_000)
    done = shell(
        "agentemu install bin --state state >&2; bin/pi -p < prompt; agentemu run --state state -- true;"
        "find /dev/shm -type f"
    )
    assert "/dev/shm is full" in done.stderr
    assert done.stdout == "ok\n"


@pytest.mark.parametrize("shm", ["", "mount -o remount,ro /dev/shm;"], ids=["with /dev/shm", "without"])
def test_no_folder_named_tilde_appears(shell, shm, agentemu_cli, tmp_path):
    (tmp_path / "s.yaml").write_text("default: {steps: [{write: {path: ~/a, content: a}}, {say: fine}]}")
    (tmp_path / "t.yaml").write_text("default: {reply: fine}")
    script = "s.yaml" if agentemu_cli == "pi" else "t.yaml"  # the others take `~` for a plain name
    turn = " ".join(ONE_SHOT[agentemu_cli])
    done = shell(
        f"{shm} mount --bind /dev/null /etc/passwd; mount --bind /dev/null /etc/nsswitch.conf; unset HOME;"
        f"echo hi | agentemu run -s {script} -- {agentemu_cli} {turn}; agentemu install bin -s {script} --state state;"
        f"echo hi | bin/{agentemu_cli} {turn}"
    )
    assert done.stdout.count("fine") >= 2, done.stderr
    assert sorted(os.listdir(tmp_path)) == ["bin", "s.yaml", "state", "t.yaml"]


@pytest.mark.parametrize(("mode", "after"), [("755", "700"), ("777", "777")])
def test_the_users_folder_is_made_private_unless_others_could_write_to_it(shell, mode, after):
    done = shell(f"mkdir -m {mode} /dev/shm/agentemu-0; agentemu run -- pi -p hi; stat -c %a /dev/shm/agentemu-0")
    assert done.stdout == f"ok\n{after}\n"
