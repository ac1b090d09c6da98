"""`pi --print` and `pi --mode json`: the prompts of the command line, one after another."""

import os

from emulators.dialects.pi import frames
from emulators.dialects.pi.app import PiApp
from emulators.dialects.pi.settings import resolved
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.runtime import waiting


def run(app: PiApp) -> int:
    wire, words = app.process.wire, app.settings.arguments.words
    piped = (app.process.read_input() or "").strip()
    attached, images = _attachments(app) if app.settings.arguments.files else ("", [])
    if app.settings.mode == "json":
        wire.send(app.conversation.store.header)
    app.start_session()
    prompts, statuses = [piped + attached + "".join(words[:1]), *words[1:]], list[int]()

    def conclude() -> None:
        if not (statuses or app.closing or app.session.active):
            statuses.append(_print_answer(app) if app.settings.mode == "text" else 0)

    for at, prompt in enumerate(prompts):
        if at == len(prompts) - 1:
            app.events.on_settled = conclude
        if prompt or at:
            app.session.inbox.prompt(prompt, [] if at else images)
            app.session.join()
        if app.closing:  # by a signal, whose handler gives the status
            waiting.wait(waiting.never)
    conclude()
    app.shut_down()
    return statuses[0] if statuses else 0


def _print_answer(app: PiApp) -> int:
    """Prints the last message, even if an earlier process stored it, and returns the exit status."""
    wire, last = app.process.wire, (app.conversation.store.messages() or [{}])[-1]
    if last.get("role") != "assistant":
        return 0
    if last.get("stopReason") in ("error", "aborted"):
        wire.error(f"{last.get('errorMessage')}\n")
        return 1
    for block in frames.blocks_of(last.get("content"), "text"):
        wire.write(f"{block.get('text')}\n")
    return 0


def _attachments(app: PiApp) -> tuple[str, list[Json]]:
    from emulators.dialects.pi.tools.reading import check_bitmap, image_at
    from emulators.toolkit import edits

    text, images = "", []
    for path in (resolved(name, app.settings.cwd) for name in app.settings.arguments.files):
        if not os.path.exists(path):
            raise Refusal(f"Error: File not found: {path}")
        try:
            image, content = image_at(path), edits.read(path).removeprefix("\ufeff")
        except OSError as error:
            raise Refusal(f"Error: Could not read file {path}: {edits.node_error(error, 'read')}") from None
        if image:
            images.append(image)
            text += f'<file name="{path}"></file>\n'
        elif content:
            check_bitmap(app.process, content, path)
            text += f'<file name="{path}">\n{content}\n</file>\n'
    return text, images
