"""The TaskStop tool."""

from emulators import jsontext
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome


def check(agent: ClaudeAgent, call: Call) -> ToolOutcome | None:
    if not (id := call.input.get("task_id") or call.input.get("shell_id")):
        return outcomes.invalid("Missing required parameter: task_id")
    tasks = agent.main.tasks
    return None if tasks and id in tasks.running else outcomes.invalid(f"No task found with ID: {id}")


def run(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    if (refusal := check(agent, call)) or not (tasks := agent.main.tasks):
        return refusal or outcomes.invalid("No task found")
    task = tasks.known[call.input.get("task_id") or call.input["shell_id"]]
    tasks.stop([task], "parent")
    name = task.subject if task.kind == "local_bash" else task.description
    result = {"message": f"Successfully stopped task: {task.id} ({name})", "task_id": task.id}
    result |= {"task_type": task.kind, "command": name}
    return outcomes.success(jsontext.dumps(result), result)
