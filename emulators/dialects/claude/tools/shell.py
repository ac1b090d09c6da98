"""The Bash tool. Each command gets a new shell, which starts where the last one left off."""

from __future__ import annotations

import os
import re
import shlex

from emulators import jsontext
from emulators.dialects.claude import environment
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.settings import NO_BACKGROUND, env_flag, env_number
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome, is_pretended
from emulators.hints import TYPE_CHECKING, Json
from emulators.runtime import waiting
from emulators.state import secrets
from emulators.toolkit import edits, shell
from emulators.toolkit.commands import Command, bash

if TYPE_CHECKING:
    from emulators.dialects.claude.tasks.commands import CommandTask

#: The command's two streams are merged, which leaves the shell's own stderr free to say where it ended up.
WRAPPER = "exec 3>&2 2>&1; {{ eval {}; eval {}; }} 3>&- && pwd -P >&3"
DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS = 120_000, 600_000
BACKGROUND_MS, MAX_BACKGROUND_MS = 1_800_000, 7_200_000
#: The client is shown a command in the foreground as a task once it has run for so long.
TASK_AFTER_MS = 3000
#: Past these lengths output is put in a file, of which the start is shown; and an error loses its middle.
MAX_OUTPUT, PREVIEW, MAX_ERROR = 30_000, 2_000, 10_000
#: Commands whose status 1 is an answer and not an error.
STATUS_1_MEANINGS = {
    **dict.fromkeys(("grep", "rg"), ("No matches found", "no_match")),
    **dict.fromkeys(("test", "["), ("Condition is false", "condition_false")),
    "diff": ("Files differ", "files_differ"),
}
SILENT = ("cd", "chgrp", "chmod", "chown", "cp", "export", "ln", "mkdir", "mv", "rm", "rmdir", "touch", "unset", "wait")


