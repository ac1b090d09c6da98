"""`agentemu control`: the test kit over JSON lines, for any language. `docs/control.md` is its specification."""

import dataclasses
import itertools
import os
import threading
import time
import traceback
from collections.abc import Callable, Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, ValidationError, validate_call

from emulators import __version__, files
from emulators.engine.wire import Wire
from emulators.errors import EmulatorError, ScriptError
from emulators.harness.real_launchers import require_real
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
from emulators.report import comparison
from emulators.report.comparison import RunSummary
from emulators.report.verdict import Problem
from emulators.runtime import lines, waiting
from emulators.script.replies import Outcome, Request
from emulators.state import secrets
from emulators.testing.emulation import WAIT_SECONDS, Kind, VerificationError
from emulators.testing.managed import ManagedEmulation
from emulators.types import Json

#: Raised only when a client written for the last one would no longer work.
PROTOCOL = 1
FAILED = -32000
#: A client that does not answer a `ping` in this time is taken to be blocked.
BLOCKED_SECONDS = 10
PROPERTIES = (
    *("prompts", "tools", "sessions", "live", "peak", "events", "hooks", "commands"),
    *("transcript", "problems", "warnings", "unemulated"),
)
#: These get a thread, since they may wait. All others are carried out in the order that they came.
SLOW = ("wait_for", "stop", "failure_report", "close")
method = validate_call(config=ConfigDict(strict=True, defer_build=True))


class Unplayable(ScriptError):
    """The script is valid, and the real CLIs cannot play it."""


class ControlledEmulation(ManagedEmulation):
    """It leaves this process's environment and working folder alone, so that many can be open at once."""

    _HOW_TO_UPDATE = "the snapshot's `update` option"
    _HOW_TO_KEEP = "Start the client in a workspace, or ask the emulation to keep edits."
    closed = False

    def _export(self) -> None: ...

    def _enter(self, folder: Path) -> None:
        self.env["PWD"] = str(folder)

    def _load_stub(self) -> None:
        try:
            super()._load_stub()
        except ScriptError as error:
            raise Unplayable(str(error)) from None

    def _check(self, what: str | Callable[[], object], fields: Json, deadline: float) -> object:
        return super()._check(what, fields, 0 if self.closed else deadline)


class EmulationMethods:
    """The methods that name an emulation."""

    def __init__(self, emulation: ControlledEmulation, remote: Callable[[str], Callable[[Request], object]]) -> None:
        self._emulation, self._remote = emulation, remote

    @method
    def script(self, script: Json | str) -> Json:
        if isinstance(script, str):
            self._emulation.script(self._emulation.folder / script)
        else:
            turns, default = script.get("turns"), script.get("default")
            script |= {"turns": list(map(self._with_function, turns))} if isinstance(turns, list) else {}
            self._emulation.script(script | ({"default": self._with_function(default)} if default else {}))
        return {"env": self._emulation.env}

    @method
    def workspace(self, files: dict[str, str | dict[str, str]] | None = None, git: bool = True) -> Json:
        from base64 import b64decode

        given = files or {}
        contents = {
            name: one if isinstance(one, str) else b64decode(one.get("base64", "?"), validate=True)
            for name, one in given.items()
        }
        return {"path": str(self._emulation.workspace(contents, git)), "env": self._emulation.env}

    @method
    def wait_for(self, event: str = "prompt", fields: Json | None = None, timeout: float = WAIT_SECONDS) -> Json:
        return {"value": self._emulation.wait_for(event, timeout, **(fields or {}))}

    @method
    def allow(self, kinds: list[Kind] | None = None) -> None:
        self._emulation.allow(*kinds or ())

    @method
    def expect(self, kind: Kind) -> None:
        self._emulation.expect(kind)

    @method
    def keep_edits(self) -> None:
        self._emulation.keep_edits()

    @method
    def verify(self) -> None:
        self._emulation.verify()

    @method
    def snapshot(self, file: str, update: bool = False) -> None:
        self._emulation.snapshot(file, update=update)

    @method
    def stop(self) -> Json:
        return {"value": self._emulation.stop()}

    @method
    def failure_report(self) -> Json:
        return {"value": self._emulation.failure_report()}

    @method
    def summary(self, passed: bool = True) -> Json:
        found = self._emulation.summary(passed=passed)
        return {"value": vars(found) | {"clis": sorted(found.clis)}}

    @method
    def compare(self, real: Json, passed: bool = True) -> Json:
        emulated = self._emulation.summary(passed=passed)
        require_real(emulated.clis, self._emulation.env)
        return {"value": comparison.differences(emulated, RunSummary(**real))}

    @method
    def close(self, verify: bool = True) -> Json:
        emulation = self._emulation
        if emulation.closed:
            return {"notes": []}
        emulation.closed, notes = True, []
        try:
            if left := emulation.stop():
                notes.append(f"ended what the test left running: {', '.join(left)}")
            try:
                if verify:
                    emulation.verify()
            finally:
                notes += emulation.clean_up()
        except VerificationError as error:
            raise _failure(error, f"\n\n{emulation.timeline_hint()}", notes=notes) from None
        finally:
            emulation.__exit__()
        return {"notes": notes}

    def _with_function(self, entry: object) -> object:
        call = entry.get("call") if isinstance(entry, dict) else None
        if isinstance(entry, dict) and isinstance(call, dict) and isinstance(call.get("function"), str):
            return entry | {"call": self._remote(call["function"])}
        return entry


