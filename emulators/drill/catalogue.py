"""Lists the faults of the drill, and the modes of each CLI in which they mean something."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from emulators import jsontext
from emulators.dialects import spec
from emulators.engine.fault_injection import TERMINAL, mode_of
from emulators.state.events import StartEvent
from emulators.types import Json, Step

#: Kinds of output, as `OutputMode` names them.
STREAMS = ("stream",)
STRUCTURED = (*STREAMS, "document")
PIPED = (*STRUCTURED, "text")
SCREEN = ("screen",)
EVERY = (*PIPED, *SCREEN)

#: Characters of two, three and four bytes.
WIDE = " né ✓ 🎉"
UNFINISHED: Step = {"do": "say", "text": "First I will..."}
#: Longer than any run; the drill ends the process long before.
LINGER_SECONDS = 3600
#: Longer than the fixed waits of drivers that type on a terminal.
PAUSE: Step = {"do": "sleep", "seconds": 3}


@dataclass(frozen=True)
class Fault:
    name: str
    summary: str
    #: What is injected for each kind of output, as `emulators.engine.fault_injection` describes it.
    effects: Mapping[str, Json]
    #: Whether the turn is lost, so that a driver must retry or fail. If not, it should succeed all the same.
    fatal: bool = False
    #: What it adds to each answer, so that garbling shows.
    suffix: str = ""
    #: Whether it makes an answer late, so that a driver may leave before that is given.
    delays: bool = False

    def injection(self, cli: str, suffix: str, *, harmless: bool = False) -> Json:
        """What the emulators inject in one run. A `harmless` one adds the suffix and does nothing else."""
        added = {"suffix": suffix} if suffix else {}
        modes = {mode: added if harmless else effect | added for mode, effect in self._modes(cli).items()}
        return {"fault": self.name, "cli": cli, "arguments": _mode_arguments(cli), "modes": modes}

    def applies(self, start: StartEvent) -> bool:
        cli = start["cli"]
        return mode_of(start["argv"], _mode_arguments(cli), "terminal" in start) in self._modes(cli)

    def _modes(self, cli: str) -> dict[str, Json]:
        """Its effect in each of the CLI's modes in which it means something."""
        found = {}
        for name, mode in spec(cli).outputs.items():
            if mode.output in self.effects and self.name not in mode.exempt:
                found[name] = self.effects[mode.output]
                if self.name == "unknown-event":
                    found[name] = {"before": [_raw(jsontext.dumps(mode.unknown_event)) | {"event": True}]}
                elif self.name == "unexpected-dialog":
                    found[name] = found[name] | {"dialog": mode.dialog}
        return found


def _mode_arguments(cli: str) -> dict[str, str]:
    return {
        argument: name
        for name, mode in spec(cli).outputs.items()
        for argument in mode.arguments or [TERMINAL if mode.output in SCREEN else ""]
    }


def _in(modes: Iterable[str], **effect: object) -> dict[str, Json]:
    return dict.fromkeys(modes, effect)


def _raw(text: Any, to: Literal["stdout", "stderr"] = "stdout") -> Step:
    return {"do": "raw", "text": text, "to": to, "newline": True}


def _exit(status: int) -> Step:
    return {"do": "exit", "status": status}


def _text(text: str, times: int = 1) -> Json:
    return {"repeat": text, "times": times}


_CUT: list[Step] = [{"do": "wire", "cut": 30}, UNFINISHED]

_FAULTS = [
    Fault("split-lines", "each line comes in three reads", _in(EVERY, split="lines")),
    Fault("joined-lines", "a turn's lines come in one read", _in(STREAMS, join=True)),
    Fault(
        "split-character",
        "characters are split between reads",
        _in(EVERY, split="characters", note=_text(WIDE)),
        suffix=WIDE,
    ),
    Fault("line-separator", "lines hold an unescaped U+2028", _in(STREAMS, note=_text("a\u2028b"))),
    Fault("long-line", "lines are over 2 MB", _in(STRUCTURED, once=True, note=_text("x", 2_100_000) | {"most": 6})),
    Fault("unknown-event", "an event of an unknown type comes", _in(STREAMS)),
    Fault("banner", "a line of text comes before the JSON", _in(STRUCTURED, start=[_raw("Update available")])),
    Fault(
        "stderr-flood",
        "1 MB goes to stderr before the answer",
        _in(PIPED, once=True, before=[_raw(_text(f"debug: {'.' * 92}\n", 10_000), "stderr")]),
    ),
    Fault(
        "retry-notice",
        "the CLI says that it retries, and then answers",
        _in(STREAMS, once=True, before=[{"do": "retry", "kind": "server"}]),
    ),
    Fault(
        "linger",
        "the process stays after its last event",
        _in(STREAMS, once=True, ending=[{"do": "hang", "seconds": LINGER_SECONDS}]),
    ),
    Fault(
        "crash",
        "the process is killed in mid-turn",
        _in(EVERY, once=True, instead=[UNFINISHED, {"do": "exit", "signal": "SIGKILL"}]),
        fatal=True,
    ),
    Fault(
        "cut-line",
        "output ends in mid-line, with status 0",
        _in(STREAMS, once=True, instead=[UNFINISHED, *_CUT, _exit(0)]) | _in(["document"], once=True, instead=_CUT),
        fatal=True,
    ),
    Fault(
        "lost-final-event",
        "the process exits 0 without the turn's last event",
        _in(STRUCTURED, once=True, instead=[UNFINISHED, _exit(0)]),
        fatal=True,
    ),
    Fault(
        "refusal-status-0",
        "the service refuses the login, and the process exits 0",
        _in(STRUCTURED, once=True, instead=[{"do": "fail", "kind": "auth"}], ending=[_exit(0)]),
        fatal=True,
    ),
    Fault(
        "death-at-start",
        "the process exits 7 before it reads its input",
        _in(EVERY, once=True, start=[_raw("fatal: could not start", "stderr"), _exit(7)]),
        fatal=True,
    ),
    Fault("slow-start", "the input box comes after 3 s", _in(SCREEN, once=True, start=[PAUSE])),
    Fault(
        "mid-turn-pause",
        "some text comes 3 s before the answer",
        _in(SCREEN, once=True, before=[UNFINISHED, PAUSE]),
        delays=True,
    ),
    Fault("unexpected-dialog", "a dialog comes before the input box", _in(SCREEN, once=True), fatal=True),
    Fault(
        "endless-turn",
        "the busy line stays until the turn is interrupted",
        _in(SCREEN, once=True, instead=[UNFINISHED, {"do": "sleep", "seconds": LINGER_SECONDS}]),
        fatal=True,
    ),
    Fault(
        "error-line",
        "the turn ends in a service error, and the input box comes back",
        _in(SCREEN, once=True, instead=[UNFINISHED, {"do": "fail", "kind": "server"}]),
        fatal=True,
    ),
]
FAULTS = {fault.name: fault for fault in _FAULTS}
#: The faults that mean something without a terminal.
PIPE_FAULTS = {name: fault for name, fault in FAULTS.items() if fault.effects.keys() & PIPED}
