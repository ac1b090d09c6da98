"""The requests about a thread's commands that go on in the background."""

from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.rpc.connection import AppServer, first_page
from emulators.dialects.codex.rpc.params import PAGE, THREAD
from emulators.dialects.codex.tools.background import BackgroundCommand
from emulators.dialects.codex.validation import struct
from emulators.protocols.jsonrpc import RpcRequest


def _running(app: AppServer, request: RpcRequest) -> list[BackgroundCommand]:
    state = app.session(request).tool_state
    return sorted((one for one in state.commands if one.is_running), key=lambda one: one.number) if state else []


def _number(text: str, problem: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise InvalidRequest(f"{problem}: invalid digit found in string", violation=True)
    return int(text)


def list_terminals(app: AppServer, request: RpcRequest) -> None:
    after = _number(request.params.get("cursor") or "0", "invalid cursor")
    entries = [
        {"itemId": one.item["id"], "processId": one.item["process_id"], "command": one.item["command"][-1]}
        | {"cwd": one.item["cwd"].removeprefix("file://"), "osPid": None, "cpuPercent": None, "rssKb": None}
        for one in _running(app, request)
        if one.number > after
    ]
    request.reply(first_page(request, entries, lambda entry: str(entry["processId"]), len(entries)))


def terminate(app: AppServer, request: RpcRequest) -> None:
    number = _number(request.params["processId"], "invalid background terminal process id")
    named = [one for one in _running(app, request) if one.number == number]
    request.reply({"terminated": bool(named)})
    for command in named:
        command.stop(-1)


def clean(app: AppServer, request: RpcRequest) -> None:
    running = _running(app, request)
    request.reply()
    for command in running:
        command.stop()


_NAME = "ThreadBackgroundTerminals{}Params"
METHODS = {
    "thread/backgroundTerminals/list": (list_terminals, struct(_NAME.format("List"), THREAD | PAGE)),
    "thread/backgroundTerminals/terminate": (terminate, struct(_NAME.format("Terminate"), THREAD | {"processId": str})),
    "thread/backgroundTerminals/clean": (clean, struct(_NAME.format("Clean"), THREAD)),
}
