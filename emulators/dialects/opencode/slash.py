"""Slash commands and skills: named prompts from the config and from Markdown files."""

import os
import re
from contextlib import suppress

from emulators.dialects.opencode import attachments, documents, inbox, models
from emulators.dialects.opencode.conversation import Conversation, PromptError
from emulators.dialects.opencode.project import Project
from emulators.hints import TYPE_CHECKING
from emulators.runtime import waiting
from emulators.types import Json

if TYPE_CHECKING:
    from emulators.protocols.mcp import McpClient

#: opencode's own commands, with templates that are ours.
BUILT_IN = {
    "init": {"description": "write AGENTS.md", "template": "Create or update AGENTS.md. $ARGUMENTS"},
    "review": {"description": "review changes", "template": "Review the changes. $ARGUMENTS", "subtask": True},
}
PLACEHOLDER = re.compile(r"\$(\d{1,6}|ARGUMENTS)")
SHELL_REFERENCE = re.compile(r"!`([^`]+)`")
WORD = re.compile(r"""(?i)\[Image\s+\d+\]|"[^"]*"|'[^']*'|[^\s"']+""")
RELATIVE_PATHS = "Relative paths in this skill (e.g., scripts/, references/) are relative to this base directory."
MCP_SECONDS = 60


def commands(project: Project) -> dict[str, Json]:
    found = {}
    for name, given in (BUILT_IN | project.config.get("command", {})).items():
        hints = sorted({f"${hint}" for hint in PLACEHOLDER.findall(given["template"])})
        shown = {key: value for key, value in given.items() if key != "variant"}
        found[name] = {"name": name, **shown, "source": "command", "hints": hints}
    for name, (_, prompt) in _mcp_prompts(project).items():
        described = {"description": prompt["description"]} if "description" in prompt else {}
        hints = list(_mcp_arguments(prompt).values())
        found[name] = {"name": name, "source": "mcp", **described, "template": {}, "hints": hints}
    for name, skill in documents.skills(project.context.process, project.skill_files).items():
        template, folder = skill["content"], os.path.dirname(skill["location"])
        template += f"\n\nBase directory for this skill: {folder}\n{RELATIVE_PATHS}" if folder else ""
        shown = {"description": skill["description"], "source": "skill", "template": template}
        found.setdefault(name, {"name": name, **shown, "hints": []})
    return found


def expand(conversation: Conversation, name: str, arguments: str, body: Json) -> Json:
    """The request that a command stands for. Raises `PromptError`."""
    project = conversation.project
    known = commands(project)
    if name not in known:
        raise conversation.refuse(f'Command not found: "{name}". Available commands: {", ".join(known)}')
    command = known[name]
    template = _mcp_template(project, name) if command["source"] == "mcp" else command["template"]
    text = SHELL_REFERENCE.sub(lambda found: _output(project, found[1]), _filled(template, arguments)).strip()
    agent = command.get("agent") or body.get("agent") or project.default_agent()
    inbox.check_agent(conversation, agent)
    own = "agent" in command and project.agents[agent].get("model")
    model = models.parse(command["model"]) if "model" in command else own or inbox.model_for(conversation, {}, body)
    model = {key: model[key] for key in ("providerID", "modelID")}
    if command.get("subtask", project.agents[agent]["mode"] == "subagent"):
        task = {"agent": agent, "description": command.get("description", ""), "command": name, "model": model}
        parts = [{"type": "subtask", **task, "prompt": text}]
        agent, model = body.get("agent") or project.default_agent(), inbox.model_for(conversation, {}, body)
    else:
        given = body.get("parts", [])
        urls = {part["url"].partition("?")[0] for part in given}
        named = [part for part in attachments.mentioned(project, text) if part.get("url") not in urls]
        parts = [{"type": "text", "text": text}, *named, *given]
    called = {"command": name, "arguments": arguments}
    output = conversation.hook("command.execute.before", called, {"parts": parts}, PromptError)
    conversation.add_context(parts, output["parts"])
    expanded = inbox.CommandBody(body, agent=agent, model=model, parts=output["parts"])
    expanded.command = {"name": name, "arguments": arguments}
    return expanded


def _mcp_prompts(project: Project) -> "dict[str, tuple[McpClient, Json]]":
    """The prompts of the MCP servers, by their names as commands."""
    if not project.has_mcp or project.mcp_prompts is not None:  # they are listed once
        return project.mcp_prompts or {}
    from emulators.protocols.mcp import McpError

    found = {}
    for server, client in project.mcp().connected().items():
        with suppress(McpError):
            for prompt in client.listed("prompts", waiting.wait):
                name = ":".join(re.sub(r"[^a-zA-Z0-9_-]", "_", word) for word in (server, prompt["name"]))
                found[name] = client, prompt
    project.mcp_prompts = found
    return found


def _mcp_arguments(prompt: Json) -> dict[str, str]:
    """The server is sent placeholders, which are filled in afterwards."""
    return {str(one.get("name")): f"${at}" for at, one in enumerate(prompt.get("arguments") or (), 1)}


def _mcp_template(project: Project, name: str) -> str:
    from emulators.protocols.mcp import McpError

    try:
        client, prompt = _mcp_prompts(project)[name]
        messages = client.get_prompt(prompt["name"], _mcp_arguments(prompt), waiting.wait, MCP_SECONDS)["messages"]
        return "\n".join(one["content"]["text"] if one["content"]["type"] == "text" else "" for one in messages)
    except (McpError, KeyError, TypeError):
        return ""


def _output(project: Project, line: str) -> str:
    """What a template's shell reference stands for. No rule or hook is asked."""
    from emulators.dialects.opencode.tools.shell import shell
    from emulators.toolkit.commands import Command

    command = Command([shell(project.config), "-c", f"exec 2>/dev/null\n{line}"], os.getcwd(), {})
    command.finish(waiting.wait, None)
    return command.out.text


def _filled(template: str, arguments: str) -> str:
    """Fills in a template. The last `$N` takes all that is left. With no placeholder, the arguments are appended."""
    places = PLACEHOLDER.findall(template)
    words = [word.strip("\"'") for word in WORD.findall(arguments)]
    last = max((int(place) for place in places if place.isdecimal()), default=0)

    def value(found: re.Match[str]) -> str:
        if not found[1].isdecimal():
            return arguments
        number = int(found[1])
        return " ".join(words[number - 1 : None if number == last else number])

    return PLACEHOLDER.sub(value, template) if places else f"{template}\n\n{arguments}"
