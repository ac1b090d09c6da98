"""The surface table has every name that the real codex describes, and a run says what it meets that is not emulated."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from emulators.dialects.codex import flags, surface
from emulators.dialects.codex.rpc import methods
from emulators.real.conform import client, scenario
from tests import clients
from tests.dialects.codex.driving import Server, codex, events

#: Keeps the real codex from reaching for its service.
OFFLINE = ("--disable", "plugins", "-c", "analytics.enabled=false")


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """Runs the real codex in a home of its own, and returns what it prints."""
    home = tmp_path_factory.mktemp("real")
    env = {"PATH": clients.real_path(), "HOME": str(home), "CODEX_HOME": str(home)}

    def run(*argv):
        return subprocess.run([clients.real("codex"), *argv], env=env, cwd=home, capture_output=True, text=True).stdout

    return run


@pytest.fixture(scope="module")
def requests(real, tmp_path_factory):
    folder = tmp_path_factory.mktemp("schema")
    real("app-server", "generate-json-schema", "--experimental", "--out", str(folder))
    return json.loads((folder / "codex_app_server_protocol.v2.schemas.json").read_text())["definitions"]


def missing(names, section):
    """The names that the section does not list, alone, with a value or as the start of a dotted name."""
    assert names
    listed = [name.partition("=")[0] for name in section.names]
    return {name for name in names if not any(f"{one}.".startswith(f"{name}.") for one in listed)}


def test_every_real_flag_and_subcommand_is_listed(real):
    found, subcommands = set(), set()
    for command in flags.COMMANDS:
        path = command.split()[1:]
        text = real(*path, "--help")
        found |= set(re.findall(r"^ {2,6}(?:-\w, )?(--[\w-]+)", text, re.M))
        listing = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
        subcommands |= {".".join([*path, word]) for word in re.findall(r"^  (\S+)", listing, re.M)}
    assert missing(found, surface.FLAGS) == set()
    assert missing(subcommands, surface.SUBCOMMANDS) == set()


def test_every_real_feature_is_listed(real):
    names = {line.split()[0] for line in real("features", "list", *OFFLINE).splitlines()}
    assert missing(names, surface.FEATURE_FLAGS) == set()


def test_every_real_request_and_parameter_is_listed(requests):
    variants = {one["properties"]["method"]["enum"][0]: one["properties"] for one in requests["ClientRequest"]["oneOf"]}
    parameters = {f"initialize.capabilities.{name}" for name in requests["InitializeCapabilities"]["properties"]}
    handled = set(filter(methods.find, surface.REQUESTS.names))
    for method in handled & variants.keys():
        for name in re.findall(r"definitions/(\w+)", json.dumps(variants[method].get("params"))):
            parameters |= {f"{method}.{key}" for key in requests[name].get("properties", ())}
    assert missing(variants, surface.REQUESTS) == set()
    assert missing(parameters, surface.PARAMETERS) == set()
    assert {name for name, support in surface.REQUESTS.names.items() if support == "emulated"} == handled


def test_every_real_hook_event_and_handler_field_is_listed(requests):
    names = {name[0].upper() + name[1:] for name in requests["HookEventName"]["enum"]}
    handlers = [one["properties"] for one in requests["ConfiguredHookHandler"]["oneOf"]]
    fields = {key.removesuffix("Sec") for handler in handlers for key in handler}
    assert missing(names, surface.HOOK_EVENTS) == set()
    assert missing(fields, surface.HOOK_HANDLER) == set()
    assert {f"type={handler['type']['enum'][0]}" for handler in handlers} <= set(surface.HOOK_HANDLER.names)


def test_every_real_setting_is_listed():
    hello = {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}
    talk = [{"send": hello}, {"send": {"id": 2, "method": "config/read", "params": {}}}, {"expect": {"id": 2}}]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", clients.real_path())
        read = scenario.Scenario(run={"cmd": "codex app-server", "talk": talk}, cli="codex", name="surface/settings")
        frames = client.play(read, real=True).streams["stdout 1"]
    config = next(frame for frame in frames if frame.get("id") == 2)["result"]["config"]
    assert missing(config, surface.SETTINGS) == set()


def notices(agentemu):
    return {one.details["what"] for one in agentemu.unemulated}


def write_config(text):
    Path(os.environ["CODEX_HOME"], "config.toml").write_text(text)


def test_ordinary_settings_give_no_notice(agentemu):
    write_config(
        'personality = "pragmatic"\nweb_search = "live"\napprovals_reviewer = "auto_review"\ntui.theme = "dark"\n'
        "agents.max_threads = 4\nmodel_auto_compact_token_limit = 9000\nfeatures = {hooks = true, apps = false}\n"
        'mcp_servers.docs.url = "https://example.invalid/mcp"\n'
    )
    events("--color", "never", "go")
    with Server().start(personality="friendly", experimentalRawEvents=False) as server:
        server.turn("go")
    assert notices(agentemu) == set()


def test_flags_settings_files_and_hooks_that_are_not_emulated_give_notices(agentemu):
    write_config(
        'model_catalog_json = "a.json"\nfeatures.memories = true\nplugins.a.release_id = "1"\n'
        'hooks.PreModelRequest = [{hooks = [{type = "command", command = "true"}]}]\n'
        'hooks.Stop = [{hooks = [{type = "mcp_tool", server = "s", tool = "t"}]}]\n'
    )
    Path(os.environ["CODEX_HOME"], ".env").write_text("A=1")
    env = os.environ | {"CODEX_ROLLOUT_TRACE_ROOT": "traces"}
    assert codex("exec", "--color", "always", "--dangerously-bypass-hook-trust", "go", env=env).returncode == 0
    assert notices(agentemu) == {
        *("flag --color", "environment variable CODEX_ROLLOUT_TRACE_ROOT", "file .env", "feature memories"),
        *("setting model_catalog_json", "setting plugins.a.release_id"),
        *("hook event PreModelRequest", "hook handler field type=mcp_tool"),
    }


def test_some_settings_give_their_notice_once_they_would_act(agentemu):
    write_config(
        'approvals_reviewer = "auto_review"\ntool_output_token_limit = 1\n'
        'mcp_servers.docs.url = "https://example.invalid/mcp"\n'
    )
    steps = [
        {"write": {"path": "a.txt", "content": "one"}},
        {"shell": "echo more than one token"},
        {"skill": "imagegen"},
        {"tool": {"server": "docs", "name": "search", "input": {}}},
        {"tool": {"name": "write_stdin", "input": {"session_id": 1}}},
    ]
    agentemu.script({"default": {"steps": steps, "usage": {"input": 100}}})
    events("go")
    assert notices(agentemu) == {
        *("setting tool_output_token_limit", "bundled skill imagegen", "tool write_stdin"),
        *("automatic review of a request for approval", "connection to an MCP server that is not on loopback"),
    }


def test_a_parameter_that_is_not_emulated_gives_a_notice(agentemu):
    with Server({"experimentalApi": True}).start(environments=[]):
        assert notices(agentemu) == {"request parameter thread/start.environments"}
