"""`grok agent stdio`: answers an ACP client's requests."""

import os

from emulators.dialects.grok import frames, models, store, surface
from emulators.dialects.grok.acp_client import GrokAcpClient
from emulators.dialects.grok.conversation import UPDATE, GrokConversation
from emulators.dialects.grok.session import GrokSession
from emulators.dialects.grok.settings import GrokSettings
from emulators.engine.events import Prompt
from emulators.engine.process import Process
from emulators.hints import Any, Json
from emulators.protocols import acp
from emulators.protocols.acp_sessions import AcpSessionAgent
from emulators.protocols.jsonrpc import INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND, RpcError, RpcRequest
from emulators.protocols.validation import Mismatch, serde_text
from emulators.runtime.ids import is_uuid
from emulators.toolkit.config import table
from emulators.toolkit.flags import Arguments

#: The phases of `session/new`: before the session has an id, and after.
EARLY_PHASES = ("auth", "resolve_workspace", "folder_trust", "plugin_registry", "mcp_merge")
LATE_PHASES = "persistence_init spawn_session_actor git_discovery finalize_response tool_overrides response_ready"


class GrokAgent(AcpSessionAgent):
    sessions: dict[str, GrokSession]

    def __init__(self, process: Process, arguments: Arguments) -> None:
        super().__init__(process)
        self.arguments, self.settings = arguments, GrokSettings(process, arguments, os.getcwd())
        self._clients: dict[str, GrokAcpClient] = {}
        #: The client's capabilities, once it has sent `initialize`.
        self.offers: Json | None = None

    def run(self) -> None:
        self.serve()
        for session in self.sessions.values():
            session.close()

    def on_request(self, request: RpcRequest) -> None:
        if isinstance(request.params, dict):
            self.process.check_surface(surface.META, table(request.params, "_meta"), request.method)
        super().on_request(request)

    def on_notification(self, method: str, params: Any) -> None:
        self.process.check_surface(surface.METHODS, [method] if method.startswith("_x.ai/") else [])
        super().on_notification(method, params)

    def unknown_method(self, method: str) -> RpcError:
        self.process.check_surface(surface.METHODS, [method] if method.startswith("_x.ai/") else [])
        data = f"unknown ACP extension method: {method[1:]}" if method.startswith("_") else None
        return RpcError(METHOD_NOT_FOUND, "Method not found", data)

    def invalid_params(self, mismatches: list[Mismatch]) -> RpcError:
        return _invalid(serde_text(mismatches[0]))

    def unknown_session(self, request: RpcRequest) -> RpcError:
        return _invalid("unknown session id", request)

    def internal_error(self, message: str) -> RpcError:
        return RpcError(INTERNAL_ERROR, "Internal error", message)

    def initialize(self, request: RpcRequest) -> None:
        offers = {"clientCapabilities?": {"fs?": dict, "terminal?": bool}}
        self.offers = self.checked(request.method, request.params, offers).get("clientCapabilities", {})
        request.reply(frames.initialized(self.process, self.arguments))
        servers = [frames.server(name, config) for name, config in self.settings.servers().items()]
        self.send({"method": "_x.ai/mcp/servers_updated", "params": {"mcpServers": servers}})

    def authenticate(self, request: RpcRequest) -> None:
        if request.params["methodId"] != "xai.api_key":
            self.process.unemulated(f"the login method {request.params['methodId']}", request.method)
        self._require_login()
        request.reply()

    def new_session(self, request: RpcRequest) -> None:
        """Also loads or resumes a stored one."""
        params, is_new = request.params, request.method == "session/new"
        if self.offers is None:
            raise _invalid("initialize must be called before new_session", request)
        self._require_login()
        if not os.path.isabs(params["cwd"]):
            raise _invalid(f"Path is not absolute: {params['cwd']}", request)
        settings = GrokSettings(self.process, self.arguments, os.path.normpath(params["cwd"]))
        home, meta = settings.writable_home, table(params, "_meta")
        kept = store.at(home, settings.cwd, self.process.ids.uuid7() if is_new else params["sessionId"])
        if not (is_new or (is_uuid(params["sessionId"]) and kept.summary())):
            data = {"detail": "No such file or directory (os error 2)", "code": "FS_NOT_FOUND"}
            raise RpcError(INTERNAL_ERROR, "Path not found.", data)
        for phase in (*EARLY_PHASES, *LATE_PHASES.split()) if is_new else ():
            about = {"method": request.method, "phase": phase, "sessionId": None if phase in EARLY_PHASES else kept.id}
            self.send({"method": "_x.ai/session/setup", "params": about})
        if kept.id in self.sessions:
            self._close(kept.id)
        client = GrokAcpClient(self, kept.id, self.offers)
        conversation = client.conversation = GrokConversation(settings, kept, client)
        if is_new:
            conversation.choose(self.arguments.get("--model"), self.arguments.get("--reasoning-effort"))
        conversation.always_approves |= meta.get("yoloMode") is True
        session = GrokSession(conversation)
        session.system = "\n".join(str(meta[key]) for key in ("systemPromptOverride", "rules") if key in meta)
        self.sessions[kept.id], self._clients[kept.id] = session, client
        if request.method == "session/load":
            client.replay(kept.rows())
        session.open(resumed=not is_new, servers=acp.mcp_servers(params))
        if not is_new:
            conversation.notice("model_changed", model_id=conversation.model, reasoning_effort=conversation.effort)
        request.reply(frames.opened(conversation, is_new))

    load_session = resume_session = new_session

    def list_sessions(self, request: RpcRequest) -> None:
        summaries = store.newest_first(self.settings.writable_home, request.params.get("cwd"))
        request.reply({"sessions": [frames.listed(summary) for summary in summaries if summary.get("session_summary")]})

    def close_session(self, request: RpcRequest) -> None:
        if (id := request.params["sessionId"]) not in self.sessions:
            return request.reply({"_meta": {"x.ai/closeOutcome": "notResident"}})
        self._close(id)
        self.send({"method": "_x.ai/sessions/changed", "params": {"upserted": [], "removed": [id]}})
        return request.reply({"_meta": {"x.ai/closeOutcome": "closed"}})

    def prompt(self, request: RpcRequest) -> None:
        session, blocks = self.sessions[self.session_id(request)], request.params["prompt"]
        texts = [block["text"] for block in blocks if block["type"] == "text"]
        links = [f"@{block['uri'].removeprefix('file://')}" for block in blocks if block["type"] == "resource_link"]
        id = str(table(request.params, "_meta").get("promptId") or self.process.ids.uuid4())
        native = {"id": id, "blocks": blocks, "request": request}
        self._clients[session.id].enqueue(native | {"text": "\n\n".join(texts)})
        session.start(Prompt(" ".join(texts + links), native=native))

    def set_mode(self, request: RpcRequest) -> None:
        self.session_id(request)
        if request.params["modeId"] != "default":
            self.process.unemulated(f"the mode {request.params['modeId']}", request.method)
        request.reply()

    def set_model(self, request: RpcRequest) -> None:
        self.choose(request, "model", request.params["modelId"])
        request.reply({"_meta": {"model": {"Ok": request.params["modelId"]}}})

    def choose(self, request: RpcRequest, option: str, value: object) -> Json:
        conversation = self.sessions[self.session_id(request)].conversation
        if option not in ("model", "reasoning_effort"):
            raise _invalid(f"unknown config option: {option}")
        if value not in (conversation.models if option == "model" else models.efforts(conversation.model)):
            raise _invalid("unknown model id" if option == "model" else "unknown reasoning_effort value")
        conversation.choose(*((value, None) if option == "model" else (None, value)))
        conversation.save()
        conversation.notice("model_changed", model_id=conversation.model, reasoning_effort=conversation.effort)
        options = {"configOptions": frames.config_options(conversation)}
        conversation.send(UPDATE, {"sessionUpdate": "config_option_update", **options})
        return options

    def _require_login(self) -> None:
        if not self.process.logged_in:
            raise RpcError(acp.AUTH_REQUIRED, "Authentication required", "no auth method id provided")

    def _close(self, id: str) -> None:
        session = self.sessions.pop(id)
        del self._clients[id]
        session.interrupt_all()
        session.close()
        session.record({"event": "close"})


def _invalid(text: str, mistake: RpcRequest | None = None) -> RpcError:
    """`mistake` is the request, if no correct client could have made it."""
    return RpcError(INVALID_PARAMS, "Invalid params", text, violation=f"{mistake.method}: {text}" if mistake else "")
