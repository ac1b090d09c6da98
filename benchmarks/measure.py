"""Measures the CPU time and peak memory of whole processes. Trials alternate, so that noise affects all alike."""

from __future__ import annotations

import os
import resource
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from emulators import files

Key = TypeVar("Key")

PYTHON = os.path.realpath(sys.executable)
FLOOR = [PYTHON, "-I", "-S", "-c", "import json"]
#: A child's peak memory starts at its parent's, so it is started from a parent that is smaller than it.
PEAK = """#!{python} -IS
import os, sys
pid = os.posix_spawn({program!r}, [{program!r}, *sys.argv[1:]], os.environ)
print("\\n", os.wait4(pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024), file=sys.stderr)
"""


def children_cpu(action: Callable[[], object]) -> float:
    """User and system seconds of the processes that the action starts and waits for, and of their children."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    action()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(argv: Sequence[str], env: Mapping[str, str], status: int = 0) -> bytes:
    done = subprocess.run(argv, input=b"hello", env=env, capture_output=True, timeout=600, check=False)
    if done.returncode != status:
        sys.exit(f"{' '.join(argv)} failed with status {done.returncode}:\n{(done.stdout + done.stderr).decode()}")
    return done.stdout


def cpu(argv: Sequence[str], env: Mapping[str, str], status: int = 0) -> Callable[[], float]:
    return lambda: children_cpu(lambda: run(argv, env, status))


def with_peak_memory(program: str) -> str:
    """Returns an executable that runs the program, and then prints its peak memory in bytes on stderr."""
    path = os.path.abspath("peak")
    files.replace(path, PEAK.format(python=PYTHON, program=program).encode(), 0o755)
    return path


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
