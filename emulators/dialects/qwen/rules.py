"""Permission rules, and which tools they switch off."""

from emulators.dialects.qwen import catalogue
from emulators.dialects.qwen.calls import SHELL
from emulators.dialects.qwen.settings import Settings
from emulators.toolkit.flags import Arguments

#: The further tools that a rule for one of these is for.
FAMILIES = {
    "read_file": ("zoom_image", "grep_search", "glob", "list_directory"),
    "edit": ("write_file", "notebook_edit"),
    SHELL: ("monitor",),
}


class QwenRule:
    def __init__(self, text: str, source: str) -> None:
        self.text, self.source = text.strip(), source
        name, bracket, rest = self.text.partition("(")
        self.name = name.strip()
        #: Empty for a rule whose bracket is not closed.
        self.tool = "" if bracket and not rest.endswith(")") else catalogue.tool_named(self.name)
        self.specifier = rest[:-1].replace(":*", " *") if self.tool == SHELL else rest[:-1]

    def covers(self, tool: str) -> bool:
        if not tool.startswith("mcp__"):
            return tool == self.tool or tool in FAMILIES.get(self.tool, ())
        if self.tool.endswith("*"):
            return tool.startswith(self.tool[:-1])
        return self.tool in (tool, "__".join(tool.split("__")[:2]))


class Rules:
    def __init__(self, settings: Settings, args: Arguments) -> None:
        def read(*sources: str) -> list[QwenRule]:
            found = [(text, source) for source in sources for text in args.listed(source)]
            stored = [item for source in sources for item in settings.gathered(source)]
            return [QwenRule(text, source) for text, source in stored + found if isinstance(text, str) and text]

        self.allow = read("permissions.allow", "tools.allowed", "--allowed-tools")
        self.ask = read("permissions.ask")
        self.deny = read("permissions.deny", "tools.exclude", "--exclude-tools")
        self.core = read("tools.core", "--core-tools")

    def deny_unattended(self, mode: str) -> None:
        """With nobody to ask, a tool that would ask is denied unless a rule names it. `Bash` and `Write` do not."""
        named = {rule.name for rule in self.allow + self.core} - {"Bash", "Write"}
        asking = {"yolo": (), "auto-edit": (SHELL, "monitor")}.get(mode, (SHELL, "monitor", "edit", "write_file"))
        for tool in asking:
            if named.isdisjoint(catalogue.names_of(tool)):
                self.deny.append(QwenRule(tool, f"the mode {mode}, with nobody to ask"))

    def disabling(self, tool: str) -> QwenRule | None:
        """The deny rule for the whole tool."""
        return next((rule for rule in self.deny if not rule.specifier and rule.covers(tool)), None)

    def enabled(self, tool: str) -> bool:
        left_out = self.core and tool in catalogue.CORE_TOOLS and all(rule.tool != tool for rule in self.core)
        return not (left_out or self.disabling(tool))
