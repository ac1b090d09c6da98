"""The client's functions, as functions that a script can call."""

from collections.abc import Callable, Generator, Iterator

from emulators.errors import ScriptError
from emulators.protocols.jsonrpc import RpcPeer
from emulators.runtime import waiting
from emulators.script.replies import Outcome, Request
from emulators.types import Json

#: A client that does not answer a `ping` in this time is taken to be blocked.
BLOCKED_SECONDS = 10


class ClientFunctions:
    def __init__(self, peer: RpcPeer, ids: Iterator[int]) -> None:
        self._peer, self._ids = peer, ids

    def named(self, emulation: int, name: str) -> Callable[[Request], object]:
        def call(request: Request) -> object:
            if not self._peer.call("ping", {}, lambda until, timeout=None: waiting.wait(until, BLOCKED_SECONDS)):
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
            self._peer.send({"method": "cancel", "params": {"call": id}})
            raise
        return answer.get("return")

    def _ask(self, name: str, params: Json) -> Json:
        response = self._peer.call(name, params, waiting.wait)
        if not isinstance(result := response.get("result"), dict):
            error = response.get("error")
            raise ScriptError(error.get("message") if isinstance(error, dict) else "the test gave no answer")
        return result
