"""The methods that name an emulation, and their errors."""

import dataclasses
from base64 import b64decode
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, validate_call

from emulators.errors import ScriptError
from emulators.harness.real_launchers import require_real
from emulators.protocols.jsonrpc import RpcError
from emulators.report import comparison
from emulators.report.comparison import RunSummary
from emulators.report.verdict import Problem
from emulators.script.replies import Request
from emulators.state import secrets
from emulators.testing.emulation import WAIT_SECONDS, Kind, VerificationError
from emulators.testing.managed import ManagedEmulation
from emulators.types import Json

FAILED = -32000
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
    """Each public method is one of the protocol's, for one emulation."""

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
            raise failure(error, f"\n\n{emulation.timeline_hint()}", notes=notes) from None
        finally:
            emulation.__exit__()
        return {"notes": notes}

    def _with_function(self, entry: object) -> object:
        call = entry.get("call") if isinstance(entry, dict) else None
        if isinstance(entry, dict) and isinstance(call, dict) and isinstance(call.get("function"), str):
            return entry | {"call": self._remote(call["function"])}
        return entry


def failure(error: Exception, more: str = "", **data: object) -> RpcError:
    kinds = {
        VerificationError: "verification",
        Unplayable: "unplayable",
        ScriptError: "script",
        TimeoutError: "timeout",
    }
    data |= {"kind": kinds.get(type(error), "error"), "problems": getattr(error, "problems", [])}
    return RpcError(FAILED, secrets.hidden(f"{error}{more}"), plain(data))


def plain(value: Any) -> Any:
    """With our own objects as JSON objects."""
    if isinstance(value, Problem) or dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {key: plain(inner) for key, inner in value.items()}
    return list(map(plain, value)) if isinstance(value, list) else value
