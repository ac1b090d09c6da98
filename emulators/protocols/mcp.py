"""An MCP client, for the revisions with a handshake and for the stateless one. A dialect subclasses it."""

from contextlib import suppress
from itertools import count
from time import monotonic

from emulators.hints import Json, Wait
from emulators.protocols.mcp_peer import NO_METHOD as NO_METHOD
from emulators.protocols.mcp_peer import McpPeer, Progress, typed
from emulators.protocols.mcp_peer import McpTimeout as McpTimeout
from emulators.protocols.mcp_transport import McpError as McpError
from emulators.protocols.mcp_transport import McpHttpError as McpHttpError
from emulators.protocols.mcp_transport import StdioTransport as StdioTransport
from emulators.protocols.mcp_transport import Transport as Transport
from emulators.runtime import waiting

VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
STATELESS, META = "2026-07-28", "io.modelcontextprotocol/"
CONNECT_SECONDS, LISTEN_SECONDS = 30, 5
MAX_PAGES, MAX_ROUNDS = 1000, 16
#: What a server may list, by the key of the result: the capability that offers it, and the method.
LISTS = {
    "tools": ("tools", "tools/list"),
    "prompts": ("prompts", "prompts/list"),
    "resources": ("resources", "resources/list"),
    "resourceTemplates": ("resources", "resources/templates/list"),
}


