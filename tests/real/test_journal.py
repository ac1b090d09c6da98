"""One script gives one journal, on an emulator and on its real CLI: prompts, hooks, verdicts and scripted results."""

import json
import shutil
import subprocess

import pytest

from emulators import emulate
from tests import wire

pytestmark = pytest.mark.timeout(600)
FIELDS = {
    "prompt": ("kind", "prompt"),
    "hook": ("hook", "decision"),
    "tool": ("name", "input", "allowed"),
    "result": ("failed",),
    "say": ("text",),
    "end": ("outcome",),
}
#: Each of these commands would make a file `ran*`. The CLI's guard refuses the second and rewrites the third.
SCRIPTED = [
    {"shell": "touch 'ran 1'", "output": "pushed"},
    {"say": {"template": "got {output}"}},
    {"shell": "touch ran-denied", "output": "no"},
    {"shell": "touch ran-rewrite", "failed": True},
    {"shell": "touch made"},
]
FAILURES = [{"read": "absent"}, {"edit": {"path": "secret", "old": "rejected", "new": "x"}}, {"shell": "exit 3"}]
GUARD = """case $(cat) in
*denied*) echo File not allowed >&2; exit 2;;
*rewrite*) echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "touch ran"}}}';;
esac"""
BLOCK_ONCE = """grep -q 'active":true' || echo '{"decision": "block", "reason": "more"}'"""
JS_GUARD = """if (JSON.stringify(given).includes("denied")) throw new Error("File not allowed");
if (given.command?.includes("rewrite")) given.command = "touch ran";"""


def hooks(**commands):
    return {event: [{"hooks": [{"type": "command", "command": command}]}] for event, command in commands.items()}


def play(work, files, script, client, real):
    """The run's journal in short, and the files that it made."""
    for path in work.iterdir():
        if path.name != ".git":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name, content in {"secret": "x", **files}.items():
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).write_text(content if isinstance(content, str) else json.dumps(content))
    given = set(work.iterdir())
    with emulate({"trusted": True, **script}, real=real) as agentemu:
        client() if callable(client) else subprocess.run(client.split(), input=b"go", capture_output=True, check=True)
        events = [event for event in agentemu.events if event["event"] in FIELDS]
    lines = [(event["event"], *(event[field] for field in FIELDS[event["event"]])) for event in events]
    return lines, sorted(path.name for path in set(work.iterdir()) - given)


def both(work, files, script, client):
    emulated, real = (play(work, files, script, client, real) for real in (False, True))
    assert real[0] == emulated[0]
    assert real[1] == emulated[1]
    return real


def verdicts(lines):
    return [line[3] for line in lines if line[0] == "tool"]


def test_claude(real_clis, work):
    settings = {
        "permissions": {"allow": ["Bash"], "deny": ["Read(./.env)", "Edit(./.env)"]},
        "hooks": hooks(SessionStart="true", PreToolUse=GUARD, PostToolUse="true", Stop=BLOCK_ONCE, SessionEnd="true"),
    }
    ruled = [{"read": ".env"}, {"write": {"path": ".env", "content": ""}}, {"shell": "grep absent secret"}]
    script = {"turns": [{"steps": SCRIPTED + FAILURES + ruled}, {"reply": "done"}]}
    lines, made = both(work, {".claude/settings.json": settings, ".env": "x"}, script, "claude -p")
    assert made == ["made"]
    assert verdicts(lines) == [True, False, *[True] * 5, False, False, True]
    assert {("say", "got pushed"), ("hook", "Stop", "block"), ("hook", "SessionEnd", "none")} <= {
        line for line in lines if line[0] != "tool"
    }


