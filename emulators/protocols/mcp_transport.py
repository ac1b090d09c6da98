"""What carries MCP's messages to and from a server, and the transport for a server that is a child process."""

import os
import subprocess

from emulators.engine import process
from emulators.errors import cause
from emulators.hints import Callable, Json, Mapping, Sequence, Wait
from emulators.runtime.channel import Channel


class McpError(Exception):
    """The server cannot be reached, or has answered with an error (and then `code` is its code)."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class McpHttpError(McpError):
    """`expired` is set if the server no longer knows the session."""

    def __init__(self, status: int, body: str, expired: bool = False) -> None:
        super().__init__(f"HTTP {status}: {body}")
        self.status, self.body, self.expired = status, body, expired


def is_request(message: Json) -> bool:
    return "id" in message and "method" in message


class Transport:
    #: Gets the server's own requests and notifications, on the thread that reads them. The client sets it.
    receive: Callable[[Json], object] = staticmethod(lambda message: None)

    @property
    def ended(self) -> bool:
        return False

    def exchange(self, message: Json, wait: Wait, timeout: float | None) -> Json | None:
        """Sends a JSON-RPC message. Returns the response to a request; None if there is none."""
        raise NotImplementedError

    def restart(self) -> None:
        """Gets ready for a new handshake."""

    def close(self) -> None: ...


class StdioTransport(Transport):
    """`env` is added to this process's, unless `inherit` is false."""

    def __init__(
        self, argv: Sequence[str], cwd: str, env: Mapping[str, str] | None = None, inherit: bool = True
    ) -> None:
        self._argv, self._cwd, self._env = argv, cwd, {**(os.environ if inherit else {}), **(env or {})}
        #: Whether the last message was a cancellation, which the server gets a moment to read before it is ended.
        self._unread = False
        self._start()

    @property
    def ended(self) -> bool:
        return self._channel.ended

    def exchange(self, message: Json, wait: Wait, timeout: float | None) -> Json | None:
        self._channel.send(message)
        self._unread = message.get("method") == "notifications/cancelled"
        if not is_request(message):
            return None
        return self._channel.receive(wait, timeout, lambda answer: answer.get("id") == message["id"])

    def restart(self) -> None:
        self.close()
        self._start()

    def close(self) -> None:
        process.cleanups.discard(self.close)
        self._channel.close()
        for seconds, stop in ((0.5 if self._unread else 0, self._child.terminate), (0.5, self._child.kill)):
            try:
                self._child.wait(seconds)
            except subprocess.TimeoutExpired:
                stop()

    def _start(self) -> None:
        (their_input, outgoing), (incoming, their_output) = os.pipe(), os.pipe()
        self._channel = Channel(incoming, outgoing, self._serve)
        with process.starting_child:
            try:
                self._child = subprocess.Popen(
                    self._argv,
                    cwd=self._cwd,
                    env=self._env,
                    stdin=their_input,
                    stdout=their_output,
                    stderr=subprocess.DEVNULL,
                )
            except (OSError, ValueError, TypeError, IndexError) as error:
                self._channel.close()
                raise McpError(cause(error) if isinstance(error, OSError) else str(error)) from None
            finally:
                os.close(their_input)
                os.close(their_output)
            process.cleanups.add(self.close)

    def _serve(self, message: Json) -> bool:
        if "method" in message:
            self.receive(message)
        return "method" in message
