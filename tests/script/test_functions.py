"""`call`: functions in a file beside the script, and live ones of a test's."""

import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from emulators.harness.harness import Harness
from emulators.script import replies
from tests import wire


class Review(BaseModel):
    good: bool


def said(cli="pi", prompt="hello", **options):
    return wire.said(wire.frames(wire.one_shot(cli, prompt, **options).stdout))


def plain(request):
    return f"{request.prompt} on {request.cli}"


async def waiting(request):
    await asyncio.sleep(0)
    return plain(request)


def stepping(request):
    ran = yield {"shell": f"echo {request.prompt}; exit 3"}
    assert ran.allowed and ran.failed
    return f"{ran.output.split()[0]} on {request.cli}"


async def waiting_and_stepping(request):
    ran = yield {"shell": "echo ran", "output": request.prompt}
    await asyncio.sleep(0)
    yield f"{ran.output.strip()} on {request.cli}"


@pytest.mark.parametrize("function", [plain, waiting, stepping, waiting_and_stepping])
def test_each_kind_of_function(agentemu, function):
    agentemu.script({"turns": [{"call": function}]})
    assert said() == ["hello on pi"]


def test_the_request_and_an_outcome_on_each_cli(agentemu, agentemu_cli, tmp_path):
    seen = []

    def reply(request):
        seen.append(request)
        ran = yield {"shell": "echo 41 | tr 1 2"}
        yield "right" if "42" in ran.output else ran.output

    agentemu.script({"turns": [{"call": reply}]})
    assert said(agentemu_cli, cwd=tmp_path, env=agentemu.env | {"PWD": str(tmp_path)}) == ["right"]
    [request], [session] = seen, agentemu.sessions
    assert (request.cli, request.turn, request.schema, request.session) == (agentemu_cli, 1, None, session.id)
    assert tmp_path.samefile(request.cwd)
    assert request.model


ASKS_ANSWER = {"type": "object", "properties": {"answer": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("value", "schema", "steps"),
    [
        ("text", None, [{"say": "text"}]),
        (3, None, [{"say": 3}]),
        ({"good": True}, None, [{"answer": {"good": True}}]),
        (Review(good=True), None, [{"answer": Review(good=True)}]),
        (["a", "b"], None, [{"answer": ["a", "b"]}]),
        ({"fail": "auth"}, ASKS_ANSWER, [{"fail": "auth"}]),
        ({"answer": 42}, ASKS_ANSWER, [{"answer": {"answer": 42}}]),
        ([{"shell": "ls", "output": ""}, "done"], None, [{"shell": "ls", "output": ""}, {"say": "done"}]),
        ([{"answer": 1}], {"items": ASKS_ANSWER}, [{"answer": [{"answer": 1}]}]),
        ({"steps": [{"say": "a"}]}, None, [{"say": "a"}]),
        ({"steps": ["mix", "bake"]}, None, [{"answer": {"steps": ["mix", "bake"]}}]),
        ({"plan": [{"text": "a"}]}, None, [{"answer": {"plan": [{"text": "a"}]}}]),
        ([{"skill": "a"}], None, [{"answer": [{"skill": "a"}]}]),
        ({"answer": 1, "background": "a"}, None, [{"answer": {"answer": 1, "background": "a"}}]),
        ([{"skill": "a"}, {"say": "b"}], None, [{"skill": "a"}, {"say": "b"}]),
        ({"shell": "a", "background": True}, None, [{"shell": "a", "background": True}]),
        ({"parallel": [{"read": "a"}]}, None, [{"parallel": [{"read": "a"}]}]),
        ({"reply": "a"}, None, [{"say": "a"}]),
    ],
)
def test_what_a_returned_value_means(value, schema, steps):
    assert replies.returned(value, replies.Request("", "pi", schema=schema)) == steps


def test_a_pydantic_model_is_an_answer(agentemu):
    agentemu.script({"turns": [{"call": lambda _: Review(good=True)}, {"call": lambda _: Review(good=False)}]})
    assert said() + said() == ['{"good":true}', '{"good":false}']


def raising(request):
    raise KeyError("no such thing")


async def exiting(request):
    sys.exit(4)


def asserting(request):
    yield "so far so good"
    pytest.fail("not this")


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (raising, 'in raising\n        raise KeyError("no such thing")'),
        (exiting, "SystemExit: 4"),
        (asserting, "Failed: not this"),
        (lambda _: None, "it returned None"),
        (lambda _: [{"say": "a"}, {"shel": "b"}], "steps[1]: unknown step `shel`; did you mean `shell`?"),
        (lambda _: object(), "a value of type object"),
    ],
)
def test_a_function_that_goes_wrong_fails_its_turn(agentemu, function, words):
    agentemu.script({"turns": [{"call": function}, {"call": plain}]})
    agentemu.expect("error")
    said()
    assert agentemu.wait_for("end")["outcome"] == "failed"
    assert words in agentemu.problems[0].message
    assert said() == ["hello on pi"]


