"""The server that GitHub's SDKs start: JSON-RPC on stdio, with a `Content-Length` before each message."""

import os
import shutil

from emulators.dialects.copilot import store
from emulators.dialects.copilot.app import CopilotApp, CopilotOptions
from emulators.dialects.copilot.conversation import CopilotConversation
from emulators.dialects.copilot.hooks import CopilotHooks
from emulators.dialects.copilot.sdk_client import CopilotSdkClient
from emulators.dialects.copilot.session import CopilotSession
from emulators.dialects.copilot.spec import SPEC
from emulators.dialects.copilot.surface import METHODS, PARAMETERS
from emulators.engine.events import Prompt
from emulators.hints import Json
from emulators.protocols import framing, validation
from emulators.protocols.jsonrpc import INTERNAL_ERROR, METHOD_NOT_FOUND, RpcError, RpcPeer, RpcRequest
from emulators.protocols.notation import schema
from emulators.runtime import waiting

PROTOCOL = {"protocolVersion": 3}
ID = {"sessionId": str}
SETUP = {"model?": str, "reasoningEffort?": str, "workingDirectory?": str, "systemMessage?": {"content?": str}}
SETUP |= {"tools?": [{"name": str}], "availableTools?": [str], "excludedTools?": [str], "mcpServers?": dict}
FORMAT = {"jsonSchema": {"schema": dict, "name?": str}}
#: For each method: the function that answers it, and its parameters.
REQUESTS: dict[str, tuple[str, Json]] = {
    "connect": ("connect", {}),
    "ping": ("ping", {"message?": str}),
    "status.get": ("status", {}),
    "auth.getStatus": ("auth_status", {}),
    "models.list": ("models", {}),
    "runtime.shutdown": ("shutdown", {}),
    "session.create": ("attach", {"sessionId?": str, **SETUP}),
    "session.resume": ("attach", ID | SETUP),
    "session.send": ("prompt", ID | {"prompt": str, "mode?": str, "responseFormat?": FORMAT}),
    "session.abort": ("abort", ID),
    "session.detach": ("detach", ID),
    "session.delete": ("detach", ID),
    "session.list": ("listing", {"filter?": dict}),
    "session.getLastId": ("last_id", {}),
    "session.getMetadata": ("metadata", ID),
    "session.getMessages": ("messages", ID),
    "session.model.getCurrent": ("model", ID),
    "session.model.switchTo": ("switch_model", ID | {"modelId": str, "reasoningEffort?": str}),
    "session.permissions.handlePendingPermissionRequest": ("settle", ID | {"requestId": str, "result": {"kind": str}}),
    "session.tools.handlePendingToolCall": ("settle", ID | {"requestId": str}),
}
CAPABILITIES = {"ui": {"elicitation": False, "mcpApps": False, "canvases": False}, "extensions": False}
SUCCESS = {"success": True}


