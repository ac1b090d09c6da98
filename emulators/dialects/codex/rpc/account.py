"""The requests that concern no thread: the handshake, models and the account."""

import os
import sys

from emulators.dialects.codex import frames, models, settings
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.rpc.connection import AppServer, page
from emulators.errors import NotEmulated
from emulators.protocols.jsonrpc import RpcRequest


def initialize(app: AppServer, request: RpcRequest) -> None:
    client, machine = request.params["clientInfo"], os.uname()
    capabilities = request.params.get("capabilities") or {}
    app.initialized, app.experimental = True, bool(capabilities.get("experimentalApi"))
    app.opted_out = set(capabilities.get("optOutNotificationMethods") or ())
    app.set_originator(client["name"])
    system = f"({machine.sysname} {machine.release}; {machine.machine}) unknown"
    agent = f"{app.originator}/{app.version} {system} ({client['name']}; {client['version']})"
    platform = "macos" if sys.platform == "darwin" else "linux"
    request.reply({"userAgent": agent, "codexHome": app.home, "platformFamily": "unix", "platformOs": platform})
    if app.config_error:
        app.notify("configWarning", {"summary": "Invalid configuration; using defaults.", "details": app.config_error})
    for warning in app.first_warnings:
        app.notify("configWarning", {"summary": warning, "details": None})
    for about_rules in app.rule_warnings:
        app.notify("configWarning", about_rules)
    remote = {"serverName": machine.nodename, "installationId": frames.derived_id(app.home), "environmentId": None}
    app.notify("remoteControl/status/changed", {"status": "disabled", **remote})


def list_models(app: AppServer, request: RpcRequest) -> None:
    every = [models.listed(slug, model, rank) for rank, (slug, model) in enumerate(app.models.items())]
    request.reply(
        page(request, [one for one in every if request.params.get("includeHidden") or not one["hidden"]], "models")
    )


def _login(app: AppServer) -> tuple[bool, bool]:
    """Whether the model provider needs a login, and whether there is one."""
    provider = settings.provider(app.configuration(os.getcwd()))
    needed = not provider or bool(provider.get("requires_openai_auth"))
    return needed, needed and app.process.logged_in


def read_account(app: AppServer, request: RpcRequest) -> None:
    needed, present = _login(app)
    account = {"type": "apiKey"} if present else None
    request.reply({"account": account, "userId": None, "requiresOpenaiAuth": needed, "workspaceRouting": None})


def auth_status(app: AppServer, request: RpcRequest) -> None:
    needed, present = _login(app)
    request.reply({"authMethod": "apikey" if present else None, "authToken": None, "requiresOpenaiAuth": needed})


def log_in(app: AppServer, request: RpcRequest) -> None:
    """Logs in for as long as the process lasts. The key is not kept."""
    if request.params["type"] != "apiKey":
        raise NotEmulated(f"a login of the type `{request.params['type']}`")
    request.reply({"type": "apiKey"})
    completed = {"loginId": None, "success": True, "error": None, "onboardingEntrypoint": None}
    app.notify("account/login/completed", completed)
    _set_login(app, True)


def cancel_login(app: AppServer, request: RpcRequest) -> None:
    """No login is ever pending here."""
    request.reply({"status": "notFound"})


def log_out(app: AppServer, request: RpcRequest) -> None:
    request.reply()
    _set_login(app, False)


def _set_login(app: AppServer, present: bool) -> None:
    app.process.settings = app.process.settings | {"logged_in": present}
    app.notify("account/updated", {"authMode": "apikey" if present else None, "planType": None, "reason": None})


def read_rate_limits(app: AppServer, request: RpcRequest) -> None:
    whose = "chatgpt" if _login(app)[1] else "codex account"
    raise InvalidRequest(f"{whose} authentication required to read rate limits")
