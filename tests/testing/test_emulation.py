"""`emulate`, and what it and the fixture report of a run."""

import asyncio
import os
import shutil
import subprocess
import sys

import pytest

import emulators
from emulators.errors import ScriptError
from emulators.testing import VerificationError
from tests import wire


def said(prompt="hello"):
    return wire.said(wire.frames(wire.one_shot("pi", prompt).stdout))


def test_the_environment_is_set_for_the_block_and_the_run_can_be_read_after_it():
    before = dict(os.environ)
    with emulators.emulate({"turns": [{"reply": "done"}]}) as agentemu:
        assert os.environ == agentemu.env
        assert shutil.which("claude") == agentemu.path("claude")
        assert said() == ["done"]
    assert os.environ == before
    assert (agentemu.prompts, agentemu.problems) == (["hello"], [])


def test_tempfile_still_works_afterwards():
    code = "import emulators, tempfile as t\nwith emulators.emulate(): t.gettempdir()\nt.NamedTemporaryFile().close()"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_leaving_the_block_verifies_unless_it_raised():
    script = {"turns": [{"reply": "never asked for"}]}
    with pytest.raises(VerificationError, match=r"turns\[0\] was never used"), emulators.emulate(script):
        pass
    with pytest.raises(KeyError), emulators.emulate(script):
        raise KeyError


def test_a_named_state_keeps_its_counts(tmp_path):
    for answer in ("one", "two"):
        with emulators.emulate({"turns": [{"reply": "one"}, {"reply": "two"}]}, state=tmp_path) as agentemu:
            agentemu.allow("unused")
            assert said() == [answer]
            assert agentemu.prompts == ["hello"]


def test_what_is_left_running_is_ended_with_a_warning():
    with pytest.warns(UserWarning, match="left running: pi --mode rpc"), emulators.emulate():
        pi = wire.Conversation("pi")
        pi.turn("hello")
    with pi:
        assert pi.process.poll() is not None


def test_an_expected_miss(agentemu):
    agentemu.script({"turns": []})
    agentemu.expect("miss")
    said("anything")
    assert agentemu.problems[0].details["prompt"] == "anything"
    with pytest.raises(ValueError, match="not a kind of problem"):
        agentemu.allow("misses")


def test_a_wrong_script_raises_at_once(agentemu):
    with pytest.raises(ScriptError, match=r"turns\[0\]: unknown key `repyl`; did you mean `reply`\?"):
        agentemu.script({"turns": [{"repyl": "a"}]})


def test_a_new_script_takes_over_in_a_running_process(agentemu):
    agentemu.script({"turns": [{"reply": "one"}]})
    with wire.Conversation("pi") as pi:
        first = pi.turn("a")
        agentemu.script({"turns": [{"reply": "one"}, {"reply": "two"}]})
        assert wire.said(first + pi.turn("b")) == ["one", "two"]


def test_a_mappings_files_are_beside_the_test(agentemu, tmp_path):
    (tmp_path / "text").write_text("from a file")
    (tmp_path / "replies.py").write_text("reply = lambda request: 'from a function'")
    agentemu.folder = tmp_path
    agentemu.script({"turns": [{"steps": [{"say": {"file": "text"}}]}, {"call": "replies.py:reply"}]})
    assert said() + said() == ["from a file", "from a function"]


def test_sessions_tools_live_and_peak(agentemu, agentemu_cli, tmp_path):
    agentemu.script({"default": {"steps": [{"shell": "make", "output": "made"}, {"say": "done"}]}})
    with wire.Conversation(agentemu_cli, cwd=tmp_path) as one, wire.Conversation(agentemu_cli, cwd=tmp_path) as two:
        one.open().turn("a")
        two.open().turn("b")
        one.turn("c")
        assert (agentemu.live, agentemu.peak) == (2, 2)
        one.process.kill()  # which leaves no event
        agentemu.wait_for(lambda: agentemu.live == 1)
        assert [(s.prompts, s.closed, len(s.tools)) for s in agentemu.sessions] == [
            (["a", "c"], True, 2),
            (["b"], False, 1),
        ]
    assert (agentemu.live, agentemu.peak) == (0, 2)
    assert tmp_path.samefile(agentemu.sessions[0].cwd)
    assert [(call.step, call.allowed, "made" in call.output) for call in agentemu.tools] == [("shell", True, True)] * 3


def test_waiting_gives_the_event_or_the_transcript(agentemu):
    with wire.Conversation("pi") as pi:
        pi.prompt("write the parser")
        assert agentemu.wait_for(prompt="the parser")["turn"] == 1
    with pytest.raises(TimeoutError, match=r"(?s)a 'tool' event with \{'name': 'bash'\}.*write the parser"):
        agentemu.wait_for("tool", name="bash", timeout=0.1)
    with pytest.raises(ValueError, match="is not an event"):
        agentemu.wait_for("the parser")


@pytest.mark.asyncio
async def test_from_an_async_test(agentemu):
    go = asyncio.Event()

    async def reply(request):
        await go.wait()
        return "done"

    agentemu.script({"turns": [{"call": reply}]})
    answer = asyncio.ensure_future(asyncio.to_thread(said))
    await agentemu.await_for("prompt")
    go.set()
    assert await answer == ["done"]
