"""The instruments: CPU time and peak memory of whole processes, measured in turns so that noise hits all alike."""

from __future__ import annotations

import os
import resource
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

Key = TypeVar("Key")

PYTHON = os.path.realpath(sys.executable)
FLOOR = [PYTHON, "-I", "-S", "-c", "import json"]
#: A child's peak memory starts at its parent's, so it is started from a parent that is smaller than it.
PEAK = """
import os, sys
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, 1, 0)])
print(os.wait4(pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def children_cpu(action: Callable[[], object]) -> float:
    """User and system seconds of the processes that the action starts and waits for, and of their children."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    action()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(argv: Sequence[str], env: Mapping[str, str], prompt: str = "hello") -> bytes:
    done = subprocess.run(argv, input=prompt.encode(), env=env, capture_output=True, timeout=600, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(argv)} failed with status {done.returncode}:\n{(done.stdout + done.stderr).decode()}")
    return done.stdout


def cpu(argv: Sequence[str], env: Mapping[str, str], prompt: str = "hello") -> Callable[[], float]:
    return lambda: children_cpu(lambda: run(argv, env, prompt))


def peak_megabytes(argv: Sequence[str], env: Mapping[str, str]) -> float:
    return int(run([PYTHON, "-I", "-S", "-c", PEAK, *argv], env)) / 1e6


def medians(trials: Mapping[Key, Callable[[], float]], rounds: int) -> dict[Key, float]:
    """Each trial's median over the rounds, after one round to warm the caches."""
    samples: dict[Key, list[float]] = {key: [] for key in trials}
    for _ in range(rounds + 1):
        for key, trial in trials.items():
            samples[key].append(trial())
    return {key: statistics.median(taken[1:]) for key, taken in samples.items()}


def floors(trials: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Each trial's CPU as a multiple of the floor's in the same rounds."""
    found = medians({"floor": cpu(FLOOR, os.environ), **trials}, rounds)
    return {key: found[key] / found["floor"] for key in trials}
