"""What each request of an ACP client does."""

from __future__ import annotations

from typing import TYPE_CHECKING

from emulators.dialects.opencode import compaction, inbox, models, slash
from emulators.dialects.opencode import frames as native
from emulators.dialects.opencode.rpc import frames
from emulators.dialects.opencode.rpc.view import View
from emulators.runtime import waiting

if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.opencode.app import App
    from emulators.dialects.opencode.project import Project
    from emulators.dialects.opencode.session import OpencodeSession
    from emulators.types import Json

    Respond = Callable[["Json | Failed"], None]


class Failed(Exception):
    def __init__(self, code: int, message: str, /, **data: object) -> None:
        super().__init__(message)
        self.error = {"code": code, "message": message, "data": data}


def invalid(problem: str, **data: object) -> Failed:
    return Failed(-32602, f"Invalid params: {problem}", **data)


def service_failure(service: str) -> Failed:
    return Failed(-32603, "Internal error: OpenCode service failure", service=service)


class Agent:
    def __init__(self, app: App) -> None:
        self.app = app
        #: For each session that the client has opened: the `model`, `variant` and `agent` of its next prompt.
        self._chosen: dict[str, Json] = {}
        self.view = View(app, self._chosen)
        app.listeners.append(self.view.hear)

    def initialize(self, params: Json, respond: Respond) -> None:
        terminal = params.get("clientCapabilities", {}).get("_meta", {}).get("terminal-auth") is True
        respond(
            {
                "protocolVersion": 1,
                "agentCapabilities": frames.CAPABILITIES,
                "authMethods": [frames.LOGIN | ({"_meta": frames.TERMINAL_LOGIN} if terminal else {})],
                "agentInfo": {"name": "OpenCode", "version": self.app.version},
            }
        )

    def authenticate(self, params: Json, respond: Respond) -> None:
        if params["methodId"] != frames.LOGIN["id"]:
            raise invalid(f"unknown auth method: {params['methodId']}", methodId=params["methodId"])
        respond({})

    # Opening and closing sessions

    def new(self, params: Json, respond: Respond) -> None:
        project = self._project(params["cwd"])
        chosen = _choices(project, {})
        model = {"id": chosen["model"]["modelID"], "providerID": chosen["model"]["providerID"]}
        model |= {"variant": chosen["variant"]} if chosen["variant"] else {}
        session = self.app.create(project, agent=chosen["agent"], model=model)
        session.announce()
        self._open(session, params, respond, sessionId=session.id)

    def load(self, params: Json, respond: Respond) -> None:
        self._open(self._stored(params), params, respond, replay=True)

    def resume(self, params: Json, respond: Respond) -> None:
        self._open(self._stored(params), params, respond)

    def fork(self, params: Json, respond: Respond) -> None:
        if not (source := self.app.store.session(params["sessionId"])):
            raise service_failure("session")
        session = self.app.fork(self._project(params["cwd"]), source)
        self._open(session, params, respond, replay=True, earlier=source, sessionId=session.id)

    def list_sessions(self, params: Json, respond: Respond) -> None:
        project = self._project(params.get("cwd", "."))
        found = [
            {"sessionId": info["id"], "cwd": info["directory"], "title": info["title"]}
            | {"updatedAt": self.app.ids.iso(info["time"]["updated"])}
            for info in self.app.store.sessions(project_id=project.id)
            if "parentID" not in info and ("cwd" not in params or info["directory"] == project.directory)
        ]
        respond({"sessions": found})

    def close(self, params: Json, respond: Respond) -> None:
        if params["sessionId"] in self._chosen:
            self.app.close(params["sessionId"])
            del self._chosen[params["sessionId"]]
        respond({})

    def _project(self, cwd: str) -> Project:
        try:
            project = self.app.project(cwd)
        except ValueError:
            raise service_failure("directory") from None
        project.start()
        return project

    def _stored(self, params: Json) -> OpencodeSession:
        if session := self.app.find(params["sessionId"]):
            return session
        raise service_failure("session")

    def _open(
        self,
        session: OpencodeSession,
        params: Json,
        respond: Respond,
        replay: bool = False,
        earlier: Json | None = None,
        **named: str,
    ) -> None:
        project = session.project
        self._chosen[session.id] = _choices(project, earlier or session.info)
        for server in params.get("mcpServers", ()):
            project.servers().add(server["name"], frames.server(server))
        if replay:
            self.view.replay(self.app.store.messages(session.id), session.cwd)
        respond({**named, "configOptions": self._options(session)})
        listed = sorted(slash.commands(project).items())
        known = [{"name": name, "description": command.get("description", "")} for name, command in listed]
        self.view.update(session.id, "available_commands_update", availableCommands=known)

    def _session(self, params: Json) -> OpencodeSession:
        id = params["sessionId"]
        if id not in self._chosen:
            raise invalid(f"session not found: {id}", sessionId=id)
        return self.app.sessions[id]

    # Choosing

    def set_mode(self, params: Json, respond: Respond) -> None:
        self._choose(self._session(params), "mode", params["modeId"])
        respond({})

    def set_model(self, params: Json, respond: Respond) -> None:
        self._choose(self._session(params), "model", params["modelId"])
        respond({})

    def set_option(self, params: Json, respond: Respond) -> None:
        session = self._session(params)
        self._choose(session, params["configId"], params["value"])
        respond({"configOptions": self._options(session)})

    def _options(self, session: OpencodeSession) -> list[Json]:
        return frames.options(session.project, self._chosen[session.id])

    def _choose(self, session: OpencodeSession, option: str, value: object) -> None:
        project, chosen = session.project, self._chosen[session.id]
        if not isinstance(value, str) or option not in ("model", "effort", "mode"):
            raise invalid(f"unknown config option: {option}", configId=option)
        if option == "mode":
            if value not in (mode["value"] for mode in frames.modes(project)):
                raise invalid(f"mode not found: {value}", mode=value)
            chosen["agent"] = value
        elif option == "effort":
            if value not in ("default", *project.models.facts(chosen["model"])[2]):
                raise invalid(f"effort not found: {value}", effort=value)
            chosen["variant"] = value
        else:
            model, (name, _, variant) = models.parse(value), value.rpartition("/")
            if model not in project.models and variant in project.models.facts(models.parse(name))[2]:
                model = models.parse(name)
            else:
                variant = chosen["variant"] if model == chosen["model"] else ""
            if model not in project.models:
                raise invalid(f"model not found: {value}", providerId=model["providerID"], modelId=value)
            chosen |= {"model": model, "variant": variant or _first_variant(project, model)}
            self.view.update(session.id, "config_option_update", configOptions=self._options(session))

    # Turns

    def prompt(self, params: Json, respond: Respond) -> None:
        session = self._session(params)
        parts = [part for block in params["prompt"] for part in frames.parts(block)]
        body: Json = self._chosen[session.id] | {"parts": parts}
        echo = {"userMessageId": params["messageId"]} if "messageId" in params else {}

        def conclude(answer: Json | None) -> None:
            ending = service_failure("session") if answer is None else _ending(answer.get("info"))
            if answer is not None:
                self._show_usage(session)
            respond(ending if isinstance(ending, Failed) else ending | echo)

        def compact() -> None:
            compaction.summarise(session, body["model"])
            conclude({})

        said = native.said(parts).strip()
        name, *words = said[1:].split() if said.startswith("/") and said[1:2].strip() else [""]
        if not name:
            inbox.submit(session, body, conclude)
        elif name in slash.commands(session.project):
            inbox.submit(session, slash.expand(session, name, " ".join(words), body | {"parts": []}), conclude)
        elif name == "compact":
            waiting.spawn(compact)
        else:  # opencode passes over an unknown command in silence
            conclude({})

    def cancel(self, params: Json) -> None:
        self._session(params).interrupt()

    def _show_usage(self, session: OpencodeSession) -> None:
        if session.assistant:
            tokens = session.assistant["tokens"]
            self.view.update(
                session.id,
                "usage_update",
                used=tokens["input"] + sum(tokens["cache"].values()),
                size=session.project.models.facts(session.assistant)[1],
                cost={"amount": session.info["cost"], "currency": "USD"},
            )


def _choices(project: Project, info: Json) -> Json:
    """Those that the session last had, as far as they still exist."""
    last = info.get("model", {})
    model = {"providerID": last.get("providerID"), "modelID": last.get("id")}
    if model not in project.models:
        model, last = project.models.default(), {}
    known = last.get("variant") in ("default", *project.models.facts(model)[2])
    return {
        "model": model,
        "variant": last["variant"] if known else _first_variant(project, model),
        "agent": info["agent"] if info.get("agent") in project.agents else project.default_agent(),
    }


def _first_variant(project: Project, model: Json) -> str | None:
    return next(iter(project.models.facts(model)[2]), None)


def _ending(last: Json | None) -> Json | Failed:
    """The response to a prompt, from its turn's last message."""
    error = last and last.get("error")
    if error and error["name"] == "ProviderAuthError":
        problem = "Authentication required: provider authentication required"
        return Failed(-32000, problem, providerId=error["data"]["providerID"])
    if error and error["name"] != "MessageAbortedError":
        return Failed(-32603, f"Internal error: {error['data']['message']}", service="session", errorName=error["name"])
    usage = {"usage": frames.usage(last["tokens"])} if last else {}
    return {"stopReason": "cancelled" if error else "end_turn", **usage, "_meta": {}}