def test_claude_s_own_requests_and_texts_are_no_prompts(real_clis, work):
    def client():
        flags = [
            "--input-format=stream-json",
            "--output-format=stream-json",
            "--verbose",
            "--permission-mode=auto",
        ]
        with subprocess.Popen(["claude", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as claude:
            opening = {"subtype": "initialize", "promptSuggestions": True}
            print(json.dumps({"type": "control_request", "request_id": "1", "request": opening}), file=claude.stdin)
            for prompt in ("/review-it the parser", "/tidy", "last"):
                message = {"role": "user", "content": prompt}
                print(json.dumps({"type": "user", "message": message}), file=claude.stdin, flush=True)
                next(line for line in claude.stdout if json.loads(line)["type"] == "result")
            claude.communicate()

    judged = [{"matcher": "Write", "hooks": [{"type": "agent", "prompt": "Judge $ARGUMENTS"}]}]
    files = {
        ".claude/commands/review-it.md": "Look at $ARGUMENTS",
        ".claude/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies\n---\nTidy up",
        ".claude/settings.json": {"hooks": {"PreToolUse": judged}},
    }
    turns = [
        {"when": {"prompt": "Judge"}, "steps": [{"answer": {"ok": False, "reason": "unsafe"}}]},
        {"when": {"prompt": "/review-it"}, "steps": [{"shell": "mkdir $(echo made)"}, {"say": "one"}]},
        {"when": {"prompt": "/tidy"}, "steps": [{"write": {"path": "a", "content": ""}}, {"say": "two"}]},
        {"when": {"prompt": "last"}, "reply": "three"},
    ]
    runs = [play(work, files, {"turns": turns}, client, real) for real in (False, True)]
    emulated, real = ([line for line in lines if line[:2] != ("prompt", "hook")] + made for lines, made in runs)
    assert real == emulated
    assert (verdicts(runs[1][0]), runs[1][1]) == ([True, False], ["made"])


def test_pi(real_clis, work):
    extension = f"""export default (pi) => {{
      pi.on("tool_call", ({{ input: given }}) => {{ {JS_GUARD} }});
      pi.on("before_agent_start", () => ({{ message: {{ customType: "note", content: "added", display: false }} }}));
    }};"""
    script = {"turns": [{"steps": [*SCRIPTED, *FAILURES, {"tool": {"name": "read", "input": {"path": "denied"}}}]}]}
    lines, made = both(work, {"guard.js": extension}, script, "pi -p --no-extensions -e guard.js")
    assert (made, verdicts(lines)) == (["made"], [True, False, *[True] * 5, False])


def test_opencode(real_clis, work):
    plugin = f"""export const Guard = () => ({{ "tool.execute.before": (_, {{ args: given }}) => {{ {JS_GUARD} }} }});
    export const Note = () => ({{
      "chat.message": (_, {{ parts }}) => parts.push({{...parts[0], id: parts[0].id + 1, text: 'x', synthetic: true}}),
    }});"""
    files = {
        "guard.js": plugin,
        "opencode.json": {"plugin": ["./guard.js"], "permission": {"bash": {"touch asked": "ask"}}},
    }
    script = {"turns": [{"steps": [*SCRIPTED, *FAILURES, {"shell": "touch asked"}]}]}
    (emulated, _), (lines, made) = (play(work, files, script, "opencode run", real) for real in (False, True))
    assert [("hook", "chat.message", "none"), *lines] == emulated
    assert (made, verdicts(lines)) == (["made"], [True, False, *[True] * 5, False])


def test_codex(real_clis, work):
    files = {".codex/hooks.json": {"hooks": hooks(PreToolUse=GUARD, Stop=BLOCK_ONCE)}}
    steps = [{"shell": "touch denied"}, *FAILURES, {"tool": {"name": "absent", "input": {}}}]
    command = "codex exec --dangerously-bypass-hook-trust -s danger-full-access"
    runs = [
        play(work, files, {"turns": [{"steps": steps}, {"reply": "done"}]}, command, real) for real in (False, True)
    ]
    emulated, real = ([line for line in lines if line[-1] != "none"] for lines, _ in runs)
    assert real == emulated
    assert verdicts(real) == [False, True, True, True, False]


def test_a_deferred_command_with_a_scripted_result_does_not_run_when_it_is_resumed(real_clis, work):
    answer = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "defer"}})
    files = {".claude/settings.json": {"hooks": hooks(PreToolUse=f"mkdir once && echo '{answer}'; true")}}

    def client():
        for words in (["go"], ["--continue"]):
            command = ["claude", "-p", *words, "--allowedTools=Bash"]
            subprocess.run(command, input=b"", capture_output=True, check=True)

    lines, made = play(work, files, {"turns": [{"steps": SCRIPTED[:2]}]}, client, real=True)
    assert (made, verdicts(lines), lines[-2]) == (["once"], [None, True], ("say", "got pushed"))


@pytest.mark.parametrize(
    ("cli", "file", "content", "why"),
    [
        (
            "claude",
            ".claude/settings.local.json",
            {"env": {"CLAUDE_CODE_SHELL": "/bin/bash"}},
            "sets CLAUDE_CODE_SHELL",
        ),
        ("codex", "unused", {}, "the real codex cannot play this step"),
        ("opencode", "opencode.json", {"shell": "/bin/bash"}, "choose a `shell`"),
    ],
)
def test_where_a_scripted_command_could_run_the_turn_fails_first(cli, file, content, why, real_clis, work, script):
    (work / file).parent.mkdir(exist_ok=True)
    (work / file).write_text(json.dumps(content))
    command = ["agentemu", "run", "--real", "-s", script({"default": {"steps": SCRIPTED}}), "--"]
    done = subprocess.run([*command, cli, *wire.ONE_SHOT[cli]], input="go", capture_output=True, text=True)
    assert done.returncode == 1
    assert why in done.stderr
    assert not list(work.glob("ran*"))
