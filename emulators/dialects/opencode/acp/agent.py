"""`opencode acp`: what each request of an ACP client does."""

import os

from emulators.dialects.opencode import forks, slash
from emulators.dialects.opencode.acp import content
from emulators.dialects.opencode.acp.choices import SessionChoices
from emulators.dialects.opencode.acp.errors import OpencodeAcpPeer, invalid, service_failure
from emulators.dialects.opencode.acp.view import OpencodeAcpView
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.session import OpencodeSession
from emulators.protocols import acp
from emulators.protocols.jsonrpc import INTERNAL_ERROR, RpcError, RpcRequest
from emulators.runtime import waiting
from emulators.toolkit.flags import Arguments
from emulators.types import Json

CAPABILITIES = {
    "loadSession": True,
    "mcpCapabilities": {"http": True, "sse": True},
    "promptCapabilities": {"embeddedContext": True, "image": True},
    "sessionCapabilities": {"close": {}, "fork": {}, "list": {}, "resume": {}},
}
#: `session/list` sees only so many sessions, and a fork replays only so many messages.
LISTED, FORK_REPLAYS = 100, 20
LOGIN = {"id": "opencode-login", "name": "Login with opencode", "description": "Run `opencode auth login`"}
STOP_REASONS = {"MessageAbortedError": "cancelled", "ContentFilterError": "refusal"}
TERMINAL_LOGIN = {"terminal-auth": {"command": "opencode", "args": ["auth", "login"], "label": "OpenCode Login"}}


def serve(app: OpencodeApp, arguments: Arguments) -> int:
    os.environ["OPENCODE_CLIENT"] = "acp"
    app.process.begin()
    agent = OpencodeAgent(app)
    app.process.on_fatal_error = agent.fail_unanswered
    for line in app.process.lines():
        agent.receive(line)
    return 0


