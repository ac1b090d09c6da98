"""Answers the client's requests."""

import os
from itertools import islice

from emulators.dialects.acp_agent.session import AcpSession
from emulators.dialects.acp_agent.state import AcpState
from emulators.dialects.acp_agent.store import SessionFiles
from emulators.dialects.acp_agent.surface import METHODS, PARAMETERS
from emulators.engine.events import Prompt
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.protocols import acp, jsonrpc
from emulators.protocols.acp_sessions import AcpSessionAgent
from emulators.protocols.acp_view import AcpView
from emulators.protocols.jsonrpc import INVALID_PARAMS, INVALID_REQUEST, BadLine, RpcError, RpcRequest

CAPABILITIES = {
    "loadSession": True,
    "promptCapabilities": {"image": True, "audio": True, "embeddedContext": True},
    "mcpCapabilities": {"http": True, "sse": False},
    "sessionCapabilities": {"list": {}, "resume": {}, "fork": {}, "close": {}, "systemPrompt": {}},
}
OFFERS = {"clientCapabilities?": {"fs?": {"readTextFile?": bool, "writeTextFile?": bool}, "terminal?": bool}}
SYSTEM_PROMPT = {"systemPrompt?": {"mode": ("append",), "content": [{"text": str}]}}
#: The values of each config option. A new session has the first.
OPTIONS = {
    "mode": ["default", "read-only", "bypass"],
    "model": ["default", "large", "small"],
    "effort": ["medium", "low", "high"],
}
PAGE_SIZE = 50