class ControlServer(RpcPeer):
    def __init__(self, output: int) -> None:
        wire = Wire()
        wire.sink = lambda data: _write(output, data)
        super().__init__(wire, lambda _: None)
        self._folder = Path.cwd()
        self._emulations: dict[object, tuple[ControlledEmulation, EmulationMethods]] = {}
        self._ids = itertools.count(1)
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
            request.reply(_plain(self._result(request.method, dict(request.params or {}))))
        except RpcError as error:
            request.fail(error)
        except ValidationError as error:
            wrong = "; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
            request.fail(RpcError(INVALID_PARAMS, f"{request.method}: {wrong}"))
        except (ValueError, TypeError) as error:
            request.fail(RpcError(INVALID_PARAMS, f"{request.method}: {error}"))
        except (VerificationError, EmulatorError, OSError) as error:
            request.fail(_failure(error))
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
        methods = EmulationMethods(emulation.__enter__(), lambda name: self._function(id, name))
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

    def _function(self, emulation: int, name: str) -> Callable[[Request], object]:
        """A function of the client's, as one that the script can call."""

        def call(request: Request) -> object:
            if not self.call("ping", {}, lambda until, timeout=None: waiting.wait(until, BLOCKED_SECONDS)):
                raise ScriptError("the test's process does not answer: start the client without blocking that process")
            id = next(self._ids)
            answer = self._ask("call", {"emulation": emulation, "function": name, "call": id, "request": vars(request)})
            return self._generator(id, answer) if "yield" in answer else answer.get("return")

        call.__name__ = name
        return call

    def _generator(self, id: int, answer: Json) -> Generator[object, Outcome, object]:
        try:
            while "yield" in answer:
                outcome = yield answer["yield"]
                answer = self._ask("resume", {"call": id, "outcome": vars(outcome)})
        except GeneratorExit:
            self.send({"method": "cancel", "params": {"call": id}})
            raise
        return answer.get("return")

    def _ask(self, name: str, params: Json) -> Json:
        response = self.call(name, params, waiting.wait)
        if not isinstance(result := response.get("result"), dict):
            error = response.get("error")
            raise ScriptError(error.get("message") if isinstance(error, dict) else "the test gave no answer")
        return result


def _paths(emulation: ControlledEmulation) -> Json:
    paths = {}
    for cli in CLIS:
        with suppress(EmulatorError):  # a real CLI that is not installed
            paths[cli] = {"executable": emulation.path(cli), "node": emulation.path(cli, node=True)}
    return paths


def _failure(error: Exception, more: str = "", **data: object) -> RpcError:
    kinds = {
        VerificationError: "verification",
        Unplayable: "unplayable",
        ScriptError: "script",
        TimeoutError: "timeout",
    }
    data |= {"kind": kinds.get(type(error), "error"), "problems": getattr(error, "problems", [])}
    return RpcError(FAILED, secrets.hidden(f"{error}{more}"), _plain(data))


def _plain(value: Any) -> Any:
    """With our own objects as JSON objects."""
    if isinstance(value, Problem) or dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value


def _write(descriptor: int, data: bytes) -> None:
    with suppress(OSError):  # the client has gone, and stdin's end follows
        files.write_all(descriptor, data)