class CopilotSdkServer(RpcPeer):
    first_id = 1

    def __init__(self, app: CopilotApp) -> None:
        super().__init__(app.process.wire, app.process.violation)
        self.app, self.process, self.store = app, app.process, app.store
        self.sessions: dict[str, CopilotSession] = {}
        self.clients: dict[str, CopilotSdkClient] = {}

    def serve(self) -> int:
        self.wire.render = framing.render
        self.process.on_fatal_error = self.fail_unanswered
        self.process.begin()
        for batch in self.process.batches(framing.batches):
            for message in batch:
                self.receive(message)
        self.close()
        self.wire.mute()
        for session in list(self.sessions.values()):
            session.close("user_exit")
        return 0

    def on_request(self, request: RpcRequest) -> None:
        method, params = request.method, {} if request.params is None else request.params
        self.process.check_surface(METHODS, [method])
        if method not in REQUESTS:
            raise RpcError(METHOD_NOT_FOUND, f"Unhandled method {method}")
        name, notation = REQUESTS[method]
        if found := validation.mismatches(params, schema(notation, null_optionals=True)):
            mistake = f"params{found[0].pointer} {found[0].message}"
            raise _failed(request, mistake, violation=f"{method}: {mistake}")
        request.params = {key: value for key, value in params.items() if value is not None}
        if name in ("attach", "prompt", "switch_model"):
            self.process.check_surface(PARAMETERS, request.params, method)
        if (result := getattr(self, f"_{name}")(request)) is not None:
            request.reply(result)

    def _connect(self, request: RpcRequest) -> Json:
        return {"ok": True, **self._status(request), "taskKinds": ["agent", "shell"]}

    def _ping(self, request: RpcRequest) -> Json:
        message = request.params.get("message")
        return {"message": f"pong: {message}" if message else "pong", "timestamp": self.process.ids.iso(), **PROTOCOL}

    def _status(self, request: RpcRequest) -> Json:
        return {"version": self.app.version, **PROTOCOL}

    def _auth_status(self, request: RpcRequest) -> Json:
        if not self.process.logged_in or os.environ.get("COPILOT_OFFLINE") == "true":
            return {"isAuthenticated": False, "statusMessage": "Not authenticated"}
        user = {"authType": "user", "host": "https://github.com", "login": "agentemu"}
        return {"isAuthenticated": True, **user, "statusMessage": "agentemu"}

    def _models(self, request: RpcRequest) -> Json:
        if not self._auth_status(request)["isAuthenticated"]:
            raise _failed(request, "Not authenticated. Please authenticate first.")
        abilities = {"supports": {"vision": False}, "limits": {"max_context_window_tokens": CopilotSdkClient.window}}
        known = self.process.settings.get("models") or [SPEC.model]
        return {"models": [{"id": id, "name": id, "capabilities": abilities} for id in known]}

    def _shutdown(self, request: RpcRequest) -> None:
        request.respond({"result": None})

    def _attach(self, request: RpcRequest) -> None:
        params, resumes = request.params, request.method == "session.resume"
        id = params.get("sessionId") or self.process.ids.uuid4()
        if resumes and not self.store.has(id):
            raise _failed(request, f"Failed to load session events: Session not found: {id}")
        stored = self.store.summary(id).get("cwd", "") if resumes else ""
        cwd = os.path.abspath(params.get("workingDirectory", stored))
        if not store.is_name(id) or not os.path.isdir(cwd):
            raise _failed(request, f"Invalid sessionId or workingDirectory: {id}, {cwd}")
        if id in self.sessions:
            self.clients[id].has_hooks = False
            self.sessions[id].close("user_exit")
        client = self.clients[id] = CopilotSdkClient(self, self.app, id, params)
        conversation = CopilotConversation(self.app, id, cwd, _options(self.app, params), client)
        if "model" not in params:
            conversation.options.model = conversation.last_model() or SPEC.model
        session = self.sessions[id] = CopilotSession(conversation, CopilotHooks(conversation, project=True))
        started = conversation.summary["created_at"]
        if not resumes:
            times = {"startTime": started, "modifiedTime": self.process.ids.iso()}
            self._lifecycle("session.created", id, metadata=times)
        about = {"sessionId": id, "nativeSessionId": id, "startTime": started, "isRemote": False, "mode": "interactive"}
        about |= {"workspacePath": os.path.dirname(self.store.path(id)), "capabilities": CAPABILITIES}
        request.reply(about | {"modelState": conversation.model if resumes or "model" in params else {}})
        session.open()
        conversation.save_summary()
        if conversation.summary["name"]:
            session.emit("session.title_changed", {"title": conversation.summary["name"]})

    def _prompt(self, request: RpcRequest) -> None:
        session, params, id = self._session(request), request.params, self.process.ids.uuid4()
        native = {"id": id, "format": params.get("responseFormat", {}).get("jsonSchema", {})}
        with session.lock:
            session.emit("pending_messages.modified")
            request.reply({"messageId": id})
            if not session.active:
                session.start(Prompt(params["prompt"], native=native))
            elif params.get("mode") == "immediate":
                session.steer(Prompt(params["prompt"], "steer", native))
            else:
                session.queue.append(Prompt(params["prompt"], native=native))

    def _abort(self, request: RpcRequest) -> Json:
        self._session(request).interrupt()
        return SUCCESS

    def _detach(self, request: RpcRequest) -> None:
        """Also deletes. It is answered from another thread, since the client's hooks may have to run first."""
        id, deletes = request.params["sessionId"], request.method == "session.delete"
        session = self.sessions.pop(id, None)

        def close() -> None:
            if session:
                session.close("user_exit")
            if deletes and not self.store.has(id):
                return request.reply({"success": False, "error": f"Session file not found for {id}"})
            if deletes:
                shutil.rmtree(os.path.dirname(self.store.path(id)), ignore_errors=True)
                self._lifecycle("session.deleted", id)
            return request.reply(SUCCESS)

        if session:
            waiting.spawn(close)
        else:
            close()

    def _listing(self, request: RpcRequest) -> Json:
        wanted, found = request.params.get("filter", {}), map(_described, self.store.summaries())
        return {"sessions": [one for one in found if all(one["context"].get(key) == wanted[key] for key in wanted)]}

    def _last_id(self, request: RpcRequest) -> Json:
        return next(({"sessionId": summary["id"]} for summary in self.store.summaries()), {})

    def _metadata(self, request: RpcRequest) -> Json:
        id = request.params["sessionId"]
        return {"session": _described(self.store.summary(id))} if self.store.has(id) else {}

    def _messages(self, request: RpcRequest) -> Json:
        events = self.store.events(self._session(request).id)
        return {"events": [event for event in events if event["type"] != "session.usage_record"]}

    def _model(self, request: RpcRequest) -> Json:
        return self._session(request).conversation.model

    def _switch_model(self, request: RpcRequest) -> Json:
        session, model = self._session(request), request.params["modelId"]
        options, conversation = session.options, session.conversation
        change = {"source": "sdk", "contextTier": None, "newModel": model, "previousModel": options.model}
        change |= {"previousReasoningEffort": options.effort} if options.effort else {}
        options.model, options.effort = model, request.params.get("reasoningEffort", options.effort)
        session.emit("session.model_change", change | conversation.effort)
        result = {"status": "applied", "deferred": False, "modelId": model, "deprecationWarnings": []}
        message = f"Model changed from {change['previousModel']} to {model}"
        return result | {"message": message, "modelState": conversation.model}

    def _settle(self, request: RpcRequest) -> None:
        pending, id = self.clients[self._session(request).id].pending, request.params["requestId"]
        known = pending.get(id, {}) is None
        request.reply({"success": known})
        if known:
            pending[id] = request.params
            waiting.wake()

    def _session(self, request: RpcRequest) -> CopilotSession:
        if (id := request.params["sessionId"]) not in self.sessions:
            raise _failed(request, f"Session not found for sessionId: {id}")
        return self.sessions[id]

    def _lifecycle(self, kind: str, id: str, **more: object) -> None:
        self.send({"method": "session.lifecycle", "params": {"type": kind, "sessionId": id, **more}})


