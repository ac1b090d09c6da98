"""Runs a command in the foreground, with its caller's terminal, input and signals.

It stays in this process's group, so a terminal's job control and a signal to the group reach it directly.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Self

ENDING = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
FORWARDED = (*ENDING, signal.SIGUSR1, signal.SIGUSR2)
#: A signal to the whole group may end another process this long before this one sees it.
SIGNAL_LAG_SECONDS = 0.05
#: A terminal sends these to the whole group, and a second Ctrl-C means more than the first.
FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
POLL_SECONDS = 0.05
#: How long a command has to clean up after SIGTERM; hmz gives its own CLIs up to five seconds.
GRACE_SECONDS = 6.0
PR_SET_CHILD_SUBREAPER = 36


class ForegroundProcess:
    """A context manager for the main thread. Inside it, signals go to the command and do not end this process.

    With `adopt`, orphans become this process's children where the system allows it, so that none can hide.
    Nothing else in this process may then wait for a child.
    """

    def __init__(
        self, argv: Sequence[str], env: Mapping[str, str], *, adopt: bool = False, stdin: int | None = None
    ) -> None:
        self._stdin = stdin
        self._argv = argv
        self._env = env
        self._adopt = adopt
        self._process: subprocess.Popen[bytes] | None = None
        self._early: list[int] = []
        #: Whether all that the command starts, and nothing else, descends from this process.
        self.adopting = False
        #: When this process was first told by a signal to end.
        self.signalled_at: float | None = None
        #: Its exit status as a shell gives it, once it has ended.
        self.status: int | None = None

    def __enter__(self) -> Self:
        # A signal that the caller ignores, as nohup does, stays ignored for the command too.
        caught = [number for number in FORWARDED if signal.getsignal(number) != signal.SIG_IGN]
        self._handlers = {number: signal.signal(number, self._on_signal) for number in caught}
        # A shell may have left children here by `exec`, as for `> >(tee log)`. They are not the command's.
        if self._adopt and sys.platform == "linux" and not has_children():
            with suppress(ImportError, OSError, AttributeError):
                import ctypes

                self.adopting = not ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        try:
            self._process = subprocess.Popen(self._argv, env=self._env, stdin=self._stdin, close_fds=False)
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            print(f"agentemu: {self._argv[0]}: {'command not found' if missing else error.strerror}", file=sys.stderr)
            self.status = 127 if missing else 126
        for number in self._early:
            self._send(number)
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.stop()
        finally:
            for number, handler in self._handlers.items():
                signal.signal(number, handler)

    @property
    def started(self) -> bool:
        return self._process is not None

    def wait(self, seconds: float | None = None, until: Callable[[], bool] | None = None) -> int | None:
        """The exit status, or None if the time ran out or `until` came true first."""
        deadline = None if seconds is None else time.monotonic() + seconds
        watched = {*self._handlers, signal.SIGCHLD}
        before = signal.pthread_sigmask(signal.SIG_BLOCK, watched if sys.platform == "linux" else ())
        try:
            while self._reap() is None and not (until and until()):
                if deadline is not None and time.monotonic() >= deadline:
                    break
                self._pause(watched)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        return self.status

    def stop(self) -> None:
        """Ends the command if it is still running."""
        self._send(signal.SIGTERM)
        if self.wait(GRACE_SECONDS) is None:
            self._send(signal.SIGKILL)
            self.wait()

    def _pause(self, watched: set[signal.Signals]) -> None:
        if sys.platform == "linux":
            got = signal.sigtimedwait(watched, POLL_SECONDS)
            if got is not None:
                self._note(got.si_signo)
            from_terminal = got is not None and got.si_signo in FROM_KEYBOARD and got.si_code > 0  # the kernel sent it
            if got is not None and got.si_signo != signal.SIGCHLD and not from_terminal:
                self._send(got.si_signo)
        else:
            time.sleep(POLL_SECONDS / 5)

    def _on_signal(self, number: int, _: object) -> None:
        """Forwards a signal whose sender is not known."""
        self._note(number)
        if self._process is None:
            self._early.append(number)
        elif number not in FROM_KEYBOARD or not _in_foreground():
            self._send(number)

    def _note(self, number: int) -> None:
        if number in ENDING:
            self.signalled_at = self.signalled_at or time.time() - SIGNAL_LAG_SECONDS

    def _send(self, number: int) -> None:
        if self._process is not None and self.status is None:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(self._process.pid, number)

    def _reap(self) -> int | None:
        while self._process is not None and self.status is None:
            pid, status = os.waitpid(-1 if self.adopting else self._process.pid, os.WNOHANG)
            if pid == 0:
                break
            if pid == self._process.pid:
                code = self._process.returncode = os.waitstatus_to_exitcode(status)
                self.status = code if code >= 0 else 128 - code
        return self.status


def has_children() -> bool:
    """Whether this process has any child. Only for Linux; reaps none of them."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _in_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
