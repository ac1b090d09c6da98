"""A Node process that runs the user's own JavaScript: a CLI's extensions or plugins.

`js/host.mjs` carries the calls both ways. What they mean is up to the dialect's *adapter*, a JavaScript module.
"""

import os
import shutil
import subprocess
from itertools import count

from emulators import files, jsontext
from emulators.engine.process import Process, cleanups, starting_child
from emulators.errors import EmulatorError, Refusal, cause
from emulators.hints import Any, Callable, Json, Mapping, NoReturn, Wait
from emulators.runtime import waiting
from emulators.runtime.channel import Channel
from emulators.toolkit.commands import exit_code, kill_group

HOST = os.path.join(os.path.dirname(__file__), "js", "host.mjs")


class NodeUnavailable(EmulatorError):
    """Node cannot be started."""


class JavaScriptError(Exception):
    """An exception that crosses to or from JavaScript, by its message."""


class NodeHost:
    """`served` has the functions that the adapter may call, with their arguments by name.

    One that JavaScript calls with `query` blocks Node and runs on the reading thread, so it must not `call`.
    One called with `ask` has a thread of its own. The user's code would run inside the real CLI,
    so when it ends Node, this process ends with the same status.
    """

    def __init__(self, process: Process, adapter: str, cwd: str, served: Mapping[str, Callable[..., Any]]) -> None:
        node = shutil.which("node")
        if node is None:
            raise NodeUnavailable("the emulator needs Node.js to run it, and there is no `node` on PATH")
        self._process = process
        self._served = {"unemulated": process.unemulated, **served}
        self._ids = count()
        self._abandoned: set[int] = set()
        (their_input, outgoing), (incoming, their_output) = os.pipe(), os.pipe()
        their_replies, self._replies = os.pipe()
        theirs = (their_input, their_output, their_replies)
        argv = [node, "--no-warnings", HOST, adapter, *map(str, theirs)]
        with starting_child:
            try:
                self._child = subprocess.Popen(
                    argv, cwd=cwd, stdin=subprocess.DEVNULL, stdout=2, pass_fds=theirs, start_new_session=True
                )
            except OSError as error:
                raise NodeUnavailable(
                    f"the emulator needs Node.js to run it, and cannot start {node}: {cause(error)}"
                ) from None
            finally:
                for descriptor in theirs:
                    os.close(descriptor)
            cleanups.add(self._kill)
        self._channel = Channel(incoming, outgoing, self._serve)
        waiting.spawn(self._exit_with_node)

    def call(self, method: str, params: Json, wait: Wait = waiting.wait) -> Any:
        """Awaits one of the adapter's functions. An interrupt aborts the signal that it was given."""
        id = next(self._ids)
        self._channel.send({"id": id, "method": method, "params": params})
        try:
            with waiting.WaitingFor("the code of an extension or a plugin"):
                answer = self._channel.receive(wait, None, lambda answer: answer.get("id") == id)
        except waiting.Interrupted:
            self._abandoned.add(id)
            self._channel.send({"cancel": id})
            raise
        if answer is None:
            self._exit_with_node()
        if "error" in answer:
            raise JavaScriptError(answer["error"])
        return answer.get("result")

    def post(self, method: str, params: Json) -> None:
        """Starts one of the adapter's functions, and ignores its result."""
        self._channel.send({"method": method, "params": params})

    def _serve(self, message: Json) -> bool:
        if "query" in message:
            try:
                files.write_all(self._replies, jsontext.line(self._answer(message["query"], message["params"])))
            except OSError:
                pass  # Node has ended
        elif "ask" in message:
            waiting.spawn(
                lambda: self._channel.send({"asked": message["id"], **self._answer(message["ask"], message["params"])})
            )
        else:
            return message.get("id") in self._abandoned
        return True

    def _answer(self, name: str, params: Json) -> Json:
        try:
            if name not in self._served:
                raise JavaScriptError(f"agentemu: {name} is not emulated")
            return {"result": self._served[name](**params)}
        except (JavaScriptError, Refusal, TypeError, LookupError, AttributeError) as error:
            return {"error": str(error)}  # the user's code may have passed any arguments

    def _exit_with_node(self) -> NoReturn:
        self._process.exit(exit_code(self._child.wait()))

    def _kill(self) -> None:
        if self._child.returncode is None:
            kill_group(self._child.pid)