def _failed(request: RpcRequest, message: str, violation: str = "") -> RpcError:
    return RpcError(INTERNAL_ERROR, f"Request {request.method} failed with message: {message}", violation=violation)


def _options(app: CopilotApp, params: Json) -> CopilotOptions:
    """The server's own flags have no part in them."""
    options = CopilotOptions()
    options.model, options.effort = params.get("model", options.model), params.get("reasoningEffort")
    options.system = params.get("systemMessage", {}).get("content") or ""
    options.streaming = bool(params.get("streaming"))
    options.folders = [os.environ.get("TMPDIR") or "/tmp"]
    options.available, options.excluded = params.get("availableTools"), params.get("excludedTools", [])
    options.servers = app.servers(params)
    options.tools = {tool["name"]: tool for tool in params.get("tools", [])}
    return options


def _described(summary: dict[str, str]) -> Json:
    names = {"cwd": "cwd", "git_root": "gitRoot", "branch": "branch"}
    found: Json = {"sessionId": summary["id"], "startTime": summary.get("created_at")}
    found |= {"modifiedTime": summary.get("updated_at"), "isRemote": False, "isDetached": False}
    found["clientName"] = summary.get("client_name")
    found |= dict.fromkeys(("summary", "name"), summary["name"]) if "name" in summary else {}
    return found | {"context": {name: summary[key] for key, name in names.items() if key in summary}}
