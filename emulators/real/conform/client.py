"""The client of a scenario: it runs the commands, writes to them, and records all their output."""

import http.client
import os
import shlex
import signal
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from subprocess import PIPE
from typing import IO, Any
from urllib.parse import urlsplit

from emulators import jsontext
from emulators.errors import EmulatorError
from emulators.protocols import framing
from emulators.real.conform import patterns
from emulators.real.conform.pty import PtyProcess
from emulators.real.conform.scenario import (
    Action,
    HttpAction,
    Pattern,
    Scenario,
    ScenarioCommand,
    ScenarioStuck,
    TerminalAction,
)
from emulators.real.conform.streams import Streams, frame_of, frames_of
from emulators.real.conform.terminal import TerminalRun
from emulators.real.conform.workspace import ScenarioWorkspace
from emulators.runtime.lines import chunks
from emulators.types import Json

#: Seconds to wait for any one thing: on the real CLI, and on the emulator.
REAL_TIMEOUT_SECONDS, TIMEOUT_SECONDS = 180.0, 40.0
#: Seconds that a child left behind may hold the pipes of a command that has ended.
DRAIN_SECONDS = 5.0


@dataclass
class Recording:
    streams: Streams = field(default_factory=dict)
    masks: dict[str, str] = field(default_factory=dict)
    #: Why the scenario was not played to its end, and what the journal has of errors.
    stuck: str | None = None
    errors: list[str] = field(default_factory=list)
    #: What the emulator has journalled as not emulated.
    notices: list[str] = field(default_factory=list)


def play(scenario: Scenario, *, real: bool) -> Recording:
    recording = Recording()
    with ExitStack() as stack:
        workspace = ScenarioWorkspace(scenario, real, stack)
        try:
            for command in scenario.run:
                _CommandRun(workspace, command, recording.streams).play()
        except ScenarioStuck as stuck:
            recording.stuck = str(stuck)
        recording.streams |= workspace.effects()
        recording.masks, recording.errors = workspace.masks, workspace.errors()
        recording.notices = workspace.notices()
    return recording


class _Output:
    def __init__(self) -> None:
        self.raw: list[bytes] = []
        self.frames: list[Any] = []
        self.ended = threading.Event()
        #: Just past the frame that the last `expect` matched, and where a `cut` came.
        self.cursor = 0
        self.cut: int | None = None


def _bodies(pipe: IO[bytes]) -> Iterable[bytes]:
    """Each framed message as a line."""
    with pipe:
        for batch in framing.batches(chunks(pipe.fileno())):
            yield from (f"{body}\n".encode() for body in batch)


