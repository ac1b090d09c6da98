"""Hooks of the types `prompt` and `agent`, which ask a model. Here the script answers."""

from emulators import jsontext
from emulators.dialects.claude.hooks import verdict
from emulators.dialects.claude.hooks.results import HookAnswer
from emulators.dialects.claude.hooks.running import RunningHook, not_run
from emulators.script.match import PromptRequest

#: The events that come while there is a conversation for a model to judge.
EVENTS = (
    *("PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "PostToolBatch"),
    *("UserPromptSubmit", "UserPromptExpansion", "Stop", "SubagentStop"),
)


def run(running: RunningHook) -> HookAnswer:
    hook, session, event = running.hook, running.session, running.event
    if event not in EVENTS or (hook.type, event) == ("agent", "PermissionRequest"):
        return not_run(f"Failed to run: {hook.type}-type hooks are not supported for {event} events")
    template, payload = running.handler["prompt"], jsontext.dumps(running.payload)
    text = (
        template.replace("$ARGUMENTS", payload) if "$ARGUMENTS" in template else f"{template}\n\nARGUMENTS: {payload}"
    )
    model = running.handler.get("model") or session.model
    request = PromptRequest(text, session.process.cli, session=session.id, cwd=session.cwd, model=model, turn=0)
    given = verdict.scripted(session.process.matcher, request, running.wait)
    if given is None:
        session.process.unemulated(f"model verdict for a {event} {hook.type} hook (taken as ok)", hook.origin.where)
        return HookAnswer()
    if not given:
        return HookAnswer().fail("no verdict")
    stops = event in ("Stop", "SubagentStop")
    if given["ok"] or (stops and given.get("impossible") is True and hook.type == "prompt"):
        return HookAnswer()
    reason, answer = str(given.get("reason", "undefined")), HookAnswer()
    if hook.type == "agent":
        answer.block = reason, f"Agent hook condition was not met: {reason}"
        return answer
    if not (stops or running.handler.get("continueOnBlock")):
        answer.output = {"continue": False, "stopReason": reason}
    answer.block = reason, f"[{template}]: {reason}"
    return answer
