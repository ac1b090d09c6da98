"""The surface table against copilot's own descriptions, and the notices that it gives."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from emulators.dialects.copilot import sdk, surface
from emulators.dialects.copilot.real.driver import DRIVER
from tests import clients


@pytest.fixture
def described(tmp_path):
    env = {"PATH": clients.real_path(), "HOME": str(tmp_path), "COPILOT_HOME": str(tmp_path / "home")}
    DRIVER.configure(env, "http://127.0.0.1:9", {})
    return lambda *words: subprocess.check_output([clients.real("copilot"), *words], env=env, text=True)


def test_the_table_has_each_flag_and_setting_of_the_real_cli(described):
    flags = set(re.findall(r"(?m)^  (?:-\w, |    )(--[\w-]+)", described("--help")))
    settings = set(re.findall(r"(?m)^\s*`(\w+)[\w.]*`", described("help", "config")))
    assert "--allow-tool" in flags and "trustedFolders" in settings
    assert flags - surface.FLAGS.names.keys() == set()
    assert settings - surface.SETTINGS.names.keys() == set()


def test_the_table_has_each_hook_of_the_sdk_and_no_method_that_the_sdk_lacks():
    package = next(Path(clients.python()).parents[1].glob("lib/*/site-packages/copilot"))
    source = "".join(path.read_text() for path in package.rglob("*.py"))
    hooks = set(re.findall(r'"(\w+)": hooks\.get\("on_', source))
    assert "preToolUse" in hooks and hooks - surface.HOOKS.names.keys() == set()
    assert [method for method in sdk.REQUESTS if f'"{method}"' not in source] == []
    assert sdk.REQUESTS.keys() <= surface.METHODS.names.keys()


def test_a_plain_run_has_no_notice(agentemu, copilot):
    agentemu.script({"default": {"steps": [{"shell": "ls"}, {"write": {"path": "a", "content": "b"}}]}})
    assert copilot("-p", "go", "--allow-all-tools", "--no-color").returncode == 0
    assert agentemu.unemulated == []


def test_what_is_dropped_gets_a_notice(agentemu, copilot):
    steps = [{"tool": {"name": "grep"}, "expect": "refused"}, {"shell": "sed s/a/b/ a", "expect": "refused"}]
    agentemu.script({"default": {"steps": steps}})
    home = Path(os.environ["COPILOT_HOME"])
    home.mkdir(parents=True, exist_ok=True)
    hooks = {"preCompact": [], "preToolUse": [{"type": "http", "url": "http://127.0.0.1:9"}]}
    (home / "settings.json").write_text(json.dumps({"deniedUrls": ["a"], "theme": "dark", "hooks": hooks}))
    Path(".mcp.json").write_text("{}")
    copilot("-p", "go", "--plan")
    notices = "\n".join(map(str, agentemu.unemulated))
    wanted = ("--plan", "deniedUrls", "preCompact", "type=http", ".mcp.json", "tool grep", "verdict on this command")
    assert [name for name in wanted if name not in notices] == [] and "theme" not in notices
