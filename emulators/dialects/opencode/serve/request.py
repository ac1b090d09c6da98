"""A request to the server, whether it came over HTTP or from a plugin's `client`."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from math import inf, isnan, nan

from emulators import jsontext
from emulators.dialects.opencode import frames, surface, validation
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.session import OpencodeSession
from emulators.protocols.http import EventQueue
from emulators.types import Json

#: What a route returns for the status 204.
NO_CONTENT = object()


class EventSource:
    """A response that is a stream. `subscribe` is given what tells whether the client has gone."""

    def __init__(self, subscribe: Callable[[Callable[[], bool]], AbstractContextManager[EventQueue]]) -> None:
        self.subscribe = subscribe


class RawBody:
    """A response that is not JSON."""

    def __init__(self, content: bytes, media_type: str) -> None:
        self.content = content
        self.media_type = media_type


class ApiError(Exception):
    def __init__(self, status: int, body: Json | RawBody) -> None:
        super().__init__(status)
        self.status = status
        self.body = body


def not_found(what: str, id: str) -> ApiError:
    return ApiError(404, frames.error("NotFoundError", f"{what} not found: {id}"))


class ApiRequest:
    def __init__(self, app: OpencodeApp, line: str, directory: str, query: dict[str, str], body: bytes) -> None:
        self.app = app
        #: The method and the path.
        self.line = line
        #: The same, without repeated slashes or one at the end.
        self.route = "/".join(filter(None, line.split("/")))
        self.query = query
        self.is_under_api = self.route.partition(" ")[2].lower().startswith("/api/")
        self.content_type = "application/json"
        #: Whether the answer waits for no turn any more, so that the process sends it before it ends.
        self.answer_is_due = False
        #: Further headers of the response.
        self.headers: dict[str, str] = {}
        self._directory = directory
        self._body = body

    @cached_property
    def project(self) -> Project:
        return self.project_at(self._directory)

    def project_at(self, directory: str) -> Project:
        try:
            project = self.app.project(directory)
            project.start()
        except ValueError:
            raise self.violation("its directory is no path", 500, self.app.server_error()) from None
        return project

    def violation(self, problem: str, status: int, body: Json | RawBody) -> ApiError:
        self.app.process.violation(f"{self.line}: {problem}")
        return ApiError(status, body)

    def unemulated(self, what: str) -> ApiError:
        self.app.process.unemulated(what, self.line)
        return ApiError(501, frames.error("UnknownError", f"agentemu: `{self.line}` is not emulated"))

    def body(self, schema: object, optional: bool = False, checked: bool = True) -> Json:
        """Parses and validates the body. A route whose body is optional does not say what is wrong with one.

        Unless `checked` is false, a key that is not emulated gets a notice.
        """
        if self.content_type != "application/json" and not optional:
            problem = f"Unsupported content-type: {self.content_type}"
            raise self.violation(problem, 415, RawBody(jsontext.encode(problem), "text/plain"))
        try:
            if not self._body.strip():
                if optional:
                    return {}
                raise validation.SchemaError("Expected object, got undefined", ())
            value: Json = jsontext.loads(self._body)
            validation.check(value, schema, absent="null")
        except (ValueError, validation.SchemaError) as error:
            if optional:
                raise self.violation(f"bad body: {error}", 400, {"_tag": "BadRequest"}) from None
            if isinstance(error, ValueError):
                raise self.violation(f"the body is not JSON: {error}", 500, self.app.server_error()) from None
            raise self.bad(str(error), "Payload") from None
        if checked:
            self.app.process.check_surface(surface.PARAMETERS, value, self.line)
        return value

    def text(self, name: str) -> str:
        """A parameter that the query must have."""
        if name not in self.query:
            raise self._bad_query(name, "Missing key")
        return self.query[name]

    def choice(self, name: str, *allowed: str) -> str | None:
        if (given := self.query.get(name)) not in (None, *allowed):
            expected = validation.type_name({"enum": allowed})
            raise self._bad_query(name, f"Expected {expected}, got {jsontext.dumps(given)}")
        return given

    def any_number(self, name: str) -> float | None:
        """As JavaScript reads a number: what is none is NaN."""
        try:
            return float(self.query[name].strip() or 0) if name in self.query else None
        except ValueError:
            return nan

    def number(self, name: str, least: int = 0, most: float = inf) -> int | None:
        if (given := self.any_number(name)) is None:
            return None
        if not given.is_integer() or abs(given) >= 2**53:
            raise self._bad_query(name, f"Expected an integer, got {'NaN' if isnan(given) else given}")
        if not least <= given <= most:
            bound = f"greater than or equal to {least}" if given < least else f"less than or equal to {most}"
            raise self._bad_query(name, f"Expected a value {bound}, got {int(given)}")
        return int(given)

    def _bad_query(self, name: str, problem: str) -> ApiError:
        return self.bad(f'{problem}\n  at ["{name}"]', "Query")

    def bad(self, problem: str, kind: str) -> ApiError:
        body = frames.error("BadRequest", problem, kind=kind)
        if self.is_under_api:
            body = {"_tag": "InvalidRequestError", **body["data"]}
        return self.violation(f"bad {'body' if kind == 'Payload' else kind.lower()}: {problem}", 400, body)

    def stored(self, id: str) -> Json:
        if info := self.app.store.session(id):
            return info
        raise not_found("Session", id)

    def session(self, id: str) -> OpencodeSession:
        self.stored(id)
        if session := self.app.find(id):
            return session
        raise not_found("Session", id)
