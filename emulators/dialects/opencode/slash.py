"""Slash commands and skills: named prompts from the config and from Markdown files."""

import os
import re

from emulators.dialects.opencode import documents, models
from emulators.dialects.opencode.conversation import Conversation, PromptError
from emulators.dialects.opencode.project import Project
from emulators.runtime import waiting
from emulators.types import Json

#: opencode's own commands, with templates that are ours.
BUILT_IN = {
    "init": {"description": "write AGENTS.md", "template": "Create or update AGENTS.md. $ARGUMENTS"},
    "review": {"description": "review changes", "template": "Review the changes. $ARGUMENTS"},
}
PLACEHOLDER = re.compile(r"\$(\d{1,6}|ARGUMENTS)")
SHELL_REFERENCE = re.compile(r"!`([^`]+)`")
FILE_REFERENCE = re.compile(r"(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)")
WORD = re.compile(r""""[^"]*"|'[^']*'|[^\s"']+""")


def commands(project: Project) -> dict[str, Json]:
    configured = BUILT_IN | project.config.get("command", {})
    found = {name: given | {"source": "command"} for name, given in configured.items()}
    for name, skill in documents.skills(project.context.process, project.skill_files).items():
        found.setdefault(name, {"description": skill["description"], "source": "skill", "template": skill["content"]})
    return {
        name: {"name": name, **given, "hints": sorted({f"${hint}" for hint in PLACEHOLDER.findall(given["template"])})}
        for name, given in found.items()
    }


def expand(conversation: Conversation, name: str, arguments: str, body: Json) -> Json:
    """The request that a command stands for. Raises `PromptError`."""
    known = commands(conversation.project)
    if name not in known:
        raise conversation.refuse(f'Command not found: "{name}". Available commands: {", ".join(known)}')
    command = known[name]
    project, process = conversation.project, conversation.context.process
    agent = project.agents.get(command.get("agent") or body.get("agent") or "", {})
    if command.get("subtask", name == "review" or agent.get("mode") == "subagent"):
        process.unemulated("a command that runs as a subtask", name)
    model = models.parse(command["model"]) if "model" in command else "agent" in command and agent.get("model")
    text = SHELL_REFERENCE.sub(lambda found: _output(project, found[1]), _filled(command["template"], arguments))
    for mentioned in filter(None, FILE_REFERENCE.findall(text)):
        if mentioned in project.agents or os.path.exists(os.path.join(project.worktree, os.path.expanduser(mentioned))):
            process.unemulated("a file or an agent that a command names with @", name)
    output = {"parts": [{"type": "text", "text": text.strip()}, *body.get("parts", ())]}
    output = conversation.hook("command.execute.before", {"command": name, "arguments": arguments}, output, PromptError)
    return body | {key: value for key, value in (("agent", command.get("agent")), ("model", model)) if value} | output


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
