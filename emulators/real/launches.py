"""Answers the executables that start a real CLI or stand in for its shell, and the processes that relay its lines."""

import os
import shutil
from pathlib import Path

from emulators import files, jsontext
from emulators.errors import EmulatorError
from emulators.harness import places, real_launchers
from emulators.harness.harness import Harness
from emulators.real import playable
from emulators.real.observer import Launch, Observer
from emulators.real.stub_model import StubModel
from emulators.state.trace import WireRecorder
from emulators.toolkit.config import json_object
from emulators.types import Json

#: What a CLI gets back from the run's environment, besides what points it at the stub, if its client has filtered that.
BASIC = ("PATH", "HOME", "TMPDIR")


class Launches:
    ROUTES = ("start", "shell", "line")

    def __init__(self, harness: Harness, url: str, observed: bool) -> None:
        self._harness = harness
        self._url = url
        self._observed = observed
        #: The variables that point a CLI at the stub and at its throwaway home.
        self.needed: dict[str, str] = {}
        #: By the name of each one's folder.
        self._observers: dict[str, Observer] = {}
        self._wires: dict[str, WireRecorder] = {}
        self._folders: list[Path] = []
        address = os.path.join(harness.bin, real_launchers.STUB_URL)
        if os.path.isdir(os.path.dirname(address)):
            files.replace(address, url.encode())

    def close(self) -> None:
        for folder in self._folders:
            shutil.rmtree(folder, ignore_errors=True)

    def answer(self, model: StubModel, route: str, key: str, given: Json, port: int) -> Json:
        try:
            if route == "start":
                return self._start(model, given, port)
            observer = self._observers[key]
            if route == "line":
                if wire := self._wires.get(key):
                    wire.add("cli" if given["from_client"] else "client", jsontext.encode(given["line"]))
                if any(word in given["line"] for word in observer.relayed):
                    observer.catch_up(json_object(given["line"]), given["from_client"])
                return {}
            assert observer.shell
            env = {name: value for name, value in (given["env"] | observer.shell.restored).items() if value is not None}
            return {"argv": observer.resolve_shell(given["argv"], env), "env": env}
        except (EmulatorError, OSError) as error:
            model.process.journal.record({"event": "error", "message": str(error)})
            return {"error": str(error)}

    def _start(self, model: StubModel, called: Json, port: int) -> Json:
        harness, cli = self._harness, model.driver.name
        (program, *argv), cwd, env = called["argv"], called["cwd"], self._completed(called["env"])
        # Inside a client's sandbox, a CLI may be able to write only its home, and to run only what is beside it.
        home = Path(harness.env[model.driver.session_files.variable])
        folder = Path(places.fresh(str(home / cli if (home / cli).is_dir() else home), "agentemu-"))
        self._folders.append(folder)

        def write_shell(name: str, shell: str) -> str:
            path = os.path.join(places.fresh(harness.bin, "."), name)
            real_launchers.write_program(path, harness.bin, f"{cli}/shell/{folder.name}", shell)
            return path

        def trust(other: str) -> None:
            model.trust([], os.path.realpath(other))

        model.trust(argv, cwd)
        pretends = playable.may_pretend(harness.plan) if harness.plan else self._observed  # it may be set later
        launch = Launch(
            argv.copy(), env.copy(), cwd, called["pid"], self._observed, folder, pretends, write_shell, trust
        )
        observer = self._observers[folder.name] = model.driver.observer()
        observer.prepare(launch)
        model.peers.launched(port, observer, argv, env, cwd)
        needed = harness.plan and (harness.plan.trusted or observer.shell)
        relayed = observer.relayed if self._observed or needed else ()
        if harness.env.get("AGENTEMU_WIRE"):
            self._wires[folder.name], relayed = WireRecorder(harness.state, cli, called["pid"]), ("",)
        relay_url = f"{self._url}/{cli}/line/{folder.name}"
        return {"argv": [program, *launch.argv], "env": launch.env, "relayed": relayed, "relay_url": relay_url}

    def _completed(self, env: dict[str, str]) -> dict[str, str]:
        """A client that takes away only the key wants a CLI that is logged out."""
        if "AGENTEMU_STATE" in env:
            return {name: value for name, value in self.needed.items() if not name.endswith("_API_KEY")} | env
        run = self._harness.env
        return {name: run[name] for name in run if name in BASIC or name.startswith("AGENTEMU_")} | self.needed | env
