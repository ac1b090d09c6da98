"""The client's requests about a task in the background."""

from emulators import jsontext
from emulators.dialects.claude.rpc.request import ControlRequest
from emulators.toolkit.config import read_text

TAIL_BYTES = 8192


def stop(control: ControlRequest) -> None:
    tasks = control.session.agent.tasks
    if tasks and (task := tasks.running.get(str(control.fields.get("task_id")))):
        tasks.stop([task], "user", lambda: control.succeed({}))
    else:
        control.succeed({})


def read_output(control: ControlRequest) -> None:
    tasks, id = control.session.agent.tasks, str(control.fields.get("task_id"))
    if not tasks or not (task := tasks.known.get(id)) or task.kind != "local_bash":
        control.fail("get_task_output: no shell or Monitor task with that task_id in this session")
        return
    data = jsontext.encode(read_text(task.output_file) or "")
    tail = data[-TAIL_BYTES:].decode(errors="ignore")
    control.succeed({"output": tail, "total_bytes": len(data), "truncated": len(data) > TAIL_BYTES, "task_id": id})
