"""The bytes and the exit status that each fault gives, on every CLI and in every mode."""

import contextlib
import http.client
import io
import json
import os
import select
import signal
import subprocess
import sys
import textwrap

import psutil
import pytest

from tests.wire import ACP, CLIS, FINAL, ONE_SHOT, TWO_WAY, Conversation, said

TEXT = {"claude": ["-p"], "codex": ["exec", "--skip-git-repo-check"], "pi": ["-p"], "opencode": ["run"]}
TWO_WAY_FINAL = {"claude": "result", "codex": "turn/completed", "pi": "agent_settled"}
TWO_WAY_FINAL |= dict.fromkeys(ACP, "session/prompt")
#: A piece of each CLI's frames for a refused login, and of its notice of a retry.
REFUSED = {"claude": b"authentication_failed", "codex": b"401", "pi": b"401", "opencode": b"APIError"}
REFUSED["acp-agent"] = b"-32000"
RETRYING = {"claude": b"api_retry", "codex": b"Reconnecting", "pi": b"auto_retry_start"}
#: These show a text only once its message has ended.
HOLD_TEXT = ("qwen",)
TEXT["qwen"], TWO_WAY_FINAL["qwen"], REFUSED["qwen"] = [], "result", b"[API Error: 401"
TEXT["copilot"], REFUSED["copilot"], RETRYING["copilot"] = ["-s"], b"HTTP 401", b"Retrying..."
TEXT["grok"], REFUSED["grok"] = [], b"Unauthorized (401)"
A = {"say": "a"}
LONG = 600


class Client:
    """Takes a turn, and keeps each read of the output. This one is for the one-shot JSON modes."""

    def __init__(self, cli):
        self.cli = cli
        self.reads = []
        self.final = FINAL.get(cli)
        self.ended = False
        self.process = None

    def start(self, **options):
        self._spawn(ONE_SHOT[self.cli], **options)
        return self

    def _spawn(self, arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "bufsize": 0}
        last = ["--", "hello"] if self.cli == "claude" else ["hello"]  # its list of tools takes all that follows
        last = ["-p", "hello"] if self.cli in ("copilot", "grok") else last
        arguments = [word for word in arguments if word not in ("--prompt-file", "/dev/stdin")]
        self.process = subprocess.Popen([self.cli, *arguments, *last], **pipes | options)

    def _read(self):
        return os.read(self.process.stdout.fileno(), 1 << 20)

    def read(self):
        chunk = self._read()
        self.reads += [chunk] if chunk else []
        self.ended = not chunk
        return chunk

    @property
    def data(self):
        return b"".join(self.reads)

    @property
    def lines(self):
        return self.data.split(b"\n")[:-1]

    @property
    def frames(self):
        found = []
        for line in self.lines:
            with contextlib.suppress(ValueError):
                found.append(json.loads(line))
        return found

    @property
    def said(self):
        return said(self.frames)

    @property
    def whole(self):
        """Whether the turn's last frame has come."""
        return any(self.ends_turn(frame) for frame in self.frames)

    def ends_turn(self, frame):
        return (
            frame.get("type") in (self.final, "error" if self.cli == "grok" else "turn.failed")
            and frame.get("part", {}).get("reason") != "tool-calls"
        )

    def read_until(self, condition):
        while not (self.data.endswith(b"\n") and condition()) and not self.ended:
            while (chunk := self.read()) and not chunk.endswith(b"\n"):
                pass
        return self

    def silent(self):
        return not select.select([self.process.stdout], [], [], 0)[0]

    def let_go(self):
        """Says that no more prompts will come."""

    def finish(self):
        """Reads the turn and all that follows it, and returns the exit status."""
        self.read_until(lambda: self.whole).let_go()
        while self.read():
            pass
        return self.process.wait()

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            for pipe in filter(None, (self.process.stdin, self.process.stdout, self.process.stderr)):
                pipe.close()


class Text(Client):
    def start(self, **options):
        self._spawn(TEXT[self.cli], **options)
        return self


