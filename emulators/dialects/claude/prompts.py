"""The client's prompts: their UserPromptSubmit hooks, their rows and their replays."""

from __future__ import annotations

from emulators.dialects.claude import frames
from emulators.dialects.claude.writer import MessageWriter
from emulators.engine.events import Prompt, StopTurn
from emulators.hints import TYPE_CHECKING, Json, NoReturn, PromptKind, Wait

if TYPE_CHECKING:
    from emulators.dialects.claude.hooks.results import HookResults
    from emulators.dialects.claude.skills import Skill


REPLAY = "--replay-user-messages"
ORIGIN = {"promptSource": "sdk", "rowSource": "local", "turnOrigin": "sdk"}
PRIORITIES = ("now", "next", "later")
HUMAN_ORIGIN = {"promptSource": "sdk", "turnOrigin": "human"}


def from_frames(sent: list[Json], kind: PromptKind = "prompt") -> Prompt:
    """Merges the client's `user` frames into one prompt, which keeps them as `native`."""
    return Prompt("\n".join([frames.text_of(frame["message"]["content"]) for frame in sent]), kind, sent)


def from_text(text: str) -> Prompt:
    return from_frames([{"message": {"content": text}}])


def take_queued(queue: list[Prompt], priority: str | None = None) -> list[Json]:
    """Takes the frames of the prompts of one priority, by default the highest. A slash command needs its own turn."""
    queue.sort(key=lambda prompt: PRIORITIES.index(_priority(prompt)))
    sent, priority = [], priority or _priority(queue[0])
    while queue and _priority(queue[0]) == priority and not queue[0].text.startswith("/"):
        sent += queue.pop(0).native
    return sent


def _priority(prompt: Prompt) -> str:
    given = prompt.native[0].get("priority") if prompt.native else None
    return str(given) if given in PRIORITIES else "next"


def acknowledge(writer: MessageWriter, prompt: Prompt) -> None:
    """Reports that the turn for this prompt has started."""
    uuids = writer.app.turn.opening_uuids = [one["uuid"] for one in prompt.native if isinstance(one.get("uuid"), str)]
    writer.names_prompts = bool(uuids)
    writer.app.turn.origin = _origin(prompt.native[-1]) if prompt.native else {}
    for frame in prompt.native[:-1] if REPLAY in writer.app.arguments else ():
        replay = _entry(writer, frame) | {"isReplay": True}
        del replay["timestamp"]
        writer.show(replay)
    for uuid in uuids:
        writer.client.report_prompt(uuid, "started")


def open_turn(writer: MessageWriter, prompt: Prompt) -> None:
    """Takes a turn's first prompt. Raises `StopTurn` if the model is not to see it."""
    agent, record = writer.agent, writer.app.turn
    skill = None
    if prompt.native[-1].get("shouldQuery") is False and not any(it.get("shouldQuery", True) for it in prompt.native):
        _store_only(writer, prompt)
    if prompt.text.startswith("/"):
        from emulators.dialects.claude import slash

        slash.run(writer, prompt)
        skill = _skill_for(writer, prompt) if writer.app.skills else None
    hooks = _submit_once(writer, prompt)
    expanded = _expand(writer, prompt, skill) if skill and not (hooks and hooks.blocked) else None
    if not record.forked_skill:
        writer.show_init()
    if hooks and hooks.blocked:
        record.num_turns, record.ending = 0, report_blocked(writer, prompt.text, hooks)
        raise StopTurn(record.ending["prompt_ending"]["kind"])
    agent.show_hook_messages(hooks)
    entry = _entry(writer, prompt.native[-1])
    if prompt.kind == "goal":
        entry["message"]["content"] = slash.set_goal(writer, prompt)
    elif expanded:
        entry["message"]["content"] = expanded
    elif len(prompt.native) > 1:
        entry["message"]["content"] = prompt.text
    writer.prompt_uuid = entry["uuid"]
    if writer.app.style_folders or "outputStyle" in writer.app.settings:
        from emulators.dialects.claude import output_styles

        output_styles.add_to(agent.session.added_context, writer.app)
    if writer.app.backups is not None:
        from emulators.dialects.claude import backups

        backups.take_snapshot(agent, entry["uuid"])
    about_images: Json = {}
    if isinstance(content := entry["message"]["content"], list) and any(map(_is_image, content)):
        from emulators.dialects.claude import images

        entry["message"]["content"], about_images = images.take(agent, content)
    writer.replay = entry | {"isReplay": True} if REPLAY in writer.app.arguments else None
    row = {"promptId": record.prompt_id, "turnPromptId": record.prompt_id, "sentAtMs": record.began}
    row |= about_images | (HUMAN_ORIGIN if "origin" in entry else ORIGIN)
    if writer.client.is_terminal:
        row["promptSource"] = prompt.native[-1].get("promptSource", "typed")
    if "origin" in prompt.native[-1] and "origin" not in entry:
        row["hostSaysNotTyped"] = True
    agent.store.last_prompt = prompt.text
    agent.store.human_prompts += "origin" in entry
    position = {
        "promptIndex": agent.store.human_prompts,
        "turnIndex": agent.session.prompts + agent.store.own_turns + 1,
    }
    agent.store.add({**entry, **row, "permissionMode": writer.app.mode, "turnPosition": position})