class OpencodeAgent(OpencodeAcpPeer):
    def __init__(self, app: OpencodeApp) -> None:
        super().__init__(app.process.wire, app.process.violation)
        self._app = app
        #: For each session that the client has opened.
        self._choices: dict[str, SessionChoices] = {}
        #: The MCP servers that each session has been opened with, which a later load does not start again.
        self._servers: dict[str, Json] = {}
        self._view = OpencodeAcpView(self, app.sessions, self._choices)
        app.listeners.append(self._view.on_event)

    def initialize(self, request: RpcRequest) -> None:
        terminal = request.params.get("clientCapabilities", {}).get("_meta", {}).get("terminal-auth") is True
        login = LOGIN | ({"_meta": TERMINAL_LOGIN} if terminal else {})
        offer = {"protocolVersion": acp.VERSION, "agentCapabilities": CAPABILITIES, "authMethods": [login]}
        request.reply(offer | {"agentInfo": {"name": "OpenCode", "version": self._app.version}})

    def authenticate(self, request: RpcRequest) -> None:
        if (method := request.params["methodId"]) != LOGIN["id"]:
            raise invalid(f"unknown auth method: {method}", methodId=method)
        request.reply()

    # Opening and closing sessions

    def new_session(self, request: RpcRequest) -> None:
        project = self._project(request.params["cwd"])
        chosen = SessionChoices(project, {})
        model = {"id": chosen.model["modelID"], "providerID": chosen.model["providerID"]}
        model |= {"variant": chosen.variant} if chosen.variant else {}
        session = self._app.create(project, agent=chosen.agent, model=model)
        self._open_session(request, session, session.conversation.info, sessionId=session.id)

    def load_session(self, request: RpcRequest) -> None:
        if not (session := self._app.find(request.params["sessionId"])):
            raise service_failure("session")
        self._open_session(request, session, session.conversation.info)

    resume_session = load_session

    def fork_session(self, request: RpcRequest) -> None:
        if not (source := self._app.store.session(request.params["sessionId"])):
            raise service_failure("session")
        session = forks.fork(self._app, self._project(request.params["cwd"]), source)
        self._open_session(request, session, source, sessionId=session.id)

    def list_sessions(self, request: RpcRequest) -> None:
        project = self._project(request.params.get("cwd", "."))
        try:
            before = float(request.params.get("cursor") or "inf")
        except ValueError:
            before = float("inf")
        stored = [
            info
            for info in self._app.store.sessions(project_id=project.id)
            if "parentID" not in info and ("cwd" not in request.params or info["directory"] == project.directory)
        ]
        found = [
            {"sessionId": info["id"], "cwd": info["directory"], "title": info["title"]}
            | {"updatedAt": self._app.ids.iso(info["time"]["updated"])}
            for info in stored[:LISTED]
            if not info["time"]["updated"] >= before
        ]
        request.reply({"sessions": found})

    def close_session(self, request: RpcRequest) -> None:
        if (id := request.params["sessionId"]) in self._choices:
            self._app.close(id)
            del self._choices[id], self._servers[id]
        request.reply()

    def _project(self, cwd: str) -> Project:
        try:
            project = self._app.project(cwd)
        except ValueError:
            raise service_failure("directory") from None
        project.start()
        return project

    def _open_session(self, request: RpcRequest, session: OpencodeSession, info: Json, **result: str) -> None:
        """Answers a request that opens a session. The choices start as those of the stored session `info`."""
        chosen = self._choices[session.id] = SessionChoices(session.project, info)
        servers = {name: _mcp_config(server) for name, server in acp.mcp_servers(request.params).items()}
        known_servers = self._servers.setdefault(session.id, {})
        if fresh := {name: config for name, config in servers.items() if known_servers.get(name) != config}:
            session.project.mcp().connect(fresh)
            known_servers |= fresh
        if request.method in ("session/load", "session/fork"):
            messages = self._app.store.messages(session.id)
            self._view.replay(messages[-FORK_REPLAYS:] if request.method == "session/fork" else messages, session.cwd)
        request.reply({**result, "configOptions": chosen.options()})
        listed = sorted(slash.commands(session.project).items())
        known = [{"name": name, "description": command.get("description", "")} for name, command in listed]
        self.update(session.id, "available_commands_update", availableCommands=known)

    def _session(self, id: str) -> OpencodeSession:
        if id not in self._choices:
            raise invalid(f"session not found: {id}", sessionId=id)
        return self._app.sessions[id]

    # Choosing

    def choose(self, request: RpcRequest, option: str, value: object) -> Json:
        id = self._session(request.params["sessionId"]).id
        self._choices[id].choose(option, value)
        if option == "model":
            self.update(id, "config_option_update", configOptions=self._choices[id].options())
        return {"configOptions": self._choices[id].options()}

    # Turns

    def prompt(self, request: RpcRequest) -> None:
        session = self._session(request.params["sessionId"])
        chosen = self._choices[session.id]
        parts = [part for block in request.params["prompt"] if (part := content.as_part(block))]
        body: Json = {"model": chosen.model, "variant": chosen.variant, "agent": chosen.agent, "parts": parts}

        def respond(answer: Json | None) -> None:
            if answer is None:
                request.fail(service_failure("session"))
            else:
                self._view.show_usage(session.conversation)
                _answer_prompt(request, answer.get("info", {}))

        def compact() -> None:
            session.compact(body["model"])
            respond({})

        text = "".join(part["text"] for part in parts if part["type"] == "text").strip()
        name, *words = text[1:].split() if text.startswith("/") and text[1:2].strip() else [""]
        if not name:
            session.submit(body, respond)
        elif name in slash.commands(session.project):
            session.submit(slash.expand(session.conversation, name, " ".join(words), body | {"parts": []}), respond)
        elif name == "compact":
            waiting.spawn(compact)
        else:  # opencode ignores an unknown command
            respond({})

    def cancel(self, session: str) -> None:
        self._session(session).interrupt()


def _answer_prompt(request: RpcRequest, last: Json) -> None:
    """Answers a prompt from its turn's last message, which is empty if there was no turn."""
    error = last.get("error")
    if error and error["name"] == "ProviderAuthError":
        problem = "Authentication required: provider authentication required"
        request.fail(RpcError(acp.AUTH_REQUIRED, problem, {"providerId": error["data"]["providerID"]}))
    elif error and error["name"] not in STOP_REASONS:
        data = {"service": "session", "errorName": error["name"]}
        request.fail(RpcError(INTERNAL_ERROR, f"Internal error: {error['data']['message']}", data))
    else:
        usage = {"usage": _usage(last["tokens"])} if last else {}
        echo = {"userMessageId": request.params["messageId"]} if "messageId" in request.params else {}
        request.reply(
            {"stopReason": STOP_REASONS[error["name"]] if error else "end_turn", **usage, "_meta": {}, **echo}
        )


def _usage(tokens: Json) -> Json:
    cached = {"cachedReadTokens": tokens["cache"]["read"], "cachedWriteTokens": tokens["cache"]["write"]}
    total = tokens["input"] + tokens["output"] + sum(cached.values())
    counts = {"inputTokens": tokens["input"], "outputTokens": tokens["output"], "totalTokens": total}
    return counts | {name: count for name, count in cached.items() if count}


def _mcp_config(given: Json) -> Json:
    """An MCP server that the client names, as opencode's config would have it."""
    if "type" in given:
        return {"type": "remote", "url": given.get("url", ""), "headers": given.get("headers", {})}
    command = [given.get("command", ""), *given.get("args", ())]
    return {"type": "local", "command": command, "environment": given.get("env", {})}
