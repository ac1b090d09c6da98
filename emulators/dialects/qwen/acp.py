"""Answers the requests of an ACP client."""

import os

from emulators.dialects.qwen import catalogue, flags, store, surface
from emulators.dialects.qwen.acp_session import QwenAcpSession
from emulators.dialects.qwen.chat import Chat
from emulators.dialects.qwen.spec import SPEC
from emulators.engine.events import Prompt
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.protocols import acp
from emulators.protocols.acp_sessions import AcpSessionAgent
from emulators.protocols.jsonrpc import INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND, RpcError, RpcRequest
from emulators.toolkit.flags import Arguments

CAPABILITIES = {
    "loadSession": True,
    "promptCapabilities": {"image": True, "audio": True, "embeddedContext": True},
    "sessionCapabilities": {"list": {}, "resume": {}},
    "mcpCapabilities": {"sse": True, "http": True},
    "_meta": {"imageCapability": {"autoHandlesWrongModel": True, "maxBytes": 10380902, "maxImagesPerTurn": 4}},
}
LOGIN = {"id": "openai", "name": "Use OpenAI API key", "description": "Set OPENAI_API_KEY"}
AUTH_METHODS = [LOGIN | {"_meta": {"type": "terminal", "args": ["--auth-type=openai"]}}]
MODE_NAMES = dict(zip(flags.MODES, ("Plan", "Default", "Auto Edit", "Auto", "YOLO"), strict=True))


