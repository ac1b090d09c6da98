"""The routes that tell the terminal interface what to do. Each only publishes an event, so plugins may call them."""

from emulators.dialects.opencode.serve.request import ApiRequest
from emulators.dialects.opencode.serve.sessions import SESSION_ID
from emulators.protocols.notation import tagged
from emulators.types import Json

#: The command that each route stands for.
COMMANDS = {
    "open-help": "help.show",
    "open-sessions": "session.list",
    "open-themes": "session.list",
    "open-models": "model.list",
    "submit-prompt": "prompt.submit",
    "clear-prompt": "prompt.clear",
}
#: The older names that `execute-command` takes.
ALIASES = {
    **{f"session_{name}": f"session.{name}" for name in ("new", "share", "interrupt", "compact")},
    **{
        f"messages_{name}": f"session.{name.replace('_', '.')}"
        for name in ["page_up", "page_down", "line_up", "line_down", "half_page_up", "half_page_down", "first", "last"]
    },
    "agent_cycle": "agent.cycle",
}
TOAST = {"title?": str, "message": str, "variant": ("info", "success", "warning", "error"), "duration?": int}
TOAST_DEFAULTS = {"duration": 5000}
EVENTS: dict[str, Json] = {
    "tui.prompt.append": {"text": str},
    "tui.command.execute": {"command": str},
    "tui.toast.show": TOAST,
    "tui.session.select": {"sessionID": SESSION_ID},
}


def toast(request: ApiRequest) -> None:
    request.project.publish("tui.toast.show", **(TOAST_DEFAULTS | request.body(TOAST)))


def append_prompt(request: ApiRequest) -> None:
    request.project.publish("tui.prompt.append", text=request.body({"text": str})["text"])


def fixed_command(request: ApiRequest) -> None:
    request.project.publish("tui.command.execute", command=COMMANDS[request.route.rpartition("/")[2].lower()])


def execute_command(request: ApiRequest) -> None:
    name = request.body({"command": str})["command"]
    request.project.publish("tui.command.execute", **({"command": ALIASES[name]} if name in ALIASES else {}))


def select_session(request: ApiRequest) -> None:
    id = request.stored(request.body({"sessionID": SESSION_ID})["sessionID"])["id"]
    request.project.publish("tui.session.select", sessionID=id)


def publish(request: ApiRequest) -> None:
    body = request.body(
        tagged(null_optionals=False, **{kind: {"properties": fields} for kind, fields in EVENTS.items()})
    )
    usual = TOAST_DEFAULTS if body["type"] == "tui.toast.show" else {}
    request.project.publish(body["type"], **(usual | body["properties"]))
