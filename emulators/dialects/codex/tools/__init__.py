"""codex's tools, each with its own rules for asking, its effects and its items."""

from __future__ import annotations

from importlib import import_module

from emulators.dialects.codex.tools.base import Tool, Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.session import CodexSession
    from emulators.engine.events import Call

#: The module and the class of each built-in tool. A module is loaded when its tool is first called.
TOOLS = {
    "exec_command": ("shell", "ExecCommand"),
    "apply_patch": ("patching", "ApplyPatch"),
    "request_user_input": ("questions", "RequestUserInput"),
    "spawn_agent": ("subagents", "SpawnAgent"),
    "wait_agent": ("subagents", "WaitAgent"),
    "create_goal": ("goals", "CreateGoal"),
    "get_goal": ("goals", "GetGoal"),
    "update_goal": ("goals", "UpdateGoal"),
}


def for_call(session: CodexSession, call: Call) -> Tool:
    if call.name.startswith("mcp__"):
        module, name = "remote", "McpTool"
    elif any(tool.get("name") == call.name for tool in session.client_tools):
        module, name = "remote", "ClientTool"
    elif call.name in TOOLS:
        module, name = TOOLS[call.name]
    else:
        return Unknown(session, call)
    tool: Tool = getattr(import_module(f"{__name__}.{module}"), name)(session, call)
    return tool
