"""Runs commands, for shell tools and for hooks."""

import codecs
import contextlib
import os
import select
import shutil
import signal
import subprocess
import threading
import time

from emulators import files
from emulators.engine import process
from emulators.errors import cause
from emulators.hints import IO, Callable, Mapping, Sequence, Wait
from emulators.runtime import waiting
from emulators.state import secrets

#: What is kept of each of a command's streams. The rest is read and dropped.
MAX_OUTPUT_BYTES = 16 << 20
#: How long output is awaited after a command's exit, since a background child may hold its pipe open.
DRAIN_SECONDS = 0.2
#: What a pipe holds at most.
PIPE_BYTES = 1 << 16


def bash() -> str:
    return "/bin/bash" if os.path.exists("/bin/bash") else shutil.which("bash") or "/bin/sh"


def exit_code(status: int) -> int:
    """A status as a shell reports it, where a signal is 128 plus its number."""
    return status if status >= 0 else 128 - status


def kill_group(leader: int) -> None:
    """Only for a leader that has not been reaped: after that, its id may be another's."""
    with contextlib.suppress(OSError):
        os.killpg(leader, signal.SIGKILL)


class CommandOutput:
    """One pipe of a command, read to its end by a thread."""

    def __init__(self, pipe: IO[bytes] | None) -> None:
        self.pieces: list[str] = []
        self.ended = pipe is None
        self._descriptor = pipe.fileno() if pipe else -1
        self._decoder, self._room = codecs.getincrementaldecoder("utf-8")("replace"), MAX_OUTPUT_BYTES
        self._lock = threading.Lock()
        if pipe is not None:
            waiting.spawn(self._read, pipe)

    @property
    def text(self) -> str:
        text = "".join(self.pieces)
        if self.ended:
            secrets.notice(text)  # before a tool cuts it
        return text

    def catch_up(self) -> None:
        """Takes what the pipe holds now. On a busy machine the reading thread may be behind."""
        with self._lock:
            if self.ended or not self._is_readable(0):
                return
            chunk = os.read(self._descriptor, PIPE_BYTES)
            if piece := self._decoder.decode(chunk[: self._room], final=not chunk):
                self.pieces.append(piece)
            self._room, self.ended = max(0, self._room - len(chunk)), not chunk
        waiting.wake()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self.ended:
                self._is_readable(None)
                self.catch_up()

    def _is_readable(self, milliseconds: int | None) -> bool:
        poll = select.poll()
        poll.register(self._descriptor, select.POLLIN)
        return bool(poll.poll(milliseconds))


class Command:
    """A command in a process group of its own, which ends with this process at the latest.

    `env` is added to this process's, unless `inherit` is false. stderr joins `out` unless `merge` is false. One that
    cannot be started has status 127 and the reason as its output.
    """

    def __init__(
        self,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str] | None = None,
        *,
        stdin: bytes | None = None,
        merge: bool = True,
        inherit: bool = True,
        before_exec: Callable[[], object] | None = None,
    ) -> None:
        self.pid = 0
        #: As `subprocess` gives it: negative for a signal, None while it runs.
        self.status: int | None = None
        self.timed_out = False
        with process.starting_child:
            try:
                child = subprocess.Popen(
                    argv,
                    cwd=cwd,
                    env={**(os.environ if inherit else {}), **(env or {})},
                    stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT if merge else subprocess.PIPE,
                    start_new_session=True,
                    preexec_fn=before_exec,
                )
            except (OSError, ValueError, subprocess.SubprocessError) as error:
                self.status, self.out, self.err = 127, CommandOutput(None), CommandOutput(None)
                why = cause(error) if isinstance(error, OSError) else error
                (self.out if merge else self.err).pieces.append(f"cannot start {argv[0]}: {why}\n")
                return
            self.pid = child.pid
            process.cleanups.add(self.kill)
        self.out, self.err = CommandOutput(child.stdout), CommandOutput(child.stderr)
        waiting.spawn(self._feed_and_wait, child, stdin)

    def finish(
        self,
        wait: Wait,
        timeout: float | None = None,
        on_output: Callable[[str], object] | None = None,
        *,
        survives_interrupt: bool = False,
    ) -> "Command":
        """Waits for the end, or kills it after `timeout` seconds. `on_output` gets each new piece of `out`."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        shown = 0

        def has_news() -> bool:
            return self.status is not None or (on_output is not None and len(self.out.pieces) > shown)

        try:
            while True:
                wait(has_news, deadline - time.monotonic())
                if self.status is None and time.monotonic() >= deadline:
                    self.timed_out, deadline = True, float("inf")
                    self.kill()
                over = self.status is not None
                if over:
                    wait(lambda: self.out.ended and self.err.ended, DRAIN_SECONDS)
                    self.out.catch_up()
                    self.err.catch_up()
                fresh = self.out.pieces[shown:]
                if on_output and fresh:
                    shown += len(fresh)
                    on_output("".join(fresh))
                if over:
                    return self
        except waiting.Interrupted as interrupt:
            if not survives_interrupt:
                self.kill()
            interrupt.output = self.out.text
            raise

    @property
    def exit_code(self) -> int:
        return exit_code(self.status or 0)

    def kill(self) -> None:
        if self.status is None:
            kill_group(self.pid)

    def _feed_and_wait(self, child: subprocess.Popen[bytes], stdin: bytes | None) -> None:
        if child.stdin is not None:
            with child.stdin:
                try:
                    files.write_all(child.stdin.fileno(), stdin or b"")
                except OSError:
                    pass  # it need not read its input
        self.status = child.wait()
        process.cleanups.discard(self.kill)
        waiting.wake()
