"""One table of a CLI's tools for both ways: from a step to a call, and from a recorded call to a step."""

import os

from emulators.hints import Json, Step, StepKind

#: The keys of each step that is a plain call, in the order in which a table names them.
STEP_KEYS: dict[StepKind, tuple[str, ...]] = {
    "shell": ("command",),
    "read": ("path",),
    "write": ("path", "content"),
    "edit": ("path", "old", "new"),
    "skill": ("name",),
}


class ToolNames:
    """Each keyword is a kind of step. Its text is the tool's name, and then the tool's word for each of `STEP_KEYS`.

    `server_tool` formats a server's name and its tool's. With `absolute`, the tools take only absolute paths.
    """

    def __init__(self, server_tool: str, *, absolute: bool, **tools: str) -> None:
        self.server_tool, self._absolute = server_tool.format, absolute
        self.tools = {kind: tools[kind].split() for kind in STEP_KEYS if kind in tools}

    def call(self, step: Step, cwd: str) -> tuple[str, Json]:
        """The name and the input of a `tool` step, or of a step in the table."""
        if step["do"] == "tool":
            name = self.server_tool(step["server"], step["name"]) if "server" in step else step["name"]
            return name, dict(step["input"])
        values: Json = dict(step)
        if self._absolute and "path" in step:
            values["path"] = os.path.normpath(os.path.join(cwd, step["path"]))
        name, *keys = self.tools[step["do"]]
        return name, {key: values[own] for key, own in zip(keys, STEP_KEYS[step["do"]], strict=True)}
