"""Gives the main agent a task's notification: in a turn of its own, or in the one that runs."""

from emulators.dialects.claude import prompts
from emulators.dialects.claude.writer import MessageWriter
from emulators.engine.events import Prompt
from emulators.hints import Json


def open_turn(writer: MessageWriter, prompt: Prompt) -> None:
    agent, record = writer.agent, writer.app.turn
    record.origin = {"origin": prompt.native[0]["origin"]}
    prompts.submit(writer, prompt.text)
    writer.show_init()
    row = {"promptId": record.prompt_id, "turnPromptId": record.prompt_id, "sentAtMs": record.began}
    row |= {"promptSource": "system", "rowSource": "recorded", "turnOrigin": "task_notification"}
    row |= {"permissionMode": writer.app.mode, "queueSkipAttachments": True, **record.origin}
    agent.store.own_turns += 1
    position = {"promptIndex": agent.store.human_prompts, "turnIndex": agent.session.prompts + agent.store.own_turns}
    agent.store.add(writer.entry("user", {"role": "user", "content": prompt.text}) | row | {"turnPosition": position})


def join_turn(writer: MessageWriter, prompt: Prompt) -> None:
    prompts.submit(writer, prompt.text)
    origin = dict(prompt.native[0]["origin"])
    attachment: Json = {"type": "queued_command", "prompt": prompt.text, "commandMode": "task-notification"}
    attachment |= {"runId": origin.pop("runId"), "origin": origin}
    writer.agent.store.add_attachment(attachment)
