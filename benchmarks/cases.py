"""What is measured. Each case returns its figures by CLI."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, closing, contextmanager
from functools import partial
from pathlib import Path

import psutil

from benchmarks import measure
from emulators.dialects import spec
from emulators.harness.harness import Harness
from emulators.real.serve import serve
from emulators.registry import CLIS, NEUTRAL_CLIS
from emulators.state.journal import Journal
from tests import wire
from tests.wire import ONE_SHOT, Conversation, frames, said

Figures = dict[str, float]
ROUNDS = 60
WITH_REAL = tuple(cli for cli in CLIS if cli not in NEUTRAL_CLIS)
UNDER_HMZ = tuple(cli for cli in WITH_REAL if cli != "copilot")
LONG_LIVED = ("claude", "codex", "pi")
REPLY = {"turns": [{"reply": "done", "times": "always"}]}
AGENTEMU = os.path.join(os.path.dirname(sys.executable), "agentemu")
ROOT = Path(__file__).resolve().parent.parent
REVIEW = ROOT / "fixtures/review"
HMZ = str(ROOT / ".tools/python/bin/hmz")


def write_script(name: str, content: object) -> str:
    Path(name).write_text(json.dumps(content))
    return name


@contextmanager
def harness_for(script: str, real: bool = False) -> Iterator[Harness]:
    with Harness(script, real=real) as harness, ExitStack() as stack:
        if real:
            stack.enter_context(serve(harness))
        yield harness


def _turn(harness: Harness, cli: str, prompt: str, program: str) -> subprocess.CompletedProcess[bytes]:
    """Takes one turn in a new process, and checks that it gives the scripted reply."""
    done = wire.one_shot(cli, prompt, program, env=harness.env)
    if done.returncode or said(frames(done.stdout)) != ["done"]:
        sys.exit(f"{cli} did not give the scripted reply:\n{done.stderr.decode()}")
    return done


def _turn_cpu(harness: Harness, cli: str, prompt: str = "hello") -> Callable[[], float]:
    return partial(measure.children_cpu, partial(_turn, harness, cli, prompt, harness.path(cli)))


def one_shot(real: bool = False) -> Figures:
    with harness_for(write_script("reply.json", REPLY), real) as harness:
        trials = {cli: _turn_cpu(harness, cli) for cli in (WITH_REAL if real else CLIS)}
        return measure.floors(trials, 5 if real else ROUNDS)


def memory(real: bool = False) -> Figures:
    with harness_for(write_script("reply.json", REPLY), real) as harness:
        return {
            cli: int(_turn(harness, cli, "hello", measure.with_peak_memory(harness.path(cli))).stderr.split()[-1]) / 1e6
            for cli in (WITH_REAL if real else CLIS)
        }


def _talk(harness: Harness, cli: str, turns: int) -> None:
    with Conversation(cli, harness.path(cli), env=harness.env) as talk:
        talk.open()
        for _ in range(turns):
            talk.turn("hello")
        talk.finish()


def turns_in_a_floor(turns: int = 1000) -> Figures:
    """The whole process is counted, its start too."""
    with harness_for(write_script("reply.json", REPLY)) as harness:
        trials = {cli: partial(measure.children_cpu, partial(_talk, harness, cli, turns)) for cli in LONG_LIVED}
        return {cli: turns / cost for cli, cost in measure.floors(trials, 7).items()}


def late_turns() -> Figures:
    """An old process and a young one take turns alternately; this is the ratio of the CPU that they use."""
    found = {}
    with harness_for(write_script("reply.json", REPLY)) as harness:
        for cli in LONG_LIVED:
            with ExitStack() as stack:
                talks = [
                    stack.enter_context(Conversation(cli, harness.path(cli), env=harness.env)).open() for _ in "ab"
                ]
                for talk, age in zip(talks, (10_000, 1000), strict=True):
                    for _ in range(age):
                        talk.turn("hello")
                before = [_used(talk) for talk in talks]
                for _ in range(2000):
                    for talk in talks:
                        talk.turn("hello")
                old, young = (_used(talk) - start for talk, start in zip(talks, before, strict=True))
                found[cli] = old / young
    return found


def _used(talk: Conversation) -> float:
    times = psutil.Process(talk.process.pid).cpu_times()
    return times.user + times.system


def _entries(count: int) -> dict[str, object]:
    """Every other entry is a regex, and only the last one fits."""
    whens = [{"regex": rf"ticket {n}: (\w+)"} if n % 2 else {"prompt": f"task {n}."} for n in range(count)]
    return {"turns": [{"when": when, "reply": "done", "times": "always"} for when in whens]}


def big_script() -> Figures:
    with (
        harness_for(write_script("small.json", _entries(10))) as small,
        harness_for(write_script("big.json", _entries(1000))) as big,
    ):
        assert big.plan is not None
        with closing(Journal(big.state, "pi")) as journal:
            for number in range(10_000):
                entry = big.plan.turns[number % 1000]
                journal.record(
                    {
                        "event": "prompt",
                        "session": "old",
                        "prompt": "hello",
                        "entry": entry["index"],
                        "use": entry["id"],
                    }
                )
                journal.record({"event": "say", "session": "old", "text": "done"})
                journal.record({"event": "end", "session": "old", "outcome": "completed"})
        trials = {
            (cli, harness): _turn_cpu(harness, cli, prompt)
            for cli in CLIS
            for harness, prompt in ((small, "ticket 9: fix"), (big, "ticket 999: fix"))
        }
        found = measure.medians(trials, ROUNDS)
        return {cli: found[cli, big] / found[cli, small] for cli in CLIS}


def run_overhead() -> Figures:
    script = write_script("reply.json", REPLY)
    with harness_for(script) as harness:
        trials = {cli: _turn_cpu(harness, cli) for cli in ONE_SHOT}
        for cli in ONE_SHOT:
            trials[f"run {cli}"] = measure.cpu([AGENTEMU, "run", "-s", script, "--", cli, *ONE_SHOT[cli]], os.environ)
        found = measure.floors(trials, ROUNDS // 3)
    return {cli: found[f"run {cli}"] - found[cli] for cli in ONE_SHOT}


def review_flow() -> dict[str, Figures]:
    """CPU of hmz and all that it starts, as a multiple of that of a flow with no turn."""
    budget = ["-p", "budget.duration=5m", "add from_roman to roman.py"]

    def idle() -> float:
        with Harness() as harness:
            return measure.cpu([HMZ, "exec", "-f", str(ROOT / "benchmarks/idle_flow.py"), *budget], harness.env)()

    def review(cli: str, real: bool) -> float:
        agent = f"{cli}/{spec(cli).model}:high"
        flow = ["-f", str(REVIEW / "flow.py"), "-a", f"builder={agent},reviewer={agent}"]
        project = shutil.copytree(REVIEW / "project", Path(tempfile.mkdtemp(dir=os.getcwd()), "project"))
        with chdir(project), harness_for(str(REVIEW / "script.yaml"), real) as harness:
            return measure.cpu([HMZ, "exec", *flow, *budget], harness.env | {"IS_SANDBOX": "1"})()

    trials = {(cli, real): partial(review, cli, real) for cli in UNDER_HMZ for real in (False, True)}
    found = measure.medians({("idle", False): idle, **trials}, 3)
    return {
        name: {cli: found[cli, real] / found["idle", False] for cli in UNDER_HMZ}
        for name, real in (("emulated", False), ("real", True))
    }