class TwoWay(Client, Conversation):
    def start(self, **options):
        Conversation.__init__(self, self.cli, bufsize=0, **options)
        self.final = TWO_WAY_FINAL[self.cli]
        with contextlib.suppress(BrokenPipeError, EOFError):  # it may die at the start
            self.open().prompt("hello")
        return self

    def until(self, wanted):
        self.read_until(lambda: any(map(wanted, self.frames)))
        if self.ended:
            raise EOFError
        return list(filter(wanted, self.frames))

    ends_turn = Conversation.ends_turn

    def let_go(self):
        self.process.stdin.close()


class Served(Client):
    """`opencode serve`, whose event stream stands for its output."""

    def start(self, **options):
        self.final = "session.idle"
        command = ["opencode", "serve", "--hostname=127.0.0.1", "--port=0"]
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **options)
        self.printed = []
        self._events = None
        for line in self.process.stdout:
            self.printed.append(line)
            if b"listening on" in line:
                self._port = int(line.rpartition(b":")[2])
                self._events = self._request("GET", "/event")
                self.read_until(lambda: True)
                self.session = json.load(self._request("POST", "/session", {}))["id"]
                with contextlib.suppress(ConnectionError):
                    self.prompt("hello")
                break
        return self

    def _request(self, method, path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self._port)
        headers = {"Content-Type": "application/json", "Connection": "close"}
        connection.request(method, path, None if body is None else json.dumps(body), headers)
        return connection.getresponse()

    def prompt(self, text):
        self._request("POST", f"/session/{self.session}/prompt_async", {"parts": [{"type": "text", "text": text}]})

    def _read(self):
        with contextlib.suppress(http.client.IncompleteRead, ConnectionError):
            return self._events.read1(1 << 20) if self._events else b""
        return b""

    @property
    def lines(self):
        return [line.removeprefix(b"data: ") for line in super().lines if line]

    @property
    def said(self):
        parts = [frame["properties"]["part"] for frame in self.frames if frame["type"] == "message.part.updated"]
        return [part["text"] for part in parts if part["type"] == "text" and "end" in part.get("time", {})]

    def let_go(self):
        self.process.terminate()

    def finish(self):
        """A server has no end of its own: one that still runs after the turn counts as status 0."""
        self.read_until(lambda: self.whole)
        return self.process.wait() if self.ended else 0

    def close(self):
        super().close()
        if self._events:
            self._events.close()


def modes(*kinds):
    found = [(kind, cli) for kind in kinds for cli in {TwoWay: TWO_WAY, Served: ["opencode"]}.get(kind, CLIS)]
    return pytest.mark.parametrize(
        "client", found, ids=[f"{cli}-{kind.__name__}" for kind, cli in found], indirect=True
    )


streams = modes(Client, TwoWay, Served)
on_stdout = modes(Client, TwoWay)
every_mode = modes(Client, TwoWay, Text, Served)


