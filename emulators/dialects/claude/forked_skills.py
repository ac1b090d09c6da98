"""A skill with `context: fork`, which runs in a subagent."""

from emulators.dialects.claude import slash
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.skills import Skill
from emulators.dialects.claude.subagent import ClaudeSubagentSession
from emulators.dialects.claude.tools import outcomes
from emulators.dialects.claude.writer import MessageWriter
from emulators.engine.events import Call, Prompt, ToolOutcome
from emulators.hints import Json, NoReturn

NO_REPLY = "NOTE: this skill ended without a final reply. No report is included.\n"
HIDDEN = {"skip_transcript": True, "ambient": True}


def as_call(agent: ClaudeAgent, skill: Skill, text: str, call_id: str) -> ToolOutcome:
    """A `skill` step has no steps for the subagent, which therefore says nothing."""
    child = _open(agent, skill, text, call_id)
    reply = _play(child, skill, text, {"tool_use_id": call_id})
    result = {"success": True, "commandName": skill.name, "status": "forked", "agentId": child.id, "result": reply}
    return outcomes.success(f'Skill "{skill.name}" completed (forked execution).\n\nResult:\n{reply}', result)


def as_prompt(writer: MessageWriter, skill: Skill, text: str) -> NoReturn:
    """The subagent plays the prompt's entry. The client is shown its messages only once it has ended."""
    agent = writer.agent
    child = _open(agent, skill, text, f"forked-command-{skill.name}")
    child.writer.held = []
    child.player = agent.session.player
    reply = _play(child, skill, text, {})
    agent.run_hooks("Stop", None, agent.stop_hook_input(reply, False))
    writer.show_init()
    for frame in child.writer.held:
        MessageWriter.show(child.writer, frame)
    writer.add_synthetic_message(reply, slash.printed(reply), None)
    slash.end_turn(writer, "custom", reply)


def _open(parent: ClaudeAgent, skill: Skill, text: str, call_id: str) -> ClaudeSubagentSession:
    kind = str(skill.fields.get("agent"))
    parent.app.agents.setdefault("general-purpose", {})
    given = {"description": skill.description, "prompt": text}
    given |= {key: str(skill.fields[key]) for key in ("model", "effort") if key in skill.fields}
    call = Call(call_id, "Agent", given, {"do": "skill"})
    child = ClaudeSubagentSession(parent, call, kind if kind in parent.app.agents else "general-purpose")
    child.writer.reports_progress = False
    return child


def _play(child: ClaudeSubagentSession, skill: Skill, text: str, about: Json) -> str:
    client, task, name = child.client, child.writer.task, f"/{skill.name}"
    about = task.ids | about | HIDDEN
    fields = {"description": name, "subagent_type": child.kind, "task_type": task.kind, "prompt": text}
    client.notify("task_started", **about, **fields, is_backgrounded=False, spawn_depth=child.agent.depth)
    child.announce()
    child.begin()
    turn = child.play(Prompt(text, "task"))
    child.record({"event": "close"})
    status = "stopped" if turn.outcome == "interrupted" else "failed" if turn.failure else "completed"
    client.notify("task_notification", **about, status=status, output_file=task.output_file, summary=name)
    child.check()
    return turn.last_text or NO_REPLY
