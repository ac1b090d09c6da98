"""How costs grow: the CPU for an input, and for one ten times as large."""

from __future__ import annotations

import os
import random
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks import measure
from benchmarks.cases import AGENTEMU, LONG_LIVED, ROOT, Figures, write_script
from emulators.harness.harness import Harness
from emulators.state.journal import Journal
from tests.wire import Conversation

ROUNDS = 3
WORDS = ("the", "parser", "reads", "each", "line", "of", "src/main.py", "and", "returns", "42", "tokens.\n")


def _ratio(trial: Callable[[int], Callable[[], float]], size: int) -> float:
    found = measure.medians({count: trial(count) for count in (size // 10, size)}, ROUNDS)
    return found[size] / found[size // 10]


def snapshot(cli: str, differing: bool) -> float:
    """Each session has a folder of its own, and the second half are a chain of forks."""

    def trial(count: int) -> Callable[[], float]:
        state = os.path.abspath(f"sessions-{cli}-{differing}-{count}")
        with closing(Journal(state, cli)) as journal:
            for number in range(count):
                id, cwd = f"session-{number:08}", f"/work/{number}"
                journal.record({"event": "session", "session": id, "cwd": cwd, "parent": None})
                if number > count // 2:
                    journal.record({"event": "fork", "session": id, "forked_from": f"session-{number - 1:08}"})
                journal.record({"event": "prompt", "session": id, "prompt": f"task {number}: {cwd}/a.py for {id}"})
                journal.record({"event": "say", "session": id, "text": "done"})
        file = Path(f"{state}.txt")
        argv = [AGENTEMU, "verify", "--state", state, "--snapshot", str(file)]
        measure.run([*argv, "--update"], os.environ)
        if differing:
            file.write_text(file.read_text().replace("done", "other"))
        return measure.cpu(argv, os.environ, status=int(differing))

    return _ratio(trial, 10_000)


def waits(cli: str) -> float:
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    return _ratio(lambda turns: measure.cpu([sys.executable, "-m", "benchmarks.waits", cli, str(turns)], env), 3000)


def imports() -> tuple[Figures, Figures]:
    """The floors that 3,000 turns of 5 KB take, and their ratio to those of 300."""
    chance = random.Random(0)
    script = write_script("long.json", {"default": {"reply": " ".join(chance.choices(WORDS, k=420))}})
    trials = {}
    for cli in LONG_LIVED:
        for turns in (300, 3000):
            state = Path(f"import-{cli}-{turns}")
            with Harness(script, state) as harness, Conversation(cli, harness.path(cli), env=harness.env) as talk:
                talk.open()
                for number in range(turns):
                    talk.turn(f"task {number}: " + " ".join(chance.choices(WORDS, k=420)))
                talk.finish()
            file = max((state / "homes").rglob("*.jsonl"), key=os.path.getsize)
            argv = [AGENTEMU, "import", str(file), "-o", "draft.yaml", "--force"]
            trials[f"{cli} {turns}"] = measure.cpu(argv, os.environ)
    found = measure.floors(trials, ROUNDS)
    large = {cli: found[f"{cli} 3000"] for cli in LONG_LIVED}
    return large, {cli: large[cli] / found[f"{cli} 300"] for cli in LONG_LIVED}
