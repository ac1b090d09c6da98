"""Reaches a script's `call` function: in `run` or the test if one serves it, or else in a full interpreter.

One call is one connection, to STATE/calls.TOKEN or to `python -P -m emulators.script.functions DESCRIPTOR`,
with a JSON object on each line:

    -> {call: "FILE.py:FUNCTION", script: PATH, request: {prompt, cli, model, schema, turn, session, cwd, ...}}
    <- {steps: [compiled steps], more: BOOL}  or  {error: TEXT, traceback: TEXT}
    -> {outcome: {allowed, failed, output, answer, steering}}        after each answer with `more`

Closing the connection closes a generator that has not finished.
"""

import contextlib
import os
import socket
import subprocess
import sys

from emulators import files
from emulators.engine.events import ToolOutcome
from emulators.engine.player import rejection
from emulators.errors import cause
from emulators.hints import Json, Mapping, ProblemEvent, Step, Wait
from emulators.runtime import waiting
from emulators.runtime.channel import Channel
from emulators.script.match import PromptRequest
from emulators.script.miss import harmless_start
from emulators.script.plan import SOCKET_PREFIX, socket_names
from emulators.state.journal import Journal

OUTCOME_KEYS = ("allowed", "failed", "output", "answer", "steering")


class FunctionCall:
    """One call of a function, which connects when its first steps are asked for."""

    def __init__(
        self,
        call: str,
        script: str,
        request: PromptRequest,
        journal: Journal,
        python: str | None,
        env: Mapping[str, str],
        wait: Wait,
    ) -> None:
        self._call = call
        self._opening = {"call": call, "script": script, "request": vars(request) | {"env": None, "context": None}}
        self._request = request
        self._journal = journal
        self._python = python or sys.executable
        self._env = env
        self._wait = wait
        self._socket: socket.socket | None = None
        self._channel: Channel | None = None

    def next(self, outcome: ToolOutcome) -> tuple[list[Step], bool]:
        """The function's next steps, and whether it has more. If it raises, they fail the turn."""
        try:
            if self._channel is None:
                self._socket = self._served() or self._started()
                self._channel = Channel(os.dup(self._socket.fileno()), os.dup(self._socket.fileno()))
                self._channel.send(self._opening)
            else:
                self._channel.send({"outcome": {key: getattr(outcome, key) for key in OUTCOME_KEYS}})
            with waiting.WaitingFor(f"the script's function {self._call}"):
                answer = self._channel.receive(self._wait) or {"error": "its process ended without an answer"}
        except OSError as error:
            answer = {"error": f"cannot start {self._python} to run it: {cause(error)}; use `agentemu run`"}
        return (answer["steps"], answer["more"]) if "steps" in answer else ([self._failed(answer)], False)

    def close(self) -> None:
        if self._socket and self._channel:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._socket.close()
            self._channel.close()

    def _served(self) -> socket.socket | None:
        """Connects to the server of the run that started this CLI, or else to the newest one on this state."""
        state = self._journal.state
        paths = [os.path.join(state, name) for name in os.listdir(state) if name.startswith(SOCKET_PREFIX)]
        own = [os.path.join(state, name) for name in socket_names(self._env)]
        for path in [*own, *sorted(paths, key=files.modified, reverse=True)]:
            connection = socket.socket(socket.AF_UNIX)
            try:
                connection.connect(path)
                return connection
            except OSError:
                connection.close()
        return None

    def _started(self) -> socket.socket:
        ours, theirs = socket.socketpair()
        with theirs:
            command = [self._python, "-P", "-m", "emulators.script.functions", str(theirs.fileno())]
            # What the function prints must not reach the wire.
            child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=2, pass_fds=[theirs.fileno()])
        waiting.spawn(child.wait)
        return ours

    def _failed(self, answer: Json) -> Step:
        event: ProblemEvent = {
            "event": "error",
            "cli": self._request.cli,
            "session": self._request.session,
            "message": f"{self._call}: {answer['error']}",
        }
        if answer.get("traceback"):
            event["traceback"] = answer["traceback"]
        self._journal.record(event)
        return rejection(
            f"agentemu: the script's function failed: {harmless_start(answer['error'])} (see `agentemu log`)"
        )
