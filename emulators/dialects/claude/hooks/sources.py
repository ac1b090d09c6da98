"""The hooks that are in force, each with where it comes from: settings, a plugin, an agent, a skill or the client."""

from emulators.dialects.claude import settings, surface_hooks
from emulators.engine.process import Process
from emulators.hints import Json


class HookOrigin:
    """`where` is the file or the flag. `root` is the folder of a plugin or a skill, and `plugin` a plugin's id."""

    def __init__(self, where: str, root: str = "", plugin: str = "", options: Json | None = None) -> None:
        self.where, self.root, self.plugin = where, root, plugin
        #: The values of a plugin's `userConfig`.
        self.options = options or {}
        self.is_skill = False


class ConfiguredHook:
    def __init__(self, handler: Json, matcher: object, origin: HookOrigin) -> None:
        self.handler, self.matcher, self.origin = handler, matcher, origin
        self.type: str = handler["type"]

    @property
    def label(self) -> str:
        """What claude calls it in messages."""
        handler = self.handler
        if self.type == "command":
            words = " ".join([handler["command"], *handler.get("args", ())])
            return words.replace("${CLAUDE_PLUGIN_ROOT}", self.origin.root) if self.origin.root else words
        if self.type == "mcp_tool":
            return f"{handler['server']}/{handler['tool']}"
        return str(handler.get("url" if self.type == "http" else "prompt", self.type))

    @property
    def identity(self) -> str:
        """Of the hooks that apply and are equal in this, one runs."""
        keys = ("type", "command", "args", "url", "prompt", "server", "tool", "input", "id")
        shell, condition = self.handler.get("shell", "bash"), self.handler.get("if", "")
        return repr([self.origin.root, shell, condition, *map(self.handler.get, keys)])


#: For each event, its hooks.
HookTable = dict[str, list[ConfiguredHook]]


def add(process: Process, table: HookTable, valid: Json, origin: HookOrigin) -> None:
    """Adds the `hooks` of a file, once they have been validated."""
    for event, groups in valid.items():
        for group in groups:
            for handler in group["hooks"]:
                table.setdefault(event, []).append(ConfiguredHook(handler, group.get("matcher"), origin))
                process.check_surface(surface_hooks.EVENTS, [event], origin.where)
                if surface_hooks.EVENTS.names[event] == "emulated":
                    process.check_surface(surface_hooks.FIELDS, handler, origin.where)


def remove(table: HookTable, where: str) -> None:
    for event, hooks in table.items():
        table[event] = [hook for hook in hooks if hook.origin.where != where]


def add_front_matter(process: Process, table: HookTable, fields: Json, origin: HookOrigin) -> None:
    """Adds the `hooks` of an agent or a skill."""
    from emulators.dialects.claude.hooks.schema import remove_invalid

    if not any(problem.fatal for problem in remove_invalid(fields)):
        add(process, table, fields.get("hooks", {}), origin)


def callbacks(groups: object) -> list[ConfiguredHook]:
    """The hooks in one event's list of an `initialize` request."""
    return [
        ConfiguredHook(group | {"type": "callback", "id": id}, group.get("matcher"), HookOrigin("initialize"))
        for group in settings.objects(groups)
        for id in settings.texts(group.get("hookCallbackIds"))
    ]
