"""What no scenario can show of claude's hooks. The verdicts of http hooks were measured on the real CLI."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from emulators.dialects.claude import surface_hooks
from emulators.dialects.claude.hooks import matching, output
from tests import clients, wire
from tests.dialects.claude.test_surface import body, declarations, members, notices, unlisted, write

DENY = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}})


def guard(*handlers, event="PreToolUse"):
    return {"hooks": {event: [{"hooks": list(handlers)}]}}


def test_the_table_has_every_event_and_field_of_the_sdk():
    types = declarations()
    events = re.findall(r"'(\w+)'", re.search(r"const HOOK_EVENTS: (.*)", types)[1])
    assert set(events) == set(surface_hooks.EVENTS.names)
    handlers = body(body(types, "interface Settings"), "hooks", "    ")
    assert not unlisted(members(handlers, " " * 16), surface_hooks.FIELDS)
    for kind in ("Sync", "Async"):
        assert not unlisted(members(body(types, f"type {kind}HookJSONOutput")), surface_hooks.OUTPUT)
    named = re.findall(r"type (\w+)HookSpecificOutput =", types)
    assert set(named) == set(output.SPECIFIC)
    for event in named:
        fields = members(body(types, f"type {event}HookSpecificOutput"))
        assert not unlisted(fields, surface_hooks.OUTPUT, "hookSpecificOutput.")


def test_the_manuals_example_plays(agentemu, claude):
    page = (clients.ROOT / "docs/claude-hooks.md").read_text()
    settings, script = re.findall(r"(?s)```(?:json|yaml)\n(.*?)```", page)
    write(claude.folder / ".claude/settings.json", settings)
    write(claude.folder / "script.yaml", script)
    agentemu.script(claude.folder / "script.yaml")
    claude.feed([{"type": "user", "message": {"role": "user", "content": "tidy up"}}], "--allowedTools", "Bash")
    refusals = [event["reason"] for event in agentemu.events if event["event"] == "tool"]
    assert [reason.rpartition(": ")[2].strip() for reason in refusals] == ["Keep the files.", "No pushing."]
    assert notices(agentemu) == set()


def test_a_prompt_hook_takes_no_entry_that_is_not_a_verdict(agentemu, claude):
    agentemu.script({"turns": [{"steps": [{"shell": "echo hi"}, {"say": "done"}]}], "default": {"reply": "other"}})
    assert wire.said(claude.frames("--settings", guard({"type": "prompt", "prompt": "Safe?"}))) == ["done"]
    assert [event["kind"] for event in agentemu.events if event["event"] == "prompt"] == ["prompt"]
    assert notices(agentemu) == {("model verdict for a PreToolUse prompt hook (taken as ok)", "--settings")}


@pytest.fixture
def server():
    """Answers with the status and the body that the request's headers ask for."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            listening.seen.append((self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(int(self.headers["Status"]))
            self.end_headers()
            self.wfile.write(self.headers["Body"].encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        listening.seen, listening.url = [], f"http://127.0.0.1:{listening.server_port}"
        threading.Thread(target=listening.serve_forever, args=(0.01,), daemon=True).start()
        yield listening
        listening.shutdown()


def test_http_hooks(agentemu, claude, server):
    cases = [
        (200, DENY, {}, False),
        (200, "", {"onFailure": "block"}, True),
        (200, "text", {}, True),
        (200, "text", {"onFailure": "block"}, False),
        (500, DENY, {}, True),
        (403, "", {"onFailure": "block"}, False),
        (200, DENY, {"url": f"{server.url}/not-allowed"}, True),
    ]
    handlers = [
        {"type": "http", "url": f"{server.url}/guard", "if": f"Bash(echo {index})", "allowedEnvVars": ["A", "B"]}
        | {"headers": {"Status": str(status), "Body": text, "Filled": "$A,${B},$C"}, **more}
        for index, (status, text, more, _) in enumerate(cases)
    ]
    limits = {"allowedHttpHookUrls": ["http://127.0.0.1:*/guard"], "httpHookAllowedEnvVars": ["A", "C"]}
    agentemu.script({"turns": [{"steps": [{"shell": f"echo {index}"} for index in range(len(cases))]}]})
    claude.frames("--settings", guard(*handlers) | limits | {"env": dict.fromkeys("ABC", "set")})
    assert [event["allowed"] for event in agentemu.events if event["event"] == "tool"] == [case[3] for case in cases]
    headers, payload = server.seen[0]
    assert (len(server.seen), headers["Filled"], payload["tool_input"]) == (6, "set,,", {"command": "echo 0"})


def test_what_is_dropped_of_hooks_gets_a_notice(agentemu, claude, server):
    agentemu.script({"default": {"steps": [{"shell": "echo hi"}, {"say": "done"}]}})
    output = json.dumps({"asyncTimeout": 1})
    settings = guard({"type": "http", "url": server.url.replace("http:", "https:")})
    settings["hooks"] |= guard({"type": "command", "command": "true"}, event="PermissionDenied")["hooks"]
    settings["hooks"] |= guard({"type": "command", "command": f"echo '{output}'"}, event="SessionStart")["hooks"]
    write(claude.folder / ".claude/settings.json", settings | {"enabledPlugins": {"absent@shop": True}})
    write(claude.folder / "plugin/.lsp.json", {})
    claude.frames("--plugin-dir", "plugin")
    assert notices(agentemu) == {
        ("hook event PermissionDenied", "settings.json"),
        ("hook output asyncTimeout", "settings.json"),
        ("http hook to https://127.0.0.1", "settings.json"),
        ("plugins that are enabled but not installed in this home", "settings.json"),
        ("plugin part .lsp.json", "plugin"),
    }


@pytest.mark.parametrize(
    ("subject", "matching_ones", "others"),
    [
        ("Bash", ["Edit,Bash", "Edit | Bash", " Bash ", "Ba.", "(?<n>Bash)"], ["bash", "Bas", "Bash Edit", "(?i)bash"]),
        ("Bash", ["Bash|", "^Bash$"], ["Bash(*)", "Bash(echo *)", "**", "[", "ash-|ash"]),
        ("mcp__c__add", ["mcp__c__.*", "mcp__*"], ["mcp__c", "c__add"]),
        ("Agent", ["Task", "Tas."], ["MultiEdit"]),
    ],
)
def test_matchers(subject, matching_ones, others):
    assert [it for it in matching_ones + others if matching.matches(it, subject)] == matching_ones
