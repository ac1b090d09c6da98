"""Hooks of the type `command`."""

import os
import re
import shutil

from emulators import jsontext
from emulators.dialects.claude import environment, settings
from emulators.dialects.claude.hooks import output
from emulators.dialects.claude.hooks.results import NO_STDERR, HookAnswer
from emulators.dialects.claude.hooks.running import RunningHook, not_run
from emulators.runtime.waiting import WaitingFor
from emulators.toolkit.commands import Command
from emulators.toolkit.hooks import BLOCKING_STATUS

#: The statuses of a shell that cannot execute, or cannot find, its command.
NOT_EXECUTED = (126, 127)
#: What an interpreter says, with status 2, of a script that is not there.
MISSING_SCRIPT = re.compile("no such file|can't open", re.IGNORECASE)
PLUGIN_VARIABLES = ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")


class HookStartError(Exception):
    """A hook's command cannot be started."""


def run(running: RunningHook) -> HookAnswer:
    workspace, handler = running.app.workspace, running.handler
    cwd, env = workspace.cwd if os.path.isdir(workspace.cwd) else workspace.root, _variables(running)
    try:
        argv = _command_line(running, env, cwd)
    except HookStartError as error:
        return not_run(str(error))
    command = Command(argv, cwd, env, stdin=jsontext.line(running.payload), merge=False)
    # Without a later turn to wake, claude waits for such a hook like any other.
    wakes = handler.get("asyncRewake") and (
        running.app.arguments.get("--input-format") == "stream-json" or running.app.client.is_terminal
    )
    may_detach = running.event != "SessionEnd"
    if may_detach and (handler.get("async") or wakes):
        running.go_to_background()

    def look_at_first_line(_: str) -> None:
        first = settings.parse_object(command.out.pieces[0].partition("\n")[0]) or {}
        if may_detach and first.get("async") is True:
            running.go_to_background()

    with WaitingFor(f"the hook `{handler['command']}`", "work"):
        command.finish(running.wait, running.seconds, look_at_first_line)
    stdout, stderr = command.out.text, command.err.text
    if command.timed_out:
        return HookAnswer().fail("", timed_out=True).shown_as("cancelled", 1, stdout, stderr)
    return _answer(running, command.status or 0, stdout, stderr)


def _answer(running: RunningHook, status: int, stdout: str, stderr: str) -> HookAnswer:
    code, outcome, label = status if status >= 0 else 1, "error" if status else "success", running.hook.label
    try:
        printed = None if running.in_background else output.parse(stdout)
    except output.InvalidHookOutput as invalid:
        if status != BLOCKING_STATUS:
            why = (
                f"{invalid}\n\nHook exited {code} with stderr:\n{stderr.strip()}" if status and stderr else str(invalid)
            )
            return HookAnswer().fail(why).shown_as("error", code, stdout, why, output=stdout + stderr)
        printed = None
    answer = running.answer_from(printed or {})
    if answer.error is not None:
        if status == BLOCKING_STATUS:
            why = "blocked (exit 2); its output could not be processed"
            answer.error, answer.no_verdict, answer.block = None, False, (why, f"[{label}]: {why}")
        return answer
    if status == BLOCKING_STATUS and not (_spares_missing_script(running, stderr) and not stdout.strip()):
        source = f"\nThis hook comes from the {plugin} plugin." if (plugin := running.hook.origin.plugin) else ""
        answer.block = stderr.strip(), f"[{label}]: {stderr or NO_STDERR}{source}"
    elif status:
        answer.error = stderr.strip() or NO_STDERR
        answer.problem = f"exited with status {code}"
        answer.no_verdict = printed is None and (status < 0 or status in NOT_EXECUTED)
    return answer.shown_as(outcome, code, stdout, stderr)


def _spares_missing_script(running: RunningHook, stderr: str) -> bool:
    """Whether status 2 is taken for a broken hook, where a block could never be lifted."""
    is_plugin_prompt = running.event == "UserPromptSubmit" and running.hook.origin.plugin
    return bool((running.event in ("Stop", "SubagentStop") or is_plugin_prompt) and MISSING_SCRIPT.search(stderr))


def _variables(running: RunningHook) -> dict[str, str]:
    app, origin = running.app, running.hook.origin
    env = environment.of_child(app, "harness", settings.table(running.payload, "effort").get("level"))
    env["CLAUDE_PROJECT_DIR"] = app.workspace.root
    if running.event in environment.EVENTS:
        env["CLAUDE_ENV_FILE"] = environment.file_for(app, running.event, running.index)
    if origin.root:
        env["CLAUDE_PLUGIN_ROOT"] = origin.root
    if origin.plugin:
        env["CLAUDE_PLUGIN_DATA"] = environment.plugin_data(app, origin.plugin)
    return env | {f"CLAUDE_PLUGIN_OPTION_{name.upper()}": str(value) for name, value in origin.options.items()}


def _command_line(running: RunningHook, env: dict[str, str], cwd: str) -> list[str]:
    """The program and arguments of a hook. With `args`, even an empty list, no shell is involved."""
    handler, label = running.handler, running.hook.label
    for name in PLUGIN_VARIABLES:
        if f"${{{name}}}" in label and name not in env:
            why = f"Hook command references ${{{name}}} but the hook is not associated with a plugin. Command: {label}"
            raise HookStartError(f"Failed to run: {why}")
    if not handler["command"]:
        raise HookStartError("Failed to run: the command is empty")
    if "args" in handler:
        values = {name: env[name] for name in ("CLAUDE_PROJECT_DIR", *PLUGIN_VARIABLES) if name in env}
        values |= {f"user_config.{name}": str(value) for name, value in running.hook.origin.options.items()}
        words = (handler["command"], *handler["args"])
        if unset := [name for name in re.findall(r"\$\{(user_config\.\w+)\}", label) if name not in values]:
            raise HookStartError(f"Failed to run: {unset[0]} is not set")
        return _checked([re.sub(r"\$\{([\w.]+)\}", lambda it: values.get(it[1], it[0]), word) for word in words], cwd)
    if running.hook.origin.plugin and "${user_config." in label:
        raise HookStartError("Failed to run: a plugin's options can be used only in a hook with args")
    if handler.get("shell") != "powershell":
        return ["/bin/sh", "-c", handler["command"]]
    if powershell := shutil.which("pwsh") or shutil.which("powershell"):
        script = label + "\n; if (-not $?) { if ($LASTEXITCODE -eq 2) { exit 2 } }"
        return [powershell, "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", script]
    raise HookStartError(f"Failed to run: Hook \"{label}\" has shell: 'powershell' but no PowerShell executable")


def _checked(argv: list[str], cwd: str) -> list[str]:
    program, path = argv[0], os.path.join(cwd, argv[0])
    if "\0" not in "".join(argv) and shutil.which(path if "/" in program else program):
        return argv
    why = f'Executable not found in $PATH: "{program}"'
    if "/" in program:
        code = "EACCES: permission denied" if os.path.exists(path) else "ENOENT: no such file or directory"
        why = f"{code}, posix_spawn '{program}'"
    raise HookStartError(f"Error occurred while executing hook command: {why}")
