"""The model stub: one server on loopback that plays a harness's script to the real CLIs."""

import json
import random
import socket
import string
from collections.abc import Iterator
from contextlib import contextmanager

from emulators import jsontext
from emulators.harness.harness import Harness
from emulators.real import clis, playable
from emulators.real.apis.reply import Reply
from emulators.real.conversation import StubSession
from emulators.real.launches import Launches
from emulators.real.loopback import POLL_SECONDS, JsonHandler, LoopbackServer
from emulators.real.stub_model import StubModel
from emulators.runtime import waiting


class StubServer(LoopbackServer):
    def __init__(self, harness: Harness, observed: bool) -> None:
        super().__init__(_StubHandler)
        self._harness = harness
        #: Keeps the machine's other users out. It has no digits, which clients look for in a failure's text.
        self.secret = "".join(random.SystemRandom().choices(string.ascii_lowercase, k=20))
        self.url += f"/{self.secret}"
        self.models = {name: StubModel(driver, harness.state, harness.env) for name, driver in clis.drivers().items()}
        self.launches = Launches(harness, self.url, observed)

    def load(self) -> None:
        """Loads the harness's script, and points the CLIs here. Call it again after `harness.load`."""
        if self._harness.plan:
            playable.check(self._harness.plan)
        self.launches.needed = clis.point_at_stub(self._harness.env, self.url, playable.kinds(self._harness.plan))
        for model in self.models.values():
            model.load(self._harness.script, bool(self._harness.plan and self._harness.plan.trusted))

    def catch_up(self) -> None:
        """Returns once the journal has all that the real CLIs have done so far."""
        for model in self.models.values():
            model.catch_up()

    def service_actions(self) -> None:
        for model in self.models.values():
            model.peers.catch_up()

    def server_close(self) -> None:
        super().server_close()
        for model in self.models.values():
            model.close()
        self.launches.close()


@contextmanager
def serve(harness: Harness, *, observed: bool = True) -> Iterator[StubServer]:
    """Changes `harness.env` and the settings in its homes. Raises ScriptError for what the real CLIs cannot play.

    Without `observed`, no plugin, and no process between a CLI and its client, is added only to learn of hooks.
    """
    with StubServer(harness, observed) as stub:
        stub.load()
        yield stub


class _StubHandler(JsonHandler):
    server: StubServer

    def do_HEAD(self) -> None:
        self.respond(200)

    def do_GET(self) -> None:
        _, secret, cli, *rest = f"{self.path.partition('?')[0]}//".split("/")
        model = self.server.models.get(cli) if secret == self.server.secret else None
        found = model.driver.get("/" + "/".join(filter(None, rest))) if model else None
        return self._not_found() if found is None else self.respond(200, json.dumps(found))

    def _not_found(self) -> None:
        self.respond(404, '{"type":"error","error":{"type":"not_found_error","message":"Not found"}}')

    def do_POST(self) -> None:
        _, secret, cli, route, *_ = f"{self.path}///".split("/")
        model = self.server.models.get(cli)
        if secret != self.server.secret or model is None:
            return self._not_found()
        try:
            body = jsontext.loads(self.rfile.read(int(self.headers.get("content-length", ""))))
            path = self.path.partition("?")[0]
            if route in Launches.ROUTES:
                answer = self.server.launches.answer(
                    model, route, path.rpartition("/")[2], body, self.client_address[1]
                )
                return self.respond(200, json.dumps(answer))
            reply = model.driver.reply(self, body) if path.endswith(model.driver.route) else None
        except (ValueError, KeyError, TypeError):
            return self.respond(400, '{"type":"error","error":{"type":"invalid_request_error","message":"Bad body"}}')
        if reply is None:
            return self.respond(200, '{"input_tokens":10}') if path.endswith("/count_tokens") else self._not_found()
        try:
            conversation = model.answer(model.driver.read(self.headers, body), reply, self.client_address[1])
            if conversation:
                self._await_reply(reply, conversation)
        except Exception as error:
            model.crashed(error, reply)
        return None

    def _await_reply(self, reply: Reply, conversation: StubSession) -> None:
        """Keeps the connection until the reply is written, and notes if the CLI hangs up."""
        while not waiting.wait(lambda: reply.done, POLL_SECONDS):
            if self._hung_up():
                reply.gone = True
                waiting.wake()
                return
            conversation.look_for_steering(reply)

    def _hung_up(self) -> bool:
        try:
            return not self.connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
