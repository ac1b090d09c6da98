"""The table of opencode's tools, and which of them a step calls."""

from __future__ import annotations

import os

from emulators.dialects.opencode import calls, permissions, settings, surface
from emulators.dialects.opencode.conversation import Conversation
from emulators.engine.events import Call
from emulators.engine.tools import load
from emulators.hints import TYPE_CHECKING, Json, Step

if TYPE_CHECKING:
    from emulators.dialects.opencode.tools.base import OpencodeTool


UNAVAILABLE = "Model tried to call unavailable tool"
QUESTION = {"question": str, "header": str, "options": [{"label": str, "description": str}]}
#: The class of each built-in tool, and the schema of its input.
BUILT_IN: dict[str, tuple[str, Json]] = {
    "invalid": ("others.InvalidTool", {"tool": str, "error": str}),
    "question": ("others.QuestionTool", {"questions": [QUESTION]}),
    "bash": ("shell.OpencodeBash", {"command": str, "timeout?": float, "workdir?": str}),
    "read": ("reading.OpencodeRead", {"filePath": str, "offset?": int, "limit?": int}),
    "glob": ("search.OpencodeGlob", {"pattern": str, "path?": str}),
    "grep": ("search.OpencodeGrep", {"pattern": str, "path?": str, "include?": str}),
    "edit": ("writing.OpencodeEdit", {"filePath": str, "oldString": str, "newString": str, "replaceAll?": bool}),
    "write": ("writing.OpencodeWrite", {"content": str, "filePath": str}),
    "task": ("subagents.OpencodeTask", {"description": str, "prompt": str, "subagent_type": str, "task_id?": str}),
    "webfetch": ("others.OpencodeWebFetch", {"url": str, "format?": ("text", "markdown", "html")}),
    "todowrite": ("others.OpencodeTodoWrite", {"todos": [{"content": str, "status": str, "priority": str}]}),
    "skill": ("others.OpencodeSkill", {"name": str}),
    "apply_patch": ("writing.OpencodeApplyPatch", {"patchText": str}),
    calls.STRUCTURED_OUTPUT: ("others.OpencodeStructuredOutput", {}),
}
#: Offered while a connected MCP server has resources.
RESOURCE_TOOLS: dict[str, tuple[str, Json]] = {
    "list_mcp_resources": ("mcp.OpencodeListResources", {"server?": str}),
    "list_mcp_resource_templates": ("mcp.OpencodeListResourceTemplates", {"server?": str}),
    "read_mcp_resource": ("mcp.OpencodeReadResource", {"server": str, "uri": str}),
}


def start(step: Step, conversation: Conversation) -> OpencodeTool:
    """Makes the call for a step. A call of a tool that the model was not offered goes to the tool `invalid`."""
    session, offered = conversation.session, _offered(conversation)
    name, input = calls.native(step, session.cwd)
    if step["do"] in ("write", "edit") and "apply_patch" in registered(conversation):
        from emulators.dialects.opencode.tools.writing import patch_for

        name, input = "apply_patch", {"patchText": patch_for(step, input["filePath"])}
    call = Call(f"toolu_{session.ids.hex(24)}", name, input, step)
    input = input if isinstance(input, dict) else {"value": input}
    if name not in offered and name.lower() in offered:
        name = name.lower()
    elif name not in offered:
        if name in surface.TOOLS.names and name not in BUILT_IN | RESOURCE_TOOLS:
            session.process.check_surface(surface.TOOLS, [name])
        hiding = permissions.hiding(name, conversation.rules)
        call.rule, call.rule_source = conversation.describe_rule(hiding) if hiding else ("no such tool", "")
        ending = f"Available tools: {', '.join(sorted(offered))}."
        if "invalid" not in offered:  # a rule for `*` denies that one too
            from emulators.dialects.opencode.tools.others import UnavailableTool

            return UnavailableTool(call, input, conversation, f"{UNAVAILABLE} 'invalid'. {ending}")
        name, input = "invalid", {"tool": name, "error": f"{UNAVAILABLE} '{name}'. {ending}"}
    kind, schema = offered[name]
    tool: OpencodeTool = load(__name__, kind)(call, name, input, schema, conversation)
    return tool


def registered(conversation: Conversation) -> dict[str, tuple[str, Json]]:
    """The tools of opencode and its plugins for this model and client, whatever the rules say."""
    project = conversation.project
    absent = ["edit", "write"] if project.models.uses_patches(conversation.user["model"]) else ["apply_patch"]
    absent.append(calls.STRUCTURED_OUTPUT)
    has_person = os.environ.get("OPENCODE_CLIENT", "cli") in ("app", "cli", "desktop")
    if not (has_person or settings.is_set("OPENCODE_ENABLE_QUESTION_TOOL")):
        absent.append("question")
    tools = {name: tool for name, tool in BUILT_IN.items() if name not in absent}
    return tools | dict.fromkeys(project.plugins.tools if project.plugins else (), ("remote.PluginTool", {}))


def _offered(conversation: Conversation) -> dict[str, tuple[str, Json]]:
    project, rules, switches = conversation.project, conversation.rules, conversation.user.get("tools", {})
    tools = registered(conversation)
    if project.has_mcp:
        tools |= dict.fromkeys(project.mcp().tools(calls.mcp_tool_name), ("mcp.OpencodeMcpTool", {}))
        tools |= RESOURCE_TOOLS if project.mcp().offering("resources") else {}
    if conversation.session.schema is not None:
        tools[calls.STRUCTURED_OUTPUT] = BUILT_IN[calls.STRUCTURED_OUTPUT]
    return {
        name: tool for name, tool in tools.items() if switches.get(name, True) and not permissions.hiding(name, rules)
    }
