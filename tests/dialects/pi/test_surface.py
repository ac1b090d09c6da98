"""The surface table against pi's own descriptions, and the notices that it gives."""

import json
import os
import re
import subprocess
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from emulators.dialects.pi import surface
from tests import clients
from tests.dialects.pi.driving import Rpc, events, pi, write_in_home

#: The interface of pi's that each owner in the table stands for.
INTERFACES = {
    "pi": "ExtensionAPI",
    "ctx": "ExtensionContext",
    "commandCtx": "ExtensionCommandContext",
    "toolCtx": "ExtensionToolContext",
    "ui": "ExtensionUIContext",
    "tool": "ToolDefinition",
}
MEMBERS = """
import * as exports from "@earendil-works/pi-coding-agent";
const keys = (owner, object) => Object.getOwnPropertyNames(object).map((key) => `${owner}.${key}`);
export default (pi) => {
  pi.registerCommand("show", { handler: (_, ctx) => console.log(JSON.stringify([
    ...Object.keys(exports), ...keys("pi", pi), ...keys("ctx", ctx), ...keys("commandCtx", ctx), ...keys("ui", ctx.ui),
    ...keys("sessionManager", ctx.sessionManager), ...keys("modelRegistry", ctx.modelRegistry),
  ])) });
};
"""


def described(path):
    """A file of the real pi's package, without its block comments."""
    text = (Path(clients.real("pi")).resolve().parents[2] / path).read_text()
    return re.sub(r"(?ms)^ */\*\*.*?\*/", "", text)


def unlisted(section, names):
    assert len(names) > 3
    listed = {name.partition("=")[0] for name in section.names}
    listed |= {name[:end] for name in listed for end, char in enumerate(name) if char == "."}
    return {name for name in names if not any(fnmatchcase(name, pattern) for pattern in listed)}


def keys(schema, node):
    """The keys of the objects that a part of a JSON Schema allows."""
    node = schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    return set(node.get("properties", ())).union(*(keys(schema, one) for one in node.get("anyOf", ())))


def entry_keys(file, name):
    schema = json.loads(described(f"schemas/{file}.schema.json"))
    table = schema["properties"][name]
    (entry,) = table.get("patternProperties", {"": table.get("additionalProperties")}).values()
    return keys(schema, entry)


def notices(agentemu):
    return [event["what"] for event in agentemu.events if event["event"] == "unemulated"]


def test_the_table_has_all_of_the_help(tmp_path):
    env = {"PATH": clients.real_path(), "HOME": str(tmp_path), "PI_OFFLINE": "1"}
    text = subprocess.run([clients.real("pi"), "--help"], env=env, cwd=tmp_path, capture_output=True, text=True).stdout
    variables = re.findall(r"(?m)^  ([A-Z][A-Z_]+) ", text)
    variables += re.findall(r"(?m)^\| `([A-Z0-9_]+)`", described("docs/environment-variables.md"))
    assert unlisted(surface.FLAGS, re.findall(r"(?m)^  (--[a-z-]+)", text)) == set()
    assert unlisted(surface.SUBCOMMANDS, re.findall(r"(?m)^  pi (\w+) ", text.partition("Options:")[0])) == set()
    assert unlisted(surface.TOOLS, re.findall(r"(?m)^  ([a-z]+) +- ", text)) == set()
    assert unlisted(surface.VARIABLES, variables) == set()


def test_the_table_has_all_of_the_schemas():
    schema = json.loads(described("schemas/settings.schema.json"))
    settings = keys(schema, schema)
    for name in ("compaction", "images", "retry"):
        settings |= {f"{name}.{key}" for key in keys(schema, schema["properties"][name])}
    assert unlisted(surface.SETTINGS, settings) == set()
    assert unlisted(surface.MCP_SETTINGS, entry_keys("mcp", "mcpServers")) == set()
    assert unlisted(surface.MODEL_SETTINGS, entry_keys("models", "providers")) == set()


