"""A project's own files, well made or not, and work that goes on in the background."""

import json
import os
from pathlib import Path

import psutil
import pytest

from tests import wire
from tests.dialects.codex.driving import Server, codex, events, items

PLUGIN = "plugins/cache/ours/kit/local"
MANIFEST = f"{PLUGIN}/.codex-plugin/plugin.json"


def write(name, content):
    path = Path(os.environ["CODEX_HOME"], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("AGENTS.md", b"\xff\xfe\0"),
        ("agents/a.toml", b"\xff"),
        ("agents/a.toml", 'name = 1\ndescription = "d"\ndeveloper_instructions = "x"'),
        ("agents/a.toml", 'name = "a"\ndescription = "d"\ndeveloper_instructions = "x"\nfeatures = 1'),
        ("agents/a.toml", 'name = "a"\ndescription = "d"\ndeveloper_instructions = "x"\nnickname_candidates = []'),
        ("skills/a/agents/openai.yaml", "policy: [: {"),
        (MANIFEST, "["),
        (MANIFEST, json.dumps({"name": 1, "skills": [1, "./\0", "../.."], "hooks": [{"hooks": 1}], "mcpServers": 1})),
        (f"{PLUGIN}/.mcp.json", json.dumps({"a": 1, "b": {"command": 1}, "c": {"url": "x", "cwd": 1}})),
        (f"{PLUGIN}/hooks/hooks.json", "{"),
    ],
)
def test_a_malformed_file_does_not_end_the_turn(agentemu, name, content):
    write("config.toml", 'plugins."kit@ours".enabled = true\nplugins."../x@..".enabled = true\n')
    write(MANIFEST, '{"name": "kit"}')
    write("skills/a/SKILL.md", "---\ndescription: d\n---\n")
    write(name, content)
    steps = [{"skill": "a"}, {"subagent": {"name": "a", "type": "a", "task": "t", "steps": []}}, {"say": "Done."}]
    agentemu.script({"default": {"steps": steps}})
    assert items(events("--yolo", "$a"), "agent_message")[-1]["text"] == "Done."


@pytest.mark.parametrize("table", ["{description = 1}", '{description = "d", nickname_candidates = 1}', "1"])
def test_a_role_of_the_wrong_type_is_an_error_in_the_settings(agentemu, table):
    write("config.toml", f"agents.a = {table}\n")
    done = codex("exec", "go")
    assert (done.returncode, done.stderr[:40]) == (1, "Error loading config.toml: invalid type:")


def test_a_plugin_cannot_be_removed_from_outside_its_folder(agentemu):
    write("plugins/kept/file", "")
    assert codex("plugin", "remove", "kept@..").returncode == 1
    assert Path(os.environ["CODEX_HOME"], "plugins/kept/file").exists()


def test_exec_ends_its_background_work(agentemu):
    child = {"name": "slow", "task": "t", "steps": [{"shell": "touch begun"}, {"sleep": 600}]}
    steps = [
        {"shell": "echo $$ > pid.part; mv pid.part pid; exec sleep 600", "background": True},
        {"subagent": child, "background": True},
        {"wait": {"file": "pid"}},
        {"wait": {"file": "begun"}},
        {"say": "Done."},
    ]
    agentemu.script({"default": {"steps": steps}})
    frames = events("--yolo", "go")
    assert (frames[-1]["type"], items(frames, "command_execution")) == ("turn.completed", [])
    assert not psutil.pid_exists(int(Path("pid").read_text()))


def test_an_interrupt_ends_the_subagents_that_are_waited_for_and_no_others(agentemu):
    def subagent(name):
        steps = [{"shell": f"touch {name}"}, {"wait": {"file": "go"}}, {"say": name}]
        return {"subagent": {"name": name, "task": name, "steps": steps}}

    steps = [subagent("free") | {"background": True}, {"parallel": [subagent("one"), subagent("two")]}]
    agentemu.script({"default": {"steps": steps}})
    with Server().start() as server:
        turn = server.about_thread("turn/start", input=[{"type": "text", "text": "go"}])["result"]["turn"]["id"]
        server.until(lambda frame: "touch two" in str(frame))
        server.call("turn/interrupt", {"threadId": server.session, "turnId": turn})
        ends = [server.until(lambda frame: frame.get("method") == "turn/completed")[-1] for _ in range(3)]
        Path("go").touch()
        last = server.until(lambda frame: frame.get("method") == "turn/completed")[-1]["params"]["turn"]
    assert [end["params"]["turn"]["status"] for end in ends] == ["interrupted"] * 3
    assert last["items"][0]["text"] == "free"


@pytest.mark.parametrize(("encoding", "loads"), [("utf-8", True), ("utf-8-sig", False), ("latin-1", False)])
def test_a_skill_loads_only_as_plain_utf8(agentemu, tmp_path, encoding, loads):
    (tmp_path / ".agents/skills/tidy").mkdir(parents=True)
    text = "---\r\nname: tidy\r\ndescription: Tidies a café.\r\n---\r\nTidy up.\r\n"
    (tmp_path / ".agents/skills/tidy/SKILL.md").write_bytes(text.encode(encoding))
    agentemu.script({"turns": [{"steps": [{"skill": "tidy", "expect": "ok" if loads else "failed"}]}]})
    wire.one_shot("codex")
    assert [call.failed for call in agentemu.tools] == [not loads]
