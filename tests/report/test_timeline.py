"""`log --html`, in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from emulators.state.journal import Journal
from tests import clients, wire

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!-- {braces} \u202e"
SECRET = "sk-0123456789abcdefghij"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture
def browse(tmp_path):
    chromium = shutil.which("chromium") or clients.missing("chromium is not on PATH")

    def browse(state, actions):
        """Opens the run's page, runs the JavaScript there, and returns what that returns."""
        page = tmp_path / "run.html"
        subprocess.run(["agentemu", "log", "--state", state, "--html", page], check=True)
        assert SECRET not in page.read_text() and not re.search(r"https?://", page.read_text())
        helpers = "const all = (query) => [...document.querySelectorAll(query)], text = (one) => one.textContent;"
        probe = f"{helpers} document.body.textContent = JSON.stringify((() => {{ {actions} }})());"
        page.write_text(f'{page.read_text()}<script type="module">{probe}</script>')
        flags = [*QUIET, f"--user-data-dir={tmp_path}/profile", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        command = [chromium, "--headless", *flags, "--window-size=1300,700", "--dump-dom", page.as_uri()]
        env = {"PATH": os.defpath, "HOME": str(tmp_path)}
        dom = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
        return json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.S)[1]))

    return browse


def test_lanes_details_and_users_text(agentemu, browse, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", SECRET)
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": "echo checked >&2"}]}]}
    agentemu.workspace({".claude/settings.json": json.dumps({"hooks": hooks})}, git=False)
    agentemu.script({"turns": [{"steps": [{"shell": "echo $DEPLOY_TOKEN"}, {"say": MARKUP}]}]})
    agentemu.expect("miss")
    wire.one_shot("claude", MARKUP)
    wire.one_shot("pi", "unscripted")
    found = browse(
        agentemu.state,
        """
        const open = (start) => all(".item").find((one) => text(one).startsWith(start)).click();
        const details = (start) => (open(start), all("aside pre").map(text));
        const [first, second] = all(".bar.turn");
        const gap = () => second.getBoundingClientRect().left - first.getBoundingClientRect().left, fitted = gap();
        all("#zoom-in")[0].click();
        return {
          lanes: all(".name b").map(text), listed: all("#attention button").map(text), images: all("img").length,
          inOrder: fitted > 0, zoomed: Math.round(gap() / fitted),
          turn: details("</"), call: details("Bash"), hook: details("PreToolUse"),
        };
        """,
    )
    assert (found["lanes"], found["listed"]) == (["claude", "pi"], ["pi: no entry matches: unscripted"])
    assert (found["images"], found["inOrder"], found["zoomed"]) == (0, True, 2)
    assert found["turn"].count(MARKUP.replace("\u202e", "\\u202e")) == 2
    assert "[DEPLOY_TOKEN]" in found["call"] and "checked\n" in found["hook"]


def test_ten_thousand_events(browse, tmp_path):
    journal = Journal(str(tmp_path / "state"), "pi")
    for number in range(5000):
        about = {"session": "s", "pid": 1 + number // 50, "name": "bash"}
        journal.record(
            {"event": "tool", "input": {"command": f"step {number}"}, "allowed": True, "step": "shell", **about}
        )
        journal.record({"event": "result", "failed": False, "output": f"output {number}", **about})
    journal.close()
    actions = """all(".item").at(-1).click();
        return [all(".lane").length, all(".item").length, text(all("aside pre").at(-1))];"""
    assert browse(tmp_path / "state", actions) == [100, 5000, "output 4999"]
