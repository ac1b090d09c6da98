"""Reads the client's requests, and keeps its emulations."""

import itertools
import os
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from emulators import __version__, files
from emulators.engine.wire import Wire
from emulators.errors import EmulatorError
from emulators.protocols.jsonrpc import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    INVALID_REQUEST,
    METHOD_NOT_FOUND,
    PARSE_ERROR,
    BadLine,
    RpcError,
    RpcPeer,
    RpcRequest,
)
from emulators.registry import CLIS
from emulators.runtime import lines
from emulators.testing.control.functions import ClientFunctions
from emulators.testing.control.methods import ControlledEmulation, EmulationMethods, failure, method, plain
from emulators.testing.emulation import VerificationError
from emulators.types import Json

#: Increased only when a client written for the last one would no longer work.
PROTOCOL = 1
PROPERTIES = (
    *("prompts", "tools", "sessions", "live", "peak", "events", "hooks", "commands"),
    *("transcript", "problems", "warnings", "unemulated"),
)
#: These get a thread, since they may wait. All others are carried out in the order that they came.
SLOW = ("wait_for", "stop", "failure_report", "close")


class ControlServer(RpcPeer):
    def __init__(self, output: int) -> None:
        wire = Wire()
        wire.sink = lambda data: _write(output, data)
        super().__init__(wire, lambda _: None)
        self._folder = Path.cwd()
        self._emulations: dict[object, tuple[ControlledEmulation, EmulationMethods]] = {}
        self._ids = itertools.count(1)
        self._functions = ClientFunctions(self, self._ids)
        self._threads: set[threading.Thread] = set()

    def serve(self) -> None:
        """Serves stdin to its end, and then ends all that the emulations have left."""
        os.chdir("/")  # the client may remove the folder that it was started in
        try:
            for line in lines.split(lines.chunks(0)):
                self.receive(line)
        finally:
            self.close()
            for _, methods in list(self._emulations.values()):
                with suppress(EmulatorError):
                    methods.close(verify=False)
            for thread in list(self._threads):
                thread.join()

    def on_request(self, request: RpcRequest) -> None:
        if request.method in SLOW:
            self._threads = {thread for thread in self._threads if thread.is_alive()}
            self._threads.add(thread := threading.Thread(target=self._answer, args=[request]))
            thread.start()
        else:
            self._answer(request)

    def on_bad_line(self, problem: BadLine, line: str) -> None:
        code = PARSE_ERROR if problem == "not JSON" else INVALID_REQUEST
        self.send({"id": None, "error": {"code": code, "message": f"{problem}: {line[:200]}"}})

    def _answer(self, request: RpcRequest) -> None:
        try:
            request.reply(plain(self._result(request.method, dict(request.params or {}))))
        except RpcError as error:
            request.fail(error)
        except ValidationError as error:
            wrong = "; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
            request.fail(RpcError(INVALID_PARAMS, f"{request.method}: {wrong}"))
        except (ValueError, TypeError) as error:
            request.fail(RpcError(INVALID_PARAMS, f"{request.method}: {error}"))
        except (VerificationError, EmulatorError, OSError) as error:
            request.fail(failure(error))
        except Exception:
            request.fail(RpcError(INTERNAL_ERROR, f"a fault in agentemu itself:\n{traceback.format_exc()}"))

    def _result(self, name: str, params: Json) -> Json | None:
        if name == "hello":
            return {"protocol": PROTOCOL, "version": __version__}
        if name == "open":
            return self._open_emulation(**params)
        if name not in (*PROPERTIES, "release") and (name.startswith("_") or name not in vars(EmulationMethods)):
            raise RpcError(METHOD_NOT_FOUND, f"there is no method {name}")
        if (id := params.pop("emulation", None)) not in self._emulations:
            raise RpcError(INVALID_PARAMS, f"{name}: there is no emulation {id}")
        emulation, methods = self._emulations[id]
        if name == "release":
            del self._emulations[id]
            return methods.close(verify=False)
        if name in PROPERTIES:
            return {"value": getattr(emulation, name)}
        if emulation.closed and name not in ("close", "wait_for", "verify"):
            raise RpcError(INVALID_PARAMS, f"{name}: the emulation is closed")
        result: Json | None = getattr(methods, name)(**params)
        return result

    @method
    def _open_emulation(
        self,
        script: Json | str | None = None,
        env: dict[str, str] | None = None,
        cwd: str = "",
        state: str = "",
        root: str = "",
        pid: int = 0,
        real: bool = False,
        exact: bool = False,
    ) -> Json:
        id, folder, began = next(self._ids), self._folder / cwd, time.time()
        emulation = ControlledEmulation(state=state and folder / state, real=real, exact=exact, environ=env)
        emulation.folder, emulation._harness.owner = folder, pid or os.getppid()
        methods = EmulationMethods(emulation.__enter__(), lambda name: self._functions.named(id, name))
        try:
            if root:
                emulation.protect_root(folder / root, began)
            if script is not None:
                methods.script(script)
        except BaseException:
            methods.close(verify=False)
            raise
        self._emulations[id] = emulation, methods
        return {"emulation": id, "state": str(emulation.state), "env": emulation.env, "paths": _paths(emulation)}


def _paths(emulation: ControlledEmulation) -> Json:
    paths = {}
    for cli in CLIS:
        with suppress(EmulatorError):  # a real CLI that is not installed
            paths[cli] = {"executable": emulation.path(cli), "node": emulation.path(cli, node=True)}
    return paths


def _write(descriptor: int, data: bytes) -> None:
    with suppress(OSError):  # the client has gone, and stdin's end follows
        files.write_all(descriptor, data)
