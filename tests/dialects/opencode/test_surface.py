"""The surface table: that it lists all that the real opencode describes, and that a run is told of its gaps."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from emulators.dialects.opencode import config_schema, flags, surface, tools
from emulators.dialects.opencode.api import routes as api_routes
from emulators.dialects.opencode.serve import routes
from emulators.protocols import acp
from tests import clients
from tests.dialects.opencode.driving import Server, opencode, run, saying, states, texts

REAL_ENV = dict.fromkeys(("OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_AUTOUPDATE"), "1")


def emulated(section):
    return {name for name, support in section.names.items() if support == "emulated"}


def notices(agentemu):
    return [event["what"] for event in agentemu.events if event["event"] == "unemulated"]


@pytest.fixture
def real_env(tmp_path, monkeypatch):
    """The real opencode first on PATH, with a throwaway home and no other variable."""
    path = clients.real_path()
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in (REAL_ENV | {"PATH": path, "HOME": str(tmp_path), "npm_config_offline": "true"}).items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("command", ["", "run"])
def test_it_lists_the_commands_and_flags_of_the_real_help(real_env, command):
    text = opencode(*command.split(), "--help").stderr
    named = {name.replace("--no-", "--") for name in re.findall(r"(?m)^  (?:-\w,|   ) (--[\w-]+)", text)}
    assert "--model" in named
    assert named <= surface.FLAGS.names.keys()
    assert set(re.findall(r"(?m)^  opencode ([a-z]+)", text)) <= surface.SUBCOMMANDS.names.keys()


def test_it_lists_the_routes_parameters_and_settings_of_the_real_server(real_env):
    server = Server(["--port", "0"], {})
    try:
        described = server.call("GET /doc")
    finally:
        server.stop()
    found, parameters = {"GET:/doc"}, set()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            found.add(route := f"{method.upper()}:{re.sub(r'{[^}]+}', '{}', path)}")
            if route in emulated(surface.ROUTES):
                parameters |= {one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"}
                body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
                parameters |= body.get("schema", {}).get("properties", {}).keys()
    assert found == surface.ROUTES.names.keys()
    assert parameters <= {name.partition(".")[0] for name in surface.PARAMETERS.names}
    schemas = described["components"]["schemas"]
    assert {f"{key}?" for key in schemas["Config"]["properties"]} == config_schema.SETTINGS.keys()
    assert [key for key in keys(schemas["Config"], schemas) if not is_listed(key)] == []


def keys(schema, schemas, path=()):
    """The dotted names of a JSON Schema's keys, at every depth."""
    schema = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    for option in schema.get("anyOf", ()):
        yield from keys(option, schemas, path)
    for key, inner in schema.get("properties", {}).items():
        step = "*" if path == ("agent",) else key
        yield ".".join((*path, step))
        yield from keys(inner, schemas, (*path, step))
    if isinstance(schema.get("additionalProperties"), dict):
        yield from keys(schema["additionalProperties"], schemas, (*path, "*"))


def is_listed(key):
    """By its own name, by names inside it, or by one that stands for all that it holds."""
    names = [name.partition("=")[0] + "." for name in surface.SETTINGS.names if not name.endswith("*")]
    return any(name.startswith(f"{key}.") or key.startswith(name) for name in names)


def test_it_lists_the_variables_hooks_and_acp_methods_in_the_real_program():
    program = Path(clients.real("opencode")).resolve()

    def found(pattern):
        return set(subprocess.check_output(["grep", "-aoP", pattern, program], env={"LC_ALL": "C"}, text=True).split())

    names = found(
        r'\bOPENCODE_[A-Z0-9_]+|(?:eld\*\w|plugin)\.trigger\("\K[a-z_.]+|(?:session|nes|providers|document)_\w+:"\K\w+/\w+(?=")'
    )
    assert {"OPENCODE_PERMISSION", "shell.env", "session/prompt"} <= names
    assert "permission.ask" not in names
    client_methods = {"session/request_permission", "session/update"}
    listed = surface.VARIABLES.names | surface.HOOKS.names | surface.ACP_METHODS.names
    assert names - listed.keys() - client_methods == set()