def test_a_generator_is_sent_the_steering_text(agentemu):
    def reply(request):
        yield "listening"
        heard = yield {"wait": "steer"}
        yield f"heard {heard.steering}"

    agentemu.script({"turns": [{"call": reply}]})
    with wire.Conversation("pi") as pi:
        pi.prompt("go")
        agentemu.wait_for("say")
        pi.send({"type": "steer", "message": "left"})
        assert wire.said(pi.until(pi.ends_turn)) == ["listening", "heard left"]
    assert agentemu.sessions[0].steered == ["left"]


def test_a_generator_is_closed_when_its_emulator_dies(agentemu):
    closed = threading.Event()

    def reply(request):
        try:
            yield {"exit": "SIGKILL"}
        finally:
            closed.set()

    agentemu.script({"turns": [{"call": reply}]})
    said()
    assert closed.wait(60)


def test_calls_run_side_by_side(agentemu):
    together = threading.Barrier(3, timeout=60)
    agentemu.script({"default": {"call": lambda _: together.wait()}})
    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(said, ["pi"] * 3)) == [["0"], ["1"], ["2"]]


@pytest.mark.asyncio
async def test_an_async_function_runs_on_the_tests_loop_unless_that_is_blocked(agentemu, monkeypatch):
    async def where(_):
        return "here" if asyncio.get_running_loop() is loop else "elsewhere"

    loop = asyncio.get_running_loop()
    agentemu.script({"default": {"call": where}})
    monkeypatch.setattr("emulators.script.functions.BLOCKED_SECONDS", 60)
    assert await asyncio.to_thread(said) == ["here"]
    monkeypatch.setattr("emulators.script.functions.BLOCKED_SECONDS", 0.01)
    assert said() == ["elsewhere"]


@pytest.fixture
def beside(tmp_path):
    folder = tmp_path / "my scripts"
    folder.mkdir()
    (folder / "s.yaml").write_text("default: {call: replies.py:count}")
    (folder / "replies_word.py").write_text("WORD = 'call'")
    (folder / "replies.py").write_text(
        "from replies_word import WORD\n"
        "calls = []\n"
        "def count(request):\n"
        "    print('not for the wire')\n"
        "    calls.append(request)\n"
        "    return f'{WORD} {len(calls)}'\n"
    )
    return folder / "s.yaml"


def test_a_file_keeps_its_globals_until_it_is_edited(agentemu, beside):
    agentemu.script(beside)
    assert said() + said() == ["call 1", "call 2"]
    beside.with_name("replies.py").write_text("count = lambda request: 'edited'")
    assert said() == ["edited"]


def test_under_run(beside):
    command = [sys.executable, "-m", "emulators", "run", "-s", beside, "--", "sh", "-c", "pi -p a; pi -p b"]
    lines = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True).splitlines()
    assert [line for line in lines if line.startswith("call")] == ["call 1", "call 2"]


def test_with_nobody_serving_each_call_has_an_interpreter_of_its_own(beside):
    with Harness(beside) as harness:
        assert said(env=harness.env) + said(env=harness.env) == ["call 1", "call 1"]


@pytest.mark.parametrize("unmarked", ["", "env -u AGENTEMU_STAGE"])
def test_two_runs_on_one_state_each_keep_their_own_server(beside, tmp_path, unmarked):
    run = [sys.executable, "-m", "emulators", "run", "-s", beside, "--state", tmp_path / "state", "--", "sh", "-c"]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    turn = "pi -p a </dev/null"

    def reply(process):
        print(file=process.stdin, flush=True)
        return next(line.strip() for line in process.stdout if line.startswith("call"))

    with subprocess.Popen([*run, f"read _; {turn}; read _; {turn}; read _; {unmarked} {turn}"], **options) as first:
        assert reply(first) == "call 1"
        with subprocess.Popen([*run, f"read _; {turn}; read _; {turn}"], **options) as second:
            assert [reply(second), reply(first), reply(second)] == ["call 1", "call 2", "call 2"]
        assert reply(first) == "call 3"
