"""What a dialect declares about its CLI, as `SPEC` in its `spec.py`."""

from emulators.hints import Json, Literal, Mapping, Step

#: In an `unknown_event`, this stands for the session's id.
SESSION = "<session>"


class OutputMode:
    """One way in which a CLI prints a turn, as `agentemu drill` has to know it."""

    def __init__(
        self,
        *arguments: str,
        output: Literal["text", "document", "stream", "screen"] = "stream",
        unknown_event: Json | None = None,
        dialog: Json | None = None,
        exempt: tuple[str, ...] = (),
    ) -> None:
        #: Any one of these selects the mode; `--flag=value` stands for `--flag value` too. Without any, the mode is
        #: the screen on a terminal, and else the other one that has none.
        self.arguments = arguments
        #: Plain text, one JSON document, a stream of JSON events, or a terminal's screen.
        self.output = output
        #: For a stream: an event that a later release might send, in this stream's envelope.
        self.unknown_event = unknown_event
        #: For a screen: a dialog that the real CLI may start with, as `protocols/terminal/faults.py` describes it.
        self.dialog = dialog
        #: The drill's faults that the real CLI cannot have in this mode.
        self.exempt = exempt


class CliSpec:
    def __init__(
        self,
        version: str,
        *,
        model: str,
        modes: tuple[str, ...],
        features: tuple[str, ...],
        skips: tuple[str, ...] = (),
        homes: Mapping[str, str],
        home_overrides: tuple[str, ...] = (),
        executable_variable: str | None = None,
        outputs: Mapping[str, OutputMode],
        one_shot: tuple[str, ...] | None = None,
        reports_cost: bool = True,
        prices: Mapping[str, tuple[float, float, float, float]] | None = None,
        housekeeping: tuple[str, ...] = (),
        installed_in: tuple[str, ...] = (),
    ) -> None:
        #: The release of the real CLI that is emulated.
        self.version = version
        #: A model that it knows, as a client would name it.
        self.model = model
        #: For `agentemu capabilities`.
        self.modes = modes
        self.features = features
        #: The kinds of step that it has no way to take in any mode.
        self.skips = skips
        #: Each variable that names a folder of its logins, settings or sessions, and that folder's name in a run's
        #: `homes/`. In an XDG folder the CLI uses a subfolder of its own name.
        self.homes = homes
        #: Variables that would lead it out of those folders. A run unsets them.
        self.home_overrides = home_overrides
        #: Tells a client that prefers its own copy of the CLI to use another executable.
        self.executable_variable = executable_variable
        #: By a name for each. The first whose arguments are given is the process's mode.
        self.outputs = outputs
        #: The arguments for one turn with its prompt on stdin, if it has such a mode. `agentemu explain` uses them.
        self.one_shot = one_shot
        #: Whether any of its frames has a turn's cost in dollars.
        self.reports_cost = reports_cost
        #: The list prices of its models that `toolkit/prices.py` lacks, for a client that works a cost out by itself.
        self.prices = prices or {}
        #: How the paths end of a project's files that the real CLI writes by itself, and the emulator leaves alone.
        self.housekeeping = housekeeping
        #: Parts of a path, any of which shows that a program of this name is the real CLI and not some other.
        self.installed_in = installed_in

    def has_tool_for(self, step: Step) -> bool:
        """Whether the step is neither an `answer` nor one that it skips."""
        return ("background" if step.get("background") else step["do"]) not in ("answer", *self.skips)
