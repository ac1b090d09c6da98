"""The requests that start, steer and end turns."""

from emulators.dialects.codex import frames
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.rpc import results
from emulators.dialects.codex.rpc.connection import AppServer
from emulators.dialects.codex.session import CodexSession, prompt_of
from emulators.dialects.codex.settings import CodexConfigError
from emulators.engine.events import Prompt
from emulators.hints import Json
from emulators.protocols.jsonrpc import INTERNAL_ERROR, INVALID_REQUEST, RpcError, RpcRequest

#: What a client may say of why a turn starts, by its names in a request and in a rollout.
ATTRIBUTION = {"turnTrigger": "turn_trigger", "parentTurnId": "parent_turn_id"}


def start(app: AppServer, request: RpcRequest) -> None:
    """Starts a turn, or steers the running one."""
    session, params = app.session(request), request.params
    _refuse_remote_images(params["input"])
    with session.lock:
        if session.task == "review":
            why = "ActiveTurnNotSteerable { turn_kind: Review }"
            raise InvalidRequest(f"failed to submit turn input: {why}", code=INTERNAL_ERROR)
        if _configure(session, params) and app.experimental:
            _show_settings(session)
        if session.active:
            request.reply({"turn": session.thread.turn | {"startedAt": None}})
            _join_turn(session, request)
            return
        schema = params.get("outputSchema")
        session.schema = schema if schema is None or isinstance(schema, dict) else {}
        turn = session.thread.new_turn()
        turn["rootTurnId"] = params.get("rootTurnId") or turn["rootTurnId"]
        session.thread.attribution = {key: params[name] for name, key in ATTRIBUTION.items() if params.get(name)}
        request.reply({"turn": turn})
        _add_context(session, params)
        session.start(prompt_of(params["input"], params.get("clientUserMessageId")))


def update_settings(app: AppServer, request: RpcRequest) -> None:
    session = app.session(request)
    with session.lock:
        changed = _configure(session, request.params)
        request.reply()
        if changed:
            _show_settings(session)


def _configure(session: CodexSession, params: Json) -> bool:
    if params.get("permissions") and params.get("sandboxPolicy"):
        raise InvalidRequest("`permissions` cannot be combined with `sandboxPolicy`", violation=True)
    if params.get("effort") == "":
        raise InvalidRequest("Invalid request: reasoning_effort must not be empty", violation=True)
    sandbox = params.get("sandboxPolicy") or {}
    for root in sandbox.get("writableRoots") or () if sandbox.get("type") == "workspaceWrite" else ():
        if not str(root).startswith("/"):
            raise InvalidRequest(f"invalid sandboxPolicy: writable root is not absolute: {root}", violation=True)
    try:
        return session.configure(params)
    except CodexConfigError as error:
        raise InvalidRequest(f"failed to load configuration: {error.reason}") from None


def _show_settings(session: CodexSession) -> None:
    session.thread.notify("thread/settings/updated", threadSettings=results.thread_settings(session.thread))


def steer(app: AppServer, request: RpcRequest) -> None:
    session, expected = app.session(request), request.params["expectedTurnId"]
    _refuse_remote_images(request.params["input"])
    with session.lock:
        if not session.active:
            raise InvalidRequest("no active turn to steer")
        if expected != (id := session.thread.turn["id"]):
            raise InvalidRequest(f"expected active turn id `{expected}` but found `{id}`")
        if not request.params["input"]:
            raise InvalidRequest("input must not be empty", violation=True)
        if session.task == "review":
            error = frames.error("cannot steer a review turn", {"activeTurnNotSteerable": {"turnKind": "review"}})
            raise RpcError(INVALID_REQUEST, error["message"], error)
        request.reply({"turnId": id})
        _join_turn(session, request)


def _refuse_remote_images(content: list[Json]) -> None:
    if any(part["type"] == "image" and part.get("url", "").lower().startswith(("http:", "https:")) for part in content):
        raise InvalidRequest("remote image URLs are not supported; use an inline data URL instead")


def _add_context(session: CodexSession, params: Json) -> None:
    session.client_context += [entry["value"] for entry in (params.get("additionalContext") or {}).values()]


def _join_turn(session: CodexSession, request: RpcRequest) -> None:
    _add_context(session, request.params)
    prompt = prompt_of(request.params["input"], request.params.get("clientUserMessageId"), "steer")
    if not session.goal.share(prompt):
        session.steer(prompt)


def interrupt(app: AppServer, request: RpcRequest) -> None:
    """Interrupts the turn. The request is answered as the turn ends."""
    session, expected = app.session(request), request.params["turnId"]
    with session.lock:
        if not session.active:
            raise InvalidRequest("no active turn to interrupt")
        if expected not in ("", id := session.thread.reviewer_turn_id or session.thread.turn["id"]):
            raise InvalidRequest(f"expected active turn id {expected} but found {id}")
        session.interrupt_replies.append(request.reply)
        session.interrupt()


def compact(app: AppServer, request: RpcRequest) -> None:
    """Starts a turn that compacts the history, in place of any running turn."""
    session = app.session(request)
    request.reply()
    session.interrupt_and_join()
    with session.lock:
        if not session.active:
            session.thread.new_turn()
            session.start(Prompt("", "compact"))
