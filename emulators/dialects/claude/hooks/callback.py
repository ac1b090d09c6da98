"""The hooks that the client has registered, and answers itself."""

from emulators.dialects.claude import settings
from emulators.dialects.claude.hooks import output
from emulators.dialects.claude.hooks.results import HookAnswer
from emulators.dialects.claude.hooks.running import RunningHook
from emulators.hints import Json

NOT_EXECUTED = "The tool call was not executed; other configured hooks may not have completed."


def run(running: RunningHook) -> HookAnswer:
    client, payload = running.app.client, running.payload
    subject = payload.get("tool_use_id") or client.ids.uuid4()
    request = {"subtype": "hook_callback", "callback_id": running.handler["id"], "input": payload}
    envelope = {"flush": True} if running.event == "PreToolUse" and running.only_callbacks else {}
    response = client.ask(request | {"tool_use_id": subject}, running.wait, running.seconds, **envelope)
    if response is None:
        return _unanswered(running) if client.input_open else HookAnswer()
    if response.get("subtype") == "error":
        return _failed(running, str(response.get("error")))
    try:
        return _answer(running, output.validated(settings.table(response, "response")))
    except output.InvalidHookOutput as invalid:
        return _failed(running, f"[{str(invalid).splitlines()[0]}]")


def _answer(running: RunningHook, given: Json) -> HookAnswer:
    answer = running.answer_from(given)
    if answer.error is None:
        return answer
    if running.handler.get("onFailure") == "block":
        return _failed(running, "The answer names another hook event")
    answer, why = HookAnswer(), output.other_event(given, running.event)
    answer.problem = "answered for another event"
    if running.event == "PreToolUse":
        answer.abort = f"PreToolUse hook failed with an unexpected error. {NOT_EXECUTED}"
    elif running.event == "Stop":
        running.app.client.notify("informational", content=f"Stop hook failed: {why}", level="warning")
    elif running.event != "PostToolUse":
        running.app.process.unemulated(
            f"handling of a {running.event} callback that answers for another event", "hook_callback"
        )
    return answer


def _unanswered(running: RunningHook) -> HookAnswer:
    """Unlike a command, a callback that is late keeps a call or a prompt from going on."""
    answer = HookAnswer()
    answer.timed_out = True
    if running.event == "PreToolUse":
        why = "PreToolUse hook did not respond before its timeout (host client may be unreachable)."
        answer.abort = f"{why} {NOT_EXECUTED}"
    elif running.event == "UserPromptSubmit":
        answer.abort = f"UserPromptSubmit hook callback timed out after {running.seconds * 1000:g}ms"
    elif running.event == "Stop":
        answer.output = {"systemMessage": "The app driving this session didn't respond, so this turn ended without it."}
    return answer


def _failed(running: RunningHook, error: str) -> HookAnswer:
    client, id, answer = running.app.client, running.handler["id"], HookAnswer()
    answer.problem = f"failed: {error}"
    client.wire.error(f"Error in hook callback {id}: {error}\n")
    why = f"Hook callback {id} failed: the SDK host replied with an error or an invalid answer."
    effect = "Its answer was treated as empty."
    if running.handler.get("onFailure") == "block" and running.event not in ("Stop", "SubagentStop"):
        answer.error, effect = why, 'onFailure is "block", so this failure counts as a block.'
    notice = f"{running.event}: {why} {effect}"
    client.notify("informational", content=notice, level="warning", tag="hook_callback_failed")
    return answer
