"""The throwaway folders and environment in which one side of a scenario is played. Both sides get the same."""

import glob
import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

from emulators.dialects import spec
from emulators.harness.harness import Harness, find_real
from emulators.real import clis, playable, stores
from emulators.real.conform import helpers, mcp_servers, patterns
from emulators.real.conform.scenario import Query, Scenario, Variables
from emulators.real.conform.streams import Streams, frame_of, frames_of
from emulators.real.serve import serve
from emulators.state.journal import JournalReader
from emulators.types import Json

#: What the emulators are told of the stub. They never call it.
NO_STUB = "http://127.0.0.1:9/stub"
FIXED = {"LANG": "C.UTF-8", "TZ": "UTC", "SHELL": "/bin/bash", "IS_SANDBOX": "1", "GIT_CONFIG_NOSYSTEM": "1"}
AUTHOR = {"NAME": "Tester", "EMAIL": "tester@example.com", "DATE": "2026-01-01T00:00:00Z"}
IDS = {f"uuid{n}": f"{str(n) * 8}-0000-4000-8000-{str(n) * 12}" for n in range(1, 10)}


class ScenarioWorkspace:
    def __init__(self, scenario: Scenario, real: bool, stack: ExitStack) -> None:
        self._scenario, self.real = scenario, real
        self.command_numbers = count(1)
        temporary = stack.enter_context(tempfile.TemporaryDirectory(prefix="conform", ignore_cleanup_errors=True))
        self.root = Path(os.path.realpath(temporary))
        self.work = self.root / "work"
        for name in ("work", "home", "logs", "bin"):
            (self.root / name).mkdir()
        self._harness = harness = Harness(None, self.root / "state", real=real, environ=self._base(real))
        stack.enter_context(harness)
        self.env = harness.env
        self.variables: Json = IDS | {name: str(self.root / name) for name in ("work", "home", "logs")}
        self.variables |= {"root": str(self.root), "tmp": harness.tmp} | self._homes() | self._helpers(stack)
        self._write_files()
        url = stack.enter_context(serve(harness, observed=False)).url if real else NO_STUB
        if not real:
            clis.point_at_stub(self.env, url, {"retry": playable.kinds(harness.plan)["retry"]})
        self.variables["stub"] = f"{url}/{scenario.cli}"
        stack.callback(harness.stop)  # before the stub goes
        self.env["PATH"] = os.pathsep.join([harness.bin, str(self.root / "bin"), "/usr/bin", "/bin"])
        self.env = self.environment(scenario.env)
        #: The texts that differ from workspace to workspace, and what stands for each.
        self.masks = {url: "<stub>", harness.tmp: "<tmp>", harness.state: "<state>", str(self.root): "<root>"}
        self.masks[str(self.root)[1:]] = "<root from />"
        self.masks[os.path.relpath(harness.tmp, self.work)] = "<tmp from the work folder>"
        for spelling in (re.sub(r"[^A-Za-z0-9]", "-", str(self.root)), str(self.root).replace("/", "-")):
            self.masks[spelling[1:]] = "<root as a name>"

    def environment(self, changes: Variables) -> dict[str, str]:
        changed = self.env | patterns.filled(changes, self.variables)
        return {name: patterns.as_text(value) for name, value in changed.items() if value is not None}

    def path(self, given: str) -> Path:
        return self.work / str(patterns.filled(given, self.variables))

    def errors(self) -> list[str]:
        """What the emulator, or the stub, has journalled as its own or the script's fault."""
        events = JournalReader(self._harness.state).events()
        return [event.get("traceback") or event["message"] for event in events if event["event"] == "error"]

    def notices(self) -> list[str]:
        return [
            event["what"] for event in JournalReader(self._harness.state).events() if event["event"] == "unemulated"
        ]

    def effects(self) -> Streams:
        """The work folder, the logs of the hooks and MCP servers, and what the scenario names."""
        self._harness.stop()
        paths = [path for path in self.work.rglob("*") if ".git" not in path.relative_to(self.work).parts]
        paths += (self.root / "logs").iterdir()
        found: Streams = {}
        for wanted in self._scenario.compare:
            if isinstance(wanted, Query):
                found[f"query {wanted.query}"] = _rows(self.path(wanted.sqlite), wanted.query)
            else:
                paths += map(Path, glob.glob(str(self.path(wanted)), recursive=True))
        for path in sorted(paths):
            if path.is_file() and self._given.get(path) != path.read_bytes():
                found[f"file {path}"] = frames_of(path.read_bytes())
        return found | {f"file {path}": ["<removed>"] for path in self._given if not path.exists()}

    def _base(self, real: bool) -> dict[str, str]:
        """Of this machine's programs, a scenario gets the system's, the CLI and Node."""
        programs = {"node": shutil.which("node"), self._scenario.cli: find_real(self._scenario.cli) if real else None}
        for name, program in programs.items():
            if program:
                (self.root / "bin" / name).symlink_to(program)
        people = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in AUTHOR.items()}
        return FIXED | people | {"HOME": str(self.root / "home"), "PATH": f"{self.root}/bin:/usr/bin:/bin"}

    def _homes(self) -> Json:
        homes = [self.env[variable] for variable in spec(self._scenario.cli).homes]
        inside = self._scenario.cli if len(homes) > 1 else ""  # XDG folders are shared
        return {"data": str(Path(homes[0], inside)), "config": str(Path(homes[-1], inside))}

    def _helpers(self, stack: ExitStack) -> Json:
        found = {}
        for name in ("hook", "mcp", "full_mcp"):
            source, log = Path(helpers.__file__).with_name(f"{name}.py"), self.root / "logs" / f"{name}.jsonl"
            command = shlex.join([os.path.realpath(sys.executable), "-IS", str(source), str(log)])
            found[name] = str(_put(self.root / "bin" / name, f'#!/bin/sh\nexec {command} "$@"\n'))
        text = self._scenario.model_dump_json()
        for name, start in (("mcp", mcp_servers.serve_plain), ("full_mcp", mcp_servers.serve_full)):
            if re.search(rf"\b{name}_url", text):
                found[f"{name}_url"] = start(str(self.root / "logs" / f"{name}.jsonl"), stack)
        return found

    def _write_files(self) -> None:
        scenario = self._scenario
        if scenario.git:
            for words in (["init", "-b", "main", "--template="], ["commit", "--allow-empty", "-m", "Start"]):
                subprocess.run(["git", *words], cwd=self.work, env=self.env, check=True, capture_output=True)
        texts = {self.path(name): patterns.filled(content, self.variables) for name, content in scenario.files.items()}
        self._given = {path: _put(path, patterns.as_text(content)).read_bytes() for path, content in texts.items()}
        script = scenario.script if scenario.steps is None else {"default": {"steps": scenario.steps}}
        if script is not None:
            self._harness.load(_put(self.root / "script.json", json.dumps(patterns.filled(script, self.variables))))


def _put(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    if text.startswith("#!"):
        path.chmod(0o755)
    return path


def _rows(path: Path, query: str) -> list[Any]:
    try:
        rows = stores.query(path, query)
    except sqlite3.Error as error:
        return [f"<{error}>"]
    return [{key: _cell(value) for key, value in row.items()} for row in rows]


def _cell(value: Any) -> Any:
    """A column that holds JSON is compared as JSON."""
    return frame_of(value) if isinstance(value, str) and value.startswith(("{", "[")) else value
