"""One request of the client's, and what its methods share."""

from __future__ import annotations

import os

from emulators.dialects.codex.client import Rejected
from emulators.runtime.ids import is_uuid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from emulators.dialects.codex.rpc.server import Server
    from emulators.dialects.codex.session import CodexSession
    from emulators.types import Json


class Request:
    def __init__(self, server: Server, id: int | str, method: str, params: Any) -> None:
        self.server = server
        self.id = id
        self.method = method
        self.params: Json = params
        self.answered = False

    def reply(self, result: Json | None = None) -> None:
        self.answered = True
        self.server.wire.send({"id": self.id, "result": result or {}}, self.method)

    def refuse(self, code: int, message: str) -> None:
        self.answered = True
        self.server.wire.send({"error": {"code": code, "message": message}, "id": self.id}, self.method)

    def thread_id(self, called: str = "thread") -> str:
        id: str = self.params["threadId"]
        if id not in self.server.threads and not is_uuid(id):
            raise Rejected(f"invalid {called} id: {_flaw(id)}", breach=True)
        return id.lower()

    def session(self) -> CodexSession:
        """The loaded thread that it names."""
        if session := self.server.threads.get(id := self.thread_id()):
            return session
        raise Rejected(f"thread not found: {id}", breach=True)

    def configuration(self) -> Json:
        """The server's own, for a request that concerns no loaded thread."""
        return self.server.configuration(os.getcwd())

    def page(self, entries: list[Any], size: int = 1 << 30) -> Json:
        """The part of a list that its `cursor` and `limit` ask for."""
        cursor, limit = self.params.get("cursor") or "0", self.params.get("limit")
        if not (cursor.isdecimal() and len(cursor) < 10):
            raise Rejected(f"invalid cursor: {cursor}", breach=True)
        end = int(cursor) + (size if limit is None else max(1, limit))
        return {"data": entries[int(cursor) : end], "nextCursor": str(end) if end < len(entries) else None}


def _flaw(id: str) -> str:
    for at, character in enumerate(id, 1):
        if character not in "0123456789abcdefABCDEF-":
            expected = "an optional prefix of `urn:uuid:` followed by [0-9a-fA-F-]"
            return f"invalid character: expected {expected}, found `{character}` at {at}"
    return f"invalid length: expected length 32 for simple format, found {len(id)}"
