"""`ctx.executeTool`: a call that an extension's tool makes. Handlers see it, and the model does not."""

from emulators.dialects.pi import frames
from emulators.dialects.pi.conversation import PiConversation
from emulators.dialects.pi.tools.base import PiToolRun
from emulators.dialects.pi.tools.shell import PiBashRun
from emulators.engine.events import Call
from emulators.runtime import waiting
from emulators.types import Json

ERROR_CHARACTERS = 500


def execute(conversation: PiConversation, id: str, name: str, args: Json) -> Json:
    """`id` is that of the calling call, a slash and a number."""
    record: Json = {"id": id, "name": name, "status": "unfinished", "arguments": args}
    conversation.nested_calls.setdefault(id.partition("/")[0], []).append(record)
    kind = PiBashRun if name in ("bash", "powershell") else PiToolRun
    run = kind(conversation, Call(id, name, args, {"do": "tool", "name": name, "input": args}), id.rpartition("/")[0])
    started = conversation.session.ids.now()
    try:
        outcome = run.permit() or run.run()
    except waiting.Interrupted as interrupt:
        outcome = run.aborted(interrupt.output)
    ending = frames.pick(run.end(outcome), "isError", "durationMs")
    record |= {"status": "error" if outcome.failed else "ok", "durationMs": conversation.session.ids.now() - started}
    if outcome.failed and outcome.output:
        record["error"] = outcome.output[:ERROR_CHARACTERS]
    call = {"type": "toolCall", "id": id, "name": name, "arguments": args}
    return {"toolCall": call, "result": outcome.native, **ending}
