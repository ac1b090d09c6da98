"""The script language, as it plays on each CLI."""

import json
import os
import re
import subprocess

import pytest

from emulators import emulate
from tests.wire import ONE_SHOT, STEERABLE, Conversation, frames, one_shot, said


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def agentemu_cli(agentemu_every_cli):
    return agentemu_every_cli


def reply(cli, prompt="hello"):
    return said(frames(one_shot(cli, prompt).stdout))


def test_entries_are_taken_in_order_across_processes(agentemu, agentemu_cli):
    turns = [{"when": {"prompt": "never"}, "reply": "no", "optional": True}, {"reply": "a", "times": 2}, {"reply": "b"}]
    agentemu.script({"turns": turns, "default": {"reply": "rest"}})
    assert [reply(agentemu_cli) for _ in range(4)] == [["a"], ["a"], ["b"], ["rest"]]
    assert [event["entry"] for event in agentemu.events if event["event"] == "prompt"] == [1, 1, 2, "default"]


def test_with_no_script_a_turn_answers_ok_or_the_smallest_fit(agentemu, agentemu_cli):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    assert reply(agentemu_cli) == ["ok"]
    assert reply(agentemu_cli, f"Answer as\n{json.dumps(schema)}") == ['{"n":0}']


def test_branches_replace_the_remaining_steps(agentemu, agentemu_cli):
    failing = {"shell": "echo oops; exit 3", "if_failed": [{"say": {"template": "saw {output}"}}]}
    agentemu.script({"turns": [{"steps": [{"shell": "true", "if_failed": [{"say": "no"}]}, failing, {"say": "no"}]}]})
    (text,) = reply(agentemu_cli)
    assert text.startswith("saw ") and "oops" in text


def test_a_given_output_runs_nothing(agentemu, agentemu_cli):
    steps = [
        {"write": {"path": "made", "content": "x"}, "output": "written"},
        {"shell": "touch made", "output": "denied", "failed": True, "if_failed": [{"say": "it failed"}]},
    ]
    agentemu.script({"turns": [{"steps": steps}]})
    assert reply(agentemu_cli) == ["it failed"]
    assert os.listdir() == []


def test_a_prompt_in_a_command_stays_one_word(agentemu, agentemu_cli):
    text = "a'; touch hacked; '$(touch hacked) \"b"
    steps = [{"shell": {"template": "printf %s {word} > out"}}, {"say": "done"}]
    agentemu.script({"turns": [{"when": {"regex": "print (?P<word>.*)"}, "steps": steps}]})
    one_shot(agentemu_cli, f"print {text}")
    assert os.listdir() == ["out"]
    with open("out") as file:
        assert file.read() == text


def test_an_edit_takes_effect_at_the_next_prompt_and_keeps_the_counts(agentemu, agentemu_cli, tmp_path):
    script = tmp_path / "script.yaml"
    script.write_text("turns: [{reply: a}, {reply: b}]")
    agentemu.script(script)
    with Conversation(agentemu_cli) as talk:
        assert said(talk.open().turn("one")) == ["a"]
        script.write_text("turns: [{reply: new}, {reply: a}, {reply: b}]")
        assert [said(talk.turn(prompt)) for prompt in ("two", "three")] == [["new"], ["b"]]


def test_turn_counts_the_conversation(agentemu, agentemu_cli):
    agentemu.script({"turns": [{"when": {"turn": 2}, "reply": "second"}], "default": {"reply": "other"}})
    with Conversation(agentemu_cli) as talk:
        talk.open()
        assert [said(talk.turn("hi")) for _ in range(3)] == [["other"], ["second"], ["other"]]


def test_wait_file_is_silent_until_the_file_exists(agentemu, agentemu_cli):
    agentemu.script({"turns": [{"steps": [{"wait": {"file": "go"}}, {"shell": "cat go"}, {"say": "through"}]}]})
    with Conversation(agentemu_cli) as talk:
        talk.open().prompt("hi")
        agentemu.wait_for("prompt")
        subprocess.run("echo now > soon; mv soon go", shell=True, check=True)
        assert said(talk.until(talk.ends_turn)) == ["through"]
    assert "now" in agentemu.tools[0].output


def test_wait_steer_is_passed_over_where_nobody_can_steer(agentemu, agentemu_cli):
    agentemu.script({"turns": [{"steps": [{"wait": "steer"}, {"say": "went on"}]}]})
    assert reply(agentemu_cli) == ["went on"]
    assert [event["step"] for event in agentemu.events if event.get("unsupported")] == ["wait"]


def steer(talk, text):
    if talk.cli == "pi":
        talk.send({"type": "steer", "message": text})
    else:
        talk.prompt(text)


def listens(request):
    told = yield {"wait": "steer"}
    yield {"say": f"did {told.steering}"}


