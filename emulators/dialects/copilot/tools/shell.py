"""The tool `bash`."""

import os
import re

from emulators.dialects.copilot import blocked, permissions
from emulators.dialects.copilot.tools.base import CopilotToolError, CopilotToolRun
from emulators.engine.events import ToolOutcome
from emulators.hints import Json
from emulators.toolkit import commands

#: The real CLI moves a command that lasts longer to the background, and a longer output to a file.
WAIT_SECONDS, MAX_OUTPUT = 30, 20_480
#: The fields that are the same in each permission request, and in each of its segments.
REQUEST = {"possiblePaths": [], "possibleUrls": [], "canOfferSessionApproval": False, "hasWriteFileRedirection": False}
SEGMENT = {"allowMatchIdentifier": None, "staticTokens": None, "hasUnboundExecutableContent": False}
SEGMENT["workingDirectory"] = None


class CopilotBash(CopilotToolRun):
    title = "Running command"
    takes = (("command", str), ("description", str))
    _id = ""

    @property
    def _line(self) -> permissions.CopilotCommand:
        return permissions.parsed(self.call.input["command"])

    def intention(self) -> str:
        return str(self.call.input["description"])

    def about(self, started: bool) -> Json:
        if not started or self.invalid():
            return super().about(started)
        line = self._line
        info = {"possiblePaths": line.paths, "hasWriteFileRedirection": line.writes}
        return super().about(started) | {"shellToolInfo": info}

    def paths(self) -> list[str]:
        return [os.path.expandvars(path) for path in self._line.paths] if self.client.is_one_shot else []

    def request(self) -> Json:
        line, process = self._line, self.session.process
        self._id, self.conversation.shells = str(self.conversation.shells), self.conversation.shells + 1
        if why := blocked.reason(line.line):
            raise CopilotToolError(why)
        if self.call.input.get("mode") == "async":
            process.unemulated("a command in the background", "bash")
        options = self.session.options
        unsure = (line.unsure and not options.all_tools) or (line.moves and not options.all_paths)
        if (unsure and self.client.is_one_shot) or blocked.is_unsure(line.line):
            process.unemulated("the verdict on this command", line.text[:200])
        segments = [
            {"identifier": permissions.identifier(part.words), "fullCommandText": part.text, **SEGMENT}
            for part in line.parts
            if part.words[0] not in ("[", "[[")
        ]
        request: Json = {"kind": "shell", "fullCommandText": line.text, "shellType": "bash"}
        request |= {"intention": self.intention(), "commands": [{"identifier": line.text, "readOnly": False}]}
        return request | {"commandSegments": segments, **REQUEST}

    def act(self) -> ToolOutcome:
        session, named, pieces = self.session, {"toolCallId": self.call.id}, list[str]()

        def show(piece: str) -> None:
            session.emit("tool.shell_output", named | {"stream": "stdout", "text": piece, "sequence": len(pieces)})
            pieces.append(piece)
            session.emit("tool.execution_partial_result", named | {"partialOutput": "".join(pieces)[-MAX_OUTPUT:]})

        session.emit("session.background_tasks_changed")
        began = session.ids.now()
        env = {"COPILOT_CLI": "1", "COPILOT_AGENT_SESSION_ID": self.conversation.id}
        command = commands.Command([commands.bash(), "-c", self.call.input["command"]], session.cwd, env)
        output = _masked(command.finish(session.wait, on_output=lambda piece: show(_masked(piece))).out.text)
        if session.ids.now() - began > WAIT_SECONDS * 1000:
            session.process.unemulated(f"moving a command to the background after {WAIT_SECONDS} s", "bash")
        if session.steering:
            session.process.unemulated("moving a command to the background for a steering message", "bash")
        if not pieces:
            session.emit("tool.execution_partial_result", named | {"partialOutput": ""})
        session.emit("session.background_tasks_changed")
        return self._outcome(output, 1 if (command.status or 0) < 0 else command.exit_code)

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        return self._outcome(output, int(failed))

    def _outcome(self, output: str, status: int) -> ToolOutcome:
        if len(output) > MAX_OUTPUT:
            self.session.process.unemulated("moving a long output to a file", "bash")
        ended = {"type": "shell_exit", "shellId": self._id, "exitCode": status, "cwd": self.session.cwd}
        contents = [ended | ({"outputPreview": output} if output else {})]
        output = output.removesuffix("\n")
        text = f"{output}\n<shellId: {self._id} completed with exit code {status}>"
        native = {"success": True, "content": text, "shellExecution": {"exitCode": status}}
        return ToolOutcome(output, failed=status != 0, native=native | {"result": {"contents": contents}})


def _masked(output: str) -> str:
    """Without GitHub's tokens."""
    return re.sub(r"gh[pousr]_[A-Za-z0-9]{36,}", "******", output)
