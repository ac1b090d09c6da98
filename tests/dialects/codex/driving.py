"""A client of codex's two modes."""

import subprocess

from tests import wire

BYPASS = {"approvalPolicy": "never", "sandbox": "danger-full-access"}


def codex(*argv, stdin="", **options):
    return subprocess.run(["codex", *argv], input=stdin, capture_output=True, text=True, timeout=120, **options)


def events(*argv):
    """What `codex exec --json` prints."""
    return wire.frames(codex("exec", "--json", "-m", "gpt-5.5", *argv).stdout.encode())


def items(frames, kind):
    """The completed items of one type, in either mode."""
    completed = (
        frame for frame in frames if frame.get("method", frame.get("type")) in ("item/completed", "item.completed")
    )
    return [item for frame in completed if (item := frame.get("params", frame)["item"])["type"] == kind]


def sent(frames, method):
    return [frame["params"] for frame in frames if frame.get("method") == method]


class Server(wire.Conversation):
    """An app server that is initialized."""

    def __init__(self, capabilities=None, **options):
        super().__init__("codex", **options)
        self.request("initialize", {"clientInfo": {"name": "test", "version": "1"}, "capabilities": capabilities})

    def start(self, **settings):
        self.session = self.request("thread/start", {"model": "gpt-5.5", **BYPASS, **settings})["thread"]["id"]
        return self

    def response(self, method, params):
        self.call(method, params)
        return self.until(self._answers)[-1]

    def about_thread(self, method, **params):
        return self.response(method, {"threadId": self.session, **params})

    def asked(self):
        return self.until(lambda frame: "method" in frame and "id" in frame)[-1]

    def rest(self):
        return self.until(self.ends_turn)