def join_turn(writer: MessageWriter, prompt: Prompt) -> None:
    """Adds a steering message to the running turn, unless a hook blocks it."""
    hooks, record = _submit_once(writer, prompt), writer.app.turn
    if hooks and hooks.blocked:
        prompt.kind = "nudge"  # so it takes no entry of the script
        for frame in prompt.native:
            writer.client.report_prompt(frame.get("uuid"), "started")
            writer.client.report_prompt(frame.get("uuid"), "completed")
        report_blocked(writer, prompt.text, hooks)
        return
    writer.agent.show_hook_messages(hooks)
    for frame in prompt.native:
        attachment = {"type": "queued_command", "prompt": frame["message"]["content"], "commandMode": "prompt"}
        writer.agent.store.add_attachment(attachment)
        if REPLAY in writer.app.arguments:
            writer.show(_entry(writer, frame) | {"isReplay": True})
        if isinstance(uuid := frame.get("uuid"), str):
            writer.client.report_prompt(uuid, "started")
            writer.names_prompts |= not record.prompt_ids()
            record.joined_uuids.append(uuid)


def _submit_once(writer: MessageWriter, prompt: Prompt) -> HookResults | None:
    """On a terminal, the hooks have run for a prompt as it was queued."""
    is_queued = writer.client.is_terminal and prompt.native[-1].get("promptSource") == "queued"
    return None if is_queued else submit(writer, prompt.text)


def submit(writer: MessageWriter, text: str, wait: Wait | None = None) -> HookResults | None:
    """Runs the UserPromptSubmit hooks."""
    hooks = writer.agent.run_hooks("UserPromptSubmit", None, {"prompt": text}, wait)
    if "@" in text and not (hooks and hooks.blocked):
        writer.agent.mentions.append(text)
    if hooks and not hooks.blocked:
        writer.agent.set_title(hooks.specific.get("sessionTitle", ""))
    return hooks


def _store_only(writer: MessageWriter, prompt: Prompt) -> NoReturn:
    """Ends the turn of a message that the model is to see with the next prompt, and not to answer."""
    app, record = writer.app, writer.app.turn
    writer.show_init()
    for frame in prompt.native:
        entry = _entry(writer, frame)
        row = {"promptId": record.prompt_id, "sentAtMs": record.began, "permissionMode": app.mode}
        writer.agent.store.add(entry | row | {"promptSource": "sdk", "rowSource": "local", "queueTranscriptOnly": True})
    if REPLAY in app.arguments:
        writer.show(entry | {"isReplay": True})
    record.num_turns, record.ending = 0, {"result": ""}
    raise StopTurn("no_query")


