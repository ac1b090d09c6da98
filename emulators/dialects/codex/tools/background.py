"""A command that goes on after its call has returned. Its item is completed when it ends, in or after its turn."""

import contextlib

from emulators.dialects.codex import items
from emulators.dialects.codex.thread import CodexThread
from emulators.hints import Json
from emulators.runtime import waiting
from emulators.toolkit.commands import Command


class BackgroundCommand:
    def __init__(self, thread: CodexThread, item: Json, command: Command, began: int) -> None:
        self.item = item
        self.ended = False
        self._thread, self._command, self._began = thread, command, began
        self._turn_id: str = thread.turn["id"]
        #: The number by which the model and the client know it.
        self.number = int(item["process_id"])
        #: The offset from which its output is streamed: its first moments are left out, and nothing is sent twice.
        self._stream_from = len(command.out.text)
        #: The offset of the next piece. Each `Command.finish` starts again at 0.
        self._read = 0
        self._stopped_with = 0

    @property
    def is_running(self) -> bool:
        return self._command.status is None

    def stream(self, piece: str) -> None:
        delta = piece[max(0, self._stream_from - self._read) :]
        self._read += len(piece)
        self._stream_from += len(delta)
        if delta:
            method = "item/commandExecution/outputDelta"
            self._thread.notify(method, turnId=self._turn_id, itemId=self.item["id"], delta=delta)
            self._thread.client.wire.flush()

    def follow(self, guard: contextlib.ExitStack) -> None:
        """Streams its output until it ends. `guard` is what its sandbox needs until then."""
        thread, command = self._thread, self._command
        self._read = 0
        with guard:
            command.finish(waiting.wait, on_output=self.stream)
        status = self._stopped_with or command.exit_code
        result = {"aggregated_output": command.out.text, "exit_code": status}
        took = items.duration(thread.ids.now() - self._began)
        ending = {"status": "failed" if status else "completed", "duration": took}
        thread.complete_item(self.item | result | ending, self._turn_id)
        thread.rollout.flush()
        thread.client.wire.flush()
        self.ended = True
        waiting.wake()

    def stop(self, exit_code: int = 143) -> None:
        if self.is_running:
            self._stopped_with = exit_code
        self._command.kill()
