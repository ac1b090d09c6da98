"""A request to the server, whether it came over HTTP or from a plugin's `client`."""

from functools import cached_property

from emulators import jsontext
from emulators.dialects.opencode import frames, surface, validation
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.inbox import StoredPrompt
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.session import OpencodeSession
from emulators.types import Json


class ApiError(Exception):
    def __init__(self, status: int, body: Json) -> None:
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
        self.query = query
        #: The prompt whose answer the client waits for.
        self.prompt: StoredPrompt | None = None
        #: Further headers of the response.
        self.headers: dict[str, str] = {}
        self._directory = directory
        self._body = body

    @cached_property
    def project(self) -> Project:
        try:
            project = self.app.project(self._directory)
            project.start()
        except ValueError:
            raise self.violation("its directory is no path", 500, self.app.server_error()) from None
        return project

    def violation(self, problem: str, status: int, body: Json) -> ApiError:
        self.app.process.violation(f"{self.line}: {problem}")
        return ApiError(status, body)

    def body(self, schema: Json, optional: bool = False) -> Json:
        """Parses and validates the body. A route whose body is optional does not say what is wrong with one."""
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
            body = frames.error("BadRequest", str(error), kind="Payload")
            raise self.violation(f"bad body: {error}", 400, body) from None
        self.app.process.check_surface(surface.PARAMETERS, value, self.line)
        return value

    def number(self, name: str) -> int | None:
        given = self.query.get(name)
        if given is None or (given.isdecimal() and len(given) < 20):
            return None if given is None else int(given)
        problem = f'Expected an integer, got NaN\n  at ["{name}"]'
        raise self.violation(f"{name} is no whole number", 400, frames.error("BadRequest", problem, kind="Query"))

    def stored(self, id: str) -> Json:
        if not id.startswith("ses"):
            raise ApiError(500, self.app.server_error())
        if info := self.app.store.session(id):
            return info
        raise not_found("Session", id)

    def session(self, id: str) -> OpencodeSession:
        self.stored(id)
        if session := self.app.find(id):
            return session
        raise not_found("Session", id)
