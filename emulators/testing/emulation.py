"""The emulators as one test sees them."""

import asyncio
import math
import os
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, cast, get_args, get_type_hints

import psutil

from emulators.errors import StateError
from emulators.harness import driver_secrets, states
from emulators.harness.harness import Harness
from emulators.report import snapshot, verdict, waits
from emulators.report.history import History, Session, ToolCall
from emulators.report.index import EventIndex
from emulators.report.transcript import TranscriptWriter
from emulators.report.verdict import Problem
from emulators.script.functions import FunctionServer
from emulators.state import secrets
from emulators.state.events import Event
from emulators.state.journal import JournalReader
from emulators.testing import inline, workspaces
from emulators.types import Json

if TYPE_CHECKING:
    from emulators.real.serve import StubServer
    from emulators.testing.terminal import TerminalCommand

Script = Mapping[str, Any] | str | os.PathLike[str]
Kind = Literal["miss", "error", "violation", "unused", "expectation", "unemulated"]

POLL_SECONDS = 0.01
WAIT_SECONDS = 30.0
EVENTS = {name for kind in get_args(Event) for name in get_args(get_type_hints(kind)["event"])}


class VerificationError(AssertionError):
    """The run did not go as its script says."""

    def __init__(self, problems: list[Problem], transcript: str = "") -> None:
        listed = "\n".join(f"{problem.kind}: {problem}" for problem in problems)
        super().__init__(f"{listed}\n\n{transcript}".rstrip())
        self.problems = problems


@contextmanager
def emulate(
    script: Script | None = None,
    *,
    state: str | os.PathLike[str] | None = None,
    real: bool = False,
    exact: bool = False,
) -> Iterator["Emulation"]:
    """Puts the emulators on this process's PATH for the block, and verifies the run on leaving it.

    `script` is a mapping or a path. `state` names a folder to keep. With `real`, the installed CLIs play the script.
    What is not emulated is named on stderr; with `exact`, it is a problem.
    """
    with Emulation(state=state, real=real, exact=exact) as emulation:
        if script is not None:
            emulation.script(script)
        try:
            yield emulation
        finally:
            for notice in emulation._notices():
                print(f"agentemu: {notice}", file=sys.stderr)
        emulation._finish()


