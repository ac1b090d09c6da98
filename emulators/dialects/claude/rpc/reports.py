"""The control requests that report on the conversation."""

from emulators.dialects.claude import plan_file
from emulators.dialects.claude.rpc.request import ControlRequest


def get_plan(control: ControlRequest) -> None:
    if (plan := plan_file.content(control.session.agent)) is None:
        control.succeed({"exists": False})
    else:
        control.succeed({"exists": True, "content": plan, "path": plan_file.path(control.session.agent)})
