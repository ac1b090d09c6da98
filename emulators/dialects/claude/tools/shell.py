"""The Bash tool. Each command gets a new shell, which starts where the last one left off."""

import os
import re
import shlex

from emulators.dialects.claude import environment
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.settings import env_flag, env_number
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome, is_pretended
from emulators.hints import Json
from emulators.state import secrets
from emulators.toolkit import edits, shell
from emulators.toolkit.commands import Command, bash

#: The command's two streams are merged, which leaves the shell's own stderr free to say where it ended up.
WRAPPER = "exec 3>&2 2>&1; {{ eval {}; eval {}; }} 3>&- && pwd -P >&3"
DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS = 120_000, 600_000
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
    if is_pretended(call.step):
        output = call.step.get("output", "")
        return _failure(1, output) if call.step.get("failed") else _success(agent, call, output)
    app, usual = agent.app, env_number("BASH_DEFAULT_TIMEOUT_MS", DEFAULT_TIMEOUT_MS)
    limit = min(call.input.get("timeout") or usual, max(usual, env_number("BASH_MAX_TIMEOUT_MS", MAX_TIMEOUT_MS)))
    if not os.path.isdir(app.workspace.cwd):
        app.workspace.cwd = app.workspace.root
    env = environment.of_child(app, "agent", agent.effort()) | {"GIT_EDITOR": "true"}
    argv = [bash(), "-c", WRAPPER.format(shlex.quote(environment.preamble(app)), shlex.quote(call.input["command"]))]
    command = Command(argv, app.workspace.cwd, env, merge=False).finish(agent.session.wait, limit / 1000)
    output, status, note = command.out.text, command.status or 0, ""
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
