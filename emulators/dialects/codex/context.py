"""What the project gives the model besides prompts: instruction files, skills, and what hooks add."""

import re

from emulators import jsontext
from emulators.hints import Json

INSTRUCTIONS, SKILL = "# AGENTS.md instructions", "<skill>"
#: How the message with the summary of a compacted history begins.
SUMMARY = "Another language model"
#: How the user messages begin that are no prompts.
ADDED_BY_CLI = re.compile(
    rf"\s*(# AGENTS\.md|{SUMMARY}|<(environment_context|turn_aborted|skill|subagent_notification|user_instructions|"
    r"user_shell_command|user_action|recommended_plugins|codex_internal_context)\b)"
)
#: How a part begins in each of codex's own developer messages. Any other such message is from a hook.
OWN_PART = re.compile(
    r"You are Codex|<(skills_instructions|permissions instructions|tools|multi_agent_\w+|command_sessions|"
    r"collaboration_mode|model_switch)>"
)


def texts(history: list[Json]) -> list[str]:
    """What `when.context` looks in, from the items of a model request or of a rollout."""
    found: list[str] = []
    skill_reads = set()
    for item in history:
        parts = _parts(item.get("content"))
        if item.get("role") == "user":
            found += [part for part in parts if part.startswith((INSTRUCTIONS, SKILL))]
        elif item.get("role") == "developer" and not any(map(OWN_PART.match, parts)):
            found += parts
        elif "SKILL.md" in str(item.get("arguments") or item.get("input")):
            skill_reads.add(item.get("call_id"))
        elif item.get("call_id") in skill_reads:
            found += map(_command_output, _parts(item.get("output")))
    return found


def is_prompt(item: Json) -> bool:
    return item.get("role") == "user" and not ADDED_BY_CLI.match("\n".join(_parts(item.get("content"))))


def _parts(content: object) -> list[str]:
    if isinstance(content, list):
        return [part["text"] for part in content if isinstance(part, dict) and isinstance(part.get("text"), str)]
    return [content] if isinstance(content, str) else []


def _command_output(text: str) -> str:
    """The newer models get a command's result as JSON."""
    try:
        return str(jsontext.loads(text)["output"])
    except (ValueError, TypeError, KeyError):
        return text.partition("Output:\n")[2]