@pytest.mark.parametrize(
    "turns",
    [[{"steps": [{"wait": "steer"}, {"say": "dropped"}]}, {"reply": "did tabs"}], [{"call": listens}]],
    ids=["steps", "function"],
)
@pytest.mark.parametrize("agentemu_cli", STEERABLE)
def test_steering_ends_a_wait_and_drops_the_rest(agentemu, agentemu_cli, turns):
    agentemu.script({"turns": turns})
    with Conversation(agentemu_cli) as talk:
        talk.open().prompt("go")
        agentemu.wait_for("prompt")
        steer(talk, "tabs")
        assert said(talk.until(lambda frame: said([frame]))) == ["did tabs"]
    assert agentemu.sessions[0].steered == ["tabs"]


def test_pace_streams_the_text_in_pieces(agentemu):
    agentemu.script({"pace": 200, "turns": [{"reply": "0123456789" * 3}]})
    events = [frame.get("assistantMessageEvent", {}) for frame in frames(one_shot("pi").stdout)]
    assert [event["delta"] for event in events if event.get("type") == "text_delta"] == ["0123456789"] * 3


def test_a_seed_repeats_ids_and_times_but_not_within_a_run(agentemu_cli):
    runs = []
    for _ in range(2):
        with emulate({"seed": 7, "default": {"steps": [{"shell": "echo hi"}, {"say": "done"}]}}) as agentemu:
            outputs = [one_shot(agentemu_cli).stdout.decode() for _ in range(2)]
            assert len({session.id for session in agentemu.sessions}) == 2
            for place in (str(agentemu.state), agentemu.env["TMPDIR"]):
                outputs = [output.replace(place, "") for output in outputs]
        runs.append(outputs)
    assert runs[0] == runs[1]


@pytest.mark.parametrize("prompt", ["add a billing page", "fix the 429", "raise the timeout", "the rate limit"])
def test_a_miss_quotes_nothing_that_looks_like_a_passing_error(agentemu, agentemu_cli, prompt):
    agentemu.script({"turns": []})
    agentemu.expect("miss")
    quoted = set(re.findall(r'matches the prompt \\*"(.*?)\\*"', one_shot(agentemu_cli, prompt).stdout.decode()))
    (start,) = quoted
    assert start.endswith("...") and prompt.startswith(start[:-3])
    assert not re.search("billing|429|timeout|rate", start)


def test_a_broken_script_is_its_own_error(agentemu, agentemu_cli, tmp_path):
    (tmp_path / "bad.yaml").write_text("turns:\n  - steps:\n      - sya: hello\n")
    agentemu.expect("error")
    done = one_shot(agentemu_cli, env=os.environ | {"AGENTEMU_SCRIPT": str(tmp_path / "bad.yaml")})
    assert done.returncode == 1
    for stream in (done.stdout, done.stderr):
        assert re.search(rb"bad\.yaml:3: .*sya.*say", stream)


def test_a_cli_that_is_not_installed_exits_127(agentemu, agentemu_cli):
    agentemu.script({"clis": {agentemu_cli: {"installed": False}}})
    done = subprocess.run([agentemu_cli, "--version"], capture_output=True)
    assert (done.returncode, done.stdout) == (127, b"")


def test_the_version_is_the_scripts(agentemu, agentemu_cli):
    agentemu.script({"clis": {agentemu_cli: {"version": "9.8.7"}}})
    assert b"9.8.7" in subprocess.check_output([agentemu_cli, "--version"])


@pytest.mark.parametrize("agentemu_cli", ONE_SHOT)
def test_a_logged_out_cli_takes_no_entry(agentemu, agentemu_cli):
    agentemu.script({"clis": {agentemu_cli: {"logged_in": False}}, "turns": [{"reply": "no", "optional": True}]})
    assert one_shot(agentemu_cli).returncode == 1
    assert agentemu.prompts == []


def test_no_secret_of_the_environment_is_stored(agentemu, agentemu_cli):
    secret = "s3cr3t-value-9f2c"
    agentemu.script({"turns": [{"steps": [{"shell": "echo $MY_API_KEY"}, {"say": {"template": "{output}"}}]}]})
    done = one_shot(agentemu_cli, f"use {secret}", env=os.environ | {"MY_API_KEY": secret})
    assert secret in said(frames(done.stdout))[0]
    assert agentemu.prompts == [f"use {secret}"]
    for folder, _, names in os.walk(agentemu.state, followlinks=True):
        for path in filter(os.path.isfile, (os.path.join(folder, name) for name in names)):
            with open(path, "rb") as file:
                assert secret.encode() not in file.read(), path


def test_with_no_home_named_the_users_own_is_left_alone(agentemu, agentemu_cli, tmp_path):
    (tmp_path / "home").mkdir()
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "home"), "AGENTEMU_STATE": str(tmp_path / "state")}
    one_shot(agentemu_cli, env=env).check_returncode()
    assert list((tmp_path / "home").iterdir()) == []
    assert any(path.is_file() for path in (tmp_path / "state/homes" / agentemu_cli).rglob("*"))


@pytest.mark.parametrize("words", [[""], ["", ""], [" ", " "], ["", "run"]])
def test_empty_words_do_not_crash_a_command_line(agentemu, agentemu_cli, words):
    agentemu.allow("error")  # some of these ask for a terminal interface, which is not emulated
    done = subprocess.run([agentemu_cli, *words], stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode in (0, 1, 2)
    assert not any("traceback" in event for event in agentemu.events)
