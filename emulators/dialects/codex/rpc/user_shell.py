"""`thread/shellCommand`: the user's own command in a thread. It has no sandbox, approval or hooks."""

from emulators.dialects.codex import actions, frames, items, records
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.permissions import environment
from emulators.dialects.codex.rpc.connection import AppServer, bad_params
from emulators.dialects.codex.rpc.params import THREAD
from emulators.dialects.codex.session import CodexSession
from emulators.dialects.codex.validation import I64, struct
from emulators.hints import Json, Wait
from emulators.protocols.jsonrpc import RpcRequest
from emulators.runtime import waiting
from emulators.toolkit.commands import Command, bash

TIMEOUT_MS = 3_600_000


def run_command(app: AppServer, request: RpcRequest) -> None:
    """Runs it beside the running turn, or else as a turn of its own."""
    script, limit = request.params["command"].strip(), request.params.get("timeoutMs")
    if not script:
        raise InvalidRequest("command must not be empty", violation=True)
    if (limit or 0) < 0:
        raise bad_params(f"thread/shellCommand timeoutMs must be non-negative, got {limit}")
    session = app.session(request)
    with session.lock:
        request.reply()
        start(session, script, TIMEOUT_MS if limit is None else limit, request.method)


def start(session: CodexSession, script: str, limit_ms: int = TIMEOUT_MS, where: str = "the terminal") -> None:
    seconds = limit_ms / 1000

    def as_a_turn() -> None:
        session.rollout.add("event_msg", records.task_started(session.thread))
        session.thread.set_status(frames.active())
        session.thread.notify("turn/started", turn=session.thread.turn)
        _run(session, script, seconds, session.wait)
        if session.steering:
            session.process.unemulated("prompt that comes while a user's command runs as a turn", where)

    def beside_a_turn() -> None:
        try:
            _run(session, script, seconds, waiting.interruptible(session.cancelled))
        except waiting.Interrupted:
            return
        finally:
            session.rollout.flush()
            session.wire.flush()

    with session.lock:
        if session.active:
            waiting.spawn(beside_a_turn)
        else:
            session.thread.new_turn()
            session.start_task("shell", as_a_turn)


def _run(session: CodexSession, script: str, seconds: float, wait: Wait) -> None:
    thread, began = session.thread, session.ids.now()
    item: Json = {
        "type": "CommandExecution",
        "id": session.ids.uuid4(),
        "command": [bash(), "-lc", script],
        "cwd": f"file://{session.cwd}",
        "parsed_cmd": actions.parsed(script),
        "source": "user_shell",
        "status": "in_progress",
    }

    def stream(delta: str) -> None:
        thread.notify_in_turn("item/commandExecution/outputDelta", itemId=item["id"], delta=delta)

    def complete(output: str, status: int, took: int = 0) -> None:
        result = {"aggregated_output": output, "exit_code": status, "duration": items.duration(took)}
        thread.complete_item(item | result | {"status": "failed" if status else "completed"})
        report = f"Exit code: {status}\nDuration: {took / 1000:.4f} seconds\nOutput:\n{output}"
        body = f"<command>\n{script}\n</command>\n<result>\n{report}\n</result>"
        text = f"<user_shell_command>\n{body}\n</user_shell_command>"
        thread.add_context("user", text)

    thread.start_item(item)
    session.wire.flush()
    own = {"VERSION": thread.client.version, "SESSION_ID": thread.root_id, "THREAD_ID": thread.id}
    own["APPLY_PATCH_PRESERVE_LINE_ENDINGS"] = "1"
    env = environment.variables(thread.settings.config) | {f"CODEX_{name}": value for name, value in own.items()}
    try:
        command = Command([bash(), "-c", script], session.cwd, env, inherit=False).finish(wait, seconds, stream)
    except waiting.Interrupted:
        session.answer_interrupts()
        complete("command aborted by user", -1)
        raise
    if command.timed_out:
        complete("execution error: Sandbox(Timeout { output: ExecToolCallOutput { exit_code: 124 } })", -1)
    else:
        complete(command.out.text, command.exit_code, session.ids.now() - began)


_COMMAND = {"command": str, "timeoutMs?": I64}
METHODS = {"thread/shellCommand": (run_command, struct("ThreadShellCommandParams", THREAD | _COMMAND))}
