"""Which tools a session has, and which of them are switched on."""

from emulators.dialects.pi.settings import PiSettings, is_change, texts
from emulators.dialects.pi.surface import TOOLS, listed_gaps
from emulators.dialects.pi.system import SystemPrompt
from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Callable, Iterable, Json

DEFAULT = ["read", "bash", "edit", "write"]
_REPLACEMENT = {
    "type": "object",
    "required": ["oldText", "newText"],
    "properties": {name: {"type": "string", "description": name} for name in ("oldText", "newText")},
}
_SHELL = {"command": "string", "timeout?": "number"}
#: Each built-in tool's description and parameters. One with a `?` is optional.
BUILT_IN = {
    "read": ("Reads a file.", {"path": "string", "offset?": "number", "limit?": "number"}),
    "bash": ("Runs a command.", _SHELL),
    "powershell": ("Runs a command on Windows.", _SHELL),
    "edit": ("Replaces text in a file.", {"path": "string", "edits": "array"}),
    "write": ("Writes a file.", {"path": "string", "content": "string"}),
    "grep": (
        "Searches in files.",
        {"pattern": "string", "path?": "string", "glob?": "string", "ignoreCase?": "boolean", "literal?": "boolean"}
        | {"context?": "number", "limit?": "number"},
    ),
    "find": ("Searches for files.", {"pattern": "string", "path?": "string", "limit?": "number"}),
    "ls": ("Lists a folder.", {"path?": "string", "limit?": "number"}),
}


def declaration(name: str) -> Json:
    """Returns that of a built-in tool."""
    description, parameters = BUILT_IN[name]
    required = [key for key in parameters if not key.endswith("?")]
    properties = {
        key.rstrip("?"): {"type": kind, **({"items": _REPLACEMENT} if kind == "array" else {}), "description": key}
        for key, kind in parameters.items()
    }
    schema = {"type": "object", **({"required": required} if required else {}), "properties": properties}
    declared: Json = {"name": name, "description": description, "parameters": schema}
    if name not in ("grep", "find", "ls"):
        declared["constrainedSampling"] = {"type": "json_schema", "strict": "prefer"}
    return declared


def matches(name: str, patterns: Iterable[str]) -> bool:
    for pattern in patterns:
        if "*" in pattern:
            import re

            if re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), name):
                return True
    return name in patterns


def _changed(names: list[str], changes: list[str]) -> list[str]:
    """Applies `+name` and `-name`."""
    for change in changes:
        names = [name for name in names if name != change[1:]] if change[0] == "-" else [*names, change[1:]]
    return names


class PiToolbox:
    def __init__(self, settings: PiSettings, system: SystemPrompt) -> None:
        arguments, configured = settings.arguments, texts(settings.values, "defaultTools")
        #: The tools of extensions and MCP servers: each one's declaration, and what runs it.
        self.added: dict[str, tuple[Json, Callable[[Call], ToolOutcome]]] = {}
        self.active: list[str] = []
        #: The `exposure` of each added tool.
        self._exposures: dict[str, str] = {}
        #: The added tools whose call makes all of a message's calls run one after another.
        self.sequential: set[str] = set()
        #: What else an extension is told of an added tool.
        self.about: dict[str, Json] = {}
        #: Goes up whenever `added` or `active` changes.
        self.revision = 0
        self._excluded = arguments.names("--exclude-tools") or []
        given = arguments.names("--tools")
        changes = given if given and given[0][0] in "+-" else []
        plain = [name for name in configured if not is_change(name)]
        usual = DEFAULT if configured or "defaultTools" not in settings.values else []
        names = _changed(plain or usual, list(filter(is_change, configured)))
        none = "--no-tools" in arguments or "--no-builtin-tools" in arguments
        self._left_off: set[str] = set()
        if system.sections and not none and (given is None or changes):  # a resumed session keeps its tools
            names, self._left_off = list(system.tools), system.mentioned - system.tools.keys()
        names = given if given is not None and not changes else _changed([] if none else names, changes)
        self._left_off |= {change[1:] for change in changes if change[0] == "-" and system.sections}
        lacking = [name for name in listed_gaps(TOOLS) if name in names and not matches(name, self._excluded)]
        settings.process.check_surface(TOOLS, lacking, "--tools" if given else "defaultTools")
        #: The only names that may be on, or None.
        self._allowed = names if "--no-tools" in arguments or (given is not None and not changes) else None
        self.activate([*names, *(name for name in BUILT_IN if matches(name, self._allowed or ()))])

    def allows(self, name: str) -> bool:
        return not matches(name, self._excluded) and (self._allowed is None or matches(name, self._allowed))

    def activate(self, names: Iterable[str]) -> None:
        """Makes these the tools that are on. Those that already were keep their places."""
        known = [name for name in names if (name in BUILT_IN or name in self.added) and self.allows(name)]
        wanted = [name for name in known if self._exposures.get(name) != "hidden"]
        self.active = list(dict.fromkeys([*(name for name in self.active if name in wanted), *wanted]))
        self.revision += 1

    def add(
        self,
        declared: Json,
        run: Callable[[Call], ToolOutcome],
        active: bool = True,
        exposure: str = "direct",
        sequential: bool = False,
    ) -> None:
        name = declared["name"]
        self.added[name] = declared, run
        self._exposures[name] = exposure
        self.sequential.discard(name)
        if sequential:
            self.sequential.add(name)
        wanted = self._allowed is not None or (active and name not in self._left_off)
        self.activate([*self.active, name] if wanted and exposure in ("direct", "model-only") else self.active)

    def callable(self) -> list[str]:
        """Returns the tools that another tool may call."""
        indirect = [name for name in self.added if self._exposures[name] in ("codemode", "deferred")]
        return [name for name in self.active if self._exposures.get(name) != "model-only"] + indirect

    def built_in(self) -> list[str]:
        return [name for name in self.active if name not in self.added]

    def declaration(self, name: str) -> Json:
        return self.added[name][0] if name in self.added else declaration(name)

    def declarations(self) -> list[Json]:
        return [self.declaration(name) for name in self.active]

    def allowed_declarations(self) -> list[Json]:
        names = filter(self.allows, {**BUILT_IN, **self.added})
        return [self.declaration(name) | self.about.get(name, {}) for name in names]
