"""`command/exec`: a client's own command, in the sandbox and outside any thread."""

import base64
import contextlib
import fcntl
import os
import struct as binary
import subprocess
import termios
from queue import SimpleQueue

from emulators import files
from emulators.dialects.codex import settings
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.permissions import CodexPermissions, environment
from emulators.dialects.codex.permissions.sandboxing import CommandSandbox
from emulators.dialects.codex.rpc.connection import AppServer, bad_params
from emulators.dialects.codex.rpc.files import decoded
from emulators.dialects.codex.rpc.params import SANDBOX_POLICY, U32
from emulators.dialects.codex.validation import I64, struct
from emulators.engine import process
from emulators.hints import IO, Json
from emulators.protocols.jsonrpc import INTERNAL_ERROR, RpcRequest
from emulators.protocols.notation import schema
from emulators.runtime import waiting
from emulators.toolkit import commands, sandbox
from emulators.toolkit.rust import os_error

TIMEOUT_MS = 10_000
TIMED_OUT = 124
OUTPUT_BYTES = 1 << 20
#: How long output is awaited after the command's exit, since a child of it may hold a pipe open.
DRAIN_SECONDS = 2
#: The commands that are running, by the ids that the client has given them.
_running: dict[str, "ClientCommand"] = {}


class ClientCommand:
    def __init__(self, app: AppServer, request: RpcRequest) -> None:
        self._app, self._request, self._params = app, request, request.params
        self._output = {"stdout": b"", "stderr": b""}
        self._open_streams: set[str] = set()
        self._status: int | None = None
        self.takes_input = bool(self._params.get("tty") or self._params.get("streamStdin"))
        #: What is still to be written to it. None closes its input.
        self.input = SimpleQueue[bytes | None]()
        self.input_closed = False
        #: Our end of its terminal, if it has one.
        self.terminal: int | None = None

    def start(self, cwd: str, env: dict[str, str], box: CommandSandbox | None) -> None:
        """Raises OSError or SandboxUnavailable."""
        argv = self._params["command"]
        with contextlib.ExitStack() as until_end, contextlib.ExitStack() as until_start:
            if box:
                until_end.enter_context(box.guarding(" ".join(argv), cwd, self._app.process.unemulated))
            prefix, enter = until_start.enter_context(box.entering()) if box else ([], None)
            streams = [subprocess.PIPE if self.takes_input else subprocess.DEVNULL, subprocess.PIPE, subprocess.PIPE]
            if self._params.get("tty"):
                self.terminal, theirs = os.openpty()
                until_start.callback(os.close, theirs)
                until_end.callback(os.close, self.terminal)
                self.resize(self._params.get("size") or {"rows": 24, "cols": 80})
                streams = [theirs] * 3

            def prepare() -> None:
                if self.terminal is not None:
                    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
                if enter:
                    enter()

            with process.starting_child:
                self._child = subprocess.Popen(
                    [*prefix, *argv],
                    cwd=cwd,
                    env=env,
                    stdin=streams[0],
                    stdout=streams[1],
                    stderr=streams[2],
                    start_new_session=True,
                    preexec_fn=prepare,
                )
                process.cleanups.add(self.kill)
            if id := self._params.get("processId"):
                _running[id] = self
            waiting.spawn(self._finish, until_end.pop_all())

    def resize(self, size: Json) -> None:
        if self.terminal is None:
            raise InvalidRequest("failed to resize PTY: process is not attached to a PTY")
        with contextlib.suppress(OSError):  # it has just ended
            fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, binary.pack("4H", size["rows"], size["cols"], 0, 0))

    def kill(self) -> None:
        if self._status is None:
            commands.kill_group(self._child.pid)

    def _finish(self, resources: contextlib.ExitStack) -> None:
        params, child = self._params, self._child
        with resources:
            if (descriptor := _own_descriptor(child.stdin, self.terminal)) is not None:
                waiting.spawn(self._feed, descriptor)
            for name, pipe, terminal in (("stdout", child.stdout, self.terminal), ("stderr", child.stderr, None)):
                if (descriptor := _own_descriptor(pipe, terminal)) is not None:
                    self._open_streams.add(name)
                    waiting.spawn(self._read, name, descriptor)
            waiting.spawn(self._reap)
            limit = TIMEOUT_MS if params.get("timeoutMs") is None else params["timeoutMs"]
            in_time = waiting.wait(
                lambda: self._status is not None, None if params.get("disableTimeout") else limit / 1000
            )
            self.kill()
            waiting.wait(lambda: self._status is not None)
            waiting.wait(lambda: not self._open_streams, DRAIN_SECONDS)
            _running.pop(params.get("processId"), None)
            self.input.put(None)
        status = 1 if self._status and self._status < 0 and params.get("tty") else commands.exit_code(self._status or 0)
        texts = {name: data.decode(errors="replace") for name, data in self._output.items()}
        self._request.reply({"exitCode": status if in_time else TIMED_OUT, **texts})

    def _reap(self) -> None:
        self._status = self._child.wait()
        process.cleanups.discard(self.kill)
        waiting.wake()

    def _feed(self, descriptor: int) -> None:
        with contextlib.suppress(OSError):  # it need not read its input
            for data in iter(self.input.get, None):
                files.write_all(descriptor, data)
        os.close(descriptor)

    def _read(self, name: str, descriptor: int) -> None:
        params = self._params
        left = OUTPUT_BYTES if params.get("outputBytesCap") is None else params["outputBytesCap"]
        left = commands.MAX_OUTPUT_BYTES if params.get("disableOutputCap") else left
        with contextlib.suppress(OSError):  # a terminal ends with an error
            while chunk := os.read(descriptor, 1 << 16):
                kept, left = chunk[:left], max(0, left - len(chunk))
                if not (params.get("tty") or params.get("streamStdoutStderr")):
                    self._output[name] += kept
                elif kept:
                    delta = {"stream": name, "deltaBase64": base64.b64encode(kept).decode(), "capReached": not left}
                    self._app.notify("command/exec/outputDelta", {"processId": params["processId"], **delta})
        os.close(descriptor)
        self._open_streams.discard(name)
        waiting.wake()


