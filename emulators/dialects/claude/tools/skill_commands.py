"""The shell commands in a skill's text. They run as it is used, and their output takes their place."""

import re

from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.permissions import rules
from emulators.dialects.claude.skills import Skill
from emulators.dialects.claude.tools import shell
from emulators.engine.events import Call

COMMAND = re.compile(r"(?s)```!\s*(.*?)\s*```|(?<!\S)!`([^`]+)`")
DISABLED = "[shell command execution disabled by policy]"


class SkillCommandError(Exception):
    """The skill cannot be used. `ending` is "refused" or "failed"."""

    def __init__(self, ending: str, message: str) -> None:
        super().__init__(message)
        self.ending = ending


def expanded(agent: ClaudeAgent, skill: Skill, arguments: str, call_id: str | None) -> str:
    """What the model is given. `call_id` is that of the Skill call, if the client has not named the skill itself.

    All commands are checked before any runs, and nobody is asked about one.
    """
    variables = {"CLAUDE_SESSION_ID": agent.app.client.session_id, "CLAUDE_PROJECT_DIR": agent.app.workspace.root}
    variables["CLAUDE_EFFORT"] = agent.effort() or ""
    text = skill.text(arguments.replace("!`", "! `").replace("`!", "` !"), variables)  # arguments bring no commands
    if agent.app.settings.get("disableSkillShellExecution"):
        return COMMAND.sub(DISABLED, text)
    checked, id = [], call_id or f"{agent.session.ids.uuid4()}:inner"
    for index, found in enumerate(COMMAND.finditer(text)):
        command = (found[1] or found[2] or "").strip()
        call = Call(f"{id}:preamble-{index}", "Bash", {"command": command}, {"do": "shell"})
        _permit(agent, call, found[0])
        checked.append((call, _ask_hooks(agent, call, skill, "claude" if call_id else "user")))
    outputs = iter(checked)

    def output_of(found: re.Match[str]) -> str:
        call, refusal = next(outputs)
        return refusal or _run(agent, call, found[0])

    return COMMAND.sub(output_of, text)


def _permit(agent: ClaudeAgent, call: Call, pattern: str) -> None:
    verdict = rules.own_verdict(agent.app, call)
    if not rules.is_final(call, verdict):
        verdict = rules.in_mode(agent.app, call, verdict)
    if verdict.doubt:
        agent.app.process.unemulated(f"verdict on {verdict.doubt}", pattern)
    if verdict.behavior != "allow":
        why = f'Shell command permission check failed for pattern "{pattern}": {verdict.message}'
        raise SkillCommandError("refused", why)


def _ask_hooks(agent: ClaudeAgent, call: Call, skill: Skill, invoked_by: str) -> str | None:
    """Returns what stands in the command's place if a hook keeps it from running."""
    fields = {"tool_name": "Bash", "tool_input": call.input, "tool_use_id": call.id, "command_name": skill.name}
    fields |= {"command_source": skill.source_name, "invoked_by": invoked_by}
    hooks = agent.run_hooks("PreSkillShellCommand", "Bash", fields)
    if not hooks or (hooks.decision in (None, "allow") and not hooks.blocked and hooks.updated_input is None):
        return None
    why = f"blocked by hook: {hooks.reason}" if hooks.reason else "blocked by hook"
    asked = "; the hook asked for approval, which a skill can't wait for" if hooks.decision == "ask" else ""
    notice = f"Not run in /{skill.name}: {call.input['command']} ({why}{asked})"
    agent.app.client.notify("informational", content=notice, level="warning", tag="skill_shell_hook")
    return f"[not run: {why}]"


def _run(agent: ClaudeAgent, call: Call, pattern: str) -> str:
    outcome = shell.run(agent, call)
    if outcome.native["error"]:
        printed = outcome.output.partition("\n")[2]
        raise SkillCommandError("failed", f'Shell command failed for pattern "{pattern}": [stderr]\n{printed}')
    return outcome.output
