"""Extensions, in what the scenarios cannot show: the script's part, the journal, and the emulator's own limits."""

import json
import os
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.dialects.pi.driving import Rpc, events, of_type, pi, results, write_in_home
from tests.wire import said

GATE = """
export default (pi) => pi.on("tool_call", async ({ input }, ctx) => {
  if (!(await ctx.ui.confirm("Run it?", input.command, { signal: ctx.signal }))) return { block: true, reason: "No" };
});
"""


def asked(client):
    return client.until(lambda frame: frame.get("method") == "confirm")[-1]


@pytest.mark.parametrize(("confirmed", "text"), [(True, "pushed"), (False, "left alone")])
def test_the_clients_answer_picks_the_scripts_branch(agentemu, extension, confirmed, text):
    extension(GATE)
    push = {"shell": "git push --force", "output": "forced", "if_refused": [{"say": "left alone"}]}
    agentemu.script({"turns": [{"steps": [push, {"say": "pushed"}]}]})
    with Rpc() as client:
        client.prompt("go")
        client.send({"type": "extension_ui_response", "id": asked(client)["id"], "confirmed": confirmed})
        assert said(client.until(client.ends_turn)) == [text]
    assert agentemu.wait_for("ask")["answer"] is confirmed
    assert agentemu.wait_for("hook")["decision"] == ("none" if confirmed else "block")


def test_each_handler_is_journalled_with_its_file(agentemu, extension):
    paths = [
        extension('export default (pi) => pi.on("tool_call", () => ({ block: false }));', "a.js"),
        extension('export default (pi) => pi.on("tool_call", (event) => event.absent.command);', "b.js"),
    ]
    agentemu.script({"turns": [{"steps": [{"shell": "true"}]}]})
    events("go")
    hooks = [event for event in agentemu.events if event["event"] == "hook"]
    assert [(one["command"], one["decision"]) for one in hooks] == [(str(paths[0]), "none"), (str(paths[1]), "block")]
    assert hooks[0]["input"]["input"] == {"command": "true"}


def test_an_abort_ends_a_dialog_that_has_the_signal(agentemu, extension):
    extension(GATE)
    agentemu.script({"turns": [{"steps": [{"shell": "touch ran"}]}]})
    with Rpc() as client:
        client.prompt("go")
        asked(client)
        client.send({"type": "abort"})
        assert results(client.until(client.ends_turn)) == [("Operation aborted", True)]


def test_the_end_of_input_during_a_dialog_leaves_no_process(agentemu, extension):
    extension(GATE)
    agentemu.script({"turns": [{"steps": [{"shell": "touch ran"}]}]})
    with Rpc() as client:
        client.prompt("go")
        asked(client)
        (node,) = psutil.Process(client.process.pid).children()
        assert client.finish() == 0
    agentemu.wait_for(lambda: not node.is_running() or node.status() == psutil.STATUS_ZOMBIE)
    assert not Path("ran").exists()


def test_an_extension_may_ask_as_the_session_starts(agentemu, extension):
    extension("""export default (pi) => pi.on("session_start", (_, ctx) => void ctx.ui.confirm("Go?", "").then(() => {
      pi.sendUserMessage("sent");
      pi.on("agent_settled", () => ctx.shutdown());
    }));""")
    with Rpc() as client:
        client.send({"type": "extension_ui_response", "id": asked(client)["id"], "confirmed": True})
        assert said(client.until(client.ends_turn)) == ["ok"]
        assert client.process.wait(60) == 0
    assert agentemu.prompts == ["sent"]


def test_when_sees_what_an_extension_makes_of_the_system_prompt(agentemu, extension):
    extension('export default (pi) => pi.on("before_agent_start", (e) => ({ systemPrompt: `${e.systemPrompt} Arr` }));')
    agentemu.script({"turns": [{"when": {"system": "Arr"}, "reply": "Aye."}]})
    assert pi("-p", "go").stdout == b"Aye.\n"


