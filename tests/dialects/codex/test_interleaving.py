"""Requests that meet a turn or a command while it runs."""

from pathlib import Path

from tests.dialects.codex.driving import Server, sent

GO = [{"type": "text", "text": "go"}]


def test_a_client_that_polls_never_sees_a_turn_as_interrupted(agentemu):
    agentemu.script({"default": {"steps": [{"sleep": 0.01}, {"say": "ok"}]}})
    seen = set()
    with Server().start() as server:
        server.turn("go")
        for _ in range(30):
            id, last = server.about_thread("turn/start", input=GO)["result"]["turn"]["id"], None
            while last != (id, "completed"):
                turn = server.about_thread("thread/turns/list", limit=1)["result"]["data"][0]
                last = turn["id"], turn["status"]
                seen.add(turn["status"])
    assert seen <= {"inProgress", "completed"}


def test_a_subagents_running_turn_is_in_progress(agentemu):
    child = {"name": "a", "task": "t", "steps": [{"say": "Begun."}, {"sleep": 600}]}
    agentemu.script({"turns": [{"steps": [{"subagent": child}]}]})
    with Server().start() as server:
        server.prompt("go")
        id = server.until(lambda frame: "Begun." in str(frame))[-1]["params"]["threadId"]
        (turn,) = server.request("thread/turns/list", {"threadId": id})["data"]
    assert turn["status"] == "inProgress"


def test_a_subagents_thread_can_be_resumed_after_unsubscribing(agentemu):
    agentemu.script({"turns": [{"steps": [{"subagent": {"name": "a", "task": "t", "steps": []}}]}]})
    with Server().start() as server:
        child = {"threadId": server.turn("go")[-1]["params"]["threadId"]}
        server.rest()
        assert server.request("thread/unsubscribe", child) == {"status": "unsubscribed"}
        assert server.request("thread/resume", child)["thread"]["id"] == child["threadId"]


def test_a_command_that_is_interrupted_at_once_goes_on_in_the_background(agentemu):
    agentemu.script({"turns": [{"steps": [{"shell": "until [ -e go ]; do sleep 0.05; done"}]}]})
    with Server({"experimentalApi": True}).start() as server:
        server.prompt("go")
        server.until(lambda frame: "commandExecution" in str(frame))
        server.about_thread("turn/interrupt", turnId="")
        server.rest()
        assert len(server.about_thread("thread/backgroundTerminals/list")["result"]["data"]) == 1
        Path("go").touch()
        ended = server.until(lambda frame: frame.get("method") == "item/completed")[-1]["params"]["item"]
    assert (ended["type"], ended["exitCode"]) == ("commandExecution", 0)


def test_an_interrupt_resolves_every_request_that_waits(agentemu):
    calls = [{"shell": f"touch {name}", "expect": "refused"} for name in "ab"]
    agentemu.script({"turns": [{"steps": [{"parallel": calls}]}, {"reply": "ok"}]})
    with Server().start(approvalPolicy="untrusted") as server:
        server.prompt("go")
        asked = [server.asked()["id"], server.asked()["id"]]
        server.about_thread("turn/interrupt", turnId="")
        frames = server.rest() + server.turn("again")
    assert [one["requestId"] for one in sent(frames, "serverRequest/resolved")] == asked
