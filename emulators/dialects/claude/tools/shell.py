"""The Bash tool. Each command gets a new shell, which starts where the last one left off."""

from __future__ import annotations

import os
import re
import shlex

from emulators.dialects.claude import outcomes
from emulators.engine.events import is_pretended
from emulators.state import secrets
from emulators.toolkit import edits, shell
from emulators.toolkit.commands import Command, bash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.speaker import Speaker
    from emulators.engine.events import Call, Outcome
    from emulators.types import Json

#: The command's two streams are merged, which leaves the shell's own stderr free to say where it ended up.
WRAPPER = "exec 3>&2 2>&1; eval {} 3>&- && pwd -P >&3"
USUAL_TIMEOUT_MS = 120_000
#: Past these lengths output is put in a file, of which the start is shown; and an error loses its middle.
LONGEST_OUTPUT, PREVIEW, LONGEST_ERROR = 30_000, 2_000, 10_000
#: Commands whose status 1 is an answer and not an error.
ANSWERS = {
    **dict.fromkeys(("grep", "rg"), ("No matches found", "no_match")),
    **dict.fromkeys(("test", "["), ("Condition is false", "condition_false")),
    "diff": ("Files differ", "files_differ"),
}
SILENT = ("cd", "chgrp", "chmod", "chown", "cp", "export", "ln", "mkdir", "mv", "rm", "rmdir", "touch", "unset", "wait")


def run(session: Speaker, call: Call) -> Outcome:
    if is_pretended(call.step):
        output = call.step.get("output", "")
        return _failure(1, output) if call.step.get("failed") else _success(session, call, output)
    app, limit = session.app, call.input.get("timeout") or USUAL_TIMEOUT_MS
    if not os.path.isdir(app.shell_cwd):
        app.shell_cwd = app.cwd
    env = {
        "CLAUDECODE": "1",
        "CLAUDE_CODE_SESSION_ID": session.root.id,
        "AI_AGENT": f"claude-code_{app.version.replace('.', '-')}_agent",
        "GIT_EDITOR": "true",
    }
    argv = [bash(), "-c", WRAPPER.format(shlex.quote(call.input["command"]))]
    command = Command(argv, app.shell_cwd, env, merge=False).finish(session.wait, limit / 1000)
    output, status, note = command.out.text, command.status or 0, ""
    if command.timed_out:
        return _failure(
            143, f"Command timed out after {f'{limit:g}ms' if limit < 1000 else f'{limit / 1000:g}s'}\n{output}"
        )
    if status:
        last = [simple.words[0] for simple in shell.parse(call.input["command"]).commands if simple.words][-1:]
        if status != 1 or not last or last[0] not in ANSWERS:
            return _failure(status if status > 0 else 1, output + command.err.text)
        meaning = dict(zip(("returnCodeInterpretation", "exitMeaning"), ANSWERS[last[0]], strict=True))
        outcome = _success(session, call, output, meaning)
        outcome.failed = True  # to the script, a status other than 0 is a failure however the CLI shows it
        return outcome
    if ended_in := command.err.text.removesuffix("\n"):
        app.shell_cwd = ended_in if app.inside(ended_in) else app.cwd
        note = f"\nShell cwd was reset to {app.cwd}" * (app.shell_cwd != ended_in)
    return _success(session, call, output, {"stderr": note})


def _failure(status: int, output: str) -> Outcome:
    text = f"Exit code {status}\n{output}".rstrip()
    if (extra := len(text) - LONGEST_ERROR) > 0:
        half = LONGEST_ERROR // 2
        text = f"{text[:half]}\n\n... [{extra} characters truncated] ...\n\n{text[-half:]}"
    return outcomes.error(text)


def _success(session: Speaker, call: Call, output: str, more: Json | None = None) -> Outcome:
    commands = [simple.words for simple in shell.parse(call.input["command"]).commands if simple.words]
    names = [words[0] for words in commands]
    if names == ["cat"]:
        session.app.seen.update(map(session.app.absolute, commands[0][1:]))
    text = re.sub(r"\A\s*\n", "", output).rstrip()
    result = {
        "stdout": text[:LONGEST_OUTPUT],
        "stderr": "",
        "interrupted": False,
        "isImage": False,
        "noOutputExpected": bool(names) and all(name in SILENT for name in names),
        **(more or {}),
    }
    if len(text) > LONGEST_OUTPUT:
        path, size = os.path.join(session.root.store.folder, "tool-results", f"b{session.ids.hex(8)}.txt"), len(output)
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