class QwenAgent(AcpSessionAgent):
    sessions: dict[str, QwenAcpSession]

    def __init__(self, process: Process, args: Arguments) -> None:
        super().__init__(process)
        self.args = args
        self._files: Json = {}

    def run(self) -> int:
        self.serve()
        ends: list[tuple[QwenAcpSession, Json]] = [(session, {}) for session in self.sessions.values()]
        # The process has a session of its own, which no client sees.
        own = [(session, {"session_id": self.process.ids.uuid4(), "transcript_path": ""}) for session, _ in ends[:1]]
        for session, fields in own + ends:
            session.run_hooks("SessionEnd", "prompt_input_exit", reason="prompt_input_exit", **fields)
        return 0

    def on_request(self, request: RpcRequest) -> None:
        if request.method in surface.METHODS.names or request.method.lstrip("_").startswith("qwen/"):
            self.process.check_surface(surface.METHODS, [request.method])
        super().on_request(request)

    def unknown_method(self, method: str) -> RpcError:
        return RpcError(METHOD_NOT_FOUND, f'"Method not found": {method}', {"method": method})

    def initialize(self, request: RpcRequest) -> None:
        offers = self.checked(request.method, request.params, {"clientCapabilities?": {"fs?": dict}})
        self._files = offers.get("clientCapabilities", {}).get("fs", {})
        version = self.process.settings.get("version", SPEC.version)
        about = {"name": "qwen-code", "title": "Qwen Code", "version": version}
        result = {"protocolVersion": acp.VERSION, "agentInfo": about, "authMethods": AUTH_METHODS}
        request.reply(result | {"agentCapabilities": CAPABILITIES})

    def authenticate(self, request: RpcRequest) -> None:
        if not self.process.logged_in:
            raise _internal("Missing API key for OpenAI-compatible auth.")
        request.reply()

    def new_session(self, request: RpcRequest) -> None:
        """Also loads or resumes a stored one."""
        params, source = request.params, request.params.get("sessionId") if request.method != "session/new" else None
        if not self.process.logged_in:
            raise RpcError(acp.AUTH_REQUIRED, "Authentication required: log in first.", {"authMethods": AUTH_METHODS})
        if not os.path.isdir(params["cwd"]):
            raise _internal(f"There is no folder {params['cwd']}")
        known = self.sessions.get(source or "")
        session = known or self._opened(os.path.abspath(params["cwd"]), source, acp.mcp_servers(params))
        if request.method == "session/load":
            for row in session.chat.store.rows:
                session.replay(row)
        chat = session.chat
        if self.process.settings.get("models"):
            self.process.unemulated("a list of more models than the one in use", "the script's `clis.qwen.models`")
        model = {"modelId": _model_id(chat), "name": chat.model, "description": None}
        models = [model | {"_meta": {"contextLimit": session.context_window()}}]
        result = {"models": {"currentModelId": _model_id(chat), "availableModels": models}, **_options(chat)}
        result["modes"] = {"currentModeId": chat.mode, "availableModes": _modes("id")}
        result |= {"_meta": {"hasRunningBackgroundTasks": False}} if source else {"sessionId": session.id}
        request.reply(result)
        if not known:
            names = catalogue.COMMANDS + catalogue.ACP_COMMANDS + catalogue.SKILLS
            commands = [{"name": name, "description": f"The command {name}"} for name in names]
            self.update(session.id, "available_commands_update", availableCommands=commands)

    load_session = resume_session = new_session

    def list_sessions(self, request: RpcRequest) -> None:
        files, listed = store.ChatStore(self.process, request.params.get("cwd") or os.getcwd()), []
        for id in files.newest_first():
            if rows := [row for row in files.read(id) if store.parts(row)]:
                first, title = rows[0], str(store.parts(rows[0])[0].get("text", ""))[:200]
                about = {"createdAt": first.get("timestamp"), "startTime": first.get("timestamp"), "preview": title}
                about |= {"gitBranch": first["gitBranch"]} if "gitBranch" in first else {}
                one = {"cwd": first.get("cwd"), "sessionId": id, "title": title, "updatedAt": rows[-1].get("timestamp")}
                listed.append(one | {"_meta": about})
        request.reply({"sessions": listed})

    def prompt(self, request: RpcRequest) -> None:
        """A prompt cancels the one under way."""
        session, blocks = self.sessions[self.session_id(request)], request.params["prompt"]
        for block in (block for block in blocks if block["type"] != "text"):
            self.process.unemulated(f"what the model is given for a block of the type {block['type']}", request.method)
        session.interrupt()
        session.start(Prompt("\n".join(map(acp.block_text, blocks)), native=request))

    def choose(self, request: RpcRequest, option: str, value: object) -> Json:
        session = self.sessions[self.session_id(request)]
        if option == "mode" and value in flags.MODES:
            session.set_mode(str(value))
        elif option == "mode":
            raise RpcError(INVALID_PARAMS, f"Invalid params: Unknown approval mode: {value}")
        elif option != "model":
            raise RpcError(INVALID_PARAMS, f"Invalid params: Unsupported configId: {option}")
        elif value not in (_model_id(session.chat), session.chat.model):
            raise _internal(f"Model '{value}' not found for authType 'openai'")
        return _options(session.chat)

    def _opened(self, cwd: str, source: str | None, servers: dict[str, Json]) -> QwenAcpSession:
        chat = Chat(self.process, self.args, cwd, can_ask=True)
        rows = [] if source is None else chat.store.read(source)
        if source is not None and not rows:
            raise RpcError(acp.NOT_FOUND, f"Resource not found: session:{source}", {"uri": f"session:{source}"})
        chat.store.open(source or self.process.ids.uuid4(), rows)
        chat.given_servers = {name: _server(server) for name, server in servers.items()}
        session = self.sessions[chat.store.id] = QwenAcpSession(self.process, chat, self, self._files)
        session.announce(resumed=bool(rows))
        session.begin()
        return session

    def unknown_session(self, request: RpcRequest) -> RpcError:
        id = request.params["sessionId"]
        return _internal(f"Session not found: {id}", f"{request.method}: no such session is open")


def _internal(details: str, violation: str = "") -> RpcError:
    return RpcError(INTERNAL_ERROR, "Internal error", {"details": details}, violation=violation)


def _server(given: Json) -> Json:
    if "url" in given:
        return {"url" if given.get("type") == "sse" else "httpUrl": given["url"], "headers": given.get("headers", {})}
    return {"command": given.get("command", ""), "args": given.get("args", []), "env": given.get("env", {})}


def _model_id(chat: Chat) -> str:
    return f"$runtime|openai|{chat.model}(openai)"


def _modes(key: str) -> list[Json]:
    return [{key: mode, "name": name, "description": f"The mode {name}"} for mode, name in MODE_NAMES.items()]


def _options(chat: Chat) -> Json:
    models = [{"value": _model_id(chat), "name": chat.model, "description": ""}]
    mode = acp.select("mode", "Mode", "mode", chat.mode, _modes("value"), description="The mode")
    model = acp.select("model", "Model", "model", _model_id(chat), models, description="The model")
    return {"configOptions": [mode, model]}
