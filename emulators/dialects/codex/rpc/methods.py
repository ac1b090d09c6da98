"""The table of requests, and those that concern no thread."""

from __future__ import annotations

import os
import sys

from emulators.dialects.codex import frames, models, settings
from emulators.dialects.codex.client import Rejected
from emulators.dialects.codex.rpc import goals, library, params, turns
from emulators.errors import NotEmulated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.codex.rpc.request import Request
    from emulators.types import Json

    Handler = Callable[[Request], None]


def initialize(request: Request) -> None:
    server, client, machine = request.server, request.params["clientInfo"], os.uname()
    capabilities = request.params.get("capabilities") or {}
    server.initialized, server.experimental = True, bool(capabilities.get("experimentalApi"))
    server.unwanted = set(capabilities.get("optOutNotificationMethods") or ())
    server.originator = os.environ.get("CODEX_INTERNAL_ORIGINATOR_OVERRIDE") or client["name"]
    system = f"({machine.sysname} {machine.release}; {machine.machine}) unknown"
    request.reply(
        {
            "userAgent": f"{server.originator}/{server.version} {system} ({client['name']}; {client['version']})",
            "codexHome": server.home,
            "platformFamily": "unix",
            "platformOs": "macos" if sys.platform == "darwin" else "linux",
        }
    )
    remote = {"serverName": machine.nodename, "installationId": frames.derived_id(server.home), "environmentId": None}
    server.notify("remoteControl/status/changed", {"status": "disabled", **remote})


def list_models(request: Request) -> None:
    every = [models.listed(slug, model, rank) for rank, (slug, model) in enumerate(request.server.models.items())]
    request.reply(
        request.page([model for model in every if request.params.get("includeHidden") or not model["hidden"]])
    )


def _login(request: Request) -> tuple[bool, bool]:
    """Whether the model's service needs a login, and whether there is one."""
    provider = settings.provider(request.configuration())
    needed = not provider or bool(provider.get("requires_openai_auth"))
    return needed, needed and request.server.process.logged_in


def read_account(request: Request) -> None:
    needed, present = _login(request)
    account = {"type": "apiKey"} if present else None
    request.reply({"account": account, "userId": None, "requiresOpenaiAuth": needed, "workspaceRouting": None})


def auth_status(request: Request) -> None:
    needed, present = _login(request)
    request.reply({"authMethod": "apikey" if present else None, "authToken": None, "requiresOpenaiAuth": needed})


def log_in(request: Request) -> None:
    """The key is not kept, and the login lasts as long as the process."""
    if request.params["type"] != "apiKey":
        raise NotEmulated(f"a login of the type `{request.params['type']}`")
    request.reply({"type": "apiKey"})
    request.server.notify(
        "account/login/completed", {"loginId": None, "success": True, "error": None, "onboardingEntrypoint": None}
    )
    _set_login(request, True)


def log_out(request: Request) -> None:
    request.reply()
    _set_login(request, False)


def _set_login(request: Request, present: bool) -> None:
    process = request.server.process
    process.settings = process.settings | {"logged_in": present}
    request.server.notify(
        "account/updated", {"authMode": "apikey" if present else None, "planType": None, "reason": None}
    )


def read_rate_limits(request: Request) -> None:
    whose = "chatgpt" if _login(request)[1] else "codex account"
    raise Rejected(f"{whose} authentication required to read rate limits")


def read_config(request: Request) -> None:
    from emulators.dialects.codex.keys import KEYS

    request.reply({"config": dict.fromkeys(KEYS) | request.configuration(), "origins": {}})


def _always(result: Json) -> Handler:
    return lambda request: request.reply(result)


#: Each with the shape of its parameters; None if it needs none.
METHODS: dict[str, tuple[Handler, object]] = {
    "initialize": (initialize, params.INITIALIZE),
    "thread/start": (library.start, params.THREAD_START),
    "thread/resume": (library.resume, params.THREAD_RESUME),
    "thread/fork": (library.fork, params.THREAD_FORK),
    "thread/read": (library.read, params.THREAD_READ),
    "thread/list": (library.list_threads, params.THREAD_LIST),
    "thread/loaded/list": (library.list_loaded, params.MODEL_LIST),
    "thread/turns/list": (library.list_turns, params.TURNS_LIST),
    "thread/name/set": (library.set_name, params.THREAD_NAME),
    "thread/unsubscribe": (library.unsubscribe, params.THREAD),
    "thread/archive": (library.archive, params.THREAD),
    "thread/unarchive": (library.unarchive, params.THREAD),
    "thread/compact/start": (turns.compact, params.THREAD),
    "thread/goal/set": (goals.set_goal, params.GOAL_SET),
    "thread/goal/get": (goals.get_goal, params.THREAD),
    "thread/goal/clear": (goals.clear_goal, params.THREAD),
    "turn/start": (turns.start, params.TURN_START),
    "turn/steer": (turns.steer, params.TURN_STEER),
    "turn/interrupt": (turns.interrupt, params.TURN_INTERRUPT),
    "model/list": (list_models, params.MODEL_LIST),
    "account/read": (read_account, params.ANYTHING),
    "account/login/start": (log_in, params.LOGIN),
    "account/logout": (log_out, None),
    "account/rateLimits/read": (read_rate_limits, None),
    "getAuthStatus": (auth_status, params.ANYTHING),
    "config/read": (read_config, params.ANYTHING),
    "configRequirements/read": (_always({"supportsIndependentSpeedModes": True, "requirements": None}), None),
}
