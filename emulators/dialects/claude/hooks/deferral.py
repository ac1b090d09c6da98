"""A call that a PreToolUse hook defers: the run ends before it, and a resume takes it up again."""

import os

from emulators.dialects.claude.agent import ClaudeAgent
from emulators.engine.events import Call, Prompt, StopTurn
from emulators.engine.session import AgentSession
from emulators.hints import Json, NoReturn, Step
from emulators.toolkit.rows import RowFile, read_rows

CONTINUE = "Continue from where you left off."
#: Beside a session's file: for each deferred call, its step and those that follow it in its entry.
STEPS_FILE = "deferred-steps.jsonl"


def defer(agent: ClaudeAgent, call: Call) -> NoReturn:
    session, record = agent.session, agent.app.turn
    session.record({"event": "tool", "name": call.name, "input": call.input, "allowed": None, "step": call.step["do"]})
    if agent.depth:
        agent.app.process.unemulated("deferral of a call in a subagent", "PreToolUse")
        raise StopTurn("tool_deferred")
    about = {"toolUseID": call.id, "toolName": call.name, "toolInput": call.input, "permissionMode": agent.app.mode}
    attachment = {"type": "hook_deferred_tool", **about, "hookName": "settings", "hookEvent": "PreToolUse"}
    agent.store.add_attachment(attachment)
    if "--no-session-persistence" not in agent.app.arguments:
        steps = RowFile(f"{agent.store.folder}/{STEPS_FILE}")
        steps.append({"id": call.id, "steps": [call.step, *session.player.remaining]})
        steps.close()
    record.ending = {"stop_reason": "tool_deferred", "terminal_reason": "tool_deferred", "result": ""}
    record.ending["deferred_tool_use"] = {"id": call.id, "name": call.name, "input": call.input}
    raise StopTurn("tool_deferred")


def resume(session: AgentSession, attachment: Json, path: str) -> Prompt:
    """Returns the prompt of the turn that makes the call again, and then plays the rest of its entry."""
    steps: list[Step] = [{"do": "tool", "name": attachment["toolName"], "input": attachment["toolInput"]}]
    stored = f"{path.removesuffix('.jsonl')}/{STEPS_FILE}"
    for row in read_rows(stored) if os.path.isfile(stored) else ():
        if row.get("id") == attachment["toolUseID"]:
            steps = row["steps"]
    session.player = session.player.branch(steps)
    return Prompt(CONTINUE, "task", [{"message": {"content": CONTINUE}}])