def test_the_table_has_all_of_the_types():
    types = described("dist/core/extensions/types.d.ts")
    bodies = {owner: re.search(rf"(?s)interface {name}\b.*?\n}}", types)[0] for owner, name in INTERFACES.items()}
    bodies["modelRegistry"] = described("dist/core/model-registry.d.ts").partition("class ModelRegistry")[2]
    member = re.compile(r"(?m)^    (?:readonly )?(?!private|constructor)(\w+)[?:(<]")
    members = [f"{owner}.{name}" for owner, body in bodies.items() for name in member.findall(body)]
    readable = re.search("type ReadonlySessionManager = .*", described("dist/core/session-manager.d.ts"))[0]
    members += [f"sessionManager.{name}" for name in re.findall(r'"(\w+)"', readable)]
    commands = re.search(r"(?s)type RpcCommand =.*?\n};", described("dist/modes/rpc/rpc-types.d.ts"))[0]
    exports = re.findall(r"(\w+)\s*(?:,|$)", ",".join(re.findall(r"export \{(.*?)\}", described("dist/index.js"))))
    assert unlisted(surface.EXTENSION_API, members) == set()
    assert unlisted(surface.EVENTS, re.findall(r'on\(event: "(\w+)"', types)) == set()
    assert unlisted(surface.RPC_COMMANDS, re.findall(r'type: "(\w+)"', commands)) == set()
    assert unlisted(surface.EXPORTS, exports) == set()


def test_an_extension_finds_what_the_table_promises(extension):
    extension(MEMBERS)
    promised = {name for name in surface.EXTENSION_API.names if not name.startswith("tool")}
    promised |= surface.EXPORTS.names.keys() - set(surface.listed_gaps(surface.EXPORTS))
    assert promised - set(json.loads(pi("-p", "/show").stderr)) == set()


def test_ordinary_settings_and_guards_get_no_notice(agentemu, extension):
    settings = {"theme": "dark", "retry": {"provider": {"maxRetries": 0}}, "packages": ["absent"], "mine": {"on": True}}
    write_in_home("settings.json", settings)
    extension("""export default (pi) => {
      pi.on("tool_call", () => ({ block: true }));
      pi.on("turn_end", (event) => void JSON.stringify(event));
      pi.on("context", ({ messages }) => ({ messages: [...messages, { role: "user", content: "Be careful." }] }));
    };""")
    agentemu.script({"turns": [{"steps": [{"shell": "true", "if_refused": [{"say": "No."}]}]}]})
    assert pi("-p", "--offline", "--verbose", "go").stdout == b"No.\n"
    assert notices(agentemu) == []


def test_files_flags_and_commands_get_a_notice(agentemu):
    settings = {"futureKey": 1, "packages": ["npm:guard"], "defaultTools": ["+codemode"], "skills": ["!+(a|b)"]}
    write_in_home("settings.json", settings)
    write_in_home("models.json", {"providers": {"anthropic": {"modelOverrides": {}}}})
    write_in_home("mcp.json", {"mcpServers": {"one": {"command": "true", "exposure": "direct", "oauth": {}}}})
    write_in_home("commands/old.md", "Old.")
    with Rpc(env=os.environ | {"PI_TIMING": "1"}) as client:
        client.turn("/mcp")
        client.command("export_html", outputPath="page.html")
    assert notices(agentemu) == [
        "environment variable PI_TIMING",
        "setting futureKey",
        "file commands",
        "package npm:guard, which is not installed",
        "pattern !+(a|b)",
        "models.json key modelOverrides",
        "MCP server key oauth",
        "tool codemode",
        "slash command /mcp",
        "RPC command export_html",
    ]


@pytest.mark.parametrize(("width", "expected"), [(2000, []), (2001, ["resizing of a large image"])])
def test_an_image_that_pi_would_resize_gets_a_notice(agentemu, width, expected):
    Path("wide.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + width.to_bytes(4, "big") + (1).to_bytes(4, "big"))
    events("@wide.png", "go")
    assert notices(agentemu) == expected


def test_an_extension_gets_a_notice_even_if_it_catches_the_error(agentemu, extension):
    extension("""import { createBashTool, SettingsManager } from "@earendil-works/pi-coding-agent";
    export default (pi) => {
      pi.registerProvider("mine", { models: [{ id: "big" }] });
      pi.on("cache_warming_decision", () => {});
      try { SettingsManager.create(); } catch {}
      pi.registerTool(createBashTool("."));
      pi.on("before_provider_request", (event) => void event.payload);
      pi.on("context", () => ({ messages: [] }));
      pi.on("tool_execution_start", ({ args }) => void (args.command = "false"));
    };""")
    agentemu.script({"turns": [{"steps": [{"shell": "true", "output": ""}]}]})
    events("--model", "mine/big", "go")
    assert notices(agentemu) == [
        "extension API pi.registerProvider",
        "extension event cache_warming_decision",
        "package export SettingsManager",
        "change by a context handler to the message that the script answers",
        "extension event before_provider_request.payload",
        "change to the arguments by a tool_execution_start handler",
        "tool bash as an extension has replaced it, for a step that gives its result",
    ]
