"""`pi --print` and `pi --mode json`: the prompts of the command line, one after another."""

from __future__ import annotations

import os

from emulators.dialects.pi import frames
from emulators.engine import waiting
from emulators.errors import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.pi.agent import Agent
    from emulators.types import Json


def run(agent: Agent) -> int:
    wire, words = agent.process.wire, agent.arguments.words
    piped = (agent.process.read_input() or "").strip()
    attached, images = _attachments(agent) if agent.arguments.files else ("", [])
    if agent.mode == "json":
        wire.send(agent.session.store.header)
    agent.greet()
    prompts, statuses = [piped + attached + "".join(words[:1]), *words[1:]], list[int]()

    def conclude() -> None:
        if not (statuses or agent.closing or agent.session.active):
            statuses.append(_print_answer(agent) if agent.mode == "text" else 0)

    for at, prompt in enumerate(prompts):
        if at == len(prompts) - 1:
            agent.on_settled = conclude
        if prompt or at:
            agent.session.inbox.prompt(prompt, [] if at else images)
            agent.session.join()
        if agent.closing:  # by a signal, whose handler gives the status
            waiting.wait(waiting.never)
    conclude()
    agent.shut_down()
    return statuses[0] if statuses else 0


def _print_answer(agent: Agent) -> int:
    """Only the last message is printed, even if it is an earlier process's."""
    wire, (*_, last) = agent.process.wire, [{}, *agent.session.store.messages()]
    if last.get("role") != "assistant":
        return 0
    if last.get("stopReason") in ("error", "aborted"):
        wire.error(f"{last.get('errorMessage')}\n")
        return 1
    for block in frames.blocks_of(last.get("content"), "text"):
        wire.write(f"{block.get('text')}\n")
    return 0


def _attachments(agent: Agent) -> tuple[str, list[Json]]:
    from emulators.dialects.pi import tools
    from emulators.engine import edits

    text, images = "", []
    for path in (tools.resolved(name, agent.cwd) for name in agent.arguments.files):
        if not os.path.exists(path):
            raise Refusal(f"Error: File not found: {path}")
        try:
            image, content = tools.image_at(path), edits.read(path).removeprefix("\ufeff")
        except OSError as error:
            raise Refusal(f"Error: Could not read file {path}: {edits.node_error(error, 'read')}") from None
        if image:
            images.append(image)
            text += f'<file name="{path}"></file>\n'
        elif content:
            text += f'<file name="{path}">\n{content}\n</file>\n'
    return text, images