class Emulation:
    """What the `agentemu` fixture and `emulate` give. Its properties are up to date, and can be read later."""

    _HOW_TO_UPDATE = "update=True"

    def __init__(
        self,
        *,
        state: str | os.PathLike[str] | None = None,
        real: bool = False,
        exact: bool = False,
        environ: Mapping[str, str] | None = None,
    ) -> None:
        #: Whether the installed real CLIs take the emulators' place.
        self.real = real
        #: Where the files are found that a script given as a mapping names.
        self.folder = Path.cwd()
        self._exact = exact
        self._harness = Harness(state=state, real=real, environ=environ)
        self._harness.older = set() if state else set(psutil.pids())
        self._stack = ExitStack()
        #: Puts back each variable that was exported.
        self._restoring = ExitStack()
        self._exported = dict(os.environ)
        self._history = History()
        self._index = EventIndex()
        self._writer = TranscriptWriter()
        #: The transcript, and how many events are in it.
        self._transcript, self._transcribed = "", 0
        self._reading = threading.RLock()
        self._stub: StubServer | None = None
        self._terminals = ExitStack()
        self._keep_edits = False
        self._allowed: set[str] = set()
        self._expected: set[str] = set()

    def __enter__(self) -> Self:
        # tempfile keeps the first TMPDIR that it sees for good, and the harness's is about to be removed.
        tempfile.gettempdir()
        with ExitStack() as stack:
            harness = stack.enter_context(self._harness)
            states.remember(harness.folder)
            stack.enter_context(driver_secrets.received(harness.state))
            self._reader = JournalReader(harness.folder, harness.offset)
            self._verifier = verdict.Verifier(harness.folder, strict=True, since=harness.offset, exact=self._exact)
            self._functions = stack.enter_context(FunctionServer(harness.state, harness.env))
            if self.real:
                from emulators.real.serve import serve

                self._stub = stack.enter_context(serve(harness))
            stack.push(self._restoring)
            stack.callback(self._refreshed)  # before the folder can be pruned
            stack.push(self._terminals)
            self._export()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    # Setting up

    def script(self, script: Script) -> None:
        """Plays this script from the next prompt on. Raises ScriptError if it is wrong."""
        __tracebackhide__ = True
        if isinstance(script, Mapping):
            self._functions.folder = str(self.folder)
            script = inline.write(script, self._harness.state, str(self.folder), self._functions.live)
        elif not isinstance(script, str | os.PathLike):
            raise TypeError(f'a script is a path or a mapping such as {{"turns": [...]}}, not {type(script).__name__}')
        elif not os.path.exists(script) and (self.folder / script).exists():
            script = self.folder / script
        self._harness.load(script)
        if self.real:
            self._load_stub()
        with suppress(RuntimeError):
            self._functions.loop = asyncio.get_running_loop()
        self._export()

    @property
    def env(self) -> dict[str, str]:
        """The whole environment for a client. This process has it already."""
        return self._harness.env

    @property
    def state(self) -> Path:
        """The state folder, for `agentemu log --state`."""
        return Path(self._harness.folder)

    def path(self, cli: str, *, node: bool = False) -> str:
        """A CLI's executable; with `node`, the file for a client that runs `node PATH`."""
        return self._harness.path(cli, node=node)

    def workspace(self, files: Mapping[str, str | bytes] | None = None, git: bool = True) -> Path:
        """Makes a folder with these files, commits them, and makes it the working folder, `PWD` too."""
        folder = self._lasting_folder("workspace").resolve()
        workspaces.fill(folder, files or {}, git=git)
        self._enter(folder)
        self._export()
        return folder

    def terminal(self, *argv: str, size: tuple[int, int] = (100, 40)) -> "TerminalCommand":
        """Starts a command on a terminal of these columns and rows, which is closed at the end."""
        from emulators.testing.terminal import TerminalCommand

        command = TerminalCommand(argv, os.environ, size, self.wait_for)
        self._terminals.callback(command.close)
        return command

    def keep_edits(self) -> None:
        """Lets scripted steps change the files in pytest's root folder for good. By default they are put back."""
        self._keep_edits = True

    # What happened

    @property
    def prompts(self) -> list[str]:
        """Every prompt in order, with steering messages and hooks' feedback."""
        return list(self._refreshed().prompts)

    @property
    def tools(self) -> list[ToolCall]:
        return list(self._refreshed().tools)

    @property
    def sessions(self) -> list[Session]:
        """In the order of their first prompts, which a test controls. Any that never had one come last."""
        return sorted(self._refreshed().sessions, key=_first_prompted)

    @property
    def live(self) -> int:
        """How many sessions are open now."""
        return self._refreshed().live

    @property
    def peak(self) -> int:
        """How many sessions were open at once, at most."""
        return self._refreshed().peak

    @property
    def events(self) -> list[Json]:
        """The journal, as `agentemu log --json` prints it."""
        return cast(list[Json], list(self._refreshed().events))

    @property
    def hooks(self) -> list[Json]:
        """The `hook` events: one for each hook that ran."""
        return [event for event in self.events if event["event"] == "hook"]

    @property
    def commands(self) -> list[Json]:
        """The `command` events: one for each call of a program that the script's `commands` stand in for."""
        return [event for event in self.events if event["event"] == "command"]

    @property
    def warnings(self) -> list[str]:
        """What went wrong without being a problem, such as a hook that crashed."""
        with self._reading:
            return self._verifier.warnings()

    @property
    def unemulated(self) -> list[Problem]:
        """Each thing that the run met, that the real CLI would act on and that the emulator does not."""
        with self._reading:
            return self._verifier.unemulated()

    @property
    def transcript(self) -> str:
        """The run as `agentemu log` prints it."""
        with self._reading:
            new = self._refreshed().events[self._transcribed :]
            self._writer.learn(new)
            self._transcript += "".join(f"{line}\n" for event in new for line in self._writer.format(event))
            self._transcribed += len(new)
            return self._transcript

    def wait_for(
        self, what: str | Callable[[], object] = "prompt", /, timeout: float = WAIT_SECONDS, **fields: object
    ) -> Any:
        """Waits for an event of this name with these fields, or until a function's result is true, and returns it.

        An earlier event counts too. Raises TimeoutError, with the transcript.
        """
        __tracebackhide__ = True
        deadline = time.monotonic() + timeout
        while not (found := self._check(what, fields, deadline)):
            time.sleep(POLL_SECONDS)
        return found

    async def await_for(
        self, what: str | Callable[[], object] = "prompt", /, timeout: float = WAIT_SECONDS, **fields: object
    ) -> Any:
        """As `wait_for`, and lets the event loop run meanwhile."""
        __tracebackhide__ = True
        deadline = time.monotonic() + timeout
        while not (found := self._check(what, fields, deadline)):
            await asyncio.sleep(POLL_SECONDS)
        return found

    # Verifying

    def allow(self, *kinds: Kind) -> None:
        """Lets problems of these kinds pass; with none named, of every kind."""
        for kind in kinds:
            if kind not in verdict.KINDS:
                raise ValueError(f"{kind!r} is not a kind of problem; they are {', '.join(verdict.KINDS)}")
        self._allowed.update(kinds or verdict.KINDS)

    def expect(self, kind: Kind) -> None:
        """Requires a problem of this kind: `expect("miss")` for a test of an unscripted prompt."""
        self.allow(kind)
        self._expected.add(kind)

    @property
    def problems(self) -> list[Problem]:
        """All that `agentemu verify` would report now, allowed or not."""
        with self._reading:
            return self._verifier.problems()

    def verify(self) -> None:
        """Raises VerificationError for a problem that is not allowed, or an expected one that did not happen."""
        __tracebackhide__ = True
        problems = self.problems
        if "unemulated" in self._expected and not self._exact:
            problems += self.unemulated
        absent = sorted(self._expected - {problem.kind for problem in problems})
        wrong = [problem for problem in problems if problem.kind not in self._allowed]
        wrong += [Problem(kind, f"the test expects one, but {verdict.KINDS[kind]}") for kind in absent]
        if wrong:
            raise VerificationError(wrong, self.transcript)

    def snapshot(self, file: str | os.PathLike[str] | None = None, *, update: bool = False) -> None:
        """Raises VerificationError if the transcript so far differs from the file."""
        __tracebackhide__ = True
        if file is None:
            raise TypeError("outside pytest, a snapshot needs a file's name")
        self._refreshed()
        if problems := snapshot.check(self._harness.state, self.folder / file, update=update, how=self._HOW_TO_UPDATE):
            raise VerificationError(problems)

    def stop(self) -> list[str]:
        """Ends every process that the test's clients left running, and returns a description of each."""
        self._terminals.close()
        known = len(self._harness.left)
        return self._harness.stop()[known:]

    def _finish(self) -> None:
        """Ends what is left running, with a warning, and verifies."""
        __tracebackhide__ = True
        left = self.stop()
        self.verify()
        if left:
            warnings.warn(f"agentemu ended what the test left running: {', '.join(left)}", stacklevel=2)

    def _notices(self) -> list[str]:
        """Warnings, and what is not emulated."""
        with self._reading, suppress(StateError):
            return self._verifier.notices()
        return []

    def _refreshed(self) -> History:
        with self._reading:
            if self._stub:
                self._stub.catch_up()
            self._history.catch_up(self._reader)
        return self._history

    def _check(self, what: str | Callable[[], object], fields: Json, deadline: float) -> object:
        __tracebackhide__ = True
        late = time.monotonic() > deadline
        if callable(what):
            found, wanted = what(), "the condition"
        elif what in EVENTS:
            with self._reading:
                found = self._index.first(self._refreshed().events, what, fields)
            wanted = f"a {what!r} event{f' with {fields}' if fields else ''}"
        else:
            raise ValueError(f"{what!r} is not an event; to wait for a prompt with this text, use prompt={what!r}")
        if late and not found:
            lines = [f"gave up waiting for {secrets.hidden(wanted)}", *self._waits(), "", self.transcript]
            raise TimeoutError("\n".join(lines).rstrip())
        return found

    def _lasting_folder(self, name: str) -> Path:
        """A new folder that can still be read after the block."""
        return Path(states.lasting(name))

    def _enter(self, folder: Path) -> None:
        self._restoring.enter_context(chdir(folder))
        self.env["PWD"] = str(folder)

    def _waits(self) -> list[str]:
        """A sentence for each emulator that still runs."""
        running = waits.running(self._harness.state, self._harness.offset, settle=True)
        return [waits.described(process) for process in running]

    def _load_stub(self) -> None:
        assert self._stub
        self._stub.load()

    def _export(self) -> None:
        """Gives this process what has changed in the harness's environment since the last time."""
        for name in {name for name, _ in self._exported.items() ^ self.env.items()}:
            self._restoring.callback(self._set, name, os.environ.get(name))
            self._set(name, self.env.get(name))
        self._exported = dict(self.env)

    def _set(self, name: str, value: str | None) -> None:
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _first_prompted(session: Session) -> float:
    return next((event["time"] for event in session.events if event["event"] == "prompt"), math.inf)
