"""The surface table against qwen's own descriptions, and the notices that it gives."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from emulators.dialects.qwen import catalogue, flags, surface
from tests import clients

KEYS = """
const schema = (await import(process.argv[1])).getSettingsSchema();
const inside = (name) => Object.keys(schema[name].properties).map((key) => `${name}.${key}`);
console.log(JSON.stringify([...Object.keys(schema), ...inside("hooks"), ...inside("permissions")]));
"""


def chunk(marker):
    """The file of the real qwen's package that has this text."""
    paths = (Path(clients.real("qwen")).resolve().parent / "chunks").glob("*.js")
    return next(path for path in paths if marker.encode() in path.read_bytes())


def real(tmp_path, *command):
    env = {"HOME": str(tmp_path), "PATH": os.path.dirname(clients.node())}
    return subprocess.run(command, env=env, input="", capture_output=True, text=True, check=True).stdout


def test_every_flag_and_subcommand_is_known(tmp_path):
    text = real(tmp_path, clients.real("qwen"), "--help")
    named = {tuple(line.split(", ")) for line in re.findall(r"(?m)^ +((?:-\w, )?--[\w-]+(?:, --[\w-]+)?) ", text)}
    assert len(named) > 50
    known = {frozenset(names.split()) for names in flags.TABLE}
    assert [names for names in named if not any(set(names) <= one for one in known)] == []
    assert {names.split()[0] for names in flags.TABLE} == surface.FLAGS.names.keys()
    assert set(re.findall(r"(?m)^  qwen (\w+)", text)) == set(flags.COMMANDS)


def test_every_setting_and_hook_event_is_listed(tmp_path):
    module = chunk("var SETTINGS_SCHEMA =").as_uri()
    names = json.loads(real(tmp_path, clients.node(), "--input-type=module", "-e", KEYS, module))
    assert len(names) > 50
    listed = [f"{name.partition('=')[0]}." for name in surface.SETTINGS.names]
    assert [name for name in names if not any(one.startswith(f"{name}.") for one in listed)] == []


def test_every_request_and_tool_is_listed():
    routing = chunk("var ControlDispatcher =").read_text().rpartition("getControllerForRequest(subtype) {")[2]
    subtypes = set(re.findall(r'case "(\w+)":', routing.partition("default:")[0]))
    assert subtypes == {name.partition(".")[0] for name in surface.REQUESTS.names}
    methods = chunk("var AGENT_METHODS =").read_text().partition("var AGENT_METHODS =")[2].partition("}")[0]
    assert set(re.findall(r'"(.+)"', methods)) == surface.METHODS.names.keys()
    assert set(catalogue.TOOLS) <= surface.TOOLS.names.keys()


@pytest.mark.parametrize(
    ("words", "files", "step", "notice"),
    [
        ([], {}, {"read": "qwen.txt"}, None),
        (["--max-tool-calls", "1"], {}, None, "flag --max-tool-calls"),
        ([], {".qwenignore": "*.key"}, None, "file .qwenignore"),
        ([], {".qwen/settings.json": '{"hooks": {"Stop": [{"hooks": [{"type": "http"}]}]}}'}, None, "hooks.type"),
        ([], {".qwen/settings.json": '{"security": {"folderTrust": {"enabled": true}}}'}, None, "folderTrust"),
        ([], {".qwen/settings.json": "{broken"}, None, "not JSON"),
        (["--allowed-tools=Shell"], {}, {"shell": "uname"}, "the mode auto"),
        (["-y", "--exclude-tools=Read(*.key)"], {}, {"shell": "sed -n 1p a.key", "output": ""}, "a rule for files"),
        (["-y"], {}, {"tool": {"name": "web_fetch", "input": {}}, "expect": "failed"}, "tool web_fetch"),
        ([], {}, {"skill": "review", "expect": "refused"}, "the step `skill`"),
        ([], {".qwenignore": "*.log"}, {"tool": {"name": "glob", "input": {"pattern": "*"}}}, ".qwenignore"),
        ([], {}, {"compact": "A summary."}, "compaction"),
    ],
)
def test_what_is_not_emulated_gets_a_notice(agentemu, words, files, step, notice):
    agentemu.workspace(files | {"qwen.txt": "a"})
    agentemu.script({"default": {"steps": [*filter(None, [step]), {"say": "Done."}]}})
    assert subprocess.run(["qwen", *words], input=b"go", capture_output=True).stdout == b"Done.\n"
    found = [event["what"] for event in agentemu.events if event["event"] == "unemulated"]
    assert [notice in what for what in found] == ([True] if notice else [])


def test_the_scripts_models_get_a_notice_where_they_would_be_listed(agentemu):
    agentemu.script({"clis": {"qwen": {"models": ["one", "two"]}}})
    requests = [("initialize", {"protocolVersion": 1}), ("session/new", {"cwd": os.getcwd(), "mcpServers": []})]
    lines = [json.dumps({"jsonrpc": "2.0", "id": name, "method": name, "params": given}) for name, given in requests]
    subprocess.run(["qwen", "--acp"], input="\n".join(lines) + "\n", capture_output=True, text=True, check=True)
    assert ["clis.qwen.models" in str(problem) for problem in agentemu.unemulated] == [True]
