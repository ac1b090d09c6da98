"""The client's request to change the model."""

from emulators.dialects.claude.hooks import model_switch
from emulators.dialects.claude.rpc.request import ControlRequest


def set_model(control: ControlRequest) -> None:
    session, given = control.session, control.fields.get("model")
    if not isinstance(given, str | None):
        control.reject("set_model: model must be a string", "invalid_request", model=session.model)
        return
    former = session.model

    def answer() -> None:
        if session.prompts and session.model != former:
            name = given if given == session.model else f"{given or 'default'} ({session.model})"
            shown = {"role": "user", "content": f"<local-command-stdout>Set model to `{name}`</local-command-stdout>"}
            run = {"isReplay": True, "local_command_run": {"command": "model", "args": given or "default"}}
            session.writer.show(session.writer.entry("user", shown) | run)
        control.succeed({"model": session.model})

    def switch() -> None:
        why = model_switch.switch(session.agent, given, "sdk", answer)
        if why is not None:
            blocked = f"Model switch blocked by a PreModelSwitch hook: {why}"
            control.fail(blocked, error_code="blocked_by_hook", model=session.model)

    if session.agent.has_hooks("PreModelSwitch") or session.agent.has_hooks("PostModelSwitch"):
        control.when_connected(switch)
    else:
        switch()
