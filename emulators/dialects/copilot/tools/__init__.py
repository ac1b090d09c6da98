"""copilot's tools. Each one's module is loaded when it is first called."""

from emulators.dialects.copilot import calls
from emulators.dialects.copilot.session import CopilotSession
from emulators.dialects.copilot.surface import TOOLS
from emulators.dialects.copilot.tools.base import CopilotToolRun
from emulators.engine.events import Call
from emulators.engine.tools import load
from emulators.hints import Step

BUILT_IN = {
    "bash": "shell.CopilotBash",
    "view": "files.CopilotView",
    "create": "files.CopilotCreate",
    "edit": "files.CopilotEdit",
    "ask_user": "others.CopilotAsk",
    "skill": "others.CopilotSkill",
    "task": "others.CopilotTask",
}


def start(session: CopilotSession, step: Step) -> CopilotToolRun:
    name, given = calls.native(step, session.cwd)
    call, conversation = Call(f"call_{session.ids.hex(24)}", name, given, step), session.conversation
    served = conversation.servers.offered().get(name) if conversation.servers else None
    if served:
        kind: str | None = "others.CopilotServerTool"
    elif name in session.options.tools:
        kind = "others.CopilotClientTool"
    else:
        kind = BUILT_IN.get(name) if name != "ask_user" or conversation.client.answers else None
        session.process.check_listed(TOOLS, [name], "the script")
    tool: CopilotToolRun = (load(__name__, kind) if kind else CopilotToolRun)(session, call)
    tool.exists = bool(kind) and session.options.offers(name, served[0].name if served else "")
    return tool
