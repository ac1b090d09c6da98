"""Runs the functions that a script names in `call`. `emulators.engine.functions` is the client, and has the protocol.

`python -P -m emulators.script.functions DESCRIPTOR` serves one call on an inherited socket.
"""

import asyncio
import inspect
import os
import socket
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Generator, Mapping
from contextlib import closing, suppress
from functools import reduce
from types import ModuleType
from typing import Any, Self, cast

from emulators import files, jsontext
from emulators.errors import ScriptError
from emulators.script import replies
from emulators.script.compiler import LIVE, compile_steps
from emulators.script.document import advice
from emulators.script.plan import SOCKET_PREFIX, socket_names
from emulators.script.replies import Outcome, Request
from emulators.state import folder
from emulators.types import Json

#: A test's own loop that does not answer in this time is taken to be blocked, by `subprocess.run` or the like.
BLOCKED_SECONDS = 2
#: How long, on leaving, the calls under way have to run their `finally` blocks.
CLOSING_SECONDS = 2

Function = Callable[[Request], object]
#: Yields steps and whether more will follow, and is sent their outcome.
Play = Generator[tuple[list[object], bool], Outcome, None]


class FunctionRunner:
    """Finds and calls functions. A file is loaded once, so its globals last from call to call until it is edited."""

    def __init__(self) -> None:
        #: The functions that `call: <live>:NAME` reaches.
        self.live: dict[str, Function] = {}
        #: Where `{file: ...}` is found in the steps of a live function.
        self.folder = os.getcwd()
        #: The loop that async functions should run on, if their owner has one.
        self.loop: asyncio.AbstractEventLoop | None = None
        self._own_loop: asyncio.AbstractEventLoop | None = None
        self._modules: dict[str, tuple[bytes, ModuleType]] = {}
        self._import_paths: list[str] = []
        self._lock = threading.RLock()

    def serve(self, connection: socket.socket) -> None:
        """Answers one call, and closes the connection."""
        with connection, connection.makefile("rb") as incoming, suppress(OSError, ValueError):
            opening = jsontext.loads(incoming.readline())
            with closing(self._answers(opening)) as answers:
                answer = next(answers)
                while True:
                    connection.sendall(jsontext.line(answer))
                    if not answer.get("more"):
                        return
                    answer = answers.send(Outcome.of(jsontext.loads(incoming.readline())["outcome"]))

    def close(self) -> None:
        if self._own_loop:
            self._own_loop.call_soon_threadsafe(self._own_loop.stop)
        for _, module in self._modules.values():
            sys.modules.pop(module.__name__, None)
        for path in self._import_paths:
            with suppress(ValueError):
                sys.path.remove(path)

    def _answers(self, opening: Json) -> Generator[Json, Outcome, None]:
        file, _, name = opening["call"].rpartition(":")
        beside = self.folder if file == LIVE else os.path.dirname(opening["script"])
        try:
            if file == LIVE and name not in self.live:
                raise ScriptError("it belongs to a test that has ended, or that this process cannot reach")
            function = self.live[name] if file == LIVE else self._loaded(os.path.join(beside, file), name)
            with closing(self._play(function, Request.of(opening["request"]))) as play:
                steps, more = next(play)
                while True:
                    compiled = compile_steps(steps, folder=beside, origin="what it gave is not valid")
                    steps, more = play.send((yield {"steps": compiled, "more": more}))
        except GeneratorExit:
            raise
        except ScriptError as error:
            yield {"error": str(error)}
        except BaseException as error:  # `pytest.fail` and `sys.exit` raise no Exception
            yield {"error": f"{type(error).__name__}: {error}".removesuffix(": "), "traceback": _traceback(error)}

    def _play(self, function: Function, request: Request) -> Play:
        result = function(request)
        if inspect.isawaitable(result):
            result = _run(result, self._loop())
        if inspect.isasyncgen(result):
            result = _as_sync(result, self._loop())
        if not inspect.isgenerator(result):
            yield replies.returned(result, request), False
            return
        outcome: Any = None
        steps: Generator[object, Any, object] = result
        with closing(steps):
            while True:
                try:
                    value = steps.send(outcome)
                except StopIteration as stop:
                    last = stop.value
                    break
                outcome = yield replies.yielded(value), True
        yield [] if last is None else replies.returned(last, request), False

    def _loaded(self, path: str, name: str) -> Function:
        with self._lock:
            code = files.read(path)
            if path not in self._modules or self._modules[path][0] != code:
                self._modules[path] = code, self._executed(path, code)
            module = self._modules[path][1]
        try:
            function: Any = reduce(getattr, name.split("."), module)
        except AttributeError:
            names = [key for key, value in vars(module).items() if callable(value)]
            raise ScriptError(f"the file has no such function{f'; {advice(name, names)}' if names else ''}") from None
        if not callable(function):
            raise ScriptError(f"it is of type {type(function).__name__}, and not a function")
        return cast(Function, function)

    def _executed(self, path: str, code: bytes) -> ModuleType:
        """Runs the file without the import system, whose bytecode cache misses an edit made within the second."""
        module = ModuleType(f"_agentemu_{files.digest(os.fsencode(path))[:12]}")
        module.__file__ = path
        sys.modules[module.__name__] = module  # dataclasses and pydantic look for it there
        if os.path.dirname(path) not in sys.path:
            sys.path.append(os.path.dirname(path))
            self._import_paths.append(os.path.dirname(path))
        exec(compile(code, path, "exec", dont_inherit=True), vars(module))
        return module

    def _loop(self) -> asyncio.AbstractEventLoop:
        if self.loop and self.loop.is_running():
            answered = threading.Event()
            self.loop.call_soon_threadsafe(answered.set)
            if answered.wait(BLOCKED_SECONDS):
                return self.loop
        with self._lock:
            if self._own_loop is None:
                self._own_loop = asyncio.new_event_loop()
                threading.Thread(target=_run_loop, args=[self._own_loop], daemon=True).start()
            return self._own_loop