def test_it_agrees_with_what_the_emulator_has():
    assert {line.replace(" ", ":") for line in (*routes.ROUTES, *api_routes.ROUTES)} | {
        "GET:/event",
        "GET:/global/event",
    } == emulated(surface.ROUTES)
    assert {name.replace(" ", ":") for name in flags.COMMANDS if name} == emulated(surface.SUBCOMMANDS)
    parsed = {names.split()[0] for own, _ in flags.COMMANDS.values() for names in own | flags.COMMON}
    assert parsed == {name.rpartition(":")[2] for name in surface.FLAGS.names}
    assert (tools.BUILT_IN | tools.RESOURCE_TOOLS).keys() - {"webfetch"} == emulated(surface.TOOLS)
    assert acp.REQUESTS.keys() <= emulated(surface.ACP_METHODS)


def test_ordinary_settings_and_calls_give_no_notice(agentemu, work):
    config = {"$schema": "any", "theme": "dark", "instructions": ["A.md"], "share": "disabled", "formatter": False}
    config |= {"agent": {"plan": {"temperature": 0.1, "effort": "low"}}, "permission": {"bash": {"rm *": "deny"}}}
    (work / "opencode.json").write_text(json.dumps(config))
    agentemu.script({"turns": [{"steps": [{"shell": "ls | cat > a && echo $(pwd)"}, {"say": "Done."}]}]})
    assert texts(run("--log-level", "INFO", OPENCODE_DISABLE_AUTOUPDATE="1", OPENCODE_EXPERIMENTAL="0")) == ["Done."]
    assert notices(agentemu) == []


def test_each_kind_of_gap_gives_a_notice_and_the_run_goes_on(agentemu, work, tmp_path):
    config = {"lsp": True, "experimental": {"novelty": 1}, "plugin": ["a-guard"], "permission": {"bash": {"a": "ask"}}}
    (work / "opencode.json").write_text(json.dumps(config))
    (work / "a.txt").write_text("one  two")
    for folder in (work, tmp_path / "home"):
        (folder / ".opencode/agents").mkdir(parents=True)
        (folder / ".opencode/agents/a.md").write_text("---\npermission:\n  bash:\n    *: deny\n---\n")
    steps = [{"shell": "case a in a) true;; esac"}, {"edit": {"path": "a.txt", "old": "one two", "new": ""}}]
    agentemu.script({"turns": [{"steps": [*steps, {"tool": {"name": "websearch", "input": {}}}, {"say": "Done."}]}]})
    remote = {"mcp": {"far": {"type": "remote", "url": "https://example.invalid/mcp"}}}
    env = {"OPENCODE_ENABLE_EXA": "1", "OPENCODE_CONFIG_CONTENT": remote, "HOME": str(tmp_path / "home")}
    assert texts(run("--print-logs", **env)) == ["Done."]
    assert notices(agentemu) == [
        *("flag --print-logs", "environment variable OPENCODE_ENABLE_EXA", "file ~/.opencode", "setting lsp"),
        *("setting experimental.novelty", "front matter that is not valid YAML", "a plugin from npm"),
        *("an MCP server on another host", "shell syntax that opencode may read otherwise"),
        *("an edit whose old text matches only nearly", "tool websearch"),
    ]


def test_a_plugin_is_told_of_what_it_reaches_for_in_vain(agentemu, work, monkeypatch):
    monkeypatch.setenv("PATH", clients.with_node(os.environ)["PATH"])
    (work / ".opencode/plugins").mkdir(parents=True)
    (work / ".opencode/plugins/a.js").write_text('import "bun:sqlite"; export default async () => ({});')
    (work / ".opencode/plugins/b.js").write_text("""export default async ({ client }) => ({
        auth: {}, "permission.ask": () => {},
        "experimental.chat.messages.transform": (_, output) => { output.messages.length = 0; },
        "tool.execute.before": async () => { await client.pty.list({}); Bun.serve({}); } });""")
    agentemu.script({"turns": [{"steps": [{"shell": "true"}]}]})
    assert states(run())[0]["status"] == "error"
    assert [what.partition(" (")[0] for what in notices(agentemu)] == [
        *("a plugin that fails in Node.js", "plugin hook auth", "a change to the messages that the model is sent"),
        *("plugin input client.pty.list", "plugin input Bun.serve"),
    ]


def test_a_route_or_parameter_of_the_real_server_is_a_notice_and_no_violation(agentemu, serve):
    server = serve({"reply": "ok"})
    session = server.session()
    assert server.open(f"POST {session}/share", {}).status == server.open("GET /api/pty/a").status == 501
    server.call("GET /session?workspace=a")
    server.call(f"POST {session}/message", saying("hello"))
    assert notices(agentemu) == [
        *("route POST /session/{}/share", "route GET /api/pty/{}"),
        "request parameter workspace",
    ]
