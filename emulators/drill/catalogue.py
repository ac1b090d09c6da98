"""The faults of the drill, and the modes of each CLI in which they mean something."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from emulators import jsontext
from emulators.engine.overlay import SESSION, mode_of
from emulators.types import Json, Step

#: The arguments that put each CLI in a mode. Without any of them it prints plain "text".
MARKS = {
    "claude": {"--output-format=stream-json": "lines", "--output-format=json": "document"},
    "codex": {"--json": "lines", "--experimental-json": "lines", "app-server": "app-server"},
    "pi": {"--mode=json": "lines", "--mode=rpc": "lines"},
    "opencode": {"--format=json": "lines", "acp": "acp", "serve": "server"},
}
STDIO_STREAMS = ("lines", "app-server", "acp")
STREAMS = (*STDIO_STREAMS, "server")
STRUCTURED = ("document", *STREAMS)
EVERY = ("text", *STRUCTURED)

#: An event of a later release, in each stream's own envelope.
NOVELTIES: dict[str, Json] = {
    "lines": {"type": "novelty"},
    "app-server": {"method": "thread/novelty", "params": {"threadId": SESSION}},
    "acp": {"jsonrpc": "2.0", "method": "_novelty", "params": {"sessionId": SESSION}},
    "server": {"id": "evt_novelty", "type": "novelty", "properties": {"sessionID": SESSION}},
}
#: Characters of two, three and four bytes.
WIDE = " né ✓ 🎉"
UNFINISHED: Step = {"do": "say", "text": "First I will..."}
#: Longer than any run; the drill ends the process long before.
LINGER_SECONDS = 3600


@dataclass(frozen=True)
class Fault:
    name: str
    summary: str
    #: What is laid over the script in each mode, as `emulators.engine.overlay` describes it.
    modes: Mapping[str, Json]
    #: Whether the turn is lost, so that a driver must retry or fail. If not, it should ride the fault out.
    fatal: bool = False
    #: The CLIs and modes in which the real CLI could never show it.
    never: Sequence[tuple[str, str]] = ()
    #: What it adds to each answer, so that garbling shows.
    suffix: str = ""

    def order(self, cli: str, suffix: str = "", *, harmless: bool = False) -> Json:
        """The order for one run. A `harmless` one adds the suffix and does nothing else."""
        added = {"suffix": suffix} if suffix else {}
        modes = {mode: added if harmless else lay | added for mode, lay in self.modes.items()}
        modes = {mode: lay for mode, lay in modes.items() if (cli, mode) not in self.never}
        return {"fault": self.name, "cli": cli, "marks": MARKS[cli], "modes": modes}

    def applies(self, cli: str, argv: Sequence[str]) -> bool:
        return mode_of(argv, MARKS[cli]) in self.order(cli)["modes"]


def _in(modes: Sequence[str], **lay: object) -> dict[str, Json]:
    return dict.fromkeys(modes, lay)


def _raw(text: str | Json, to: str = "stdout") -> Step:
    return {"do": "raw", "text": text, "to": to, "newline": True}


def _exit(status: int) -> Step:
    return {"do": "exit", "status": status}


def _note(text: str, times: int = 1) -> Json:
    return {"repeat": text, "times": times}


_CUT: list[Step] = [{"do": "wire", "cut": 30}, UNFINISHED]

_FAULTS = [
    Fault("split-lines", "each line comes in three reads", _in(EVERY, split="lines")),
    Fault("joined-lines", "a turn's lines come in one read", _in(STREAMS, join=True)),
    Fault(
        "split-character",
        "characters are split between reads",
        _in(EVERY, split="characters", note=_note(WIDE)),
        suffix=WIDE,
    ),
    Fault(
        "line-separator",
        "lines hold an unescaped U+2028",
        _in(STREAMS, note=_note("a\u2028b")),
        never=[("claude", "lines")],
    ),
    Fault("long-line", "lines are over 2 MB", _in(STRUCTURED, once=True, note=_note("x", 2_100_000), sparing=True)),
    Fault(
        "unknown-event",
        "an event of an unknown type comes",
        {mode: {"before": [_raw(jsontext.dumps(event)) | {"event": True}]} for mode, event in NOVELTIES.items()},
    ),
    Fault("banner", "a line of text comes before the JSON", _in(STRUCTURED, start=[_raw("Update available")])),
    Fault(
        "stderr-flood",
        "1 MB goes to stderr before the answer",
        _in(EVERY, once=True, before=[_raw(_note(f"debug: {'.' * 92}\n", 10_000), "stderr")]),
    ),
    Fault(
        "retry-notice",
        "the CLI says that it retries, and then answers",
        _in(STREAMS, once=True, before=[{"do": "retry", "kind": "server"}]),
        never=[("opencode", "lines"), ("opencode", "acp")],
    ),
    Fault(
        "linger",
        "the process stays after its last event",
        _in(STDIO_STREAMS, once=True, ending=[{"do": "hang", "seconds": LINGER_SECONDS}]),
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
]
FAULTS = {fault.name: fault for fault in _FAULTS}