class FunctionServer(FunctionRunner):
    """A context manager that serves the calls of the emulators started with `env`, each on a thread of its own."""

    def __init__(self, state: str, env: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self._path = os.path.join(state, [*socket_names(env or {}), SOCKET_PREFIX + os.urandom(3).hex()][0])
        self._calls: dict[socket.socket, threading.Thread] = {}
        self._closing = False

    def __enter__(self) -> Self:
        self._listener = socket.socket(socket.AF_UNIX)
        try:
            self._listener.bind(self._path)
            self._listener.listen(socket.SOMAXCONN)
        except OSError as error:
            self._listener.close()
            raise folder.unusable(os.path.dirname(self._path), error) from None
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        self._accepting.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        with suppress(OSError), socket.socket(socket.AF_UNIX) as waker:  # closing does not wake `accept`
            waker.connect(self._path)
            self._accepting.join()
        self._listener.close()
        with suppress(OSError):
            os.unlink(self._path)
        for connection, thread in list(self._calls.items()):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            thread.join(CLOSING_SECONDS)
        self.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                if self._closing:
                    return connection.close()
                thread = self._calls[connection] = threading.Thread(target=self._call, args=[connection], daemon=True)
                thread.start()

    def _call(self, connection: socket.socket) -> None:
        try:
            self.serve(connection)
        finally:
            del self._calls[connection]


def _run_loop(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:  # which cancels what is left, and closes the loop
        runner.get_loop().run_forever()


def _run(awaitable: Awaitable[Any], loop: asyncio.AbstractEventLoop) -> Any:
    async def caught() -> tuple[Any, BaseException | None]:
        try:
            return await awaitable, None
        except BaseException as error:  # SystemExit would stop the loop
            return None, error

    value, error = asyncio.run_coroutine_threadsafe(caught(), loop).result()
    if error:
        raise error
    return value


def _as_sync(generator: Any, loop: asyncio.AbstractEventLoop) -> Generator[object, Outcome, None]:
    """An async generator as a plain one."""
    outcome = None
    try:
        while True:
            outcome = yield _run(generator.asend(outcome), loop)
    except StopAsyncIteration:
        return
    finally:
        if loop.is_running():
            _run(generator.aclose(), loop)


def _traceback(error: BaseException) -> str:
    """The error's traceback, from the user's own first frame."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


if __name__ == "__main__":
    FunctionRunner().serve(socket.socket(fileno=int(sys.argv[1])))
