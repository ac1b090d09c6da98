"""What of a script the real CLIs cannot play. A model decides what is said and called, and nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from emulators.errors import ScriptError
from emulators.script.plan import FAULT_STEPS, Plan, label
from emulators.types import Entry, Step


def obstacle(step: Step) -> str | None:
    """Why this step cannot be played, if it cannot."""
    if step["do"] in FAULT_STEPS:
        return f"`{step['do']}` is a fault of the CLI's own process"
    if "output" in step or step.get("failed"):
        return f"`{'output' if 'output' in step else 'failed'}` beside `{step['do']}`: the real CLI would run the call"
    return None


def check(plan: Plan) -> None:
    """Raises ScriptError, naming all that cannot be played."""
    found = [f"{plan.path}: `{key}` {why}" for key, why in _top_level(plan)]
    for entry in _entries(plan):
        reasons = [reason for step in _walk(entry.get("steps", [])) if (reason := obstacle(step))]
        if entry.get("after"):
            reasons.append("`after` comes when the CLI no longer listens to its model")
        if entry.get("usage", {}).get("cost") is not None:
            reasons.append("`usage.cost` is for the CLI to work out")
        place = f"{plan.path}:{entry['line']}" if entry["line"] else plan.path
        found += [f"{place}: {label(entry)}: {reason}" for reason in dict.fromkeys(reasons)]
    if found:
        raise ScriptError("the real CLIs cannot play this script:\n  " + "\n  ".join(found))


def kinds(plan: Plan | None) -> Counter[str]:
    """The most steps of each kind that any one entry has."""
    most: Counter[str] = Counter()
    for entry in _entries(plan) if plan else ():
        most |= Counter(step["do"] for step in _walk(entry.get("steps", [])))
        most |= Counter(["wait_steer"] if "call" in entry else [])  # a function may yield it
    return most


def _top_level(plan: Plan) -> Iterator[tuple[str, str]]:
    if plan.start:
        yield "start", "is played before the CLI calls its model"
    if plan.clis:
        yield "clis", "describes the emulators"
    if plan.seed is not None:
        yield "seed", "cannot make the real CLIs' ids and times repeat"


def _entries(plan: Plan) -> list[Entry]:
    return [*plan.turns, *([plan.default] if plan.default else [])]


def _walk(steps: list[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        for inner in (step.get("steps", []), step.get("if_refused", []), step.get("if_failed", [])):
            yield from _walk(inner)
        for inner in step.get("if_answer", {}).values():
            yield from _walk(inner)
