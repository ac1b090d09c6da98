"""Finds the parts of a script that the real CLIs cannot play. A model only writes text and calls tools."""

from collections import Counter
from collections.abc import Iterator

from emulators.engine.events import is_pretended
from emulators.errors import ScriptError
from emulators.real import clis
from emulators.registry import CLIS, NEUTRAL_CLIS
from emulators.script.plan import FAULT_STEPS, Plan, label
from emulators.types import Entry, Step


def why_unplayable(step: Step, pretends_shell: bool) -> str | None:
    """Why this step cannot be played, if it cannot."""
    if step["do"] in FAULT_STEPS:
        return f"`{step['do']}` is a fault of the CLI's own process"
    if is_pretended(step) and not (pretends_shell and step["do"] == "shell"):
        key = "failed" if step.get("failed") and not step.get("output") else "output"
        return f"`{key}` beside `{step['do']}`: the real CLI would run the call"
    return None


def check(plan: Plan) -> None:
    """Raises ScriptError, naming all that cannot be played by any of the CLIs that it is for."""
    pretending = {cli for cli, driver in clis.drivers().items() if driver.pretends_shell}
    found = []
    if any(map(_for_real_cli, plan.start)):
        found.append(f"{plan.path}: `start` is played before the CLI calls its model")
    if plan.clis.keys() - NEUTRAL_CLIS:
        found.append(f"{plan.path}: `clis` describes the emulators")
    if plan.seed is not None:
        found.append(f"{plan.path}: `seed` cannot make the real CLIs' ids and times repeat")
    for entry in _entries(plan):
        some = not pretending.isdisjoint(entry.get("when", {}).get("cli", CLIS))
        reasons = [reason for step in _walk(entry.get("steps", [])) if (reason := why_unplayable(step, some))]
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


def may_pretend(plan: Plan) -> bool:
    """Whether the script, or one of its functions, may have a step that gives its own result."""
    steps = (step for entry in _entries(plan) for step in _walk(entry.get("steps", [])))
    return any("call" in entry for entry in _entries(plan)) or any(map(is_pretended, steps))


def _entries(plan: Plan) -> list[Entry]:
    return [entry for entry in (*plan.turns, plan.default) if entry and _for_real_cli(entry)]


def _for_real_cli(entry: Entry) -> bool:
    """A CLI with no real counterpart stays an emulator, which can play anything."""
    return any(cli not in NEUTRAL_CLIS for cli in entry.get("when", {}).get("cli", CLIS))


def _walk(steps: list[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        branches = step.get("if_refused", []), step.get("if_failed", []), *step.get("if_answer", {}).values()
        for inner in (step.get("steps", []), *branches):
            yield from _walk(inner)