def _skill_for(writer: MessageWriter, prompt: Prompt) -> Skill | None:
    from emulators.dialects.claude import skills, slash

    skill = skills.find(writer.app, slash.parts(prompt)[0])
    if skill and not skill.is_on("user-invocable", True):
        slash.refuse_skill(writer, skill.name)
    return skill


def _expand(writer: MessageWriter, prompt: Prompt, skill: Skill) -> str:
    """Uses the skill that a prompt names, unless a hook blocks that. Returns the prompt as it is stored."""
    from emulators.dialects.claude import slash
    from emulators.dialects.claude.tools.skill import use
    from emulators.dialects.claude.tools.skill_commands import SkillCommandError

    given, source = slash.parts(prompt)[1], skill.source_name
    typed = f"/{skill.name} {given}".strip()
    fields = {"command_name": skill.name, "command_args": given, "command_source": source, "prompt": typed}
    hooks = writer.agent.run_hooks("UserPromptExpansion", skill.name, {"expansion_type": "slash_command", **fields})
    if hooks and hooks.blocked:
        writer.show_init()
        text = report_blocked(writer, typed, hooks)["result"]
        writer.app.turn.num_turns, writer.app.turn.ending = 0, {"result": text, "local_command": "custom"}
        raise StopTurn("blocked_by_hook")
    try:
        prompt.expansion = use(writer.agent, skill, given)
    except SkillCommandError as error:
        slash.fail_skill(writer, skill.name, given, str(error), error.ending)
    writer.app.turn.is_command = True
    writer.app.turn.forked_skill = skill if skill.fields.get("context") == "fork" else None
    tags = {"message": skill.name, "name": f"/{skill.name}", "args": given}
    return "\n".join(f"<command-{tag}>{text}</command-{tag}>" for tag, text in tags.items() if text)


def _entry(writer: MessageWriter, frame: Json) -> Json:
    entry = writer.entry("user", {"role": "user", "content": frame["message"]["content"]}) | _origin(frame)
    return entry | {"uuid": frame["uuid"]} if isinstance(frame.get("uuid"), str) else entry


def _is_image(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") == "image"


def _origin(frame: Json) -> Json:
    """A client may say that a person wrote the prompt. claude takes no other origin from it."""
    match frame:
        case {"origin": {"kind": "human"}}:
            return {"origin": {"kind": "human"}}
    return {}


def report_blocked(writer: MessageWriter, prompt: str, hooks: HookResults) -> Json:
    """Reports that a hook has blocked a prompt. Returns the fields of the result that says so."""
    opening, notice = f"{hooks.name} operation blocked by hook:\n", {"kind": "blocked", "event": hooks.name}
    added = "".join(f"\n\n{message}" for message in hooks.messages[-1:])
    if hooks.aborted:
        text, ending = (
            f"{opening}{hooks.aborted.abort}",
            {"kind": "no_verdict", "no_verdict_kind": "callback_timed_out"},
        )
    elif hooks.blocks and not (hooks.stop_reason is not None and hooks.stop_reason == hooks.reason):
        text, ending = f"{opening}{hooks.blocks[0]}{added}", {"kind": "blocked_by_hook"}
    else:
        opening, notice = "Operation stopped by hook: ", {"kind": "stopped"}
        text, ending = f"{opening}{hooks.stop_reason}".removesuffix(": "), {"kind": "stopped_by_hook"}
    places = {"reason_at": len(opening)}
    if ending["kind"] == "blocked_by_hook" and not hooks.specific.get("suppressOriginalPrompt"):
        places["reason_end"], text = len(text), f"{text}\n\nOriginal prompt: {prompt}"
        places["prompt_at"] = len(text) - len(prompt)
    fields: Json = {"prompt_hook_notice": notice | places | {"content_length": len(text)}}
    if hooks.name == "UserPromptSubmit":
        outcome = ending | {"prompt_kept": notice["kind"] == "stopped"}
        fields["prompt_submit_outcome"] = outcome if hooks.aborted else outcome | {"reason": hooks.reason + added}
    writer.client.notify("informational", content=text, level="warning", prevent_continuation=True, **fields)
    return {"result": text, "prompt_ending": ending}
