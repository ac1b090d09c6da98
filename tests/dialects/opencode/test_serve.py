"""`opencode serve`, in what the conform scenarios cannot show."""

import hashlib
import json
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.dialects.opencode.driving import opencode, saying, until


def said(answer):
    return [part["text"] for part in answer["parts"] if part["type"] == "text"]


def test_it_listens_on_loopback_whatever_a_projects_config_says(serve, work):
    (work / "opencode.json").write_text('{"server": {"hostname": "0.0.0.0"}}')
    sockets = psutil.Process(serve().process.pid).net_connections()
    assert [socket.laddr.ip for socket in sockets] == ["127.0.0.1"]


def test_a_port_in_use_is_refused(serve):
    done = opencode("serve", "--port", serve().url.rpartition(":")[2])
    assert (done.returncode, "cannot listen" in done.stderr) == (1, True)


@pytest.mark.parametrize("given", [None, "me:wrong", "opencode:sésame", "me:", "me:sésame!"])
def test_without_the_password_nothing_is_served(serve, agentemu, given):
    server = serve(OPENCODE_SERVER_PASSWORD="sésame", OPENCODE_SERVER_USERNAME="me")
    headers = {"authorization": f"Basic {b64encode(given.encode()).decode()}"} if given else {}
    lines = ["GET /event", "GET /global/event", "POST /session", "GET /nothing", "GET /session?auth_token=%FF"]
    assert {server.open(line, **headers).status for line in lines} == {401}
    assert agentemu.sessions == []
    assert server.open("POST /session", authorization=f"Basic {b64encode('me:sésame'.encode()).decode()}").status == 200


def test_only_local_and_named_origins_may_read_answers(serve):
    server = serve(flags=["--cors", "https://app.invalid"])
    origins = ["http://localhost:3000", "https://app.invalid", "https://app.opencode.ai", "tauri://localhost"]
    origins += ["https://other.invalid", "https://opencode.ai.invalid", "http://localhost"]
    allowed = [server.open("OPTIONS /session", origin=one).headers["access-control-allow-origin"] for one in origins]
    assert allowed == [*origins[:4], None, None, None]


@pytest.mark.parametrize(
    ("line", "body", "status"),
    [
        ("POST {}/message", b"{", 500),
        ("POST {}/message", b"\xff\xfe", 500),
        ("POST {}/message", b"", 400),
        ("POST {}/message", {"parts": [{"type": ["text"]}]}, 400),
        ("POST {}/message", {"parts": [], "format": {"type": "json_schema"}}, 400),
        ("POST {}/command", {"command": "init"}, 400),
        ("PATCH {}", {"permission": [{}]}, 400),
        ("GET {}/message?limit=-1", None, 400),
        ("GET /session?directory=a%00b", None, 500),
        ("GET /nothing", None, 200),
        ("GET /session?limit=1.5", None, 500),
        ("GET /vcs/diff?mode=git&context=1e999", None, 400),
        ("POST {}/revert", {"messageID": "1"}, 400),
    ],
)
def test_a_bad_request_is_a_violation_and_the_server_lives_on(serve, agentemu, line, body, status):
    agentemu.expect("violation")
    server = serve()
    assert server.open(line.format(server.session()), body).status == status
    assert server.call("GET /global/health")["healthy"]


def test_a_page_of_messages_has_the_cursor_of_the_one_before(serve):
    server = serve()
    path = f"{server.session()}/message"
    for word in ("one", "two", "three"):
        server.call(f"POST {path}", saying(word, noReply=True))
    cursor = server.open(f"GET {path}?limit=2").getheader("x-next-cursor")
    earlier = server.open(f"GET {path}?limit=2&before={cursor}")
    assert [message["parts"][0]["text"] for message in json.load(earlier)] == ["one"]
    assert earlier.getheader("x-next-cursor") is None


def test_a_body_may_come_in_chunks(serve):
    assert json.load(serve().open("POST /session", iter([b'{"title"', b': "In two"}'])))["title"] == "In two"


def test_both_prompts_of_a_steered_turn_get_its_last_message(serve, agentemu):
    server = serve({"steps": [{"say": "first"}, {"wait": "steer"}]}, {"when": {"prompt": "instead"}, "reply": "second"})
    session = server.session()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(server.call, f"POST {session}/message", saying("start"))
        agentemu.wait_for("say")
        second = server.call(f"POST {session}/message", saying("instead"))
    assert said(first.result()) == said(second) == ["second"]
    assert agentemu.sessions[0].steered == ["instead"]


