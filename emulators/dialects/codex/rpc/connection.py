"""The app server's state: its loaded threads, and what its client has asked for."""

from emulators.dialects.codex import frames, history, store
from emulators.dialects.codex.client import CodexClient, InvalidRequest
from emulators.dialects.codex.history import ThreadHistory
from emulators.dialects.codex.layers import CodexConfig
from emulators.dialects.codex.session import CodexSession
from emulators.dialects.codex.thread import CodexThread
from emulators.engine.process import Process
from emulators.errors import NotEmulated
from emulators.hints import Any, Callable, Json, Wait
from emulators.protocols.jsonrpc import INVALID_PARAMS, RpcPeer, RpcRequest
from emulators.runtime.ids import is_uuid
from emulators.runtime.waiting import Interrupted
from emulators.toolkit.flags import Arguments

#: With more threads loaded than this, an idle one keeps no file open.
MANY_THREADS = 64
PAGE_SIZE, MAX_PAGE_SIZE = 25, 100
#: What every turn sends. These share a write with whatever follows them before the next wait.
BATCHED = frozenset(
    {"thread/status/changed", "turn/started", "item/started", "item/agentMessage/delta", "item/completed"}
    | {"thread/tokenUsage/updated", "account/rateLimits/updated"}
)
#: What a client is sent about a thread even once it has unsubscribed.
BROADCAST = (
    *("thread/status/changed", "thread/name/updated", "thread/archived", "thread/unarchived", "thread/deleted"),
    *("thread/attachment/updated", "thread/section/changed"),
)


class AppServer(CodexClient):
    source = "vscode"
    trigger = None
    interactive = True
    watches_skills = False

    def __init__(self, process: Process, arguments: Arguments, peer: RpcPeer) -> None:
        super().__init__(process, arguments)
        #: The notifications that the client has opted out of.
        self.opted_out: set[str] = set()
        #: Why the configuration could not be used as the server started.
        self.config_error: str | None = None
        self.sessions: dict[str, CodexSession] = {}
        self._peer = peer
        #: By thread, the requests that an interrupt has cancelled. They are resolved after `turn/completed`.
        self._cancelled: dict[str, list[Json]] = {}

    def add(self, session: CodexSession) -> CodexSession:
        self.sessions[session.id] = session
        self.many_threads = len(self.sessions) > MANY_THREADS
        return session

    def loaded(self, id: str) -> CodexThread | None:
        return self.sessions[id].thread if id in self.sessions else self.subthreads.get(id)

    def stored(self, id: str) -> ThreadHistory | None:
        """The thread's history, with all that a running turn has done so far."""
        if (thread := self.loaded(id)) and thread.rollout.written:
            thread.rollout.flush()
        return history.anywhere(self.home, id)

    def unload(self, id: str) -> None:
        if thread := self.subthreads.pop(id, None):
            thread.set_status(frames.NOT_LOADED)
        if session := self.sessions.pop(id, None):
            session.goal.state = {}
            session.interrupt_and_join()
            if session.hooks:
                session.hooks.on_close()
            session.stop_background_work()
            if session.mcp:
                session.mcp.close()
            session.rollout.close()
            store.lock(self.home, id, release=True)
            session.record({"event": "close"})
            self.unsubscribed.discard(id)
            session.thread.set_status(frames.NOT_LOADED)

    def persist(self, id: str) -> None:
        """Writes the rollout of a loaded thread, which has no file before its first turn."""
        if (session := self.sessions.get(id)) and not session.active:
            session.rollout.flush()

    def refuse_ephemeral(self, id: str, message: str) -> None:
        if (session := self.sessions.get(id)) and session.rollout.path is None:
            raise InvalidRequest(message)

    def notify(self, method: str, params: Json) -> None:
        if method not in self.opted_out and (params.get("threadId") not in self.unsubscribed or method in BROADCAST):
            frame = {"method": method, "params": params, "emittedAtMs": self.process.ids.now()}
            self.wire.send(frame, more=method in BATCHED)
        if method == "turn/completed":
            for request in sorted(self._cancelled.pop(params["threadId"], ()), key=lambda one: one["requestId"]):
                self.notify("serverRequest/resolved", request)

    def ask(self, method: str, params: Json, wait: Wait) -> Json | None:
        request, is_resolved = {"threadId": params["threadId"]}, method != "item/tool/call"
        try:
            response = self._peer.call(method, params, wait, lambda id: request.update(requestId=id))
        except Interrupted:
            if is_resolved:
                self._cancelled.setdefault(params["threadId"], []).append(request)
            raise
        if is_resolved:
            self.notify("serverRequest/resolved", request)
        if "result" not in response:
            return None
        return response["result"] if isinstance(response["result"], dict) else {}

    def reread(self, session: CodexSession) -> CodexConfig:
        """The thread's configuration as the files now have it."""
        own = session.thread.settings
        overrides = own.config.layers[-1].values | {"bypass_hook_trust": own.config.bypass_hook_trust}
        return self.configuration(own.cwd, overrides)

    def turns_of(self, past: ThreadHistory) -> list[Json]:
        """The stored turns. One that was started here and has no stored end was in progress when they were read."""
        thread = self.loaded(past.meta["id"])
        own = thread.turn_ids if thread else ()
        return [
            turn | {"status": "inProgress"} if turn["id"] in own and turn["completedAt"] is None else turn
            for turn in past.turns
        ]

    def session(self, request: RpcRequest) -> CodexSession:
        """The loaded thread that the request names."""
        id = request.params["threadId"]
        if session := self.sessions.get(id) or self.sessions.get(thread_id(request)):
            return session
        if id in self.subthreads:
            raise NotEmulated("a request that acts on a subagent's thread")
        raise InvalidRequest(f"thread not found: {id.lower()}", violation=True)


