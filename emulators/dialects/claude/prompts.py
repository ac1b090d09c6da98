"""The client's prompts: their UserPromptSubmit hooks, their rows and their replays."""

from __future__ import annotations

from emulators.dialects.claude import frames
from emulators.dialects.claude.writer import MessageWriter
from emulators.engine.events import Prompt, StopTurn
from emulators.hints import TYPE_CHECKING, Json, PromptKind

if TYPE_CHECKING:
    from emulators.dialects.claude.hooks import HookResults


REPLAY = "--replay-user-messages"
ORIGIN = {"promptSource": "sdk", "rowSource": "local", "turnOrigin": "sdk"}


def from_frames(sent: list[Json], kind: PromptKind = "prompt") -> Prompt:
    """Merges the client's `user` frames into one prompt, which keeps them as `native`."""
    return Prompt("\n".join([frames.text_of(frame["message"]["content"]) for frame in sent]), kind, sent)


def acknowledge(writer: MessageWriter, prompt: Prompt) -> None:
    """Reports that the turn for this prompt has started."""
    uuids = writer.app.turn.opening_uuids = [one["uuid"] for one in prompt.native if isinstance(one.get("uuid"), str)]
    writer.names_prompts = bool(uuids)
    for frame in prompt.native[:-1] if REPLAY in writer.app.arguments else ():
        replay = _entry(writer, frame) | {"isReplay": True}
        del replay["timestamp"]
        writer.show(replay)
    for uuid in uuids:
        writer.client.report_prompt(uuid, "started")


def open_turn(writer: MessageWriter, prompt: Prompt) -> None:
    """Takes a turn's first prompt. Raises `StopTurn` if the model is not to see it."""
    agent, record = writer.agent, writer.app.turn
    if prompt.text.startswith("/"):
        from emulators.dialects.claude import slash

        slash.run(writer, prompt)
    hooks = agent.run_hooks("UserPromptSubmit", None, {"prompt": prompt.text})
    writer.show_init()
    if hooks and hooks.blocked:
        kind, text = _report_blocked(writer, prompt, hooks)
        record.num_turns, record.ending = 0, {"result": text, "prompt_ending": {"kind": kind}}
        raise StopTurn(kind)
    entry = _entry(writer, prompt.native[-1])
    if prompt.kind == "goal":
        entry["message"]["content"] = slash.set_goal(writer, prompt)
    elif len(prompt.native) > 1:
        entry["message"]["content"] = prompt.text
    writer.replay = entry | {"isReplay": True} if REPLAY in writer.app.arguments else None
    row = {"promptId": record.prompt_id, "turnPromptId": record.prompt_id, "sentAtMs": record.began}
    position = {"promptIndex": 0, "turnIndex": agent.session.prompts + 1}
    agent.store.add({**entry, **row, "permissionMode": writer.app.mode, **ORIGIN, "turnPosition": position})


def join_turn(writer: MessageWriter, prompt: Prompt) -> None:
    """Adds a steering message to the running turn, unless a hook blocks it."""
    hooks, record = writer.agent.run_hooks("UserPromptSubmit", None, {"prompt": prompt.text}), writer.app.turn
    if hooks and hooks.blocked:
        prompt.kind = "nudge"  # so it takes no entry of the script
        for frame in prompt.native:
            writer.client.report_prompt(frame.get("uuid"), "started")
            writer.client.report_prompt(frame.get("uuid"), "completed")
        _report_blocked(writer, prompt, hooks)
        return
    for frame in prompt.native:
        attachment = {"type": "queued_command", "prompt": frame["message"]["content"], "commandMode": "prompt"}
        stamp = {"uuid": writer.ids.uuid4(), "timestamp": writer.ids.iso()}
        writer.agent.store.add({"type": "attachment", "attachment": attachment, **stamp})
        if REPLAY in writer.app.arguments:
            writer.show(_entry(writer, frame) | {"isReplay": True})
        if isinstance(uuid := frame.get("uuid"), str):
            writer.client.report_prompt(uuid, "started")
            writer.names_prompts |= not record.prompt_ids()
            record.joined_uuids.append(uuid)


def _entry(writer: MessageWriter, frame: Json) -> Json:
    entry = writer.entry("user", {"role": "user", "content": frame["message"]["content"]})
    return entry | {"uuid": frame["uuid"]} if isinstance(frame.get("uuid"), str) else entry


def _report_blocked(writer: MessageWriter, prompt: Prompt, hooks: HookResults) -> tuple[str, str]:
    """Reports that a hook has blocked a prompt. Returns the kind of ending, and its text."""
    if hooks.blocks:
        opening, reason = "UserPromptSubmit operation blocked by hook:\n", "\n".join(hooks.blocks)
        kind, text = "blocked", f"{opening}{reason}\n\nOriginal prompt: {prompt.text}"
        places = {"reason_end": len(opening + reason), "prompt_at": len(text) - len(prompt.text)}
        notice: Json = {"event": "UserPromptSubmit", **places}
    else:
        opening = "Operation stopped by hook: "
        kind, text, notice = "stopped", f"{opening}{hooks.stop_reason}".removesuffix(": "), {}
    writer.client.notify(
        "informational",
        content=text,
        level="warning",
        prevent_continuation=True,
        prompt_submit_outcome={"kind": f"{kind}_by_hook", "prompt_kept": not hooks.blocks, "reason": hooks.reason},
        prompt_hook_notice={"kind": kind, "reason_at": len(opening), "content_length": len(text), **notice},
    )
    return f"{kind}_by_hook", text
