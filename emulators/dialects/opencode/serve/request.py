"""A request to the server, whether it came over HTTP or from a plugin's `client`."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from emulators import jsontext
from emulators.dialects.opencode import frames, shapes
from emulators.dialects.opencode.settings import BadConfig

if TYPE_CHECKING:
    from emulators.dialects.opencode.app import App
    from emulators.dialects.opencode.inbox import Ticket
    from emulators.dialects.opencode.project import Project
    from emulators.dialects.opencode.session import OpencodeSession
    from emulators.types import Json


class Rejected(Exception):
    def __init__(self, status: int, body: Json) -> None:
        super().__init__(status)
        self.status = status
        self.body = body


def not_found(what: str, id: str) -> Rejected:
    return Rejected(404, frames.error("NotFoundError", f"{what} not found: {id}"))


class Request:
    def __init__(self, app: App, line: str, directory: str, query: dict[str, str], body: bytes) -> None:
        self.app = app
        #: The method and the path.
        self.line = line
        self.query = query
        #: The prompt whose answer the client waits for.
        self.ticket: Ticket | None = None
        self._directory = directory
        self._body = body

    @cached_property
    def project(self) -> Project:
        try:
            project = self.app.project(self._directory)
            project.start()
        except BadConfig as bad:
            raise Rejected(400, bad.error) from None
        except ValueError:
            raise self.breach("its directory is no path", 500, self.app.server_error()) from None
        return project

    def breach(self, problem: str, status: int, body: Json) -> Rejected:
        self.app.process.violation(f"{self.line}: {problem}")
        return Rejected(status, body)

    def body(self, shape: Json, optional: bool = False) -> Json:
        """The routes whose body may be left out report a bad one without a word of why."""
        try:
            if not self._body.strip():
                if optional:
                    return {}
                raise shapes.Misfit("Expected object, got undefined", ())
            value: Json = jsontext.loads(self._body)
            shapes.check(value, shape, absent="null")
        except (ValueError, shapes.Misfit) as error:
            if optional:
                raise self.breach(f"bad body: {error}", 400, {"_tag": "BadRequest"}) from None
            if isinstance(error, ValueError):
                raise self.breach(f"the body is not JSON: {error}", 500, self.app.server_error()) from None
            raise self.breach(
                f"bad body: {error}", 400, frames.error("BadRequest", str(error), kind="Payload")
            ) from None
        return value

    def number(self, name: str) -> int | None:
        given = self.query.get(name)
        if given is None or (given.isdecimal() and len(given) < 20):
            return None if given is None else int(given)
        problem = f'Expected an integer, got NaN\n  at ["{name}"]'
        raise self.breach(f"{name} is no whole number", 400, frames.error("BadRequest", problem, kind="Query"))

    def stored(self, id: str) -> Json:
        if not id.startswith("ses"):
            raise Rejected(500, self.app.server_error())
        if info := self.app.store.session(id):
            return info
        raise not_found("Session", id)

    def session(self, id: str) -> OpencodeSession:
        self.stored(id)
        try:
            session = self.app.find(id)
        except BadConfig as bad:
            raise Rejected(400, bad.error) from None
        if session is None:
            raise not_found("Session", id)
        return session