def test_a_prompt_sent_at_the_first_idle_of_a_failure_gets_its_own_turn(serve):
    server = serve({"steps": [{"fail": "auth"}]}, {"reply": "again"})
    session, stream = server.session(), server.listen()
    server.call(f"POST {session}/prompt_async", saying("one"))
    until(stream, "session.idle")
    assert said(server.call(f"POST {session}/message", saying("two"))) == ["again"]


def test_an_answer_to_a_question_picks_the_branch(serve):
    ask = {"ask": {"question": "Which?", "options": ["a", "b"]}, "if_answer": {"b": [{"say": "B it is"}]}}
    server = serve({"when": {"system": "Be brief"}, "steps": [ask, {"say": "other"}]})
    session, stream = server.session(), server.listen()
    server.call(f"POST {session}/prompt_async", saying("go", system="Be brief."))
    server.call(f"POST /question/{until(stream, 'question.asked')[-1]['properties']['id']}/reply", {"answers": [["b"]]})
    until(stream, "session.idle")
    assert said(server.call(f"GET {session}/message")[-1]) == ["B it is"]


def test_sessions_play_at_once_and_deleting_one_ends_its_turn(serve, agentemu):
    server = serve({"when": {"prompt": "slow"}, "steps": [{"sleep": 600}]}, {"reply": "quick"})
    slow, quick = server.session(), server.session()
    server.call(f"POST {slow}/prompt_async", saying("slow"))
    agentemu.wait_for("prompt")
    assert said(server.call(f"POST {quick}/message", saying("go"))) == ["quick"]
    assert server.call(f"DELETE {slow}") is True
    assert (server.call("GET /session/status"), len(server.call("GET /session")), agentemu.live) == ({}, 1, 1)


def test_aborting_a_turn_ends_its_subagent(serve, agentemu):
    server = serve({"steps": [{"subagent": {"name": "general", "task": "t", "steps": [{"say": "a"}, {"sleep": 600}]}}]})
    session = server.session()
    server.call(f"POST {session}/prompt_async", saying("go"))
    agentemu.wait_for("say")
    server.call(f"POST {session}/abort")
    assert server.call("GET /session/status") == {}
    assert server.call(f"GET {session}/message")[-1]["parts"][-1]["state"]["error"] == "Tool execution aborted"


def test_it_sees_the_turns_that_another_process_added(serve):
    server = serve(*({"when": {"turn": turn}, "reply": "a", "usage": {"input": 10}} for turn in (1, 2, 3)))
    session = server.session()
    server.call(f"POST {session}/message", saying("one"))
    assert opencode("run", "--continue", "two").returncode == 0
    server.call(f"POST {session}/message", saying("three"))
    assert server.call(f"GET {session}")["tokens"]["input"] == 30


def test_a_stream_has_only_its_own_directorys_events(serve, tmp_path):
    server = serve()
    here, everywhere = server.listen(), server.listen("/global/event")
    ids = [server.call(f"POST /session{query}")["id"] for query in (f"?directory={tmp_path}", "")]
    assert until(here, "session.created")[-1]["properties"]["sessionID"] == ids[1]
    assert [until(everywhere, "session.created")[-1]["properties"]["sessionID"] for _ in ids] == ids


def test_a_subscriber_that_comes_after_a_turns_answer_gets_none_of_its_events(serve):
    server = serve({"reply": "one"}, {"reply": "two"})
    session = server.session()
    server.call(f"POST {session}/message", saying("go"))
    server.call(f"POST {session}/prompt_async", saying("go"))
    while server.call("GET /session/status"):
        pass
    stream = server.listen()
    server.session()
    assert [event["type"] for event in until(stream, "session.created")] == ["session.created"]


def test_a_client_that_subscribes_anew_for_each_turn_is_waited_for(serve, agentemu):
    server = serve({"reply": "one"})
    session = server.session()
    server.listen()
    server.disconnect()
    with ThreadPoolExecutor() as pool:
        began = time.monotonic()
        pool.submit(server.call, f"POST {session}/message", saying("go"))
        agentemu.wait_for("end")
        time.sleep(0.1)  # the client shows no sign of coming
        stream = server.listen()
        too_late = time.monotonic() - began > 0.5
    server.session()
    assert "session.idle" in [event["type"] for event in until(stream, "session.created")] or too_late