def run(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    agent.app.workspace.has_shell = True
    in_background, output = call.input.get("run_in_background") in (True, "true"), call.step.get("output", "")
    if is_pretended(call.step) and in_background:
        argv = ["/bin/sh", "-c", f"cat; exit {int(call.step.get('failed', False))}"]
        return _go_to_background(agent, call, _task(agent, call, Command(argv, "/", stdin=jsontext.encode(output))))
    if is_pretended(call.step):
        return _failure(1, output) if call.step.get("failed") else _success(agent, call, output)
    if agent.app.workspace.worktree:
        from emulators.dialects.claude.tools.worktrees import check_command

        if refusal := check_command(agent, call.input["command"]):
            return refusal
    app, usual = agent.app, env_number("BASH_DEFAULT_TIMEOUT_MS", DEFAULT_TIMEOUT_MS)
    limit = min(call.input.get("timeout") or usual, max(usual, env_number("BASH_MAX_TIMEOUT_MS", MAX_TIMEOUT_MS)))
    if not os.path.isdir(app.workspace.cwd):
        app.workspace.cwd = app.workspace.root
    env = environment.of_child(app, "agent", agent.effort()) | {"GIT_EDITOR": "true"}
    if app.plugin_programs:
        env["PATH"] = os.pathsep.join(dict.fromkeys([os.environ.get("PATH", os.defpath), *app.plugin_programs]))
    argv = [bash(), "-c", WRAPPER.format(shlex.quote(environment.preamble(app)), shlex.quote(call.input["command"]))]
    command, task = Command(argv, app.workspace.cwd, env, merge=False), None
    if in_background:
        return _go_to_background(agent, call, _task(agent, call, command))
    if limit > TASK_AFTER_MS and _outlasts(agent, command, TASK_AFTER_MS):
        (task := _task(agent, call, command)).announce()
    if _outlasts(agent, command, limit - (TASK_AFTER_MS if task else 0)) and _may_go_to_background(call):
        return _go_to_background(agent, call, task or _task(agent, call, command), limit, command.out.text)
    try:
        command.finish(agent.session.wait, 0)
    finally:
        if task:
            task.end_in_foreground(
                "stopped" if agent.session.cancelled() else "failed" if command.status else "completed"
            )
    output, status, note = command.out.text, command.status or 0, ""
    if "rg: command not found" in output:
        app.process.unemulated("own copy of rg, which it uses where none is installed", "Bash")
    if command.timed_out:
        after = f"{limit:g}ms" if limit < 1000 else f"{limit // 1000:g}s"
        return _failure(143, f"Command timed out after {after}\n{output}")
    if status:
        last = [simple.words[0] for simple in shell.parse(call.input["command"]).commands if simple.words][-1:]
        if status != 1 or not last or last[0] not in STATUS_1_MEANINGS:
            return _failure(status if status > 0 else 1, output + command.err.text)
        meaning = dict(zip(("returnCodeInterpretation", "exitMeaning"), STATUS_1_MEANINGS[last[0]], strict=True))
        outcome = _success(agent, call, output, meaning)
        outcome.failed = True  # to the script, a status other than 0 is a failure however the CLI shows it
        return outcome
    if (ended_in := command.err.text.removesuffix("\n")) and not env_flag("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR"):
        app.workspace.cwd = ended_in if app.workspace.contains(ended_in) else app.workspace.root
        note = "" if app.workspace.cwd == ended_in else f"\nShell cwd was reset to {app.workspace.root}"
    outcome = _success(agent, call, output, {"stderr": note})
    outcome.native["ended_in"] = ended_in
    return outcome


def _outlasts(agent: ClaudeAgent, command: Command, milliseconds: float) -> bool:
    try:
        return not agent.session.wait(lambda: command.status is not None, milliseconds / 1000)
    except waiting.Interrupted:  # `finish` raises it again
        return False


def _may_go_to_background(call: Call) -> bool:
    """Whether a command that has reached its timeout goes on in the background."""
    return not env_flag(NO_BACKGROUND) and call.input["command"].split()[:1] != ["sleep"]


def _task(agent: ClaudeAgent, call: Call, command: Command) -> CommandTask:
    from emulators.dialects.claude.tasks.commands import CommandTask

    return CommandTask(agent, call, command)


def _go_to_background(
    agent: ClaudeAgent, call: Call, task: CommandTask, timeout: float = 0, so_far: str = ""
) -> ToolOutcome:
    """Leaves the command to run in the background: at once, or after the `timeout` that it has reached."""
    most = max(MAX_BACKGROUND_MS, env_number("BASH_MAX_TIMEOUT_MS", 0))
    task.go_to_background(MAX_TIMEOUT_MS if timeout else min(call.input.get("timeout") or BACKGROUND_MS, most))
    more: Json = {"backgroundTaskId": task.id, "backgroundOutputPath": task.output_file}
    text = f"Command running in background with ID: {task.id}."
    if timeout:
        more["timedOutAfterMs"], late = timeout, f"Command did not complete within its {max(1, round(timeout / 1000))}s"
        text = f"{so_far.strip()}\n{late} timeout and was moved to the background (ID: {task.id}).".lstrip()
    text += f" Output is being written to: {task.output_file}. You will be notified when it completes."
    return outcomes.success(text, _success(agent, call, so_far, more).native["result"])


def _failure(status: int, output: str) -> ToolOutcome:
    text = f"Exit code {status}\n{output}".rstrip()
    if (extra := len(text) - MAX_ERROR) > 0:
        half = MAX_ERROR // 2
        text = f"{text[:half]}\n\n... [{extra} characters truncated] ...\n\n{text[-half:]}"
    return outcomes.error(text)


def _success(agent: ClaudeAgent, call: Call, output: str, more: Json | None = None) -> ToolOutcome:
    commands = [simple.words for simple in shell.parse(call.input["command"]).commands if simple.words]
    names = [words[0] for words in commands]
    if names == ["cat"]:
        agent.app.workspace.known_files.update(map(agent.app.workspace.absolute, commands[0][1:]))
    text = re.sub(r"\A\s*\n", "", output).rstrip()
    result: Json = {"stdout": text[:MAX_OUTPUT], "stderr": "", "interrupted": False, "isImage": False}
    result |= {"noOutputExpected": bool(names) and all(name in SILENT for name in names), **(more or {})}
    if len(text) > MAX_OUTPUT:
        path, size = f"{agent.main.store.folder}/tool-results/b{agent.session.ids.hex(8)}.txt", len(output)
        try:
            edits.write(path, secrets.hidden(output))
        except OSError:
            pass  # the preview is all that there is, then
        result |= {"persistedOutputPath": path, "persistedOutputSize": size}
        saved = f"Output too large ({size / 1024:.1f}KB). Full output saved to: {path}"
        preview = text[: end if (end := text.rfind("\n", 0, PREVIEW)) > PREVIEW // 2 else PREVIEW]
        text = f"<persisted-output>\n{saved}\n\nPreview (first 2KB):\n{preview}\n...\n</persisted-output>"
    text = f"{text}{result['stderr']}".removeprefix("\n")
    return outcomes.success(text or "(Bash completed with no output)", result)
