"""Drafts from the real CLIs, whose model is the stub, and their replay on the emulators."""

import json
import shlex
import subprocess

import pytest
from ruamel.yaml import YAML

from emulators.harness.harness import Harness
from emulators.real.serve import serve
from emulators.state.journal import JournalReader
from tests import clients, wire

pytestmark = pytest.mark.timeout(600)  # the real CLIs are slow on a busy machine
KEY = "ghp_" + "a1B2" * 9
USAGE = {"input": 100, "output": 20, "cache_read": 5}
STEPS = [
    {"say": "Looking."},
    # The real qwen may lose what a command prints just before it exits.
    {"shell": f"touch ran; printf '%s' \"$PWD/x $HOME/y {KEY}\"; sleep 0.5; exit 3"},
    {"write": {"path": "src/a.txt", "content": "one\ntwo\n"}},
    {"edit": {"path": "src/a.txt", "old": "two", "new": "three"}},
    {"say": "Done."},
]
SCRIPT = {"turns": [{"steps": STEPS, "usage": USAGE}, {"steps": [{"fail": "auth"}]}]}


def agentemu(*words, **options):
    return subprocess.run(["agentemu", *map(str, words)], capture_output=True, text=True, **options)


def turn(cli, prompt):
    return f"echo {prompt} | {shlex.join([cli, *wire.ONE_SHOT[cli]])}"


def entries(path):
    return YAML(typ="safe").load(path)["turns"]


def check_the_command(entry, cli=None):
    assert (entry["steps"][0], entry["steps"][-1], entry["usage"]) == (STEPS[0], STEPS[-1], USAGE)
    key = "******" if cli == "copilot" else "[REDACTED]"  # it masks GitHub's tokens itself
    assert (entry["steps"][1]["output"], entry["steps"][1]["failed"]) == (f"x ~/y {key}", True)


@pytest.mark.parametrize("cli", wire.CLIS)
def test_a_recording_plays_on_every_cli(cli, real_clis, work, script):
    draft, saved = work.parent / "draft.yaml", work.parent / "stream.jsonl"
    run = f"({turn(cli, 'build it')}; {turn(cli, 'once more')}) > {saved}; exit 7"
    done = agentemu(
        "run", "--real", "-s", script(SCRIPT), "--", "agentemu", "record", "-o", draft, "--", "sh", "-c", run
    )
    assert done.returncode == 7
    notes = [line for line in done.stderr.splitlines() if line.startswith("agentemu:") and "redacted" not in line]
    assert [note for note in notes if "has no `expect`" not in note] == [f"agentemu: drafted 2 turns in {draft}"]
    first, second = entries(draft)
    check_the_command(first, cli)
    assert (first["when"], second["when"]) == ({"prompt": "build it"}, {"prompt": "once more"})
    assert second["steps"] == [{"fail": "auth"}]
    assert str(work.parent) not in draft.read_text()

    done = agentemu("import", saved, "-o", work.parent / "imported.yaml")
    assert "unknown" not in done.stderr
    first, second = entries(work.parent / "imported.yaml")
    check_the_command(first | {"usage": USAGE} if cli == "copilot" else first, cli)  # its stream counts no tokens
    assert second["steps"] == [{"fail": "auth"}]

    for other in wire.CLIS:
        (folder := work.parent / other).mkdir()
        with Harness(draft) as harness:
            done = wire.one_shot(other, "build it", cwd=folder, env=harness.env | {"PWD": str(folder)})
        assert wire.said(wire.frames(done.stdout)) == ["Looking.", "Done."], other
        assert (folder / "src/a.txt").read_text() == "one\nthree\n"
        assert not (folder / "ran").exists()


@pytest.mark.parametrize("cli", ["claude", "codex", "opencode"])
def test_only_this_run_s_turns_are_recorded_with_their_subagents(cli, real_clis, work, script):
    child = {"name": "general", "task": "look", "steps": [{"shell": "printf in"}, {"say": "found"}]}
    path = script({"turns": [{"when": {"prompt": "now"}, "steps": [{"subagent": child}]}], "default": {"reply": "old"}})
    draft = work.parent / "draft.yaml"
    with Harness(path, real=True) as harness, serve(harness):
        subprocess.run(turn(cli, "before"), shell=True, env=harness.env, capture_output=True, check=True)
        agentemu("record", "-o", draft, "--", "sh", "-c", turn(cli, "now"), env=harness.env)
    (entry,) = entries(draft)
    assert entry["steps"] == [
        {"subagent": child | {"steps": [{"shell": "printf in", "output": "in"}, {"say": "found"}]}}
    ]


@pytest.mark.parametrize("cli", ["claude", "codex", "pi"])
def test_a_two_way_stream_is_imported(cli, real_clis, work, script):
    with (
        Harness(script(SCRIPT), real=True) as harness,
        serve(harness),
        wire.Conversation(cli, harness.path(cli), env=harness.env) as talk,
    ):
        frames = talk.open().turn("build it")
    (work / "saved").write_text("".join(json.dumps(frame) + "\n" for frame in frames))
    assert "unknown" not in agentemu("import", "saved", "-o", "draft.yaml").stderr
    (entry,) = entries(work / "draft.yaml")
    check_the_command(entry)
    assert entry["steps"][2] == STEPS[2]