def test_a_command_may_open_a_new_session(agentemu, extension):
    extension('export default (pi) => pi.registerCommand("anew", { handler: (_, ctx) => ctx.newSession() });')
    assert pi("-p", "one", "/anew", "two").stdout == b"ok\n"
    assert [session.prompts for session in agentemu.sessions] == [["one"], ["two"]]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("own.js", 'import fs from "fs"; export default () => fs.writeFileSync("ran", __dirname + require("os").EOL);'),
        ("own.js", 'exports.default = () => require("fs").writeFileSync("ran", require("typebox").Type.Null().type);'),
        ("own/index.ts", 'import a from "./a.json"; import { b } from "./b.js"; export default () => b(a.name);'),
        ("own.ts", '\ufeffexport default (pi: unknown) => (pi as any).exec("touch", ["ran"]);\r\n'),
    ],
    ids=["mixed", "commonjs", "folder", "windows"],
)
def test_files_load_as_people_write_them(extension, name, source):
    extension(source, name)
    extension({"name": "ran"}, "own/a.json")
    extension('import fs from "fs"; export const b = (name: string) => fs.writeFileSync(name, "");', "own/b.ts")
    assert pi("-p").stderr == b""
    assert Path("ran").exists()


def test_large_and_odd_text_is_passed_to_node_and_back(agentemu, extension):
    extension("""export default (pi) => pi.registerTool({ name: "back", parameters: {}, execute: (...given) => {
      const { text } = given[4].sessionManager.getLeafEntry().message.content[0].arguments;
      return { content: [{ type: "text", text: text + given[1].text }] };
    } });""")
    text = "né\u2028✓\n" * 50_000
    agentemu.script({"turns": [{"steps": [{"tool": {"name": "back", "input": {"text": text}}}]}]})
    assert results(events("go")) == [(text * 2, False)]


def test_a_projects_extension_needs_trust(extension, tmp_path):
    Path(".pi/extensions").mkdir(parents=True)
    Path(".pi/extensions/own.js").write_text('export default () => console.log("loaded");')
    assert pi("-p").stderr == b""
    write_in_home("trust.json", {str(tmp_path.resolve().parent): True})
    assert pi("-p").stderr == b"loaded\n"
    assert pi("-p", "--no-approve").stderr == pi("-p", "--no-extensions").stderr == b""


def test_an_export_that_is_not_emulated_is_named(agentemu, extension):
    agentemu.expect("error")
    extension('import { loadSkills } from "@earendil-works/pi-coding-agent"; export default () => loadSkills();')
    done = pi("-p", "go")
    assert (done.returncode, b"loadSkills of @earendil-works/pi-coding-agent is not" in done.stderr) == (1, True)


def test_a_gate_that_meets_a_limit_fails_the_run_though_the_client_sees_only_a_blocked_call(agentemu, extension):
    agentemu.expect("error")
    extension('export default (pi) => pi.on("tool_call", (_, ctx) => ctx.modelRegistry.complete());')
    agentemu.script({"turns": [{"steps": [{"shell": "true"}]}]})
    assert results(events("go")) == [("agentemu: modelRegistry.complete is not emulated", True)]


def test_without_node_it_says_so(agentemu):
    agentemu.expect("error")
    write_in_home("extensions/own.js", "export default () => {};")
    done = pi("-p", "go", env=os.environ | {"PATH": os.path.dirname(agentemu.path("pi"))})
    assert (done.returncode, b"needs Node.js" in done.stderr) == (1, True)


def test_no_node_starts_without_an_extension(agentemu):
    with Rpc(stderr=subprocess.PIPE) as client:
        client.turn("go")
        assert psutil.Process(client.process.pid).children() == []


def test_a_tools_own_description_is_in_the_system_message(extension):
    extension(
        'export default (pi) => pi.registerTool({ name: "own", description: "Mine", parameters: { title: "T" } });'
    )
    tools = of_type(events("go"), "message_end")[0]["message"]["toolsAdded"]
    assert tools[-1] == {"name": "own", "description": "Mine", "parameters": {"title": "T"}}


@pytest.mark.usefixtures("extension")
def test_an_installed_pi_ai_has_the_exports_that_pi_adds_to_it(agentemu):
    package = Path("node_modules/@earendil-works/pi-ai")
    (package / "dist").mkdir(parents=True)
    exports = {".": "./dist/index.js", "./compat": "./dist/compat.js"}
    (package / "package.json").write_text(json.dumps({"type": "module", "exports": exports}))
    (package / "dist/index.js").write_text("export {};")
    (package / "dist/compat.js").write_text("export const older = 'from compat';")
    Path("own.ts").write_text("""import { older, Type } from "@earendil-works/pi-ai";
    export default (pi) => pi.registerTool({ name: "own", description: "", parameters: Type.Object({}),
      execute: async () => ({ content: [{ type: "text", text: older }] }) });""")
    agentemu.script({"turns": [{"steps": [{"tool": {"name": "own"}}]}]})
    assert results(events("-e", "./own.ts", "go")) == [("from compat", False)]
