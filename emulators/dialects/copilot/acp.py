"""`--acp`: answers an ACP client's requests."""

import os
import sys

from emulators.dialects.copilot.acp_client import CopilotAcpClient
from emulators.dialects.copilot.app import CopilotApp, CopilotOptions
from emulators.dialects.copilot.conversation import CopilotConversation, tokens
from emulators.dialects.copilot.hooks import CopilotHooks
from emulators.dialects.copilot.session import CopilotSession
from emulators.dialects.copilot.surface import ACP_METHODS
from emulators.engine.events import Prompt, Turn
from emulators.hints import Json
from emulators.protocols import acp
from emulators.protocols.acp_sessions import AcpSessionAgent
from emulators.protocols.acp_view import AcpView
from emulators.protocols.jsonrpc import INVALID_PARAMS, METHOD_NOT_FOUND, RpcError, RpcRequest

CAPABILITIES = {
    "auth": {"logout": {}},
    "loadSession": True,
    "mcpCapabilities": {"http": True, "sse": True},
    "promptCapabilities": {"image": True, "audio": False, "embeddedContext": True},
    "sessionCapabilities": {"close": {}, "list": {}},
}
MODE_URL = "https://agentclientprotocol.com/protocol/session-modes#"
MODES = {MODE_URL + name.lower(): name for name in ("Agent", "Plan", "Autopilot")}
AGENT = next(iter(MODES))


