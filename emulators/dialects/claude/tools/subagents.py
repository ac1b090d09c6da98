"""The Agent tool: runs a subagent, in the foreground or in the background."""

import contextlib
import os

from emulators.dialects.claude import failures, frames, settings, worktree_folders
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.permissions import rules
from emulators.dialects.claude.subagent import ACTIVITIES, ClaudeSubagentSession
from emulators.dialects.claude.tasks import board
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, Prompt, ToolOutcome, Turn, is_pretended
from emulators.errors import Refusal
from emulators.hints import Json, Step
from emulators.runtime import waiting

NO_REPORT = "  (Subagent completed but returned no output.)"
COUNTS = (
    "<subagent_tokens>{total_tokens}</subagent_tokens><tool_uses>{tool_uses}</tool_uses>"
    "<duration_ms>{duration_ms}</duration_ms>"
)


def run(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    app, kind = agent.app, call.input.get("subagent_type", "general-purpose")
    if kind not in app.agents:
        return outcomes.error(f"Agent type '{kind}' not found. Available agents: {', '.join(app.agents)}")
    if rule := rules.subject_rule(app.rules["deny"], "Agent", call.input):
        why = f"has been denied by permission rule 'Agent({kind})' from {rule.source_name}"
        return outcomes.refused(outcomes.error(f"Agent type '{kind}' {why}."))
    try:
        child = ClaudeSubagentSession(agent, call, kind)
    except Refusal as refusal:
        return outcomes.error(str(refusal).removeprefix(worktree_folders.FAILED))
    steps: list[Step] = call.step.get("steps", [])
    if is_pretended(call.step):
        steps = [{"do": "say", "text": call.step["output"]}]
    asked = None if settings.env_flag(settings.NO_BACKGROUND) else call.input.get("run_in_background")
    app.totals.subagents["requested"]["unset" if asked is None else "background" if asked else "foreground"] += 1
    is_wanted = (
        app.agents[kind].get("background") in (True, "true") or asked or (asked is None and not is_pretended(call.step))
    )
    if is_wanted and not settings.env_flag(settings.NO_BACKGROUND):
        return _launch(agent, child, call, steps)
    try:
        _announce(child, call, agent)
        child.begin()
        turn = agent.session.delegate(child, steps, call.input["prompt"])
    except waiting.Interrupted:
        app.turn.delayed_notices += child.writer.task.stop()
        raise
    outcome, notices = _ended(child, call, turn)
    for subtype, notice in notices:
        app.client.notify(subtype, **notice)
    return outcome


def _launch(parent: ClaudeAgent, child: ClaudeSubagentSession, call: Call, steps: list[Step]) -> ToolOutcome:
    app, task = parent.app, child.writer.task
    tasks = parent.task_board()
    child.agent.in_background = child.is_detached = True
    child.player = parent.session.player.branch(steps)
    app.totals.subagents["started_in_background"] += 1
    tasks.add(task, lambda: _play_in_background(tasks, child, call))
    with contextlib.suppress(OSError):
        os.symlink(child.agent.store.path, task.output_file)
    _announce(child, call, parent)
    result = {"isAsync": True, "status": "async_launched", "agentId": child.id, "description": task.description}
    result |= {"resolvedModel": child.model, "prompt": call.input["prompt"], "outputFile": task.output_file}
    result |= {"canReadOutputFile": not {"Read", "Bash"}.isdisjoint(parent.tools()), "canContinueAgent": True}
    text = f"Async agent launched successfully.\nagentId: {child.id}\noutput_file: {task.output_file}"
    return outcomes.success(text, result, frames.text(text))


def _play_in_background(tasks: board.TaskBoard, child: ClaudeSubagentSession, call: Call) -> None:
    task = child.writer.task
    child.announce()
    with contextlib.suppress(waiting.Interrupted):
        child.begin()
    turn = child.play(Prompt(call.input["prompt"], "task"))
    child.record({"event": "close"})
    if task.stopped_by:
        return
    outcome, notices = _ended(child, call, turn)
    if outcome.failed:
        tasks.end(task, notices, task.report("failed", f"failed: {outcome.output}"))
        return
    notices[-1][1]["summary_is_report"] = bool(outcome.output)
    counts = COUNTS.format(**child.writer.progress())
    more = f"\n<result>{board.escaped(outcome.output)}</result>\n<usage>{counts}</usage>"
    tasks.end(task, notices, task.report("completed", "finished", more))


def _ended(child: ClaudeSubagentSession, call: Call, turn: Turn) -> tuple[ToolOutcome, board.Notices]:
    fields: Json = {}
    kept = worktree_folders.remove_if_unchanged(child.agent) if child.has_worktree else {}
    if turn.failure:
        name, text = failures.wording(turn.failure, child.model)
        fields["failure"] = {"message": text, "details": f"error type {name}"}
        why = f"Agent terminated early due to an API error: {text} (error type {name})"
        outcome = outcomes.error(why, remedy={"kind": "api_error", **fields["failure"]})
    elif not any(message.blocks or message.call for message in turn.messages):
        outcome = outcomes.error("No assistant messages found")
    else:
        fields = {"report_message_uuids": [child.writer.report_uuid], "usage": child.writer.progress()}
        outcome = _report(child, call, next(filter(None, map(frames.result_text, reversed(turn.messages))), ""), kept)
        if not outcome.output:
            del fields["report_message_uuids"]
        if limit := outcome.native["result"].get("turnLimit"):
            fields |= {"turn_limit": limit, "summary": f"{limit['note']}\n\n{outcome.output}".strip()}
    patch = {"status": "failed", "error": outcome.output} if outcome.failed else {"status": "completed"}
    child.app.totals.subagents[patch["status"]] += 1
    fields.setdefault("summary", outcome.output or call.input["description"])
    return outcome, child.writer.final_notices(patch, status=patch["status"], **fields)


def _announce(child: ClaudeSubagentSession, call: Call, parent: ClaudeAgent) -> None:
    stats, description, depth = child.app.totals.subagents, call.input["description"], child.agent.depth
    stats["spawned"] += 1
    stats["max_depth"] = max(stats["max_depth"], depth)
    stats["by_type"][child.kind] = stats["by_type"].get(child.kind, 0) + 1
    task = {"description": description, "prompt": call.input["prompt"], "task_type": "local_agent"}
    if parent.depth:
        stats["spawned_by_subagents"] += 1
        task["parent_task_id"] = parent.session.id
    child.client.notify(
        "task_started", **child.writer.about, **task, is_backgrounded=child.is_detached, spawn_depth=depth
    )
    child.agent.store.describe_agent(**_metadata(child, call, parent))


def _metadata(child: ClaudeSubagentSession, call: Call, parent: ClaudeAgent) -> Json:
    """The first content of a subagent's `.meta.json`."""
    main = parent.main.session
    found: Json = {"agentType": child.kind, "isBuiltIn": "where" not in child.agent.definition, "toolUseId": call.id}
    found |= {"description": call.input["description"], "spawnDepth": child.agent.depth}
    found |= {
        "requestShape": "background" if child.is_detached else "foreground",
        "requestNonInteractive": True,
        "pickedEffortModel": main.model,
    }
    found |= {"model": call.input["model"]} if "model" in call.input else {"model": child.model, "modelNotNamed": True}
    return found | ({"parentAgentId": parent.session.id} if parent.depth else {})


def _report(child: ClaudeSubagentSession, call: Call, report: str, kept: Json) -> ToolOutcome:
    """`kept` says where its work tree is, if that stays."""
    calls, progress = child.writer.calls, child.writer.progress()
    result: Json = {
        "status": "completed",
        "prompt": call.input["prompt"],
        "agentId": child.id,
        "agentType": child.kind,
        **dict.fromkeys(("harnessNoteCount", "harnessTailCount"), 0),
        "adviceNotes": [],
        "harnessSectionHash": "0" * 16,
        "content": frames.text(report) if report else [],
        "resolvedModel": child.model,
        "totalDurationMs": progress["duration_ms"],
        "totalTokens": progress["total_tokens"],
        "totalToolUseCount": progress["tool_uses"],
        "usage": frames.usage(child.turn.usage),
        "canContinueAgent": True,
        **kept,
    }
    used, note = list(dict.fromkeys(made.name for made in calls if made.name in child.agent.tools())), ""
    if used:
        result["toolsUsed"] = used
    if report and (new := [name for name in used if name not in child.writer.tools_used_before]):
        result["toolsUsedLine"] = f"<tools-used-before-summary>{', '.join(new)}</tools-used-before-summary>"
        note = f"  {result['toolsUsedLine']}\n  \n"
    if child.turn.reason == "max_turns":
        turns = len(child.turn.messages)
        limit = f"NOTE: this agent stopped at its {turns}-turn limit before finishing."
        result |= {"turnLimit": {"turns": turns, "note": limit}, "adviceNotes": [f"{limit}\n"], "harnessNoteCount": 1}
        result["content"] = frames.text(f"{limit}\n") + result["content"]
        note += f"  {limit}\n  \n"
    where = "".join(f"{key}: {value}\n" for key, value in kept.items())
    if own := [made for made in calls if made.name != "Agent"]:
        result["toolStats"] = _statistics(own)
    counts = "subagent_tokens: {total_tokens}\ntool_uses: {tool_uses}\nduration_ms: {duration_ms}".format(**progress)
    body = ("report", "  " + report.replace("\n", "\n  ")) if report else ("empty", NO_REPORT)
    parts = [("note", note), ("wording", "[Subagent hand-back]\n"), body]
    parts += [("other", "\n"), ("wording", f"agentId: {child.id}\n{where}<usage>{counts}</usage>")]
    outcome = outcomes.in_parts(parts, result)
    outcome.native["content"], outcome.output = frames.text(outcome.output), report
    return outcome


def _statistics(calls: list[Call]) -> Json:
    names = (*(name for name, _ in ACTIVITIES.values()), "linesAdded", "linesRemoved", "otherToolCount")
    counts = dict.fromkeys(names, 0)
    for call in calls:
        counts[ACTIVITIES[call.name][0] if call.name in ACTIVITIES else "otherToolCount"] += 1
        if call.name in ("Write", "Edit"):
            counts["linesAdded"] += len(str(call.input.get("content") or call.input.get("new_string", "")).splitlines())
            counts["linesRemoved"] += len(str(call.input.get("old_string", "")).splitlines())
    return counts
