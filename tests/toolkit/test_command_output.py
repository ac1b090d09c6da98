import threading

from emulators.runtime import waiting
from emulators.toolkit import commands


def test_output_is_whole_though_the_reading_thread_is_late(monkeypatch, tmp_path):
    read, may_read = commands.CommandOutput._read, threading.Event()
    monkeypatch.setattr(commands.CommandOutput, "_read", lambda *given: may_read.wait() and read(*given))
    command = commands.Command(["sh", "-c", "echo out; echo err >&2"], str(tmp_path), merge=False).finish(waiting.wait)
    texts = command.out.text, command.err.text
    may_read.set()
    assert texts == ("out\n", "err\n")
