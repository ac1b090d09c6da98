"""What an emulation's set-up and verified close cost, from Python and from Node, with a new script each time."""

import itertools
import subprocess
import time
from collections.abc import Callable

import psutil

from benchmarks import measure
from benchmarks.cases import AGENTEMU, ROOT, Figures
from emulators import emulate

ROUNDS, BATCH = 10, 20


def set_up_and_close() -> Figures:
    replies = (f"reply {number}" for number in itertools.count())

    def in_python() -> None:
        with emulate({"turns": [{"reply": next(replies), "optional": True}]}):
            pass

    subprocess.run([ROOT / "node/node_modules/.bin/tsc"], cwd=ROOT / "node", check=True)
    command = ["env", f"AGENTEMU={AGENTEMU}", "node", str(ROOT / "benchmarks/kit.mjs")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as node:

        def in_node() -> None:
            assert node.stdin and node.stdout
            node.stdin.write(f"{next(replies)}\n")
            assert node.stdout.readline()

        def node_and_control() -> float:
            process = psutil.Process(node.pid)
            return sum(sum(one.cpu_times()[:4]) for one in (process, *process.children(recursive=True)))

        trials = {"python": _each(in_python, time.process_time), "node": _each(in_node, node_and_control)}
        return measure.floors(trials, ROUNDS)


def _each(action: Callable[[], None], cpu: Callable[[], float]) -> Callable[[], float]:
    """A batch is measured, since another process's CPU time is known only to a hundredth of a second."""

    def trial() -> float:
        before = cpu()
        for _ in range(BATCH):
            action()
        return (cpu() - before) / BATCH

    return trial