def test_a_session_is_busy_as_soon_as_its_prompt_is_taken(serve, work):
    slow = {"type": "local", "command": ["sh", "-c", "until [ -e go ]; do sleep 0.05; done"]}
    (work / "opencode.json").write_text(json.dumps({"mcp": {"slow": slow}}))  # a turn first waits for this server
    server = serve({"reply": "ok"})
    session, stream = server.call("POST /session")["id"], server.listen()
    server.call(f"POST /session/{session}/prompt_async", saying("go"))
    assert server.call("GET /session/status") == {session: {"type": "busy"}}
    (work / "go").touch()
    until(stream, "session.idle")
    assert server.call("GET /session/status") == {}


def test_a_subscriber_that_never_reads_holds_up_no_turn(serve):
    server = serve({"steps": [{"say": {"repeat": "x", "times": 8_000_000}}], "usage": {"output": 1}})
    server.listen()
    assert len(said(server.call(f"POST {server.session()}/message", saying("go")))[0]) == 8_000_000


@pytest.mark.parametrize("path", ["/event", "/global/event"])
def test_faults_act_on_the_event_stream(serve, path):
    faults = [
        {"raw": {"text": 'data: {"type": "novelty"}\n'}},
        {"withhold": "message.part.delta"},
        {"wire": {"chunk": 64}},
    ]
    server = serve({"steps": [*faults, {"say": "né"}]})
    session, stream = server.session(), server.listen(path)
    server.call(f"POST {session}/prompt_async", saying("go"))
    until(stream, "novelty")
    assert len(stream.read1()) <= 64
    stream.readline()
    assert "message.part.delta" not in [event["type"] for event in until(stream, "session.idle")]


def test_what_was_said_before_an_exit_arrives(serve):
    server = serve({"reply": "last words", "after": [{"exit": 3}]})
    session, stream = server.session(), server.listen()
    assert said(server.call(f"POST {session}/message", saying("go"))) == ["last words"]
    until(stream, "session.idle")
    assert server.process.wait() == 3


@pytest.mark.parametrize("last", [{"exit": 3}, {"hang": 60}])
def test_a_busy_client_gets_its_answer_whatever_follows_the_turn(serve, last):
    server = serve({"reply": "last words", "after": [last]})
    session = server.session()
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(server.call, f"POST {session}/message", saying("go"))
        while not answer.done():  # the server holds an answer back while its parent is running
            hashlib.sha256(bytes(1 << 24))
    assert said(answer.result()) == ["last words"]
    server.process.kill()


def test_the_routes_that_describe_a_directory(serve, work):
    (work / "opencode.json").write_text('{"default_agent": "plan", "command": {"greet": {"template": "Hi $1"}}}')
    server = serve()
    paths = server.call("GET /path")
    assert paths.keys() == {"home", "state", "config", "worktree", "directory"}
    assert (paths["worktree"], paths["directory"]) == ("/", str(work))
    agents = [agent["name"] for agent in server.call("GET /agent")]
    assert agents == ["plan", "build", "compaction", "explore", "general", "summary", "title"]
    assert {"name": "greet", "template": "Hi $1", "source": "command", "hints": ["$1"]} in server.call("GET /command")
    assert [skill["name"] for skill in server.call("GET /skill")] == ["customize-opencode"]
    providers = server.call("GET /provider")
    assert providers["connected"] == [one["id"] for one in providers["all"]] == ["anthropic", "openai", "opencode"]


def test_an_optional_key_may_be_null_and_the_nulls_in_a_clients_own_data_stay(serve):
    session = serve().call("POST /session", {"title": None, "metadata": {"a": None}})
    assert (session["title"].startswith("New session"), session["metadata"]) == (True, {"a": None})


def test_a_summary_may_follow_a_rejected_call(serve):
    server = serve({"steps": [{"shell": "true"}]}, OPENCODE_PERMISSION='{"bash": "ask"}')
    session, stream = server.session(), server.listen()
    server.call(f"POST {session}/prompt_async", saying("go"))
    asked = until(stream, "permission.asked")[-1]["properties"]
    server.call(f"POST /permission/{asked['id']}/reply", {"reply": "reject"})
    assert server.call(f"POST {session}/summarize", {"providerID": "anthropic", "modelID": "claude-sonnet-4-5"}) is True