class _CommandRun:
    def __init__(self, workspace: ScenarioWorkspace, command: ScenarioCommand, into: Streams) -> None:
        self._workspace, self._command, self._into = workspace, command, into
        self._timeout = REAL_TIMEOUT_SECONDS if workspace.real else TIMEOUT_SECONDS
        self._number = next(workspace.command_numbers)
        self._streams = {"stdout": _Output(), "stderr": _Output()}
        self._responses: list[Json] = []
        self._answered: Counter[int] = Counter()
        self._failure: Exception | None = None
        self._changed = threading.Event()
        self._process: subprocess.Popen[bytes]

    def play(self) -> None:
        command, workspace = self._command, self._workspace
        words = shlex.split(command.cmd) if isinstance(command.cmd, str) else command.cmd
        argv = [patterns.as_text(patterns.filled(word, workspace.variables)) for word in words]
        cwd = os.path.normpath(workspace.path(command.cwd))
        os.makedirs(cwd, exist_ok=True)
        env = {"PWD": cwd} | workspace.environment(command.env)
        if command.terminal is not None:
            self._play_on_terminal(argv, cwd, env, command.terminal)
            return
        try:
            self._process = process = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
            )
        except OSError as error:
            raise EmulatorError(f"cannot run {argv[0]}: {error.strerror}") from None
        for name, stream in self._streams.items():
            pipe = getattr(process, name)
            self._spawn(self._read, _bodies(pipe) if command.framed and name == "stdout" else pipe, stream)
        try:
            self._run_actions()
        finally:
            if process.poll() is None:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
            self._close()
            process.wait()
            deadline = time.monotonic() + DRAIN_SECONDS
            for stream in self._streams.values():
                stream.ended.wait(deadline - time.monotonic())
            self._record()
        for pattern in command.capture:
            self._capture(pattern, [frame for name in self._streams for frame in self._frames(name)])

    def _play_on_terminal(self, argv: list[str], cwd: str, env: dict[str, str], actions: list[TerminalAction]) -> None:
        with PtyProcess(argv, cwd, env, *self._command.size) as terminal:
            run = TerminalRun(self._workspace, terminal, self._timeout)
            self._into[f"screen {self._number}"] = run.frames
            run.play(actions)
            self._into[f"exit {self._number}"] = [{"status": terminal.process.returncode}]

    def _run_actions(self) -> None:
        command = self._command
        self._write(patterns.filled(command.stdin or "", self._workspace.variables))
        for action in command.talk:
            self._act(action, self._workspace.variables)
        self._wait(lambda: all("status" in response for response in self._responses), "a response")
        if not (command.talk and command.talk[-1].signal):  # else the end of input would race with the signal
            self._close()
        try:
            self._process.wait(self._timeout)
        except subprocess.TimeoutExpired:
            raise ScenarioStuck(f"command {self._number} did not exit") from None

    def _act(self, action: Action, variables: Json) -> None:
        given: Any = patterns.filled(getattr(action, action.kind), variables)
        match action.kind:
            case "send":
                text = patterns.as_text(given)
                self._write(framing.framed(text.encode()).decode() if self._command.framed else text + "\n")
            case "write":
                self._write(given)
            case "expect" | "seen":
                stream = self._streams.get(action.on or ("events" if "events" in self._streams else "stdout"))
                self._expect(given, stream or _Output(), ordered=action.kind == "expect")
            case "close":
                self._close()
            case "signal":
                self._process.send_signal(signal.Signals[given])
            case "touch":
                self._workspace.path(given).touch()
            case "exists":
                self._wait(self._workspace.path(given).exists, f"the file {given}")
            case "http":
                self._request(given, variables)
            case "listen":
                self._streams["events"] = _Output()
                self._spawn(self._read, self._events(self._open(given, variables)), self._streams["events"])
            case "cut":
                self._streams[given].cut = self._streams[given].cursor
            case "run":
                _CommandRun(self._workspace, given, self._into).play()

    # Input

    def _write(self, text: str) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):
            self._process.stdin.write(jsontext.encode(text))
            self._process.stdin.flush()

    def _close(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _expect(self, pattern: Pattern, stream: _Output, ordered: bool) -> None:
        at, wanted = stream.cursor if ordered else 0, patterns.as_text(pattern)

        def matched() -> bool:
            """Tries only the frames that are there now, so that a stream which never rests cannot delay the timeout."""
            nonlocal at
            ended = stream.ended.is_set()
            for frame in stream.frames[at:]:
                at += 1
                if (captured := patterns.match(pattern, frame)) is not None:
                    stream.cursor = max(stream.cursor, at)
                    self._workspace.variables.update(captured)
                    return True
            if ended:
                raise ScenarioStuck(f"command {self._number} ended without {wanted}")
            return False

        self._wait(matched, wanted)

    def _capture(self, pattern: Pattern, frames: list[Any]) -> None:
        matches = (patterns.match(patterns.filled(pattern, self._workspace.variables), frame) for frame in frames)
        captured = next((found for found in matches if found is not None), None)
        if captured is None:
            raise ScenarioStuck(f"command {self._number} gave nothing that matches {patterns.as_text(pattern)}")
        self._workspace.variables.update(captured)

    def _wait(self, until: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + self._timeout
        while not until():
            if self._failure or time.monotonic() > deadline:
                why = f": {self._failure}" if self._failure else ""
                raise ScenarioStuck(f"command {self._number} never gave {what}{why}")
            self._changed.wait(0.02)
            self._changed.clear()

    # Output

    def _spawn(self, function: Callable[..., None], *arguments: object) -> None:
        def guarded() -> None:
            try:
                function(*arguments)
            except Exception as error:
                self._failure = error

        threading.Thread(target=guarded, daemon=True).start()

    def _read(self, lines: IO[bytes], stream: _Output) -> None:
        try:
            with closing(lines):
                for line in lines:
                    frame = frame_of(line)
                    self._answer(frame)  # first, so that an `expect` of the frame comes after its answer
                    stream.raw.append(line)
                    stream.frames.append(frame)
                    self._changed.set()
        finally:
            stream.ended.set()
            self._changed.set()

    def _answer(self, frame: Any) -> None:
        for at, answer in enumerate(self._command.answer):
            captured = patterns.match(patterns.filled(answer.when, self._workspace.variables), frame)
            if captured is not None and self._answered[at] != answer.times:
                self._answered[at] += 1
                for action in answer.do:
                    self._act(action, self._workspace.variables | captured)
                return

    # HTTP

    def _open(self, request: HttpAction, variables: Json) -> http.client.HTTPResponse:
        method, _, target = patterns.filled(request.to, variables).partition(" ")
        url = urlsplit(target)
        if url.hostname != "127.0.0.1":
            raise ScenarioStuck(f"{target} is not on 127.0.0.1")
        body = None if request.body is None else patterns.as_text(patterns.filled(request.body, variables)).encode()
        headers = ({"content-type": "application/json"} if body else {}) | patterns.filled(request.headers, variables)
        connection = http.client.HTTPConnection(url.netloc, timeout=self._timeout)
        try:
            connection.request(method, f"{url.path}?{url.query}" if url.query else url.path, body, headers)
            response = connection.getresponse()
            connection.sock = None  # the response keeps it open
        except (OSError, http.client.HTTPException) as error:
            raise ScenarioStuck(f"{request.to} failed: {error!r}") from None
        return response

    def _request(self, request: HttpAction, variables: Json) -> None:
        if request.poll:
            self._poll(request, variables)
            return
        noted: Json = {"request": request.to}
        self._responses.append(noted)

        def make() -> None:
            with self._open(request, variables) as response:
                text, kind = response.read().decode(errors="replace"), response.getheader("content-type", "")
            body = jsontext.loads(text) if text and "json" in kind else text
            noted.update(type=kind.partition(";")[0], body=body, status=response.status)
            if request.expect is not None:
                self._capture(request.expect, [body])

        if request.wait:
            make()
        else:
            self._spawn(make)

    def _poll(self, request: HttpAction, variables: Json) -> None:
        deadline = time.monotonic() + self._timeout
        while time.monotonic() < deadline:
            with self._open(request, variables) as response, suppress(ValueError):
                if patterns.match(request.expect or {}, jsontext.loads(response.read())) is not None:
                    return
            time.sleep(0.1)
        raise ScenarioStuck(f"{request.to} never gave what was expected")

    def _events(self, response: http.client.HTTPResponse) -> Iterable[bytes]:
        with response, suppress(OSError, http.client.HTTPException):
            yield from (line.removeprefix(b"data:").lstrip() for line in response if line.startswith(b"data:"))

    # Recording

    def _frames(self, name: str) -> list[Any]:
        stream = self._streams[name]
        return frames_of(b"".join(stream.raw[: stream.cursor if name == "events" else stream.cut]))

    def _record(self) -> None:
        kept = {name: self._frames(name)[: getattr(self._command, name, None)] for name in self._streams}
        kept |= {"http": self._responses, "exit": [{"status": self._process.returncode}]}
        self._into.update({f"{name} {self._number}": frames for name, frames in kept.items() if frames})