def thread_id(request: RpcRequest, noun: str = "thread") -> str:
    """The request's `threadId`, which must be a UUID."""
    return parsed_id(request.params["threadId"], noun)


def parsed_id(id: str, noun: str, code: int = -32600) -> str:
    """A UUID in any of its spellings, in the usual one."""
    bare = id[1:-1] if id[:1] + id[-1:] == "{}" else id.removeprefix("urn:uuid:")
    if len(id) == 32:
        bare = f"{id[:8]}-{id[8:12]}-{id[12:16]}-{id[16:20]}-{id[20:]}"
    if is_uuid(bare):
        return bare.lower()
    why = f"invalid length: expected length 32 for simple format, found {len(id)}"
    if rest := id.lstrip("0123456789abcdefABCDEF-"):
        expected = "an optional prefix of `urn:uuid:` followed by [0-9a-fA-F-]"
        why = f"invalid character: expected {expected}, found `{rest[0]}` at {len(id) - len(rest) + 1}"
    raise InvalidRequest(f"invalid {noun} id: {why}", violation=True, code=code)


def page(request: RpcRequest, entries: list[Any], noun: str) -> Json:
    """The part of a list that the request's `cursor`, an offset, and its `limit` ask for."""
    cursor, limit = request.params.get("cursor") or "0", request.params.get("limit")
    if not (cursor.isdecimal() and len(cursor) < 10):
        raise InvalidRequest(f"invalid cursor: {cursor}", violation=True)
    if int(cursor) > len(entries):
        raise InvalidRequest(f"cursor {cursor} exceeds total {noun} {len(entries)}")
    end = int(cursor) + (len(entries) if limit is None else max(1, limit))
    return {"data": entries[int(cursor) : end], "nextCursor": str(end) if end < len(entries) else None}


def first_page(request: RpcRequest, entries: list[Any], cursor_of: Callable[[Any], str], size: int = PAGE_SIZE) -> Json:
    """As many as the request's `limit` asks for, of the entries that follow its cursor."""
    limit = request.params.get("limit")
    shown = entries[: size if limit is None else min(max(1, limit), max(size, MAX_PAGE_SIZE))]
    return {"data": shown, "nextCursor": cursor_of(shown[-1]) if len(shown) < len(entries) else None}


def bad_params(message: str) -> InvalidRequest:
    return InvalidRequest(message, code=INVALID_PARAMS)
