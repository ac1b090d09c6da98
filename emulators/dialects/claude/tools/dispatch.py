"""Finds a tool's own check and its function. A tool's module is loaded when it is first called."""

from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome, is_pretended
from emulators.engine.tools import load
from emulators.errors import NotEmulated, cause
from emulators.toolkit.search import BadPattern

#: The function for each tool that really runs. It takes the agent and the call.
FUNCTIONS = {
    "Bash": "shell.run",
    "Read": "files.read",
    "Write": "files.write",
    "Edit": "files.edit",
    "Glob": "search.glob",
    "Grep": "grep.run",
    "Agent": "subagents.run",
    "Skill": "skill.run",
    "TaskStop": "task_stop.run",
    "EnterWorktree": "worktrees.enter",
    "ExitWorktree": "worktrees.leave",
    "TaskCreate": "todo.create",
    "TaskGet": "todo.get",
    "TaskList": "todo.list_all",
    "TaskUpdate": "todo.update",
    "TodoWrite": "todo.write_all",
    "ListMcpResourcesTool": "mcp.list_resources",
    "ReadMcpResourceTool": "mcp.read_resource",
    "AskUserQuestion": "others.ask_user",
    "StructuredOutput": "others.structured_output",
    "EnterPlanMode": "plan_mode.enter",
    "ExitPlanMode": "plan_mode.leave",
}
#: The checks that a call must pass before any hook sees it: always, and if it really runs.
CHECKS = {
    "NotebookEdit": "files.check_notebook",
    "ExitPlanMode": "plan_mode.check",
    "Glob": "search.check",
    "Grep": "grep.check",
}
CHECKS_BEFORE_RUNNING = {
    **dict.fromkeys(("Write", "Edit"), "files.check"),
    **dict.fromkeys(("EnterWorktree", "ExitWorktree"), "worktrees.check"),
    "Read": "files.check_kind",
    "Skill": "skill.check",
    "TaskStop": "task_stop.check",
}
#: These functions also show a step's `output`, in the tool's own shape. For other tools it is just text.
SHOW_OUTPUT = ("Bash", "Read", "Write", "Edit", "Agent")
PACKAGE = "emulators.dialects.claude.tools"


def check(agent: ClaudeAgent, call: Call) -> ToolOutcome | None:
    if call.name in ("Write", "Edit") and agent.app.workspace.worktree:
        from emulators.dialects.claude.tools.worktrees import check_change

        if refusal := check_change(agent, agent.app.workspace.absolute(call.input["file_path"])):
            return refusal
    name = CHECKS.get(call.name) or (None if is_pretended(call.step) else CHECKS_BEFORE_RUNNING.get(call.name))
    return load(PACKAGE, name)(agent, call) if name else None


def execute(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    pool, output = agent.app.mcp, call.step.get("output", "")
    if call.name.startswith("mcp__") and pool:
        result = {"content": [{"type": "text", "text": output}], "isError": call.step.get("failed")}
        if not is_pretended(call.step):
            result = pool.call(call.name, call.input, call.id, agent.session.wait)
        from emulators.dialects.claude.tools.mcp import outcome_of

        return outcome_of(call.name, pool.permission_fields(call.name).get("mcp_server", {}).get("name"), result)
    if call.step.get("failed") and call.name != "Bash":
        return outcomes.error(output)
    if is_pretended(call.step) and call.name not in SHOW_OUTPUT:
        return outcomes.success(output, output)
    if call.name not in FUNCTIONS:
        agent.app.process.unemulated(f"tool {call.name}", "a step without `output`")
        return outcomes.error(f"agentemu: {call.name} is not emulated; give its step an `output`")
    try:
        outcome: ToolOutcome = load(PACKAGE, FUNCTIONS[call.name])(agent, call)
    except BadPattern as error:
        from emulators.dialects.claude.tools.search import rejected

        return rejected(error)
    except NotEmulated as gap:
        return outcomes.error(agent.app.process.cannot_run(gap, call.name))
    except OSError as error:  # as when a tool cannot write to claude's home
        return outcomes.error(f"{error.filename or call.name}: {cause(error)}")
    return outcome
