"""Grades a run under a fault by comparing it with a plain one. Without evidence, the grade is `coped`."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from emulators.drill.catalogue import Fault
from emulators.drill.trial import Trial
from emulators.real.values import texts_in
from emulators.state import secrets
from emulators.state.events import PromptEvent

COPED = "coped"
NEEDLESS = "failed needlessly"
HID = "hid a failure"
HUNG = "hung"
LEFT = "left processes"
LONGEST_QUOTE = 40


def grade(fault: Fault, trial: Trial, plain: Sequence[Trial], suffix: str = "") -> tuple[str, str]:
    """The grade and its reason. `suffix` was added to the answers. Only what all `plain` runs show is expected."""
    if trial.status is None:
        return HUNG, f"still running after {trial.seconds:.0f} s"
    if not fault.fatal and trial.status:
        return NEEDLESS, f"exited {trial.status}"
    if fault.fatal and not trial.status and not any(_recovered(trial, run) for run in plain):
        return HID, "exited 0 without the lost turn"
    if not trial.status and (lost := _lost(trial, plain, suffix, fault.delays)):
        lost = secrets.hidden(lost)
        quote = lost if len(lost) <= LONGEST_QUOTE else f"{lost[:LONGEST_QUOTE]}..."
        return HID, f"exited 0, but lost or garbled the answer {quote!r}"
    if trial.emulators_left:
        return LEFT, f"{', '.join(sorted(set(trial.emulators_left)))} was still running"
    if len(trial.others_left) > max(len(run.others_left) for run in plain):
        return LEFT, f"still running: {', '.join(trial.others_left)}"
    if not fault.fatal:
        return COPED, ""
    return COPED, f"exited {trial.status}" if trial.status else "retried"


def _recovered(trial: Trial, plain: Trial) -> bool:
    """Whether the lost prompt, or else the run as a whole, got as many answers as without the fault.

    The second is for a driver that retries in other words, or on another CLI.
    """
    got, wanted = _answered(trial), _answered(plain)
    lost = _replaced_prompt(trial)
    if lost and got[lost["prompt"]] >= wanted[lost["prompt"]] > 0:
        return True
    return got.total() >= max(1, wanted.total())


def _replaced_prompt(trial: Trial) -> PromptEvent | None:
    """The prompt that the fault took the place of."""
    injected = None
    for event in trial.events:
        if event["event"] == "drill" and "session" in event:
            injected = event
        elif injected and event["event"] == "prompt" and event["session"] == injected["session"]:
            return event
    return None


def _answered(trial: Trial) -> Counter[str]:
    """How often each prompt was answered."""
    replaced = _replaced_prompt(trial)
    good: list[PromptEvent] = []
    asked: dict[tuple[int, str | None], PromptEvent] = {}
    for event in trial.events:
        key = event["pid"], event.get("session", "")
        if event["event"] == "prompt" and event["kind"] in ("prompt", "goal") and event is not replaced:
            asked[key] = event
            good.append(event)
        # A turn may have no `end`: a driver can kill a CLI between its last frame and its note in the journal.
        elif event["event"] == "end" and (prompt := asked.pop(key, None)) and event["outcome"] == "failed":
            good.remove(prompt)
    return Counter(event["prompt"] for event in good)


def _lost(trial: Trial, plain: Sequence[Trial], suffix: str, delayed: bool) -> str | None:
    """An answer that this run was given or did not wait for, and passed on less often than every plain run did."""
    given = Counter(_answers(plain[0] if delayed else trial))
    for answer, times in Counter(_answers(plain[0])).items():
        sent = answer + suffix if answer + suffix in given else answer
        expected = min(times, given[sent], *(_passed_on(answer, run, _count_words) for run in plain))
        if expected and _passed_on(sent, trial, str.count) < expected:
            return sent
    return None


def _answers(trial: Trial) -> Iterator[str]:
    """The agents' texts, and the strings in their structured answers."""
    for event in trial.events:
        said = event["text"] if event["event"] == "say" else event["value"] if event["event"] == "answer" else None
        yield from filter(str.strip, texts_in(said))


def _passed_on(answer: str, trial: Trial, count: Callable[[str, str], int]) -> int:
    """How often the command printed the answer, as it is or as a string literal, or put it into a prompt."""
    answer = answer.strip()
    literals = (json.dumps(answer), json.dumps(answer, ensure_ascii=False), repr(answer), ascii(answer))
    forms = {answer, *(literal[1:-1] for literal in literals)}
    return sum(count(trial.passed_on, form) for form in forms)


def _count_words(text: str, part: str) -> int:
    """Not as a piece of a longer word, as `ok` is of `token`."""
    if part.isalnum() and len(part) <= LONGEST_QUOTE and part in text:
        return len(re.findall(rf"(?<![^\W_]){part}(?![^\W_])", text))
    return text.count(part)
