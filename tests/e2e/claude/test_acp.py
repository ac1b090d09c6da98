"""The npm package @agentclientprotocol/claude-agent-acp, unmodified. These tests also pass with `--real`."""

import json
import os

from tests import clients
from tests.wire import Conversation, said

PERMISSION = "session/request_permission"


class ClaudeEditor(Conversation):
    """An Agent Client Protocol client of the adapter."""

    def __init__(self, folder):
        env = clients.with_node(os.environ)
        # opencode's two-way mode is this protocol.
        super().__init__("opencode", clients.npm("claude-agent-acp"), cwd=folder, env=env)

    def set_mode(self, mode):
        self.request("session/set_mode", {"sessionId": self.session, "modeId": mode})

    def answer(self, asked, **outcome):
        self.send({"jsonrpc": "2.0", "id": asked["id"], "result": {"outcome": outcome}})

    def work(self, text, *choices):
        """Plays a turn, and answers each request with the next kind of option. Returns the titles and the frames."""
        self.prompt(text)
        titles, seen, left = [], [], list(choices)
        while True:
            seen += self.until(lambda frame: frame.get("method") == PERMISSION or self.ends_turn(frame))
            if "method" not in (asked := seen[-1]):
                return titles, seen
            titles.append(asked["params"]["toolCall"]["title"])
            options = {option["kind"]: option["optionId"] for option in asked["params"]["options"]}
            self.answer(asked, outcome="selected", optionId=options[left.pop(0)])

    def cancel(self):
        self.send({"jsonrpc": "2.0", "method": "session/cancel", "params": {"sessionId": self.session}})


def updates(frames, kind):
    found = (frame.get("params", {}).get("update", {}) for frame in frames)
    return [update for update in found if update.get("sessionUpdate") == kind]


def test_calls_are_allowed_once_or_always_or_refused(agentemu, tmp_path):
    fetch = {"shell": "git fetch", "output": "fetched", "expect": "ok"}
    writes = [{"write": {"path": name, "content": "made"}, "expect": "ok"} for name in ("a.txt", "b.txt")]
    removal = {"shell": "rm a.txt", "if_refused": [{"say": "Kept."}]}
    agentemu.script({"turns": [{"steps": [writes[0], fetch, fetch, writes[1], removal]}]})
    with ClaudeEditor(tmp_path) as editor:
        editor.open().set_mode("default")
        titles, seen = editor.work("go", "allow_once", "allow_always", "allow_once", "reject_once")
        editor.finish()
    assert titles == ["Write a.txt", "git fetch", "Write b.txt", "rm a.txt"]
    assert ("".join(said(seen)), seen[-1]["result"]["stopReason"]) == ("Kept.", "end_turn")
    assert (tmp_path / "a.txt").read_text() == "made"
    stored = json.loads((tmp_path / ".claude/settings.local.json").read_text())
    assert stored == {"permissions": {"allow": ["Bash(git fetch *)"]}}


def test_a_plan_is_refused_and_then_approved(agentemu, tmp_path):
    leave, write = {"tool": {"name": "ExitPlanMode"}}, {"write": {"path": "a.txt", "content": "made"}}
    planning = {"read_only": True}
    turns = [
        {"when": planning, "steps": [leave | {"if_refused": [{"say": "Never."}]}]},
        {"when": planning, "steps": [leave, write, {"say": "Built."}]},
    ]
    agentemu.script({"turns": turns})
    with ClaudeEditor(tmp_path) as editor:
        editor.open().set_mode("plan")
        titles, seen = editor.work("plan it", "reject_once")
        assert (titles, seen[-1]["result"]["stopReason"]) == (["Approve Plan"], "cancelled")
        titles, seen = editor.work("plan it again", "allow_once", "allow_once")
        editor.finish()
    assert titles == ["Approve Plan", "Write a.txt"]
    assert updates(seen, "current_mode_update")[-1]["currentModeId"] == "default"
    assert (tmp_path / "a.txt").read_text() == "made"


def test_a_session_is_cancelled_twice_and_then_listed_and_loaded(agentemu, tmp_path):
    turns = [
        {"steps": [{"shell": "touch never"}, {"say": "Never."}]},
        {"steps": [{"say": "Sleeping."}, {"sleep": 600}]},
        {"when": {"turn": 3, "resumed": True}, "reply": "Back."},
    ]
    agentemu.script({"turns": turns})
    with ClaudeEditor(tmp_path) as editor:
        editor.open().set_mode("default")
        editor.prompt("touch it")
        asked = editor.until(lambda frame: frame.get("method") == PERMISSION)[-1]
        editor.cancel()
        assert editor.until(editor.ends_turn)[-1]["result"]["stopReason"] == "cancelled"
        editor.answer(asked, outcome="cancelled")
        editor.prompt("sleep")
        editor.until(lambda frame: said([frame]))
        editor.cancel()
        assert editor.until(editor.ends_turn)[-1]["result"]["stopReason"] == "cancelled"
        editor.finish()
    assert not (tmp_path / "never").exists()
    with ClaudeEditor(tmp_path) as later:
        later.request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})

        def titles():
            listed = later.request("session/list", {"cwd": str(tmp_path)})["sessions"]
            return {session["sessionId"]: session["title"] for session in listed}

        agentemu.wait_for(lambda: titles() == {editor.session: "sleep"})  # the first claude stores that as it ends
        later.session = editor.session
        later.call("session/load", {"sessionId": later.session, "cwd": str(tmp_path), "mcpServers": []})
        replayed = updates(later.until(later.ends_turn), "user_message_chunk")
        assert {"touch it", "sleep"} <= {update["content"]["text"] for update in replayed}
        assert "".join(said(later.turn("again"))) == "Back."
        later.finish()