@pytest.mark.parametrize("model", ["gpt-5.5", None])
def test_both_of_codex_s_history_modes_give_one_draft(model, real_clis, work, script):
    child = {"subagent": {"name": "general", "task": "look", "steps": [{"say": "found"}]}}
    drafts = []
    with (
        Harness(script({"default": {"steps": [child, *STEPS], "usage": USAGE}}), real=True) as harness,
        serve(harness),
        wire.Conversation("codex", harness.path("codex"), env=harness.env) as talk,
    ):
        client = {"clientInfo": {"name": "test", "version": "1"}, "capabilities": {"experimentalApi": True}}
        talk.request("initialize", client)
        for mode in ("legacy", "paginated"):
            settings = {"model": model, "historyMode": mode, "approvalPolicy": "never", "sandbox": "danger-full-access"}
            thread = talk.request("thread/start", settings)["thread"]
            talk.session = thread["id"]
            talk.prompt("build it")
            talk.until(lambda frame: talk.ends_turn(frame) and frame["params"]["threadId"] == talk.session)
            assert "unknown" not in agentemu("import", thread["path"], "-o", f"{mode}.yaml").stderr
            drafts += entries(work / f"{mode}.yaml")
    assert drafts[0] == drafts[1]
    assert drafts[0]["steps"].pop(0) == child
    check_the_command(drafts[0])


def test_an_export_of_opencode_s_is_imported(real_clis, work, script):
    with Harness(script(SCRIPT), real=True) as harness, serve(harness):
        session = wire.frames(wire.one_shot("opencode", "build it", env=harness.env).stdout)[0]["sessionID"]
        with open("export.json", "wb") as export:
            subprocess.run(["opencode", "export", session], stdout=export, env=harness.env, check=True)
    assert "unknown" not in agentemu("import", "export.json", "-o", "draft.yaml").stderr
    (entry,) = entries(work / "draft.yaml")
    check_the_command(entry)
    assert entry["steps"][2:4] == STEPS[2:4]


@pytest.mark.parametrize(
    "agent",
    [
        "claude/claude-sonnet-4-6",
        "codex/gpt-5.5",
        "pi/anthropic/claude-sonnet-4-6",
        "opencode/anthropic/claude-sonnet-4-5",
    ],
)
def test_a_fenced_hmz_flow_is_played_for_real_recorded_and_replayed(agent, real_clis, work, script):
    verdicts = [{"good": False, "notes": "no"}, {"good": True, "notes": "yes"}]
    turns = [{"when": {"schema": True, "turn": at}, "reply": reply} for at, reply in enumerate(verdicts, 1)]
    flow = [clients.hmz(), "exec", "-f", f"{clients.FIXTURES}/flows/turns.py:turns", "-a", f"agent={agent}:high"]
    flow += ["-p", "budget.duration=3m", "-p", "shaped=true", "first look\nsecond look"]
    draft, state = work.parent / "draft.yaml", work.parent / "state"
    recording = ["agentemu", "record", "-o", draft, "--", *flow]
    real = agentemu("run", "--real", "--strict", "--state", state, "-s", script({"turns": turns}), "--", *recording)
    replay = agentemu("run", "--strict", "-s", draft, "--", *flow)
    for done in (real, replay):
        assert done.returncode == 0, done.stderr
        assert [json.loads(line[4:]) for line in done.stdout.splitlines() if line.startswith("saw:")] == verdicts
    assert len({event["session"] for event in JournalReader(str(state)).events() if event["event"] == "prompt"}) == 1


def test_record_checks_its_file_first_and_writes_nothing_without_a_turn(work, monkeypatch):
    monkeypatch.setenv("HOME", str(work.parent / "home"))
    (work / "kept.yaml").write_text("mine")
    done = agentemu("record", "-o", "kept.yaml", "--", "touch", "ran")
    assert (done.returncode, "--force" in done.stderr, (work / "ran").exists()) == (1, True, False)
    done = agentemu("record", "-o", "kept.yaml", "--force", "--", "true")
    assert (done.returncode, "no CLI stored a turn" in done.stderr) == (1, True)
    assert (work / "kept.yaml").read_text() == "mine"


def test_another_folder_s_session_is_named_and_left_out(work, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(work.parent / "pi"))
    monkeypatch.setenv("HOME", str(work.parent / "home"))
    (sessions := work.parent / "pi/sessions/any").mkdir(parents=True)
    for name, cwd in (("ours", work / "sub"), ("theirs", work.parent / "other")):
        prompt = {"role": "user", "content": name, "timestamp": 2**42}
        rows = [{"type": "session", "id": name, "cwd": str(cwd)}, {"type": "message", "message": prompt}]
        (work / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    done = agentemu("record", "-o", "draft.yaml", "--", "cp", "ours.jsonl", "theirs.jsonl", sessions)
    assert [entry["when"] for entry in entries(work / "draft.yaml")] == [{"prompt": "ours"}]
    assert f"`agentemu import {sessions}/theirs.jsonl`" in done.stderr
