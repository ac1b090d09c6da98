"""Prints the table of docs/performance.md, and exits 1 if a target is missed."""

from __future__ import annotations

import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir

import click

from benchmarks import cases, growth, kits, measure, terminal
from benchmarks.cases import Figures
from emulators.registry import CLIS

#: What is measured, its figures, and the target as "at most" or "at least" a number.
Row = tuple[str, Figures, tuple[str, float] | None]


def _turn() -> Iterator[Row]:
    ours, real = cases.one_shot(), cases.one_shot(real=True)
    yield "a one-shot text turn, in floors", ours, ("at most", 1.5)
    yield "the same on the real CLI", real, None
    yield "real / emulated", {cli: real[cli] / ours[cli] for cli in real}, ("at least", 4)


def _memory() -> Iterator[Row]:
    yield "peak memory of that turn, in MB", cases.memory(), ("at most", 13)
    yield "the same on the real CLI", cases.memory(real=True), None


def _long_lived() -> Iterator[Row]:
    yield "turns in one floor, in one process", cases.turns_in_a_floor(), ("at least", 30)
    yield "turn 10,000 / turn 1,000", cases.late_turns(), ("at most", 1.1)


def _scale() -> Iterator[Row]:
    yield "1,000 entries and 10,000 earlier turns / 10 and none", cases.big_script(), ("at most", 1.3)


def _snapshot() -> Iterator[Row]:
    for name, differing in (
        ("`verify --snapshot`, 10,000 sessions / 1,000", False),
        ("the same when it differs", True),
    ):
        yield name, {CLIS[0]: growth.snapshot(CLIS[0], differing)}, ("at most", 10)


def _wait() -> Iterator[Row]:
    ratios = {cli: growth.waits(cli) for cli in cases.LONG_LIVED}
    yield "`wait_for` after each turn, 3,000 turns / 300", ratios, ("at most", 10)


def _import() -> Iterator[Row]:
    floors, ratios = growth.imports()
    yield "`import` of 3,000 turns of 5 KB, in floors", floors, ("at most", 200)
    yield "the same / 300 turns", ratios, ("at most", 10)


def _run() -> Iterator[Row]:
    yield "what `agentemu run` adds, in floors", cases.run_overhead(), ("at most", 6)


def _kit() -> Iterator[Row]:
    found = kits.set_up_and_close()
    yield "set-up and verified close of Python's `emulate`, in floors", {CLIS[0]: found["python"]}, ("at most", 1)
    yield "the same from Node, with its control process", {CLIS[0]: found["node"]}, ("at most", 1.5)


def _flow() -> Iterator[Row]:
    found = cases.review_flow()
    yield "the review flow under hmz / a flow with no turn", found["emulated"], None
    yield "the same on the real CLI", found["real"], None


def _terminal() -> Iterator[Row]:
    ours, real = terminal.start_and_idle(), terminal.start_and_idle(real=True)
    yield "from start to the idle prompt on a terminal, in floors", ours[0], ("at most", 3)
    yield "the same on the real CLI", real[0], None
    yield "CPU at the idle prompt, in ms a second", ours[1], ("at most", 0)
    yield "the same on the real CLI", real[1], None


GROUPS: dict[str, Callable[[], Iterator[Row]]] = {
    "turn": _turn,
    "memory": _memory,
    "long-lived": _long_lived,
    "scale": _scale,
    "snapshot": _snapshot,
    "wait": _wait,
    "import": _import,
    "run": _run,
    "kit": _kit,
    "flow": _flow,
    "terminal": _terminal,
}


def _met(figures: Figures, way: str, bound: float) -> bool:
    return max(figures.values()) <= bound if way == "at most" else min(figures.values()) >= bound


def _shown(figure: float | None) -> str:
    return "" if figure is None else f"{figure:.{2 if figure < 10 else 0}f}"


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
def main(groups: tuple[str, ...]) -> None:
    floor = measure.medians({"": measure.cpu(measure.FLOOR, os.environ)}, 30)[""]
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    print(f"{machine}; a floor is {floor * 1000:.1f} ms\n")
    print(f"| measure | {' | '.join(CLIS)} | target |\n|---|{'--:|' * len(CLIS)}---|")
    missed = False
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for group in groups or GROUPS:
            for name, figures, target in GROUPS[group]():
                bad = target is not None and not _met(figures, *target)
                goal = f"{target[0]} {target[1]:g}{' (MISSED)' if bad else ''}" if target else ""
                print(f"| {name} | {' | '.join(_shown(figures.get(cli)) for cli in CLIS)} | {goal} |", flush=True)
                missed |= bad
    sys.exit(missed)


main()
