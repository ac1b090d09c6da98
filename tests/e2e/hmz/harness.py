"""Runs `agentemu run -- hmz exec` as a user would."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from emulators.dialects import spec
from emulators.registry import FIRST_CLIS as CLIS
from emulators.script import compiler, source
from emulators.state.journal import JournalReader
from tests import clients

AGENTS = {cli: f"{cli}/{spec(cli).model}:high" for cli in CLIS}
AGENTEMU = [sys.executable, "-m", "emulators"]
LOST_THREAD = "under hmz, the real codex cannot find a thread from a new process"
REVIEW = clients.FIXTURES / "review"


@dataclass
class Run:
    done: subprocess.CompletedProcess
    state: Path

    @property
    def output(self):
        return self.done.stdout + self.done.stderr

    def lines(self, prefix):
        return [line.partition(prefix)[2] for line in self.output.splitlines() if prefix in line]

    @property
    def saw(self):
        """What the flow printed that it saw."""
        return [json.loads(line) for line in self.lines("saw: ")]

    def events(self, kind):
        return [event for event in JournalReader(str(self.state)).events() if event["event"] == kind]

    def field(self, kind, name):
        return [event[name] for event in self.events(kind)]


class Hmz:
    """A working folder and a state folder, which all of a test's runs share."""

    def __init__(self, folder, real):
        self.real = real
        self.work, self.state, self.script = folder / "work", folder / "state", folder / "script.json"
        self.work.mkdir()

    def emulators_only(self, why):
        if self.real:
            pytest.skip(why)

    def command(self, flow, agents, task="go", *, flags=(), params=""):
        """`flow` is a path, or FILE:NAME in fixtures/flows. `agents` is a CLI for the one role, or one for each."""
        if isinstance(flow, str):
            name, _, inner = flow.partition(":")
            flow = f"{clients.FIXTURES / 'flows' / name}.py:{inner or name}"
        roles = {"agent": agents} if isinstance(agents, str) else agents
        specs = ",".join(f"{role}={cli}/{spec(cli).model}:high" for role, cli in roles.items())
        params = params if "budget." in params else f"{params},budget.duration=150s".lstrip(",")
        return [clients.hmz(), "exec", *flags, "-f", str(flow), "-a", specs, "-p", params, task]

    def wrapper(self, script, options=("--strict",)):
        """`script` is a path, or a list of entries."""
        if isinstance(script, list):
            self.script.write_text(json.dumps({"turns": script}))
            script = self.script
            source.cache(str(script), compiler.compile_script(str(script)))  # here, where pydantic is loaded already
        options = (*options, "--real") if self.real else options
        return [*AGENTEMU, "run", *options, "--timeout", "160", "-s", str(script), "--state", str(self.state), "--"]

    def call(self, argv, status=0, env=None):
        done = subprocess.run(argv, cwd=self.work, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        run = Run(done, self.state)
        assert done.returncode == status, run.output
        print(run.output)  # shown if a later assertion fails
        return run

    def run(self, script, *what, options=("--strict",), status=0, env=None, **how):
        return self.call([*self.wrapper(script, options), *self.command(*what, **how)], status, env)
