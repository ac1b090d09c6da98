"""The tool `run_terminal_command`."""

import os
import re
import shlex
import shutil
import time
from contextlib import suppress

from emulators import files, jsontext
from emulators.dialects.grok.conversation import UPDATE
from emulators.dialects.grok.tools.base import GrokToolRun, result
from emulators.engine.events import ToolOutcome
from emulators.hints import Iterator, Json
from emulators.protocols import acp
from emulators.state import secrets
from emulators.state.discovery import PATH_FOLDER
from emulators.toolkit import commands, shell

MOST_CHARACTERS = 20_000
PROGRESS_SECONDS = 0.1
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
#: The shell outlives the command, so a signal that ends a program shows as an exit code.
EVALUATE = 'eval "set --; $1"; exit $?'
#: What every command gets, and what one also gets that does not run in the client's terminal.
COLOURS = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "CI": "true", "NPM_CONFIG_PROGRESS": "true"}
COLOURS |= dict.fromkeys(("FORCE_COLOR", "CLICOLOR", "CLICOLOR_FORCE"), "1") | {"PIP_PROGRESS_BAR": "on"}
COLOURS |= {"CARGO_TERM_PROGRESS_WHEN": "always", "CARGO_TERM_PROGRESS_WIDTH": "80"}
COLOURS |= {"GRADLE_OPTS": "-Dorg.gradle.console=rich", "MAVEN_OPTS": "-Dstyle.color=always"}
LOCAL = dict.fromkeys(("PAGER", "GIT_PAGER", "GH_PAGER", "MANPAGER", "SYSTEMD_PAGER"), "cat") | {"AWS_PAGER": ""}
LOCAL |= {"GROK_AGENT": "1", "NO_COLOR": "1", "GIT_EDITOR": "true", "GIT_TERMINAL_PROMPT": "0"}


class GrokShellRun(GrokToolRun):
    about = ("execute", "Run Command", False)
    variant = "Bash"
    options = (*GrokToolRun.options, "reject-always")

    def describe(self) -> Json:
        given = {key: self.call.input[key] for key in ("command", "description")}
        shown = {"kind": "execute", "title": f"Execute `{given['command']}`", "input": given}
        return shown | {"content": [acp.tool_text(given["description"])], "rawInput": {"is_background": False}}

    def access(self) -> tuple[str, str]:
        return "bash", self.call.input["command"]

    def execute(self) -> ToolOutcome:
        session, text = self.session, self.call.input["command"]
        env = COLOURS | {"GROK_SESSION_ID": session.id}
        if self.view and self.conversation.client.offers.get("terminal"):
            params: Json = {"command": shlex.join([commands.bash(), "-lc", text]), "cwd": session.cwd}
            params |= {"env": [{"name": name, "value": env[name]} for name in env], "outputByteLimit": MOST_CHARACTERS}
            output, status = self.view.run_command(params, session.wait)
            return self._outcome(output, -1 if status is None else status)
        for program in _shadowed(text, session.cwd):
            session.process.unemulated(f"a login shell's PATH, which may find another `{program}`", "a command")
        self._progress("")
        argv = [commands.bash(), "-O", "extglob", "-O", "expand_aliases", "-c", EVALUATE, "--", text]
        command = commands.Command(argv, session.cwd, env | LOCAL)
        shown = time.monotonic()

        def on_output(_: str) -> None:
            nonlocal shown
            if time.monotonic() - shown > PROGRESS_SECONDS:
                shown = time.monotonic()
                self._progress(command.out.text[-MOST_CHARACTERS:])

        command.finish(session.wait, on_output=on_output)
        return self._outcome(command.out.text, command.status or 0)

    def scripted(self, output: str, failed: bool) -> ToolOutcome:
        self._progress("")
        return self._outcome(output, int(failed))

    def _raw(self, output: str) -> Json:
        data = jsontext.encode(output)
        raw = {"type": "Bash", "output": list(data), "output_for_prompt": output, "exit_code": 0, "truncated": False}
        raw |= {"command": self.call.input["command"], "signal": None, "timed_out": False, "description": None}
        return raw | {"current_dir": self.session.cwd, "output_file": "", "total_bytes": len(data)}

    def _progress(self, output: str) -> None:
        fields = {"toolCallId": self.call.id, "status": "in_progress", "content": [acp.tool_text(output)]}
        self.conversation.send(UPDATE, {"sessionUpdate": "tool_call_update", **fields, "rawOutput": self._raw(output)})

    def _outcome(self, whole: str, status: int) -> ToolOutcome:
        """A negative status is a signal's."""
        path, half = f"{self.conversation.store.folder}/terminal/{self.call.id}.log", MOST_CHARACTERS // 2
        with suppress(OSError):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            files.replace(path, jsontext.encode(secrets.hidden(whole)))
        cut, signal = len(whole) > MOST_CHARACTERS, f"signal {-status}" if status < 0 else None
        output = f"{whole[:half]}\n\n... (output truncated) ...\n\n{whole[-half:]}" if cut else whole
        head = f"exit: killed ({signal})" if signal else f"exit: {status}"
        head += f" [truncated: full output at: {path}]" if cut else ""
        raw = self._raw(output) | {"output_for_prompt": f"{head}\n{output}", "exit_code": max(status, -1)}
        raw |= {"truncated": cut, "signal": signal, "description": self.call.input["description"]}
        raw |= {"output_file": path, "total_bytes": len(jsontext.encode(whole))}
        if re.fullmatch(r"(echo|printf)( [^;&|<>$`\n]*)?", self.call.input["command"]):
            raw["was_bare_echo"] = True
        outcome = result(output, raw, failed=bool(signal))
        outcome.failed = status != 0
        return outcome


def _shadowed(text: str, cwd: str) -> Iterator[str]:
    """The command's programs that the system has too, and that come from a folder which no login profile would add."""
    local = (f"{cwd}/", os.path.join(os.environ.get("TMPDIR", "/tmp"), ""))
    for name in (one.words[0] for one in shell.parse(text).commands if one.words and "/" not in one.words[0]):
        found = shutil.which(name) or ""
        added = found.startswith(local) or os.path.exists(f"{os.path.dirname(found)}/../pyvenv.cfg")
        if added and PATH_FOLDER not in found and shutil.which(name, path=SYSTEM_PATH):
            yield name