class NeutralAgent(AcpSessionAgent):
    sessions: dict[str, AcpSession]

    def __init__(self, process: Process, version: str) -> None:
        super().__init__(process)
        self.version = version
        self.files = SessionFiles(process)
        self.options = OPTIONS | {"model": process.settings.get("models") or OPTIONS["model"]}
        #: The client's capabilities, once it has sent `initialize`.
        self.offers: Json | None = None

    def on_request(self, request: RpcRequest) -> None:
        if self.offers is None and request.method != "initialize":
            raise _mistake(request, "`initialize` must come first", INVALID_REQUEST)
        if request.method.startswith("session/") and not self.process.logged_in:
            raise RpcError(acp.AUTH_REQUIRED, "Authentication required: not logged in")
        self.process.check_listed(METHODS, [request.method])
        super().on_request(request)

    def on_notification(self, method: str, params: object) -> None:
        self.process.check_listed(METHODS, [method])
        super().on_notification(method, params)

    def on_bad_line(self, problem: BadLine, line: str) -> None:
        super().on_bad_line(problem, line)
        if problem != "unknown response":
            code = jsonrpc.PARSE_ERROR if problem == "not JSON" else INVALID_REQUEST
            self.send({"id": None, "error": RpcError(code, f"The line is {problem}").error})

    def initialize(self, request: RpcRequest) -> None:
        self.offers = self.checked(request.method, request.params, OFFERS).get("clientCapabilities", {})
        agent = {"agentCapabilities": CAPABILITIES, "agentInfo": {"name": "acp-agent", "version": self.version}}
        request.reply({"protocolVersion": acp.VERSION, **agent, "authMethods": [{"id": "login", "name": "Log in"}]})

    def authenticate(self, request: RpcRequest) -> None:
        if request.params["methodId"] != "login":
            raise _mistake(request, "the only `methodId` is login")
        self.process.settings = self.process.settings | {"logged_in": True}
        request.reply()

    def new_session(self, request: RpcRequest) -> None:
        """Also loads, resumes or forks a stored one."""
        params = self.checked(request.method, request.params, SYSTEM_PROMPT)
        self.process.check_surface(PARAMETERS, params, request.method)
        cwd, forks = params["cwd"], request.method == "session/fork"
        if not os.path.isabs(cwd):
            raise _mistake(request, "`cwd` must be an absolute path")
        if not os.path.isdir(cwd):
            raise RpcError(INVALID_PARAMS, f"There is no folder {cwd}")
        source = None if request.method == "session/new" else params["sessionId"]
        if source in self.sessions and not forks:
            self._close(self.sessions[source])
        rows = [] if source is None else self.files.read(source)
        if source is not None and not rows:
            raise RpcError(acp.NOT_FOUND, "Session not found", {"sessionId": source})
        id = source if source and not forks else self.process.ids.uuid7()
        choices = {option: values[0] for option, values in self.options.items()} | _latest(rows).get("choices", {})
        state = AcpState(AcpView(self, id), self.files, self.offers or {}, choices)
        state.keep(*(rows if forks else []), {"cwd": cwd, "choices": choices, "time": self.process.ids.iso()})
        session = self.sessions[id] = AcpSession(self.process, id, cwd, state)
        session.prompts = sum("prompt" in row for row in rows)
        session.added_context = [row["context"] for row in rows if "context" in row]
        session.system = "\n".join(block["text"] for block in params.get("systemPrompt", {}).get("content", []))
        session.announce(resumed=id == source, forked_from=source if forks else None)
        if params.get("mcpServers"):
            from emulators.dialects.acp_agent.mcp import AcpMcpPool

            state.servers = AcpMcpPool(self.process, cwd, acp.mcp_servers(params))
        for row in rows:
            if request.method == "session/load" and "update" in row:
                state.view.show(row["update"])
        available = [{"id": mode, "name": mode.capitalize()} for mode in self.options["mode"]]
        result = {"modes": {"currentModeId": choices["mode"], "availableModes": available}} | self._config(choices)
        request.reply(result if id == source else {"sessionId": id, **result})

    load_session = resume_session = fork_session = new_session

    def list_sessions(self, request: RpcRequest) -> None:
        ids, cursor, cwd = self.files.newest_first(), request.params.get("cursor"), request.params.get("cwd")
        if cursor and cursor not in ids:
            raise _mistake(request, "`cursor` is not one that this agent gave")
        listed = (_summary(id, self.files.read(id)) for id in ids if not cursor or id < cursor)
        wanted = (one for one in listed if one["cwd"] and os.path.relpath(one["cwd"], cwd or one["cwd"]) == ".")
        page = list(islice(wanted, PAGE_SIZE))
        request.reply({"sessions": page} | ({"nextCursor": page[-1]["sessionId"]} if next(wanted, None) else {}))

    def close_session(self, request: RpcRequest) -> None:
        self._close(self.sessions[self.session_id(request)])
        request.reply()

    def prompt(self, request: RpcRequest) -> None:
        session = self.sessions[self.session_id(request)]
        session.start(Prompt("\n".join(map(acp.block_text, request.params["prompt"])), native=request))

    def unknown_session(self, request: RpcRequest) -> RpcError:
        return _mistake(request, "this process has no such session open", acp.NOT_FOUND)

    def choose(self, request: RpcRequest, option: str, value: object) -> Json:
        state = self.sessions[self.session_id(request)].state
        if value not in self.options.get(option, ()):
            raise RpcError(INVALID_PARAMS, f"Unknown {option}: {value}", {"available": self.options})
        state.choices[option] = value
        state.keep({"choices": state.choices})
        if option == "mode":
            state.view.show({"sessionUpdate": "current_mode_update", "currentModeId": value})
        return self._config(state.choices)

    def _config(self, choices: Json) -> Json:
        options = []
        for id, values in self.options.items():
            category = "thought_level" if id == "effort" else id
            named = [{"value": value, "name": value} for value in values]
            options.append(acp.select(id, id.capitalize(), category, choices[id], named))
        return {"configOptions": options}

    def _close(self, session: AcpSession) -> None:
        session.interrupt_all()
        if session.state.servers:
            session.state.servers.close()
        session.record({"event": "close"})
        del self.sessions[session.id]


def _mistake(request: RpcRequest, message: str, code: int = INVALID_PARAMS) -> RpcError:
    """An error that no correct client could cause."""
    return RpcError(code, message, violation=f"{request.method}: {message}")


def _summary(id: str, rows: list[Json]) -> Json:
    title = next((row["prompt"] for row in rows if "prompt" in row), None)
    return {"sessionId": id, "cwd": _latest(rows).get("cwd"), "title": title, "updatedAt": _latest(rows).get("time")}


def _latest(rows: list[Json]) -> Json:
    return {key: value for row in rows for key, value in row.items()}