def _own_descriptor(pipe: IO[bytes] | None, terminal: int | None) -> int | None:
    """A descriptor for a thread to use and close: of the pipe, which is closed here, or else of the terminal."""
    if pipe is None:
        return None if terminal is None else os.dup(terminal)
    with pipe:
        return os.dup(pipe.fileno())


def execute(app: AppServer, request: RpcRequest) -> None:
    _check(params := request.params)
    config, cwd = app.configuration(os.getcwd()), os.path.abspath(params.get("cwd") or ".")
    try:
        policy = CodexPermissions(config, os.getcwd(), {"permissions": params.get("permissionProfile")})
    except settings.CodexConfigError as error:
        raise InvalidRequest(f"invalid permission profile: {error.reason}") from None
    if params.get("sandboxPolicy"):
        policy.set_sandbox(params["sandboxPolicy"])
    env = environment.variables(config) | policy.network_variables
    given = env | {"CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS": "1"} | (params.get("env") or {})
    box = CommandSandbox(policy.paths(os.getcwd()).enforced(), policy.network) if policy.sandboxed else None
    try:
        ClientCommand(app, request).start(cwd, {name: value for name, value in given.items() if value is not None}, box)
    except (OSError, ValueError, subprocess.SubprocessError, sandbox.SandboxUnavailable) as error:
        raise InvalidRequest(f"failed to spawn command: {os_error(error)}", code=INTERNAL_ERROR) from None


def _check(params: Json) -> None:
    if not params["command"]:
        raise InvalidRequest("command must not be empty", violation=True)
    if params.get("permissionProfile") and params.get("sandboxPolicy"):
        raise InvalidRequest("`permissionProfile` cannot be combined with `sandboxPolicy`", violation=True)
    if params.get("size") and not params.get("tty"):
        raise bad_params("command/exec size requires tty: true")
    for limit, switch in (("outputBytesCap", "disableOutputCap"), ("timeoutMs", "disableTimeout")):
        if params.get(limit) is not None and params.get(switch):
            raise bad_params(f"command/exec cannot set both {limit} and {switch}")
    if (params.get("timeoutMs") or 0) < 0:
        raise bad_params(f"command/exec timeoutMs must be non-negative, got {params['timeoutMs']}")
    _check_size(params.get("size"))
    if not params.get("processId") and any(map(params.get, ("tty", "streamStdin", "streamStdoutStderr"))):
        raise InvalidRequest("command/exec tty or streaming requires a client-supplied processId", violation=True)
    if params.get("processId") in _running:
        raise InvalidRequest(f'duplicate active command/exec process id: "{params["processId"]}"')


def _check_size(size: Json | None) -> None:
    if size and not (size["rows"] and size["cols"]):
        raise bad_params("command/exec size rows and cols must be greater than 0")


def write(app: AppServer, request: RpcRequest) -> None:
    text, closes = request.params.get("deltaBase64"), request.params.get("closeStdin")
    if text is None and not closes:
        raise bad_params("command/exec/write requires deltaBase64 or closeStdin")
    try:
        data = decoded(text or "")
    except ValueError as error:
        raise bad_params(f"invalid deltaBase64: {error}") from None
    if not (command := _command(request)).takes_input:
        raise InvalidRequest("stdin streaming is not enabled for this command/exec")
    if data and command.input_closed:
        raise InvalidRequest("stdin is already closed")
    request.reply()
    command.input.put(data)
    if closes:
        command.input_closed = True
        command.input.put(None)


def resize(app: AppServer, request: RpcRequest) -> None:
    _check_size(request.params["size"])
    _command(request).resize(request.params["size"])
    request.reply()


def terminate(app: AppServer, request: RpcRequest) -> None:
    command = _command(request)
    request.reply()
    command.kill()


def _command(request: RpcRequest) -> ClientCommand:
    if command := _running.get(id := request.params["processId"]):
        return command
    raise InvalidRequest(f'no active command/exec for process id "{id}"')


_U16 = schema(U32, maximum=0xFFFF, title="u16")
_SIZE = struct("CommandExecTerminalSize", {"rows": _U16, "cols": _U16})
_PROCESS = {"processId": str}
_EXEC = {
    "command": [str],
    **dict.fromkeys(("processId?", "cwd?", "permissionProfile?"), str),
    **dict.fromkeys(("tty?", "streamStdin?", "streamStdoutStderr?", "disableOutputCap?", "disableTimeout?"), bool),
    "outputBytesCap?": schema(U32, title="usize"),
    "timeoutMs?": I64,
    "env?": {"*": schema(str, nullable=True)},
    "size?": _SIZE,
    "sandboxPolicy?": SANDBOX_POLICY,
}
_WRITE = {"deltaBase64?": str, "closeStdin?": bool}
METHODS = {
    "command/exec": (execute, struct("CommandExecParams", _EXEC)),
    "command/exec/write": (write, struct("CommandExecWriteParams", _PROCESS | _WRITE)),
    "command/exec/resize": (resize, struct("CommandExecResizeParams", _PROCESS | {"size": _SIZE})),
    "command/exec/terminate": (terminate, struct("CommandExecTerminateParams", _PROCESS)),
}
