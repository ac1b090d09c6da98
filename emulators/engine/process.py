"""One emulator process: its input and output, its state, and how it ends."""

import _signal  # type: ignore[import-not-found]  # `signal` builds enums for a twentieth of a start
import fcntl
import os
from _thread import RLock

from emulators.engine.matcher import ScriptMatcher
from emulators.engine.surface import SurfaceSection
from emulators.engine.wire import Wire
from emulators.errors import EmulatorError, NotEmulated, Refusal, StateError, cause
from emulators.hints import Callable, Event, Iterable, Iterator, Json, NoReturn, ProblemEvent, StartEvent, WaitKind
from emulators.runtime import lines, waiting
from emulators.runtime.ids import Ids
from emulators.state import folder, secrets
from emulators.state.journal import Journal

SIGHUP, SIGINT, SIGTERM = 1, 2, 15
#: Called as the process ends, however it ends: each stops a child.
cleanups: set[Callable[[], object]] = set()
#: Held from a child's start until its cleanup is added, so that a signal in between leaves nothing running.
starting_child = RLock()


class Process:
    def __init__(self, cli: str, state: str, script: str | None, python: str | None) -> None:
        self.cli = cli
        self.journal = Journal(state, cli)
        self.matcher = ScriptMatcher(self.journal, script, python)
        self.wire = Wire()
        self.ids = Ids()
        #: This CLI's part of the script's `clis`.
        self.settings: Json = {}
        #: Whether the script says that the user has already trusted the working folder.
        self.trusted = False
        #: Reports a fatal error on the wire too, for clients that throw stderr away.
        self.on_fatal_error: Callable[[str], object] | None = None
        self.input_ended = False
        #: One item for each fault that keeps the process from reading, and for each that keeps it from exiting.
        self.active_hangs: list[object] = []
        self.exit_blockers: list[object] = []
        self._unusable: StateError | None = None
        self._reported: str | None = None
        self._protected: set[str] = set()
        self._unemulated: set[tuple[str, str]] = set()
        self._handlers: dict[int, Callable[[int], object]] = {}
        self._ending = RLock()

    def open(self, argv: list[str]) -> None:
        """Journals the start and reads the script. A state that is unusable is reported by `begin`."""
        waiting.crash_handlers.append(self.crash)
        waiting.wait_handlers.append(self._trace)
        if os.environ.get("AGENTEMU_WIRE"):
            from emulators.state.trace import WireRecorder

            recorder = WireRecorder(self.journal.state, self.cli, os.getpid())
            self.wire.record = recorder.add
            cleanups.add(recorder.flush)
        _fill_standard_descriptors()
        self._listen_for_signals()
        self._end_with_harness()
        secrets.follow_driver(self.journal.state)
        try:
            with self.journal:
                self._record_killed()
                ordinal = self.journal.tally.starts.get(self.cli, 0)
                start: StartEvent = {"event": "start", "argv": argv, "cwd": os.getcwd()}
                if has_terminal():
                    start["terminal"] = True
                if unmasked := secrets.unmasked():
                    start["unmasked"] = unmasked
                self.journal.record(start)
            plan = self.matcher.plan()
        except StateError as error:
            self._unusable = error
            return
        self.report_script()
        if plan is not None:
            self.settings, self.trusted = plan.clis.get(self.cli, {}), plan.trusted
            if plan.seed is not None:
                self.ids.seed(plan.seed, self.cli, ordinal)

    def begin(self) -> None:
        """A dialect calls this once it knows that it will serve prompts, before it reads input."""
        self.wire.needs_reader = True
        if self._unusable:
            raise self._unusable
        if entry := self.matcher.opening(self.cli):
            from emulators.engine import faults

            faults.play_opening(self, entry)

    def report_script(self) -> None:
        """Reports on stderr, once, that the script is wrong. Prompts then fail with the same words."""
        if self.matcher.error and self.matcher.error != self._reported:
            self.wire.error(f"agentemu: {self.matcher.error}\n")
        self._reported = self.matcher.error

    @property
    def logged_in(self) -> bool:
        return bool(self.settings.get("logged_in", True))

    def named_home(self, variable: str, subfolder: str = "") -> str:
        """The folder to read settings and logins from: the one that the variable names, or else one in the state."""
        named = os.environ.get(variable)
        return os.path.abspath(os.path.join(named or self.own_home(), subfolder))

    def home(self, variable: str, subfolder: str = "", *, stores: tuple[str, ...] = ()) -> str:
        """The folder to write to: `named_home`, unless that is the user's own. See `may_write` for `stores`."""
        named = os.environ.get(variable)
        allowed = named and self.may_write(named, subfolder, stores=stores)
        return os.path.abspath(os.path.join(named if named and allowed else self.own_home(), subfolder))

    def may_write(self, named: str, subfolder: str = "", *, stores: tuple[str, ...] = ()) -> bool:
        """Returns False, with a note on stderr, for a folder that belongs to the user's real CLI.

        `stores` names what that CLI leaves in a folder that it has used, starting with the place of its sessions.
        """
        in_state = os.path.realpath(os.path.dirname(self.own_home())) + "/"
        sessions = os.path.realpath(os.path.join(named, subfolder, *stores[:1]))
        if sessions.startswith(in_state):
            return True
        from emulators.state import homes

        path = os.path.abspath(os.path.join(named, subfolder))
        if homes.claim(named, stores, subfolder):
            # A client may give its CLI a folder of links to the user's files.
            linked = stores and os.path.islink(os.path.join(path, stores[0]))
            if not linked or homes.claim(path := os.path.dirname(sessions), stores):
                return True
        if path not in self._protected:
            self._protected.add(path)
            self.wire.error(
                f"agentemu: {self.cli}: {path} is your own, so the emulator writes to {self.own_home()} instead; "
                f"to let it write there, create {path}/{homes.MARK}\n"
            )
        return False

    def own_home(self, *inside: str) -> str:
        return os.path.join(self.journal.state, "homes", self.cli, *inside)

    def violation(self, message: str) -> None:
        """Journals that the client broke the protocol. `verify` fails on it."""
        self.journal.record({"event": "violation", "message": message})

    def unemulated(self, what: str, where: str) -> None:
        """Journals, once, that the real CLI would act on this. `where` is the file, flag or method that has it."""
        if (what, where) not in self._unemulated:
            self._unemulated.add((what, where))
            self._try_record({"event": "unemulated", "what": what, "where": where})

    def cannot_run(self, gap: NotEmulated, tool: str) -> str:
        """Journals why a call cannot be run, and returns the call's error."""
        self.unemulated(gap.what, f"a call of {tool}")
        return f"agentemu: {gap}; give the step an `output`"

    def check_surface(self, section: SurfaceSection, found: Json | Iterable[str], where: str = "") -> None:
        """Journals each of these names, or of this object's keys, that is not emulated. A flag is its own `where`."""
        for name in section.gaps(found):
            self.unemulated(f"{section.kind} {name}", where or name)

    def check_listed(self, section: SurfaceSection, names: Iterable[str], where: str = "") -> None:
        """The same for only those of the names that the section lists: the real CLI knows no other."""
        self.check_surface(section, [name for name in names if name in section.names], where)

    # Input

    def batches(self, split: Callable[[Iterable[bytes]], Iterator[list[str]]] = lines.batches) -> Iterator[list[str]]:
        """The lines of stdin, as many at a time as came together. It ends with the input, or when a fault lets it."""
        for batch in split(self._chunks("more input, or the end of stdin", "idle")):
            if self.active_hangs:
                waiting.wait(lambda: not self.active_hangs)
            yield batch
            self.wire.flush()
        self._end_input()

    def lines(self) -> Iterator[str]:
        for batch in self.batches():
            yield from batch

    def read_input(self, timeout: float | None = None, errors: str = "replace") -> str | None:
        """All of stdin; None if it is a terminal, or stays silent for `timeout` seconds."""
        text = None
        with waiting.WaitingFor("a prompt on stdin, or the end of stdin"):
            piped = not os.isatty(0) and (timeout is None or _readable(timeout))
        if piped:
            text = lines.whole(self._chunks("the end of stdin"), errors=errors)
        self._end_input()
        return text

    def _chunks(self, awaited: str, kind: WaitKind = "other") -> Iterator[bytes]:
        chunks = lines.chunks(0)
        while True:
            with waiting.WaitingFor(awaited, kind):
                chunk = next(chunks, b"")
            self.wire.record("cli", chunk)
            if not chunk:
                return
            yield chunk

    def _end_input(self) -> None:
        self.input_ended = True
        waiting.wake()
        waiting.wait(lambda: not (self.active_hangs or self.exit_blockers))

    # Ending

    def on_signal(self, number: int, handler: Callable[[int], object]) -> None:
        """The handler gets a thread of its own, since the one that a signal stops may hold any lock."""
        self._handlers[number] = handler
        _signal.signal(number, lambda *_: None)

    def _listen_for_signals(self) -> None:
        """Receives signals through a pipe: Python's own handlers wait for a main thread that may be about to block."""
        numbers, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        _signal.set_wakeup_fd(wakeup)
        for number in (SIGHUP, SIGINT, SIGTERM):
            self.on_signal(number, self.die)

        def listen() -> None:
            for (number,) in iter(lambda: os.read(numbers, 1), b""):
                waiting.spawn(self._handlers[number], number)

        waiting.spawn(listen)

    def _end_with_harness(self) -> None:
        """Ends this process if the run or test that started it is killed, which unlocks its file but leaves it."""
        token = os.environ.get(folder.MARKER, "").rpartition(" ")[2]
        try:
            run = os.open(os.path.join(self.journal.state, folder.RUN + token), os.O_RDONLY)
        except OSError:
            return

        def watch() -> None:
            fcntl.flock(run, fcntl.LOCK_SH)
            if os.fstat(run).st_nlink:
                self.die(SIGTERM)

        waiting.spawn(watch)

    def block_if_ending(self) -> None:
        """Never returns once another thread is ending the process. Stopping a child may have ended this one's wait."""
        with self._ending:
            pass

    def finish(self, status: int) -> NoReturn:
        """Ends a process whose dialect has nothing left to do."""
        self.exit(status)

    def exit(self, status: int) -> NoReturn:
        """Ends the process, with a status other than 0 if the script is wrong."""
        if self.wire.lock.acquire(timeout=0 if self.active_hangs else 1):  # a turn may be stuck in a write
            self.wire.flush()
        self._exit_now(status or int(self.matcher.error is not None))

    def die(self, number: int) -> NoReturn:
        """Ends the process by a signal."""
        self._clean_up(-number)
        from emulators.engine.faults import set_disposition

        set_disposition(number, ignored=False)
        os.kill(os.getpid(), number)
        waiting.wait(waiting.never, 1)
        os._exit(128 + number)

    def crash(self, error: Exception) -> NoReturn:
        """Ends the process with a message for an error that nothing else has handled."""
        self._ending.acquire()
        if isinstance(error, Refusal):
            self._try_record({"event": "refusal", "message": str(error)})
            self.wire.error(f"{error}\n")
            self._exit_now(error.status)
        event: ProblemEvent = {"event": "error", "message": str(error)}
        if isinstance(error, NotEmulated):
            self.unemulated(error.what, error.what)
        elif isinstance(error, OSError):
            event["message"] = f"cannot use {error.filename or 'a file'}: {cause(error)}"
        elif not isinstance(error, EmulatorError):
            import traceback

            event["message"] = f"a fault in the emulator itself ({error!r}); `agentemu log --json` has its traceback"
            event["traceback"] = "".join(traceback.format_exception(error))
        self._try_record(event)
        message = event["message"]
        self.wire.error(f"agentemu: {self.cli}: {message}\n")
        if self.on_fatal_error and self.wire.lock.acquire(timeout=1):
            try:
                self.on_fatal_error(f"agentemu: {message}")
            except EmulatorError:
                pass
        self._exit_now(2 if isinstance(error, NotEmulated) else 1)

    def _exit_now(self, status: int) -> NoReturn:
        self._clean_up(status)
        os._exit(status)  # other threads may be blocked in a read, and finalising costs a tenth of a start

    def _clean_up(self, status: int) -> None:
        self._ending.acquire()  # never released: the first thread to get here decides the status
        starting_child.acquire()
        self.wire.mute()
        for cleanup in tuple(cleanups):
            cleanup()
        self._try_record({"event": "exit", "status": status})

    def _trace(self, event: Json) -> None:
        from emulators.state import trace

        trace.append(self.journal.state, self.cli, event)

    def _try_record(self, event: Event) -> None:
        try:
            self.journal.record(event)
        except StateError:
            pass

    def _record_killed(self) -> None:
        """Closes the record of processes that were killed, so that their sessions do not count as live."""
        for pid, cli in list(self.journal.tally.running.items()):
            try:
                os.kill(int(pid), 0)
            except ProcessLookupError:
                self.journal.record({"event": "exit", "cli": cli, "pid": int(pid), "status": None})
            except OSError:
                pass


def has_terminal() -> bool:
    return os.isatty(1) and os.isatty(0)


def _fill_standard_descriptors() -> None:
    """Else the journal would be opened in place of one that the client closed, and frames would go into it."""
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _readable(seconds: float) -> bool:
    import select

    try:
        return bool(select.select([0], [], [], seconds)[0])
    except OSError:
        return True
