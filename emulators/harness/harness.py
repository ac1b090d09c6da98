"""Sets up a client's environment: the emulators on PATH, a state folder, and homes apart from the user's."""

import os
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from typing import Self

from emulators import files
from emulators.dialects import spec
from emulators.engine import matcher
from emulators.errors import EmulatorError, StateError
from emulators.harness import command, driver_secrets, launchers, live, places, prices, real_launchers, states
from emulators.harness.real_launchers import find_real as find_real
from emulators.registry import CLIS, NEUTRAL_CLIS
from emulators.script import source
from emulators.script.plan import Plan
from emulators.state import discovery, folder, originals
from emulators.state.journal import Journal

SPECS = {cli: spec(cli) for cli in CLIS}
#: The variables that name each CLI's executable, for SDKs that prefer their bundled one to PATH.
SDK_VARIABLES = {cli: one.executable_variable for cli, one in SPECS.items() if one.executable_variable}


class Harness:
    """A context manager. Start clients with `env`; on leaving, what they left running is ended.

    With `real`, the installed CLIs take the launchers' place. With `keep_xdg`, the XDG folders stay the
    user's. `environ` is the environment to start from, by default this process's.
    """

    #: The state folder. It is the live one inside the block, and `folder` after it.
    state: str
    #: The state folder that was named or made, which outlasts the block.
    folder: str
    #: The run's TMPDIR, which is removed on leaving.
    tmp: str
    #: The folder that is first on PATH.
    bin: str
    #: The whole environment for a client. It may be added to.
    env: dict[str, str]
    #: The journal's length in bytes on entering: what is beyond it happened in this harness.
    offset: int

    def __init__(
        self,
        script: str | os.PathLike[str] | None = None,
        state: str | os.PathLike[str] | None = None,
        *,
        real: bool = False,
        keep_xdg: bool = False,
        environ: Mapping[str, str] | None = None,
    ) -> None:
        self.script = os.path.abspath(script) if script else None
        self.plan: Plan | None = None
        self.real = real
        #: The processes that had to be ended, each as a short command line and its id.
        self.left: list[str] = []
        self._named = state
        self._keep_xdg = keep_xdg
        self._base = dict(os.environ if environ is None else environ)
        self._token = os.urandom(6).hex()
        #: The process whose descendants are this run's clients.
        self.owner = os.getpid()
        #: Processes that are known to be older than the run. Looking through all is a third of a test's set-up.
        self.older: set[int] = set()
        self.stopped = False

    def __enter__(self) -> Self:
        try:
            with ExitStack() as stack:
                with live.locked() as root:
                    live.tidy_all(root)
                    self.folder = os.path.realpath(self._named or states.fresh())
                    self._live = live.LiveFolder(self.folder, root, self._token)
                stack.callback(self._live.leave)
                stack.enter_context(driver_secrets.shared(self._live.path, self._base))
                self._prepare()
                self._stack = stack.pop_all()
        except OSError as error:
            raise folder.unusable(os.fspath(self._named or error.filename or "of this run"), error) from None
        return self

    def __exit__(self, *_: object) -> None:
        try:
            with self._stack:
                if not self.stopped:
                    self.stop()
        except OSError as error:
            raise folder.unusable(self.folder, error) from None
        finally:
            self.state = self.folder

    @property
    def changes(self) -> dict[str, str | None]:
        """How `env` differs from the environment that it started from. None is for a variable to unset."""
        changed = {name: value for name, value in self.env.items() if self._base.get(name) != value}
        return {**changed, **dict.fromkeys(sorted(self._base.keys() - self.env.keys()))}

    @property
    def notes(self) -> list[str]:
        """One sentence for each emulator that has given way to a program of the user's."""
        advice = "to emulate it, name it under `clis` in the script"
        kept = [cli for cli in self._taken if not os.path.islink(os.path.join(self._names, cli))]
        return [f"PATH already has a program named {cli}, which is left in place; {advice}" for cli in kept]

    def path(self, cli: str, *, node: bool = False) -> str:
        """A CLI's executable; with `node`, the file for a client that runs `node PATH`."""
        if cli not in CLIS:
            raise EmulatorError(f"there is no CLI named {cli!r}; the names are {', '.join(CLIS)}")
        if not self.real or cli in NEUTRAL_CLIS:
            emulated = launchers.cached() if self.real or cli in self._taken else self.bin
            return launchers.node_launcher(emulated, cli) if node else os.path.join(emulated, cli)
        path = os.path.join(self.bin, cli)
        if not os.path.exists(path):
            raise EmulatorError(f"the real {cli} is not on PATH")
        return real_launchers.node_launcher(self.bin, cli) if node else path

    def load(self, script: str | os.PathLike[str]) -> Plan:
        """Compiles a script, pins its plan in the state and names it in `env`."""
        self.script = self.env["AGENTEMU_SCRIPT"] = os.path.abspath(script)
        self.plan = source.PlanSource(self.script, self.state).current()
        with closing(Journal(self.state, "agentemu")) as journal:
            matcher.pin(self.plan, journal)
        names = launchers.link_names(self._names, self.plan)
        if claimed := [cli for cli in CLIS if names.get(cli, cli) != cli]:
            self._give_way(claimed)
        self._save_variables()
        return self.plan

    def set_variable(self, name: str, value: str) -> None:
        """Sets an `AGENTEMU_` variable, also for emulators whose client filters it out."""
        self.env[name] = value
        self._save_variables()

    def stop(self, *, children: bool = False) -> list[str]:
        """Ends what was started in this harness, and returns `left`. `children`: all descendants are its own."""
        self.stopped = True
        if children and not command.has_children():  # psutil is a quarter of what `run` costs
            return self.left
        from emulators.harness import processes

        alone, running = self._live.alone(), []

        def belongs(environ: dict[str, str]) -> bool | None:
            if folder.MARKER in environ:
                return self._token in environ[folder.MARKER] or None
            return (alone and live.is_named_in(environ, self.state)) or None

        # An emulator that was started with an empty environment has only the journal to show that it is ours.
        with suppress(StateError), closing(Journal(self.state, "agentemu")) as journal, journal:
            running = list(map(int, journal.tally.running)) if alone else []
        unmarked = processes.with_file_open(os.path.join(self.state, folder.JOURNAL), running)
        self.left += processes.end(belongs, children=children, also=unmarked, older=self.older)
        return self.left

    def keep_for_shell(self) -> None:
        """Keeps the live folder and its processes after the block, for a shell to use."""
        self._live.keep_for_shell()
        self.stopped, self.owner = True, os.getppid()
        self._save_variables()

    def _prepare(self) -> None:
        self.state, self.tmp = self._live.path, self._live.tmp
        journal = os.path.join(self.state, folder.JOURNAL)
        # A torn last line does not count, since the next writer will cut it.
        self.offset = files.read(journal).rfind(b"\n") + 1 if os.path.exists(journal) else 0
        outer = os.path.join(self._base.get("AGENTEMU_STATE") or self.state, originals.FOLDER)
        if os.path.isdir(outer):  # a run inside a test keeps to that test's protection of the root folder
            with suppress(FileExistsError):
                os.symlink(os.path.realpath(outer), os.path.join(self.state, originals.FOLDER))
        self._taken = launchers.taken_on(self._base.get("PATH"))
        name = discovery.path_folder(self.state, self._token)
        self._names = os.path.join(self.tmp, name)  # on PATH from the start, since a script may be set later
        os.mkdir(self._names, 0o700)
        self.bin = self._link_real() if self.real else launchers.linked(name, launchers.cached(without=self._taken))
        self.env = self._environment()
        self._save_variables()
        if self.script:
            self.load(self.script)

    def _give_way(self, clis: list[str]) -> None:
        """Takes these CLIs off PATH, since the script uses their names for a command or an agent of its own."""
        self._taken = sorted({*self._taken, *clis})
        if not self.real:
            places.link(self.bin, launchers.cached(without=self._taken))
            return
        for cli in clis:
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(self.bin, cli))

    def _environment(self) -> dict[str, str]:
        unset = {"AGENTEMU_SCRIPT", *(name for one in SPECS.values() for name in one.home_overrides)}
        env = {name: value for name, value in self._base.items() if name not in unset}
        homes = {cli: one.homes for cli, one in SPECS.items()} | {"hmz": {"HUMANIZE_HOME": "hmz"}}
        for program, variables in homes.items():
            for variable, name in variables.items():
                shared = variable.startswith("XDG_")
                if not (shared and self._keep_xdg):
                    env[variable] = os.path.join(self.folder, live.HOMES, name)
                    # A fenced CLI may write its own folder, but not the one above.
                    os.makedirs(os.path.join(env[variable], program if shared else ""), 0o700, exist_ok=True)
        for cli, variable in SDK_VARIABLES.items():
            if os.path.exists(os.path.join(self.bin, cli)):
                env[variable] = self.path(cli)
        inherited = (env.get("PATH") or os.defpath).split(os.pathsep)
        path = [place for place in inherited if f"/{discovery.PATH_FOLDER}" not in place]
        env["PATH"] = path_with(self.bin, os.pathsep.join([self._names, *path]))
        env["TMPDIR"] = self.tmp
        env["AGENTEMU_STATE"] = self.state
        env[folder.MARKER] = f"{env.get(folder.MARKER, '')} {self._token}".strip()
        env.setdefault("HUMANIZE_SENTRY", "off")
        if os.path.basename(env.get("HUMANIZE_PRICES") or prices.NAME) == prices.NAME:  # not the user's own
            env["HUMANIZE_PRICES"] = prices.write(self.state)
        return env

    def _save_variables(self) -> None:
        homes = {variable for one in SPECS.values() for variable in one.homes}
        own = {name: value for name, value in self.env.items() if name in homes or name.startswith("AGENTEMU_")}
        discovery.save(self.state, self._token, own, self.owner)

    def _link_real(self) -> str:
        """A folder of executables for the real CLIs, which passes over any launchers on PATH."""
        links = real_launchers.new_folder(self.tmp)
        launchers.link(links, {cli: cli for cli in NEUTRAL_CLIS if cli not in self._taken})
        for cli in CLIS:
            if cli not in NEUTRAL_CLIS and (path := find_real(cli, self._base)):
                real_launchers.write(links, cli, path)
        return links


def path_with(first: str, path: str | None) -> str:
    return os.pathsep.join([first, *(place for place in (path or os.defpath).split(os.pathsep) if place != first)])
