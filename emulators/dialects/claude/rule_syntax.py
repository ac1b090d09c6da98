"""A permission rule, such as `Bash(git push *)`: its parts, its source, and the tools that its name covers."""

OLD_NAMES = {"Task": "Agent", **dict.fromkeys(("KillShell", "KillBash"), "TaskStop")}
#: claude's own names for the sources of rules.
SOURCE_NAMES = {
    "user": "userSettings",
    "project": "projectSettings",
    "local": "localSettings",
    "--settings": "flagSettings",
    "--managed-settings": "policySettings",
}


class PermissionRule:
    """`content` is what its brackets hold, or None if it is about every call. `where` is its file, if it has one."""

    def __init__(self, text: str, source: str = "session", where: str = "") -> None:
        self.text, self.source, self.where = text, source, where
        tool, bracket, rest = text.partition("(")
        self.content: str | None = None
        if not (tool and bracket and rest.endswith(")")):
            tool = text
        elif rest not in (")", "*)"):
            self.content = rest[:-1].replace("\\(", "(").replace("\\)", ")").replace("\\\\", "\\")
        self.tool = OLD_NAMES.get(tool, tool)

    @property
    def source_name(self) -> str:
        return SOURCE_NAMES.get(self.source, self.source)

    def names(self, tool: str) -> bool:
        """Whether it is about every call of the tool."""
        return self.content is None and covers(self.tool, tool)


def rule_text(tool: str, content: str | None) -> str:
    escaped = (content or "").replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"{tool}({escaped})" if content else tool


def covers(name: str, tool: str) -> bool:
    """Whether a rule's name matches this tool. An MCP server's name matches all of its tools."""
    if "*" in name:
        return fits(name.split("*"), tool)
    is_server = name.startswith("mcp__") and name.count("__") == 1
    return tool == OLD_NAMES.get(name, name) or (is_server and tool.startswith(f"{name}__"))


def fits(pieces: list[str], text: str) -> bool:
    """Whether the text is these pieces with anything between them. It takes no longer with many of them."""
    if len(pieces) == 1:
        return text == pieces[0]
    first, *middle, last = pieces
    at = len(first)
    for piece in middle:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return text.startswith(first) and text.endswith(last) and at <= len(text) - len(last)
