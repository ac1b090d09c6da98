"""The client's prompts: their UserPromptSubmit hooks, their rows and their replays."""

from __future__ import annotations

from emulators.dialects.claude import frames
from emulators.dialects.claude.base import ClaudeBaseSession
from emulators.engine.events import Prompt, StopTurn
from emulators.hints import TYPE_CHECKING, Json, PromptKind

if TYPE_CHECKING:
    from emulators.dialects.claude.hooks import HookResults

REPLAY = "--replay-user-messages"
ORIGIN = {"promptSource": "sdk", "rowSource": "local", "turnOrigin": "sdk"}


def from_frames(sent: list[Json], kind: PromptKind = "prompt") -> Prompt:
    """Merges the client's `user` frames into one prompt, which keeps them as `native`."""
    return Prompt("\n".join([frames.text_of(frame["message"]["content"]) for frame in sent]), kind, sent)


def acknowledge(session: ClaudeBaseSession, prompt: Prompt) -> None:
    """Reports that the turn for this prompt has started."""
    uuids = session.app.turn.opening_uuids = [one["uuid"] for one in prompt.native if isinstance(one.get("uuid"), str)]
    session.names_prompts = bool(uuids)
    for frame in prompt.native[:-1] if REPLAY in session.app.arguments else ():
        replay = _entry(session, frame) | {"isReplay": True}
        del replay["timestamp"]
        session.show(replay)
    for uuid in uuids:
        session.client.report_prompt(uuid, "started")


def open_turn(session: ClaudeBaseSession, prompt: Prompt) -> None:
    """Takes a turn's first prompt. Raises `StopTurn` if the model is not to see it."""
    record = session.app.turn
    if prompt.text.startswith("/"):
        from emulators.dialects.claude import slash

        slash.run(session, prompt)
    hooks = session.run_hooks("UserPromptSubmit", None, {"prompt": prompt.text})
    session.show_init()
    if hooks and hooks.blocked:
        kind, text = _report_blocked(session, prompt, hooks)
        record.num_turns, record.ending = 0, {"result": text, "prompt_ending": {"kind": kind}}
        raise StopTurn(kind)
    entry = _entry(session, prompt.native[-1])
    if prompt.kind == "goal":
        entry["message"]["content"] = slash.set_goal(session, prompt)
    elif len(prompt.native) > 1:
        entry["message"]["content"] = prompt.text
    session.replay = entry | {"isReplay": True} if REPLAY in session.app.arguments else None
    row = {"promptId": record.prompt_id, "turnPromptId": record.prompt_id, "sentAtMs": record.began}
    position = {"promptIndex": 0, "turnIndex": session.prompts + 1}
    session.store.add({**entry, **row, "permissionMode": session.app.mode, **ORIGIN, "turnPosition": position})


def join_turn(session: ClaudeBaseSession, prompt: Prompt) -> None:
    """Adds a steering message to the running turn, unless a hook blocks it."""
    hooks, record = session.run_hooks("UserPromptSubmit", None, {"prompt": prompt.text}), session.app.turn
    if hooks and hooks.blocked:
        prompt.kind = "nudge"  # so it takes no entry of the script
        for frame in prompt.native:
            session.client.report_prompt(frame.get("uuid"), "started")
            session.client.report_prompt(frame.get("uuid"), "completed")
        _report_blocked(session, prompt, hooks)
        return
    for frame in prompt.native:
        attachment = {"type": "queued_command", "prompt": frame["message"]["content"], "commandMode": "prompt"}
        stamp = {"uuid": session.ids.uuid4(), "timestamp": session.ids.iso()}
        session.store.add({"type": "attachment", "attachment": attachment, **stamp})
        if REPLAY in session.app.arguments:
            session.show(_entry(session, frame) | {"isReplay": True})
        if isinstance(uuid := frame.get("uuid"), str):
            session.client.report_prompt(uuid, "started")
            session.names_prompts |= not record.prompt_ids()
            record.joined_uuids.append(uuid)


def _entry(session: ClaudeBaseSession, frame: Json) -> Json:
    entry = session.entry("user", {"role": "user", "content": frame["message"]["content"]})
    return entry | {"uuid": frame["uuid"]} if isinstance(frame.get("uuid"), str) else entry


def _report_blocked(session: ClaudeBaseSession, prompt: Prompt, hooks: HookResults) -> tuple[str, str]:
    """Reports that a hook has blocked a prompt. Returns the kind of ending, and its text."""
    if hooks.blocks:
        opening, reason = "UserPromptSubmit operation blocked by hook:\n", "\n".join(hooks.blocks)
        kind, text = "blocked", f"{opening}{reason}\n\nOriginal prompt: {prompt.text}"
        places = {"reason_end": len(opening + reason), "prompt_at": len(text) - len(prompt.text)}
        notice: Json = {"event": "UserPromptSubmit", **places}
    else:
        opening = "Operation stopped by hook: "
        kind, text, notice = "stopped", f"{opening}{hooks.stop_reason}".removesuffix(": "), {}
    session.client.notify(
        "informational",
        content=text,
        level="warning",
        prevent_continuation=True,
        prompt_submit_outcome={"kind": f"{kind}_by_hook", "prompt_kept": not hooks.blocks, "reason": hooks.reason},
        prompt_hook_notice={"kind": kind, "reason_at": len(opening), "content_length": len(text), **notice},
    )
    return f"{kind}_by_hook", text
