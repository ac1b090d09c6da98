"""Journals each hook that has run."""

from emulators import jsontext
from emulators.dialects.claude.hooks.results import HookAnswer, HookResults
from emulators.dialects.claude.hooks.running import RunningHook
from emulators.engine.events import HookDetails


def record(running: RunningHook, answer: HookAnswer, results: HookResults | None) -> None:
    """The hook that decided gets the event's verdict, and any other its own. `results` is None in the background."""
    own = HookResults(running.event)
    if results:
        own.add(answer)
    decides = results is not None and results.decider is answer
    decision, reason = (results if results and decides else own).verdict
    shown, is_command = answer.response, running.hook.type == "command"
    status = shown.get("exit_code") if is_command and not answer.timed_out else None
    stdout = shown.get("stdout", jsontext.dumps(answer.output) if answer.output else "")
    command = running.handler["id"] if running.hook.type == "callback" else running.hook.label
    ran = HookDetails(command, running.payload, status, stdout, shown.get("stderr", ""), _problem(answer))
    running.session.record_hook(running.event, decision, reason, ran, outranked=results is not None and not decides)


def _problem(answer: HookAnswer) -> str:
    if answer.timed_out:
        return "timed out"
    if answer.problem or answer.error is None:
        return answer.problem
    return "failed: " + answer.error.partition("\n")[0]