class CopilotAcpAgent(AcpSessionAgent):
    sessions: dict[str, CopilotSession]

    def __init__(self, app: CopilotApp) -> None:
        super().__init__(app.process)
        self.app = app
        self.modes: dict[str, str] = {}
        #: Those of the sessions that were closed, which they get back when they are loaded.
        self.closed: dict[str, CopilotOptions] = {}

    def run(self) -> int:
        self.app.options()  # a bad flag is refused now
        self.process.begin()
        self.serve(grace=0)
        for session in list(self.sessions.values()):
            session.close("user_exit")
        return 0

    def unknown_method(self, method: str) -> RpcError:
        self.process.check_listed(ACP_METHODS, [method])
        return RpcError(METHOD_NOT_FOUND, f'"Method not found": {method}', {"method": method})

    def initialize(self, request: RpcRequest) -> None:
        terminal = {"command": os.path.abspath(sys.argv[0]), "args": ["login"], "label": "Copilot Login"}
        login = {"id": "copilot-login", "name": "Log in with Copilot CLI", "description": "Run `copilot login`"}
        about = {"name": "Copilot", "title": "Copilot", "version": self.app.version}
        result = {"protocolVersion": acp.VERSION, "agentCapabilities": CAPABILITIES, "agentInfo": about}
        request.reply(result | {"authMethods": [login | {"_meta": {"terminal-auth": terminal}}]})

    def authenticate(self, request: RpcRequest) -> None:
        self._need_login()
        request.reply()

    def new_session(self, request: RpcRequest) -> None:
        """Also loads a stored one."""
        self._need_login()
        params, loads = request.params, request.method == "session/load"
        id = params["sessionId"] if loads else self.process.ids.uuid4()
        if id in self.sessions:
            raise RpcError(INVALID_PARAMS, f"Session {id} is already loaded")
        if loads and not self.app.store.has(id):
            missing = f"Session {id} not found"
            raise RpcError(acp.NOT_FOUND, f"Resource not found: {missing}", {"uri": missing})
        if not (os.path.isabs(cwd := params["cwd"]) and os.path.isdir(cwd)):
            raise RpcError(INVALID_PARAMS, f"Invalid params: cwd must be the absolute path of a folder: {cwd}")
        options = self.closed.get(id) or self.app.options()
        options.servers |= acp.mcp_servers(params)
        client = CopilotAcpClient(AcpView(self, id), options, self.process.ids)
        conversation = CopilotConversation(self.app, id, cwd, options, client)
        hooks = CopilotHooks(conversation, project=True, foreign=False)
        session = self.sessions[id] = CopilotSession(conversation, hooks)
        session.on_idle, self.modes[id] = lambda turn: _answer(conversation, turn), AGENT
        client.replay(conversation.history)
        session.open()
        conversation.save_summary()
        available = [{"id": mode, "name": name, "description": f"{name} mode"} for mode, name in MODES.items()]
        result = self._config(session) | {"modes": {"availableModes": available, "currentModeId": AGENT}}
        request.reply(result if loads else result | {"sessionId": id})
        self.update(id, "available_commands_update", availableCommands=[])
        self.update(id, "config_option_update", **self._config(session))

    load_session = new_session

    def list_sessions(self, request: RpcRequest) -> None:
        found = [one for one in self.app.store.summaries() if request.params.get("cwd") in (None, one.get("cwd"))]
        names = {"id": "sessionId", "cwd": "cwd", "name": "title", "updated_at": "updatedAt"}
        request.reply({"sessions": [{names[key]: one[key] for key in names if key in one} for one in found]})

    def close_session(self, request: RpcRequest) -> None:
        session = self.sessions.pop(self.session_id(request))
        session.close("user_exit")
        self.closed[session.id] = session.options
        request.reply()

    def prompt(self, request: RpcRequest) -> None:
        session = self.sessions[self.session_id(request)]
        text = "\n".join(map(acp.block_text, request.params["prompt"]))
        if text.startswith("/"):
            self.process.unemulated("a slash command", text.split()[0][:80])
        if session.active:
            self.process.unemulated("a prompt during a turn", request.method)
        session.start(Prompt(text, native={"request": request}))

    def set_model(self, request: RpcRequest) -> None:
        self.sessions[self.session_id(request)].options.model = request.params["modelId"]
        request.reply()

    def set_mode(self, request: RpcRequest) -> None:
        self._set_mode(self.session_id(request), request.params["modeId"])
        request.reply()

    def choose(self, request: RpcRequest, option: str, value: object) -> Json:
        session = self.sessions[self.session_id(request)]
        if option == "mode":
            self._set_mode(session.id, str(value))
        elif option == "allow_all" and value in ("on", "off"):
            session.options.all_tools = session.options.all_paths = value == "on"
        else:
            self.process.unemulated(f"config option {option}={value}", request.method)
            raise RpcError(INVALID_PARAMS, f"Unknown config option '{option}', or value")
        self.update(session.id, "config_option_update", **self._config(session))
        return self._config(session)

    def _set_mode(self, session: str, mode: str) -> None:
        if mode not in MODES:
            raise RpcError(INVALID_PARAMS, f"Invalid mode '{mode}'. Supported values: {', '.join(MODES)}.")
        if mode != AGENT:
            self.process.unemulated(f"mode {MODES[mode].lower()}", "session/set_mode")
        self.modes[session] = mode

    def _config(self, session: CopilotSession) -> Json:
        allows = "on" if session.options.all_tools and session.options.all_paths else "off"
        mode = _select("mode", "Mode", "mode", self.modes[session.id], MODES)
        allow_all = _select("allow_all", "Allow All", "permissions", allows, {"on": "On", "off": "Off"})
        return {"configOptions": [mode, allow_all]}

    def unknown_session(self, request: RpcRequest) -> RpcError:
        id = request.params["sessionId"]
        return RpcError(INVALID_PARAMS, f"Session {id} not found", {"sessionId": id})

    def _need_login(self) -> None:
        if not self.process.logged_in:
            raise RpcError(acp.AUTH_REQUIRED, "Authentication required")


def _select(id: str, name: str, category: str, current: str, values: dict[str, str]) -> Json:
    options = [{"value": value, "name": shown, "description": shown} for value, shown in values.items()]
    return acp.select(id, name, category, current, options, description=name)


def _answer(conversation: CopilotConversation, turn: Turn) -> None:
    """A failed turn is no error, and the tokens are those of the whole conversation."""
    usage = {key.replace("cache", "cached"): count for key, count in tokens(conversation.usage).items()}
    usage["totalTokens"] = conversation.usage.total
    reason = "cancelled" if turn.outcome == "interrupted" else "end_turn"
    turn.prompt.native["request"].reply({"stopReason": reason} | ({"usage": usage} if conversation.requests else {}))