class McpClient(McpPeer):
    """With `progress`, each call has its request's id as a progress token, as in the JavaScript SDK."""

    #: The lists that it keeps, and fetches again when the server says that they have changed.
    keeps: tuple[str, ...] = ("tools",)
    follows_changes = True
    #: Whether it asks a server that has not declared any.
    always_asks_for_tools = True
    #: The versions that a server may choose; None for any.
    versions: tuple[str, ...] | None = None
    #: Whether it starts a server again that has ended, at the next request.
    restarts = False
    version_text = "Server's protocol version is not supported: {}"

    def __init__(self, name: str, transport: Transport, first_id: int = 0, *, progress: bool = False) -> None:
        super().__init__(name, transport, first_id, progress)
        #: What the server has said of itself, and each list in `keeps` by its items' names.
        self.info: Json = {}
        self.capabilities: Json = {}
        self.instructions = ""
        self.lists: dict[str, dict[str, Json]] = {}
        self.connect_seconds: float = CONNECT_SECONDS
        #: The parameters of `initialize`, and the lists that are being fetched again.
        self._hello: Json = {}
        self._fetching: list[str] = []
        #: Whether a stateless server has answered the request to tell of changes.
        self._listening = False

    @property
    def tools(self) -> dict[str, Json]:
        return self.lists.get("tools", {})

    # What a dialect may override

    def greet(self, wait: Wait) -> None:
        """Agrees on a revision, by `initialize` or `discover`."""
        self.initialize(wait)

    def on_lost_session(self, method: str) -> None:
        """Comes before a new session is started for the request. It may raise McpError instead."""

    def on_change(self) -> None:
        """A list has been fetched again."""

    def reconnect(self, wait: Wait, fetch: bool = True) -> None:
        self.transport.restart()
        self._ids = count(self._first_id)
        self.greet(wait)
        if fetch:
            self._fetch_all(wait)
            self.on_change()

    # Connecting

    def connect(self, client: Json, version: str, wait: Wait, capabilities: Json | None = None) -> "McpClient":
        """The handshake, with this `clientInfo` and protocol version. If it fails, the server is closed."""
        self._hello = {"protocolVersion": version, "capabilities": capabilities or {}, "clientInfo": client}
        try:
            self.greet(wait)
            self._fetch_all(wait)
        except McpError:
            self.transport.close()
            raise
        return self

    def initialize(self, wait: Wait) -> None:
        self._meta = {}
        result = self._exchange("initialize", self._hello, wait, self.connect_seconds)
        if self.versions and result.get("protocolVersion") not in self.versions:
            raise McpError(self.version_text.format(result.get("protocolVersion")))
        self._describe(result, result.get("serverInfo"))
        self.transport.exchange({"jsonrpc": "2.0", "method": "notifications/initialized"}, wait, self.connect_seconds)

    def discover(self, wait: Wait, timeout: float, id: str | int | None = None, **more: object) -> bool:
        """Whether the server has the stateless revision, which is then used."""
        own = {"clientInfo": self._hello["clientInfo"], "clientCapabilities": self._hello["capabilities"], **more}
        self._meta = {META + key: value for key, value in {"protocolVersion": STATELESS, **own}.items()}
        with suppress(McpError):
            result = self._exchange("server/discover", None, wait, timeout, id=id)
            if STATELESS in typed(result, "supportedVersions", []):
                self._describe(result, typed(result, "_meta", {}).get(META + "serverInfo"))
                return True
        self._meta = {}
        return False

    def probe(self, wait: Wait, timeout: float, id: str | int | None = None) -> None:
        """Tries the stateless revision first. A server that was only slow to answer then refuses the handshake."""
        began = monotonic()
        if self.discover(wait, timeout, id):
            return
        late = monotonic() - began >= timeout
        if self.transport.ended:  # some servers end at a request that comes before `initialize`
            self.transport.restart()
        try:
            self.initialize(wait)
        except McpError as error:
            if not (late and error.code and self.discover(wait, self.connect_seconds)):
                raise

    def subscribe(self, kinds: list[str], wait: Wait) -> None:
        """A stateless server tells of changes only if it is asked to."""
        self._listening = False
        waiting.spawn(self._listen, {f"{kind}ListChanged": True for kind in kinds})
        wait(lambda: self._listening, LISTEN_SECONDS)

    def _describe(self, result: Json, info: object) -> None:
        self.info = info if isinstance(info, dict) else {}
        self.capabilities, self.instructions = typed(result, "capabilities", {}), typed(result, "instructions", "")

    def _fetch_all(self, wait: Wait) -> None:
        changing = [kind for kind in self.keeps if typed(self.capabilities, kind, {}).get("listChanged")]
        if self._meta and self.follows_changes and changing:
            self.subscribe(changing, wait)
        for kind in self.keeps:
            try:
                self._fetch(kind, wait)
            except McpError:
                if kind == "tools":
                    raise

    def _fetch(self, kind: str, wait: Wait) -> None:
        key = "uri" if kind == "resources" else "name"
        self.lists[kind] = {str(item.get(key)): item for item in self.listed(kind, wait, self.connect_seconds)}

    def _listen(self, wanted: Json) -> None:
        with suppress(McpError):
            message = self._message("subscriptions/listen", {"notifications": wanted}, "listen:0")
            self.transport.exchange(message, waiting.wait, None)
        self._listening = True
        waiting.wake()

    # Requests

    def listed(self, kind: str, wait: Wait, timeout: float | None = CONNECT_SECONDS) -> list[Json]:
        """All pages of one of `LISTS`. A server that has not declared the capability is not asked."""
        capability, method = LISTS[kind]
        found: list[Json] = []
        cursor = None
        for _ in range(MAX_PAGES if self.offers(capability) else 0):
            page = self.request(method, {"cursor": cursor} if cursor else None, wait, timeout)
            items = typed(page, kind, [])
            found += [item for item in items if isinstance(item, dict) and isinstance(item.get("name"), str)]
            if not (cursor := page.get("nextCursor")):
                break
        return found

    def offers(self, capability: str) -> bool:
        return capability in self.capabilities or (capability == "tools" and self.always_asks_for_tools)

    def read_resource(self, uri: str, wait: Wait, timeout: float | None = None) -> Json:
        """The result has `contents`."""
        return with_list(self.request("resources/read", {"uri": uri}, wait, timeout), "contents")

    def get_prompt(self, name: str, arguments: Json, wait: Wait, timeout: float | None = None) -> Json:
        """The result has `messages`."""
        params = {"name": name, "arguments": arguments}
        return with_list(self.request("prompts/get", params, wait, timeout), "messages")

    def call(
        self,
        tool: str,
        arguments: Json,
        wait: Wait,
        meta: Json | None = None,
        timeout: float | None = None,
        on_progress: Progress | None = None,
    ) -> Json:
        """The tool's result: `content`, and perhaps `isError` and `structuredContent`."""
        params = {"name": tool, "arguments": arguments} | ({"_meta": meta} if meta else {})
        result = self.request("tools/call", params, wait, timeout, on_progress or True)
        wait(lambda: not self._fetching, self.connect_seconds)  # so that the next step finds what this one has added
        return with_list(result, "content")

    def request(
        self,
        method: str,
        params: Json | None,
        wait: Wait,
        timeout: float | None = None,
        progress: bool | Progress = True,
    ) -> Json:
        """Starts a new session if the server has lost this one. A stateless server may ask for input in its result."""
        if self.restarts and self.transport.ended and not method.endswith("/list"):
            self.reconnect(wait)
        given = params
        for _ in range(MAX_ROUNDS):
            try:
                result = self._exchange(method, given, wait, timeout, progress)
            except McpHttpError as error:
                if not (error.expired and self.lists):
                    raise
                self.on_lost_session(method)
                kept, self.lists = self.lists, {}  # a list that finds the new session lost too is not tried again
                try:
                    self.reconnect(wait)
                finally:
                    self.lists = kept | self.lists
                result = self._exchange(method, given, wait, timeout, progress)
            if not (self._meta and result.get("resultType") == "input_required"):
                return result
            asked = typed(result, "inputRequests", {})
            answers = {key: self._answer_now(typed(asked, key, {})) for key in asked}
            given = (params or {}) | ({"inputResponses": answers} if answers else {})
            given |= {"requestState": result["requestState"]} if "requestState" in result else {}
        raise McpError(f"MCP {method} still asks for input after {MAX_ROUNDS} rounds")

    def on_notification(self, method: str, params: Json) -> None:
        kind = method.removeprefix("notifications/").removesuffix("/list_changed")
        if kind in self.keeps and self.follows_changes:
            self._fetching.append(kind)
            waiting.spawn(self._fetch_again, kind)
        elif kind == "subscriptions/acknowledged":
            self._listening = True
            waiting.wake()

    def _fetch_again(self, kind: str) -> None:
        with suppress(McpError):
            self._fetch(kind, waiting.wait)
            self.on_change()
        self._fetching.remove(kind)
        waiting.wake()


def with_list(result: Json, key: str) -> Json:
    """The result, with a list of objects at this key whatever the server has sent."""
    return result | {key: [item for item in typed(result, key, []) if isinstance(item, dict)]}


def text_of(result: Json, separator: str = "\n") -> str:
    return separator.join(str(block.get("text", "")) for block in result["content"] if block.get("type") == "text")


def is_long_or_binary(result: Json, limit: int) -> bool:
    """Whether a tool's result has more text than that, or data that is no image."""
    parts = [typed(block, "resource", {}) or block for block in result["content"]]
    data = (part for part in parts if part.keys() & {"blob", "data"})
    is_binary = any(not typed(part, "mimeType", "").startswith("image/") for part in data)
    return is_binary or sum(len(typed(part, "text", "")) for part in parts) > limit


def wants_login(error: BaseException | None, headers: Json) -> bool:
    """Whether the server has asked for credentials and none were configured, at which a CLI turns to OAuth."""
    return isinstance(error, McpHttpError) and error.status == 401 and "authorization" not in map(str.lower, headers)


def file_uri(path: str) -> str:
    from urllib.parse import quote

    return "file://" + quote(path, safe="/!$&'()*+,:;=@", errors="surrogateescape")