@pytest.fixture
def client(request, agentemu, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PWD", str(tmp_path))  # which opencode believes
    kind, cli = request.param
    with contextlib.closing(kind(cli)) as made:
        yield made


@pytest.fixture
def play(agentemu, client):
    """Starts the client on a script of one entry."""

    def start(*steps, after=(), start=(), **options):
        entry = {"steps": [*steps] or [A], "optional": True} | ({"after": after} if after else {})
        agentemu.script(
            {"turns": [entry], "default": {"reply": "b"}} | ({"start": [{"steps": start}]} if start else {})
        )
        return client.start(**options)

    return start


def long_text(times):
    return {"say": {"repeat": "x", "times": times}}


def answered(client, text):
    """Whether the turn came through whole, with this text alone."""
    if isinstance(client, Text):
        return client.data == f"{text}\n".encode() + (b"\n" if client.cli == "copilot" else b"")
    return client.whole and client.said == [text]


def all_json(client):
    return len(client.frames) == len(client.lines) and client.data.endswith(b"\n")


def running(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


# How the bytes come


@every_mode
def test_a_line_can_outgrow_any_buffer(play):
    client = play(long_text(2_000_000))
    assert client.finish() == 0
    assert answered(client, "x" * 2_000_000)


@modes(Client, TwoWay, Text)
def test_chunk_bounds_every_read(play):
    client = play({"wire": {"chunk": 4096}}, long_text(20_000))
    assert client.finish() == 0
    assert answered(client, "x" * 20_000)
    assert max(len(read) for read in client.reads if b"xxx" in read) == 4096


@every_mode
def test_a_chunk_of_one_splits_characters(play):
    client = play({"wire": {"chunk": 1}}, {"say": "né ✓"})
    assert client.finish() == 0
    assert answered(client, "né ✓")
    assert b"\xc3" in client.reads and b"\x9c" in client.reads


def test_chunks_do_not_wait_for_a_client_that_reads_at_the_end(agentemu):
    agentemu.script({"turns": [{"steps": [{"wire": {"chunk": 2}}, {"say": "y" * 400}]}]})
    with contextlib.closing(Text("pi").start()) as client:
        assert client.process.wait(120) == 0
        assert client.read() == b"y" * 400 + b"\n"


@modes(Client)
def test_batch_writes_so_many_lines_at_a_time(play):
    ours, theirs = os.pipe2(os.O_DIRECT) if hasattr(os, "pipe2") else pytest.skip("needs pipes that keep writes apart")
    marks = [{"raw": {"text": f"line {number}"}} for number in range(7)]
    client = play(start=[{"wire": {"batch": 3}}, *marks], stdout=theirs)
    os.close(theirs)
    writes = list(iter(lambda: os.read(ours, 1 << 16), b""))
    os.close(ours)
    assert writes[:3] == [b"line 0\nline 1\nline 2\n", b"line 3\nline 4\nline 5\n", b"line 6\n"]
    client.reads = writes[3:]
    assert answered(client, "a") and client.process.wait() == 0
    assert len(client.reads) < len(client.lines)


@streams
def test_a_batch_that_is_not_full_comes_before_the_wait_for_input(play):
    client = play({"wire": {"batch": 1000}}, A)
    assert client.finish() == 0
    assert answered(client, "a") and all_json(client)


@streams
def test_only_claude_escapes_a_line_separator(play):
    client = play({"say": "a\u2028b"})
    assert client.finish() == 0
    assert answered(client, "a\u2028b")
    escaped = client.cli == "claude"
    assert (b"a\\u2028b" in client.data, "a\u2028b".encode() in client.data) == (escaped, not escaped)


# What comes besides


@modes(Client, TwoWay, Text)
def test_a_banner_comes_first(play):
    client = play(start=[{"raw": {"text": "Update available"}}])
    assert client.finish() == 0
    banner, _, rest = client.data.partition(b"\n")
    client.reads = [rest]
    assert banner == b"Update available" and answered(client, "a")


@modes(Served)
def test_a_servers_banner_comes_before_its_address(play):
    client = play(start=[{"raw": {"text": "Update available"}}])
    assert client.finish() == 0
    assert client.printed[0] == b"Update available\n"
    assert answered(client, "a") and all_json(client)


def test_start_is_not_played_for_the_version(agentemu, agentemu_every_cli):
    agentemu.script({"start": [{"steps": [{"exit": 7}], "optional": True}], "turns": []})
    assert subprocess.run([agentemu_every_cli, "--version"], capture_output=True).returncode == 0


@streams
def test_an_unknown_event_comes_in_its_place(play):
    client = play({"say": "before"}, {"raw": {"json": {"type": "novelty"}}}, A)
    assert client.finish() == 0
    assert client.whole and all_json(client)
    event = b'data: {"type":"novelty"}\n\n' if isinstance(client, Served) else b'{"type":"novelty"}\n'
    before, after = client.data.split(event)
    if client.cli in HOLD_TEXT:
        assert b'"init"' in before and b'"beforea"' in after
    else:
        assert b'"before"' in before and b'"a"' not in before and b'"a"' in after


@every_mode
def test_bytes_need_not_be_utf8(play):
    client = play({"raw": {"base64": "//4="}}, A)
    assert client.finish() == 0
    client.reads = client.data.split(b"\xff\xfe\n")
    assert len(client.reads) == 2 and answered(client, "a")


@every_mode
def test_a_flood_on_stderr_blocks_until_it_is_read(agentemu, play):
    client = play({"raw": {"text": {"repeat": "e", "times": 200_000}, "to": "stderr"}}, A, stderr=subprocess.PIPE)
    stderr = io.BufferedReader(io.FileIO(client.process.stderr.fileno(), closefd=False))
    flood = stderr.read(100_000)  # which leaves more than a pipe holds
    assert not [event for event in agentemu.events if event["event"] == "say"]
    assert b"e" * 200_000 + b"\n" in flood + stderr.readline()
    assert client.finish() == 0
    assert answered(client, "a")


@modes(Client, Text)
def test_a_second_result_can_follow_the_good_one(play):
    client = play(after=[{"raw": {"json": {"type": "result", "is_error": True}}}, {"exit": 1}])
    assert client.finish() == 1
    assert client.lines.pop() == b'{"type":"result","is_error":true}'
    client.reads = [client.data.removesuffix(b'{"type":"result","is_error":true}\n')]
    assert answered(client, "a")


@modes(TwoWay, Served)
def test_after_is_played_though_the_client_has_let_go(play):
    client = play(after=[{"sleep": 0.1}, {"raw": {"json": {"type": "result", "is_error": True}}}, {"exit": 1}])
    client.finish()
    assert client.read_until(lambda: False).process.wait() == 1
    assert answered(client, "a") and client.lines[-1] == b'{"type":"result","is_error":true}'


# What does not come


@modes(Client, Text)
def test_a_cut_leaves_a_line_with_no_end(play):
    client = play({"raw": {"text": "mark"}}, {"wire": {"cut": 65_536}}, long_text(90_000))
    assert client.finish() == 0
    rest = client.data.partition(b"mark\n")[2]
    assert len(rest) == 65_536 and rest.endswith(b"x")


@modes(TwoWay, Served)
def test_a_long_lived_process_is_mute_after_a_cut(agentemu, play):
    client = play({"raw": {"text": "mark"}}, {"wire": {"cut": 65_536}}, long_text(90_000))
    while len(client.data.partition(b"mark\n")[2]) < 65_536:
        assert client.read()
    agentemu.wait_for("end")
    assert client.process.poll() is None
    client.let_go()
    client.read_until(lambda: False)
    assert len(client.data.partition(b"mark\n")[2]) == 65_536 and client.data.endswith(b"x")
    assert client.process.wait() == 0 or isinstance(client, Served)


@streams
@pytest.mark.parametrize(("how", "status"), [(0, 0), (3, 3), ("SIGKILL", -9), ("SIGTERM", -15)])
def test_exit_leaves_the_text_without_a_final_event(agentemu, play, how, status):
    client = play(A, {"exit": how})
    assert client.finish() == status
    assert client.said == ([] if client.cli in HOLD_TEXT else ["a"]) and not client.whole and all_json(client)
    assert agentemu.wait_for("exit")["status"] == status


@modes(Text)
def test_exit_in_text_mode_loses_what_waits_for_the_end(play):
    client = play(A, {"exit": 0})
    assert client.finish() == 0
    assert client.data == {"opencode": b"a\n", "copilot": b"a", "grok": b"a"}.get(client.cli, b"")


@modes(Client)
def test_withhold_drops_the_final_event(play, client):
    play({"withhold": client.final}, A)
    assert client.finish() == 0
    assert client.said == ["a"] and not client.whole


@modes(TwoWay, Served)
def test_withhold_drops_one_frame_and_the_server_lives_on(agentemu, play, client):
    final = "session.idle" if isinstance(client, Served) else TWO_WAY_FINAL[client.cli]
    play({"withhold": final}, A, after=[{"raw": {"json": {"type": "over"}}}])
    assert not client.read_until(lambda: {"type": "over"} in client.frames).whole
    client.prompt("again")
    assert client.finish() == 0
    assert client.said == ["a", "b"] and sum(map(client.ends_turn, client.frames)) == 1


@every_mode
def test_it_can_die_before_it_reads_anything(agentemu, play):
    client = play(start=[{"raw": {"text": "boom", "to": "stderr"}}, {"exit": 7}], stderr=subprocess.PIPE)
    assert client.finish() == 7
    assert (client.data, client.process.stderr.read()) == (b"", b"boom\n")
    assert agentemu.prompts == []


# Refusals


@streams
def test_a_refused_turn_can_exit_0(play):
    client = play({"fail": "auth"}, after=[{"exit": 0}])
    assert client.read_until(lambda: False).process.wait() == 0
    assert REFUSED[client.cli] in client.data and all_json(client)


@modes(Text)
def test_a_refused_turn_in_text_mode_can_exit_0(play):
    client = play({"fail": "auth"}, after=[{"exit": 0}], stderr=subprocess.STDOUT)
    assert client.finish() == 0
    assert b"api key" in client.data.lower().replace(b"-", b" ")


@modes(Client)
def test_a_service_error_comes_in_the_clis_own_ending(play):
    client = play({"fail": "overloaded"})
    status = client.finish()
    match client.cli, status, client.frames[-1]:
        case "claude", 1, {"type": "result", "subtype": "success", "is_error": True, "api_error_status": 529}:
            pass
        case "codex", 1, {"type": "turn.failed", "error": {"message": str()}}:
            pass
        case "pi", 0, {"type": "agent_settled", "aborted": False}:
            assert b'"stopReason":"error"' in client.data and b'"errorMessage":"529 ' in client.data
        case "opencode", 1, {"type": "error", "error": {"name": "APIError", "data": {"statusCode": 529}}}:
            pass
        case "qwen", 1, {"type": "result", "subtype": "error_during_execution", "error": {"message": message}}:
            assert message.startswith("[API Error: 503 ")
        case "copilot", 1, {"type": "result", "exitCode": 1}:
            assert b"retried 5 times" in client.data
        case "grok", 1, {"type": "error", "message": message}:
            assert '"http_status": 503' in message
        case ending:
            pytest.fail(f"unexpected: {ending}")


@every_mode
def test_a_good_turn_follows_a_retry(play):
    client = play({"retry": "server"}, A)
    assert client.finish() == 0
    says_so = client.cli == "copilot" and isinstance(client, TwoWay)  # as if the agent had said it
    assert client.said[1:] == ["a"] and client.whole if says_so else answered(client, "a")
    if isinstance(client, Served):
        assert b'"type":"retry"' in client.data
    elif client.cli in RETRYING and not isinstance(client, Text):  # the others show nothing on stdout
        assert client.data.index(RETRYING[client.cli]) < client.data.index(b'"a"')


# Processes that stay


@streams
def test_output_stops_after_a_tool_call(agentemu, play):
    client = play({"shell": "echo $((1234 * 3))"}, {"hang": LONG}, A)
    agentemu.wait_for("fault", fault="hang", pid=client.process.pid, seconds=LONG)
    client.read_until(lambda: b"3702" in client.data)
    if not isinstance(client, Served):
        client.let_go()
        while not client.silent():
            assert client.read()
    assert not client.whole and client.said == [] and client.process.poll() is None


@every_mode
def test_a_hang_ends_by_itself(agentemu, play):
    client = play({"hang": 0.3}, A)
    assert client.finish() == 0
    assert answered(client, "a")
    assert agentemu.wait_for("say")["time"] - agentemu.wait_for("fault")["time"] > 0.29


@modes(Client, TwoWay, Text)
def test_a_process_can_stay_after_its_last_event(agentemu, play):
    client = play(after=[{"hang": LONG}])
    client.read_until(lambda: answered(client, "a")).let_go()
    agentemu.wait_for("fault", fault="hang")
    with pytest.raises(subprocess.TimeoutExpired):
        client.process.wait(0.2)
    client.process.terminate()
    assert client.process.wait() != 0 or isinstance(client, TwoWay)


@modes(Client, TwoWay, Text)
def test_an_orphan_holds_the_output_open(agentemu, play):
    client = play({"orphan": LONG}, A)
    client.read_until(lambda: answered(client, "a")).let_go()
    assert client.process.wait() == 0
    while not client.silent():
        assert client.read()
    orphan = agentemu.wait_for("fault", fault="orphan")["child"]
    assert running(orphan)
    assert [left.endswith(f"(pid {orphan})") for left in agentemu.stop()] == [True]
    assert client.read() == b""


def test_an_orphan_ends_by_itself(agentemu):
    agentemu.script({"turns": [{"steps": [{"orphan": 0.2}, A]}]})
    with contextlib.closing(Text("pi").start()) as client:
        assert client.finish() == 0  # which read to the end


@every_mode
@pytest.mark.parametrize("where", ["steps", "start"])
def test_only_sigkill_ends_a_process_that_ignores_sigterm(agentemu, play, where):
    ignore = [{"ignore": ["SIGTERM"]}]
    steps = [{"wait": {"file": "sent"}}, {"hang": LONG}]
    client = play(*steps, start=ignore) if where == "start" else play(*ignore, *steps)
    agentemu.wait_for("prompt")
    agentemu.wait_for("fault", fault="ignore", pid=client.process.pid)
    client.process.terminate()
    open("sent", "w").close()
    agentemu.wait_for("fault", fault="hang")
    client.process.terminate()
    with pytest.raises(subprocess.TimeoutExpired):
        client.process.wait(0.1)
    client.process.kill()
    assert client.process.wait() == -signal.SIGKILL


def test_a_server_that_ignores_sigterm_ends_once_its_client_has_gone(agentemu):
    agentemu.script({"start": [{"steps": [{"ignore": ["SIGTERM"]}]}], "turns": []})
    env = agentemu.env | {"AGENTEMU_STALL": "0.1"}
    with subprocess.Popen(["sh", "-c", "opencode serve --port=0 & read _"], stdin=subprocess.PIPE, env=env):
        server = agentemu.wait_for("fault", fault="ignore")["pid"]
    agentemu.wait_for(lambda: not running(server))


@modes(Client)
def test_an_open_stdin_is_waited_for_as_the_real_cli_does(agentemu, play):
    client = play(stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
    if client.cli not in ("claude", "copilot", "grok"):  # claude gives up after three seconds; these never read it
        agentemu.wait_for("start")
        with pytest.raises(subprocess.TimeoutExpired):
            client.process.wait(0.5)
        assert agentemu.prompts == []
        client.process.stdin.close()
    assert client.finish() == 0
    assert answered(client, "a")


# Cleaning up

LEAVER = """
    import subprocess
    from emulators.state.journal import JournalReader

    def leave(state):
        subprocess.Popen(["pi", "-p", "hello"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=-2)
        journal = JournalReader(state)
        while not any(event.get("fault") == "hang" for event in journal.events()):
            time.sleep(0.05)
"""
STUBBORN = {"turns": [{"steps": [{"ignore": ["SIGTERM"]}, {"orphan": LONG}, {"hang": LONG}]}]}


@pytest.mark.parametrize("runner", ["run", "fixture"])
def test_what_a_client_leaves_is_ended_and_reported(tmp_path, runner):
    (tmp_path / "s.json").write_text(json.dumps(STUBBORN))
    code = f"import os, shutil, time\n{textwrap.dedent(LEAVER)}"
    steps = "leave(os.environ['AGENTEMU_STATE']); shutil.copy(os.environ['AGENTEMU_STATE'] + '/journal.jsonl', '.')"
    if runner == "run":
        command = ["-m", "emulators", "run", "-s", "s.json", "--", sys.executable, "-c", f"{code}\n{steps}"]
    else:
        (tmp_path / "test_it.py").write_text(f"{code}\ndef test_it(agentemu):\n    agentemu.script('s.json'); {steps}")
        command = ["-m", "pytest", "-q", "test_it.py"]
    done = subprocess.run([sys.executable, *command], cwd=tmp_path, capture_output=True, text=True)
    events = map(json.loads, (tmp_path / "journal.jsonl").read_text().splitlines())
    orphan = next(event for event in events if event.get("fault") == "orphan")
    assert done.returncode == 0 and not running(orphan["pid"]) and not running(orphan["child"])
    (report,) = [line for line in (done.stdout + done.stderr).splitlines() if "left running: pi -p hello" in line]
    assert f"(pid {orphan['pid']})" in report


def test_a_stranger_with_a_journalled_process_id_is_left_alone(tmp_path):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        forge = f"""
            import os
            from emulators.state.journal import Journal
            journal = Journal(os.environ["AGENTEMU_STATE"], "pi")
            journal.record(dict(event="start", pid={stranger.pid}, argv=[], cwd="/"))
            journal.record(dict(event="fault", pid={stranger.pid}, fault="hang", seconds=60))
            journal.record(dict(event="fault", fault="orphan", child={stranger.pid}, seconds=60))
        """
        command = [sys.executable, "-m", "emulators", "run", "--", sys.executable, "-c", textwrap.dedent(forge)]
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode, done.stderr, stranger.poll()) == (0, "", None)
