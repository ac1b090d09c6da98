"""An emulator never writes to the user's own CLI folders."""

import os
import pwd
import subprocess
from types import SimpleNamespace

import pytest

from emulators.state import homes
from tests.wire import frames, one_shot, said

#: The variable, its usual value below HOME, and a file that the real CLI leaves there.
USUAL = {
    "claude": ("CLAUDE_CONFIG_DIR", ".claude", "projects/p/s.jsonl"),
    "codex": ("CODEX_HOME", ".codex", "sessions/2026/s.jsonl"),
    "pi": ("PI_CODING_AGENT_DIR", ".pi/agent", "sessions/p/s.jsonl"),
    "opencode": ("XDG_DATA_HOME", ".local/share", "opencode/opencode.db"),
    "qwen": ("QWEN_HOME", ".qwen", "projects/p/chats/s.jsonl"),
    "copilot": ("COPILOT_HOME", ".copilot", "session-state/s/events.jsonl"),
    "grok": ("GROK_HOME", ".grok", "sessions/p/s/updates.jsonl"),
}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def turn(cli, home, named):
    done = one_shot(cli, env=os.environ | {"HOME": str(home), USUAL[cli][0]: str(named)}, cwd=home.parent)
    assert said(frames(done.stdout)) == ["ok"], done.stderr
    return done.stderr.decode()


@pytest.mark.parametrize("way", ["usual", "elsewhere", "link"])
def test_a_store_of_the_real_cli_is_left_alone(agentemu, agentemu_cli, tmp_path, way):
    _, usual, store = USUAL[agentemu_cli]
    home = tmp_path / "home"
    named = home / ("work/accounts/second" if way == "elsewhere" else usual)
    (named / store).parent.mkdir(parents=True)
    (named / store).write_text("the user's")
    if way == "link":
        (tmp_path / "link").symlink_to(named)
    before = contents(home)
    assert turn(agentemu_cli, home, tmp_path / "link" if way == "link" else named).count("is your own") == 1
    assert contents(home) == before


def test_a_home_made_on_purpose_is_used_again_and_again(agentemu, agentemu_cli, tmp_path):
    named = tmp_path / "home/project/test-home"
    for _ in range(2):
        before = contents(named)
        assert "agentemu" not in turn(agentemu_cli, tmp_path / "home", named)
        assert contents(named) != before


def test_nothing_is_left_in_the_desktops_data_folder(agentemu, tmp_path):
    assert "is your own" in turn("opencode", tmp_path / "home", tmp_path / "home/.local/share")
    assert not (tmp_path / "home").exists()


def test_settings_are_still_read_from_the_users_folder(agentemu, tmp_path):
    (tmp_path / ".claude/projects").mkdir(parents=True)
    hook = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}}'
    (tmp_path / ".claude/settings.json").write_text(hook)
    env = os.environ | {"HOME": str(tmp_path), "CLAUDE_CONFIG_DIR": str(tmp_path / ".claude")}
    subprocess.run(["claude", "-p", "hi"], input=b"", env=env, cwd=tmp_path, check=True)
    assert (tmp_path / "ran").exists()


def test_an_unused_default_folder_is_the_users_only_in_the_accounts_home(tmp_path, monkeypatch):
    monkeypatch.setattr(pwd, "getpwuid", lambda _: SimpleNamespace(pw_dir=str(tmp_path / "account")))
    monkeypatch.setenv("HOME", str(tmp_path / "throwaway"))
    assert not homes.claim(str(tmp_path / "account/.cli"), ("sessions",))
    assert homes.claim(str(tmp_path / "throwaway/.cli"), ("sessions",))
    (tmp_path / "account/.cli").mkdir(parents=True)
    (tmp_path / "account/.cli" / homes.MARK).touch()
    assert homes.claim(str(tmp_path / "account/.cli"), ("sessions",))
