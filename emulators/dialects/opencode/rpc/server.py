"""JSON-RPC on stdio: reading the client's messages, and checking their parameters."""

from __future__ import annotations

from typing import TYPE_CHECKING

from emulators import jsontext
from emulators.dialects.opencode import shapes
from emulators.dialects.opencode.inbox import Unplayable
from emulators.dialects.opencode.rpc.methods import Agent, Failed, service_failure
from emulators.dialects.opencode.settings import BadConfig, is_set

if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.opencode.app import App
    from emulators.dialects.opencode.rpc.methods import Respond
    from emulators.toolkit.flags import Arguments
    from emulators.types import Json

PAIRS = [{"name": str, "value": str}]
SERVERS = [{"name": str, "command?": str, "args?": [str], "env?": PAIRS, "url?": str, "headers?": PAIRS}]
BLOCK = shapes.Tagged(
    text={"text": str},
    image={"data": str, "mimeType": str},
    audio={"data": str, "mimeType": str},
    resource_link={"name": str, "uri": str, "mimeType?": str},
    resource={"resource": {"uri": str, "text?": str}},
)
ID = {"sessionId": str}
OPENING = ID | {"cwd": str, "mcpServers?": SERVERS}
#: Each request's parameters, and the method of `Agent` that answers it.
METHODS: dict[str, tuple[Json, Callable[[Agent, Json, Respond], None]]] = {
    "initialize": ({"protocolVersion": int, "clientCapabilities?": {"_meta?": dict}}, Agent.initialize),
    "authenticate": ({"methodId": str}, Agent.authenticate),
    "session/new": ({"cwd": str, "mcpServers": SERVERS}, Agent.new),
    "session/load": (ID | {"cwd": str, "mcpServers": SERVERS}, Agent.load),
    "session/resume": (OPENING, Agent.resume),
    "session/fork": (OPENING, Agent.fork),
    "session/list": ({"cwd?": str}, Agent.list_sessions),
    "session/close": (ID, Agent.close),
    "session/prompt": (ID | {"prompt": [BLOCK], "messageId?": str}, Agent.prompt),
    "session/set_mode": (ID | {"modeId": str}, Agent.set_mode),
    "session/set_model": (ID | {"modelId": str}, Agent.set_model),
    "session/set_config_option": (ID | {"configId": str, "value": object}, Agent.set_option),
}
RECEIVED = shapes.NAMES | {type(None): "null"}


def serve(app: App, arguments: Arguments) -> int:
    process = app.process
    app.takes_questions = is_set("OPENCODE_ENABLE_QUESTION_TOOL")
    process.begin()
    agent = Agent(app)
    for line in filter(str.strip, process.lines()):
        try:
            message = jsontext.loads(line)
        except ValueError:
            _complain(app, "Failed to parse JSON message", line)
            continue
        if not isinstance(message, dict) or not message.keys() & {"method", "id"}:
            _complain(app, "Invalid message", line)
        elif "method" not in message:
            if not agent.view.answered(message):
                _complain(app, "Got response to unknown request", line)
        elif "id" in message:
            _answer(agent, message)
        elif message["method"] == "session/cancel":
            try:
                agent.cancel(_checked(app, "session/cancel", message.get("params"), ID))
            except Failed as failed:
                process.wire.error(f"Error handling notification: {failed}\n")
        elif not str(message["method"]).startswith(("_", "$/", "document/", "nes/")):
            _complain(app, "Error handling notification", line)
    return 0


def _complain(app: App, problem: str, line: str) -> None:
    app.process.violation(f"{problem}: {line[:200]}")
    app.process.wire.error(f"{problem}: {line[:200]}\n")


def _answer(agent: Agent, request: Json) -> None:
    method, process = str(request["method"]), agent.app.process

    def respond(answer: Json | Failed) -> None:
        if isinstance(answer, Failed):
            process.wire.error(f"Error handling request {method}: {answer}\n")
        body = {"error": answer.error} if isinstance(answer, Failed) else {"result": answer}
        process.wire.send({"jsonrpc": "2.0", "id": request["id"], **body}, answers=method)

    try:
        if method not in METHODS:
            if not method.startswith("_"):  # ACP lets a client try its own methods
                process.violation(f"unknown method {method}")
            raise Failed(-32601, f'"Method not found": {method}', method=method)
        shape, handler = METHODS[method]
        handler(agent, _checked(agent.app, method, request.get("params"), shape), respond)
    except Failed as failed:
        respond(failed)
    except BadConfig:
        respond(service_failure("directory"))
    except Unplayable:
        respond(service_failure("session"))


def _checked(app: App, method: str, params: object, shape: Json) -> Json:
    """The parameters. Bad ones are reported as zod formats them: a list of errors for each key."""
    errors: Json = {}
    if not isinstance(params, dict):
        errors["_errors"] = [_expected("object", params, params is not None)]
    else:
        for key, inner in shape.items():
            try:
                shapes.check(params, {key: inner}, absent="null")
            except shapes.Misfit as misfit:
                name = key.removesuffix("?")
                wanted = shapes.name_of(inner)
                words = (
                    _expected(wanted, params.get(name), name in params) if len(misfit.path) == 1 else "Invalid input"
                )
                errors[name] = {"_errors": [words]}
        if not errors:
            return params
    app.process.violation(f"{method}: bad params: {jsontext.dumps(errors)}")
    raise Failed(-32602, "Invalid params", **{"_errors": []} | errors)


def _expected(wanted: str, value: object, given: bool) -> str:
    return f"Invalid input: expected {wanted}, received {RECEIVED[type(value)] if given else 'undefined'}"
