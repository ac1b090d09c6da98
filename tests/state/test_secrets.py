"""Secrets stay out of all that is stored or printed, and masking them changes nothing else. All are made up."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from emulators.state import secrets
from tests.wire import ONE_SHOT, Conversation, frames, one_shot, said

KEY = "zq81Hv03KdWx7Lm2Pb9Rt4Yc"
#: Variables, and the secret in each.
SECRETS = {
    "SLASH_KEY": "/Vb7q+Hn2/Xw90LkPa4Ze",
    "QUOTE_TOKEN": "Gk39xw\"Tb71mn\\Qz58'Jd64vr",
    "DB_PASSWORD": "correcthorsebattery",
    "ACCENT_SECRET": "Wé4hp-8Ñu2 ws7-Lq5ex",
}
ENV = SECRETS | {"DATABASE_URL": "postgres://app:Ns83%40kdUe61fo@db/app"}
ALL = [*SECRETS.values(), "Ns83%40kdUe61fo", "Ns83@kdUe61fo"]
CONTINUE = {"claude": ["-c"], "codex": ["resume", "--last", "-"], "pi": ["-c"], "opencode": ["-c"]}
CONTINUE["qwen"] = CONTINUE["grok"] = ["-c"]
CONTINUE["copilot"] = ["--continue"]


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def agentemu_command(*words, env=None):
    command = [sys.executable, "-m", "emulators", *map(str, words)]
    return subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True, input="")


def without(*names):
    """A client that keeps these variables from the CLI."""
    return ["env", *(word for name in names for word in ("-u", name))]


def stored(*folders):
    paths = (Path(top, name) for folder in folders for top, _, names in os.walk(folder) for name in names)
    return {str(path): path.read_bytes().decode(errors="replace") for path in paths if path.is_file()}


def written_by(agentemu):
    return stored(agentemu.state, agentemu.env["AGENTEMU_STATE"], agentemu.env["TMPDIR"])


def leaks(texts, *values):
    """The texts that hold the first or last six characters of a secret."""
    return [(name, end) for name, text in texts.items() for one in values for end in (one[:6], one[-6:]) if end in text]


def continued(cli, prompt, **options):
    command = [cli, *ONE_SHOT[cli], *CONTINUE[cli]]
    return subprocess.run(command, input=prompt.encode(), capture_output=True, **options)


@pytest.mark.parametrize("holder", ["both", "emulator", "driver"])
def test_no_secret_is_stored_or_logged_and_the_test_sees_all(agentemu, agentemu_cli, monkeypatch, holder):
    text = " ".join(ALL)
    Path("notes").write_text(text)
    steps = [{"shell": "cat notes"}, {"write": {"path": "copy", "content": {"template": "{prompt}"}}}]
    agentemu.script({"turns": [{"steps": [*steps, {"say": {"template": "{prompt}"}}]}]})
    for name, value in ENV.items() if holder != "emulator" else ():
        monkeypatch.setenv(name, value)
    env = {name: value for name, value in (os.environ | ENV).items() if holder != "driver" or name not in ENV}
    done = one_shot(agentemu_cli, text, env=env)
    assert said(frames(done.stdout)) == agentemu.prompts == [text]
    assert text in agentemu.tools[0].output
    assert Path("copy").read_text().strip() == text
    assert agentemu.wait_for("say", text=ALL[1], timeout=0)
    printed = {"log": agentemu_command("log", "--json").stdout, "transcript": agentemu.transcript}
    assert "[SLASH_KEY] [QUOTE_TOKEN] [DB_PASSWORD] [ACCENT_SECRET] [DATABASE_URL] [DATABASE_URL]" in printed["log"]
    assert leaks(written_by(agentemu) | printed, *ALL) == []


@pytest.mark.parametrize("client", [[], without("MY_KEY")], ids=["shared", "driver only"])
def test_a_secret_that_straddles_a_cut_is_masked(agentemu, agentemu_cli, monkeypatch, client):
    monkeypatch.setenv("MY_KEY", KEY)
    cuts = (2000, 5000, 16_384, 30_000, 51_200)
    for at in cuts:
        Path(f"head{at}").write_text("x" * (at - 12) + KEY + "x" * 60_000)
        Path(f"tail{at}").write_text("x" * 60_000 + KEY + "x" * (at - 12))
    steps = [{"shell": f"cat {end}{at}; exit {int(at == 5000)}"} for at in cuts for end in ("head", "tail")]
    agentemu.script({"turns": [{"when": {"prompt": "go"}, "steps": [*steps, {"read": "head2000"}]}]})
    agentemu.expect("miss")
    for prompt in ("go", *(f"{'x' * length} {KEY}" for length in (37, 47))):  # a title, and a miss's quoted start
        subprocess.run([*client, agentemu_cli, *ONE_SHOT[agentemu_cli]], input=prompt.encode(), capture_output=True)
    assert len(agentemu.tools) == len(steps) + 1
    assert leaks(written_by(agentemu) | {"transcript": agentemu.transcript}, KEY) == []


@pytest.mark.parametrize(("cli", "tool"), [("claude", "Grep"), ("pi", "grep"), ("opencode", "grep")])
def test_a_search_finds_a_line_that_is_cut_within_the_drivers_secret(agentemu, monkeypatch, cli, tool):
    monkeypatch.setenv("MY_KEY", KEY)
    Path("notes").write_text("".join(f"found{'x' * (at - 17)}{KEY}{'x' * 99}\n" for at in (500, 2000)))
    agentemu.script({"default": {"steps": [{"tool": {"name": tool, "input": {"pattern": "found"}}}]}})
    tools = ["--tools", tool] if cli != "opencode" else []
    subprocess.run([*without("MY_KEY"), cli, *ONE_SHOT[cli], *tools], input=b"go", capture_output=True)
    assert "notes" in agentemu.tools[0].output
    assert leaks(written_by(agentemu), KEY) == []


def test_a_running_emulator_learns_of_a_new_secret(agentemu, agentemu_cli, monkeypatch):
    with Conversation(agentemu_cli) as conversation:
        conversation.open().turn("first")
        monkeypatch.setenv("LATE_TOKEN", KEY)
        conversation.turn(f"use {KEY}")
        assert leaks(written_by(agentemu), KEY) == []  # with the database's log, which is folded in at the exit
    assert agentemu.prompts == ["first", f"use {KEY}"]


@pytest.mark.parametrize("value", ["myproject", "my-project-2024"])
def test_a_session_is_continued_in_a_folder_that_a_variable_names(agentemu, agentemu_cli, monkeypatch, value):
    monkeypatch.setenv("DEPLOY_KEY", value)
    os.mkdir(value)
    assert one_shot(agentemu_cli, f"build {value}", cwd=value).returncode == 0
    assert continued(agentemu_cli, "again", cwd=value).returncode == 0
    [session] = agentemu.sessions
    assert session.prompts == [f"build {value}", "again"]
    assert json.dumps(session.cwd) in agentemu_command("log", "--json").stdout


def test_a_session_of_the_acp_agent_is_stored_masked_and_loaded_whole(agentemu, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    one_shot("acp-agent", f"use {KEY}")
    with Conversation("acp-agent") as conversation:
        conversation.open().call(
            "session/load", {"sessionId": agentemu.sessions[0].id, "cwd": os.getcwd(), "mcpServers": []}
        )
        replayed = conversation.until(lambda frame: "result" in frame)
    assert f"use {KEY}" in json.dumps(replayed)
    assert leaks(written_by(agentemu), KEY) == []


def test_what_is_no_secret_is_logged_as_it_is(agentemu, agentemu_cli, monkeypatch):
    variables = {
        "POSTGRES_PASSWORD": "postgres",
        "DATABASE_URL": "postgres://postgres:postgres@db/app",
        "KEYBOARD_LAYOUT": "us-international",
        "SONAR_PROJECT_KEY": "org_project-7",
        "SSH_KEY_PATH": "keys/id_ed25519",
        "GOOGLE_APPLICATION_CREDENTIALS": "/etc/made-up.json",
        "TOKENIZERS_PARALLELISM": "disabled-0",
        "OTHER_PASSWORD": "postgres123",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    prompt = "us-international org_project-7 keys/id_ed25519 /etc/made-up.json disabled-0 set up postgres"
    one_shot(agentemu_cli, prompt)
    one_shot(agentemu_cli, f"POSTGRES_PASSWORD=postgres {variables['DATABASE_URL']}")
    logged = [event["prompt"] for event in frames(agentemu_command("log", "--json").stdout.encode()) if "turn" in event]
    assert logged == [prompt, "POSTGRES_PASSWORD=[POSTGRES_PASSWORD] postgres://postgres:[DATABASE_URL]@db/app"]


def test_a_placeholder_key_leaves_a_long_text_that_resembles_it_whole(agentemu, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-" + "x" * 20)
    agentemu.script({"default": {"steps": [{"say": {"repeat": "x", "times": 2_000_000}}]}})
    assert said(frames(one_shot("pi").stdout)) == [agentemu.wait_for("say")["text"]] == ["x" * 2_000_000]


def test_a_mask_is_undone_only_with_the_value_that_it_stands_for(agentemu, monkeypatch):
    prompts = []
    for value in (KEY, KEY[::-1]):
        monkeypatch.setenv("MY_KEY", value)
        prompts.append(f"[MY_KEY] is {value}")
        one_shot("pi", prompts[-1])
    assert agentemu.prompts == prompts


def test_a_resumed_session_has_the_true_text(agentemu, monkeypatch):
    secret = SECRETS["QUOTE_TOKEN"]
    monkeypatch.setenv("QUOTE_TOKEN", secret)
    subprocess.run(["claude", "-p", f"use {secret}", "--name", secret], input=b"", capture_output=True)
    for cli in ("codex", "pi", "opencode"):
        one_shot(cli, f"use {secret}")
    _, codex, pi, opencode = (session.id for session in agentemu.sessions)
    with Conversation("codex") as conversation:
        conversation.open().request("thread/name/set", {"threadId": codex, "name": secret})
    with Conversation("codex") as conversation:
        thread = conversation.open().request("thread/resume", {"threadId": codex})["thread"]
    assert (thread["preview"], thread["name"]) == (f"use {secret}", secret)
    asked = subprocess.run(
        ["pi", "--mode", "rpc", "--session", pi], input=b'{"type":"get_messages"}\n', capture_output=True
    )
    assert json.dumps(f"use {secret}").encode() in asked.stdout
    exported = json.loads(subprocess.run(["opencode", "export", opencode], capture_output=True).stdout)
    assert exported["info"]["title"] == exported["messages"][0]["parts"][0]["text"] == f"use {secret}"
    assert secrets.MASKS not in json.dumps([thread, exported]) + asked.stdout.decode()
    assert subprocess.run(["claude", "-p", "again", "--resume", secret], input=b"", capture_output=True).returncode == 0
    assert agentemu.sessions[0].prompts == [f"use {secret}", "again"]


@pytest.mark.parametrize("driver", ["run", "env"])
def test_a_command_masks_what_its_client_withholds(tmp_path, driver):
    script = tmp_path / "script.yaml"
    script.write_text(f"turns: [{{when: {{prompt: never {KEY}}}, reply: {KEY}}}]")
    state, env = tmp_path / "state", {"MY_KEY": KEY, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    client = [*without("MY_KEY"), "claude", "-p", f"use {KEY}"]
    if driver == "run":
        printed = agentemu_command("run", "-s", script, "--state", state, "--", *client, env=env).stderr
    else:
        printed = agentemu_command("env", "-s", script, "--state", state, env=env).stdout
        subprocess.run(["sh", "-c", f'{printed}\n"$@"', "sh", *client], stdin=subprocess.DEVNULL, capture_output=True)
    outputs = ["--junit", tmp_path / "out/junit.xml", "--snapshot", tmp_path / "out/snapshot", "--update"]
    for reader in (env, {}):
        printed += agentemu_command("verify", "--json", "--state", state, *outputs, env=reader).stdout
        printed += agentemu_command("log", "--state", state, env=reader).stdout
        assert "use [MY_KEY]" in printed
        assert leaks(stored(state, tmp_path / "out", tmp_path / "cache") | {"printed": printed}, KEY) == []


def test_a_failing_test_prints_no_secret(tmp_path):
    (tmp_path / "test_it.py").write_text(
        "import os, subprocess\n"
        "def test_it(agentemu):\n"
        "    subprocess.run(['claude', '-p', 'use this very long key ' + os.environ['MY_KEY']], input=b'')\n"
        "    print(agentemu.prompts)\n"
        "    assert agentemu.prompts == ['other']\n"
    )
    command = [sys.executable, "-m", "pytest", "-l", "--junitxml=out.xml", "test_it.py"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"MY_KEY": KEY}, capture_output=True, text=True)
    assert "1 failed" in done.stdout
    assert "long key [MY_KEY]" in done.stdout
    assert leaks({"printed": done.stdout, "junit": (tmp_path / "out.xml").read_text()}, KEY) == []


@pytest.mark.parametrize("verified_with", ["the variables", "none"])
def test_a_snapshot_of_the_first_release_still_matches(tmp_path, verified_with):
    env = {"POSTGRES_PASSWORD": "postgres", "SLASH_KEY": SECRETS["SLASH_KEY"], "MY_KEY": KEY}
    state, snapshot = tmp_path / "state", tmp_path / "snapshot"
    agentemu_command("run", "--state", state, "--", "pi", "-p", f"use postgres {KEY} {env['SLASH_KEY']}", env=env)
    agentemu_command("verify", "--state", state, "--snapshot", snapshot, "--update")
    now = snapshot.read_text()
    assert "use postgres [MY_KEY] [SLASH_KEY]" in now

    def matches(line):
        snapshot.write_text(now.replace("use postgres [MY_KEY] [SLASH_KEY]", line))
        reader = env if verified_with == "the variables" else {}
        return agentemu_command("verify", "--state", state, "--snapshot", snapshot, env=reader).returncode == 0

    assert matches(f"use [POSTGRES_PASSWORD] [MY_KEY] {env['SLASH_KEY']}")
    assert not matches("use [POSTGRES_PASSWORD] [MY_KEY] /Vb7q+Hn2/Xw90LkPa4Zf")
    assert not matches("use [OTHER_PASSWORD] [MY_KEY] [SLASH_KEY]")


def test_a_snapshot_whose_masks_put_its_sessions_in_another_order_still_matches(tmp_path):
    state, snapshot = tmp_path / "state", tmp_path / "snapshot"
    client = ["sh", "-c", "pi -p 'use postgres'; pi -p 'use mysql'"]
    agentemu_command("run", "--state", state, "--", *client, env={"POSTGRES_PASSWORD": "postgres"})
    agentemu_command("verify", "--state", state, "--snapshot", snapshot, "--update")
    snapshot.write_text(snapshot.read_text().replace("mysql", "[POSTGRES_PASSWORD]").replace("postgres", "mysql"))
    assert agentemu_command("verify", "--state", state, "--snapshot", snapshot).returncode == 0


def test_a_test_sees_the_true_text_of_a_secret_that_only_the_emulator_has(agentemu, agentemu_cli, tmp_path):
    (tmp_path / ".env").write_text("export POSTGRES_PASSWORD=made-up-pass1")
    command = f". ./.env; echo 'set up made-up-pass1' | {agentemu_cli} {' '.join(ONE_SHOT[agentemu_cli])}"
    subprocess.run(command, shell=True, cwd=tmp_path, check=True, capture_output=True)
    assert [prompt.strip() for prompt in agentemu.prompts] == ["set up made-up-pass1"]
    assert "made-up-pass1" not in (agentemu.state / "live/journal.jsonl").read_text()
