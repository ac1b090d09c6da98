"""Plugins, in what the conform scenarios cannot show."""

import json
import os

import pytest

from tests import clients
from tests.dialects.opencode.driving import opencode, run, saying, states, texts, until


@pytest.fixture
def plugin(agentemu, work, monkeypatch):
    """Writes a plugin with these hooks."""
    monkeypatch.setenv("PATH", clients.with_node(os.environ)["PATH"])

    def write(hooks):
        (work / ".opencode/plugins").mkdir(parents=True)
        (work / ".opencode/plugins/one.js").write_text(f"export default async ({{ client }}) => ({{ {hooks} }});")

    return write


def test_a_call_that_a_plugin_blocks_is_refused(agentemu, plugin, work):
    plugin('"tool.execute.before": () => { throw new Error("No."); }')
    agentemu.script({"turns": [{"steps": [{"shell": "touch made", "if_refused": [{"say": "Blocked."}]}]}]})
    assert texts(run()) == ["Blocked."]
    assert not (work / "made").exists()
    assert [(event["decision"], event["reason"]) for event in agentemu.events if event["event"] == "hook"] == [
        ("deny", "No.")
    ]


@pytest.mark.parametrize(("flags", "status"), [([], "error"), (["--auto"], "completed")])
def test_a_plugins_tool_asks_through_the_client(agentemu, plugin, flags, status):
    asking = 'await context.ask({ permission: "deploy", patterns: ["prod"], always: [], metadata: {} })'
    plugin(f'tool: {{ deploy: {{ args: {{}}, async execute(_, context) {{ {asking}; return "done"; }} }} }}')
    agentemu.script({"turns": [{"steps": [{"tool": {"name": "deploy", "input": {}}}]}]})
    assert states(run(*flags, OPENCODE_PERMISSION={"deploy": "ask"}))[0]["status"] == status


def test_a_tool_may_show_more_progress_than_a_pipe_holds_to_a_plugin_that_takes_events(agentemu, plugin, serve):
    progress = 'for (const title of "ab") context.metadata({ title, metadata: { log: "x".repeat(500_000) } })'
    plugin(f'event() {{}}, tool: {{ build: {{ args: {{}}, execute(_, context) {{ {progress}; return "done"; }} }} }}')
    server = serve({"steps": [{"tool": {"name": "build", "input": {}}}]})
    session, stream = server.session(), server.listen()
    server.call(f"POST {session}/prompt_async", saying("go"))
    parts = [event["properties"].get("part", {}) for event in until(stream, "session.idle")]
    shown = [(part["state"]["status"], part["state"].get("title")) for part in parts if "state" in part]
    assert shown[-3:] == [("running", "a"), ("running", "b"), ("completed", "")]


def test_a_plugin_changes_the_config_and_the_system_prompt(agentemu, plugin):
    plugin("""config: (config) => { config.model = "anthropic/claude-haiku-4-5"; },
        "experimental.chat.system.transform": (_, output) => { output.system.push("Be terse."); }""")
    agentemu.script({"turns": [{"when": {"model": "*haiku*", "system": "Be terse."}, "reply": "Yes."}]})
    assert texts(run()) == ["Yes."]


@pytest.mark.parametrize(
    "hook", ["chat.message", "chat.params", "experimental.chat.system.transform", "experimental.text.complete"]
)
def test_a_hook_that_throws_fails_the_turn(agentemu, plugin, hook):
    plugin(f'"{hook}": () => {{ throw new Error("No."); }}')
    done = opencode("run", "hello")
    assert (done.returncode, "Error: " in done.stderr, "agentemu" in done.stderr) == (1, True, False)


def test_without_node_it_says_so_unless_pure(agentemu, plugin, work):
    agentemu.expect("error")
    plugin("")
    path = os.path.dirname(agentemu.path("opencode"))
    done = opencode("run", "hello", PATH=path)
    assert (done.returncode, "one.js: the emulator needs Node.js" in done.stderr) == (1, True)
    assert texts(run("--pure", PATH=path)) == ["ok"]


def test_the_payloads_of_the_request_hooks_and_of_a_tools_context(agentemu, plugin, work):
    note = '(...given) => { process.getBuiltinModule("node:fs").appendFileSync("log", JSON.stringify(given) + "\\n"); }'
    plugin(f'"chat.params": {note}, "chat.headers": {note}, tool: {{ mine: {{ args: {{}}, execute: {note} }} }}')
    agentemu.script({"turns": [{"steps": [{"tool": {"name": "mine", "input": {"a": 1}}}]}]})
    part = run("--title", "Test")[1]["part"]
    params, headers, tool = map(json.loads, (work / "log").read_text().splitlines()[:3])
    assert params[0].keys() == headers[0].keys() == {"sessionID", "agent", "model", "provider", "message"}
    assert (params[0]["agent"], params[0]["model"]["id"]) == ("build", "claude-sonnet-4-5")
    assert (params[1], headers[1]) == ({"maxOutputTokens": 32000, "options": {}}, {"headers": {}})
    ids = {key: part[key] for key in ("sessionID", "messageID", "callID")}
    assert tool == [{"a": 1}, {**ids, "agent": "build", "directory": str(work), "worktree": "/", "abort": {}}]


@pytest.mark.parametrize(
    "hook",
    [
        '"chat.message": (_, { parts }) => { parts[0].text += " Added."; }',
        '"experimental.chat.system.transform": (_, { system }) => { system.push("Added."); }',
        '"experimental.chat.messages.transform": (_, { messages }) => { messages[0].parts.push(ADDED); }',
    ],
)
def test_what_a_hook_adds_is_context_and_the_prompt_is_not(agentemu, plugin, hook):
    plugin(hook.replace("ADDED", '{ type: "text", synthetic: true, text: "Added." }'))
    agentemu.script({"turns": [{"when": {"context": "Added.", "not": {"context": "hello"}}, "reply": "Yes."}]})
    assert texts(run()) == ["Yes."]


def test_the_title_is_a_request_of_its_own_and_a_provider_hook_adds_a_model(agentemu, plugin, work):
    plugin("""provider: { id: "anthropic", models: ({ models }) => ({ ...models, mine: models["claude-opus-5"] }) },
        "experimental.provider.small_model": ({ provider }, output) => {
          output.model = provider.models["claude-haiku-4-5"];
        },
        "chat.params": async ({ agent, model }) => {
          (await import("node:fs")).appendFileSync("log", `${agent} ${model.id},`);
        }""")
    run("--model", "anthropic/mine")
    assert (work / "log").read_text() == "title claude-haiku-4-5,build mine,"


def test_a_subagent_whose_prompt_a_hook_sees_stays_under_its_parent(agentemu, plugin):
    plugin('"chat.message": () => {}')
    agentemu.script({"turns": [{"steps": [{"subagent": {"type": "general", "task": "Go", "steps": [{"say": "A."}]}}]}]})
    run()
    assert [[child.replies for child in session.subagents] for session in agentemu.sessions] == [[["A."]]]
