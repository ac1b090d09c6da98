"""The routes that change a session's messages without a turn."""

import os

from emulators.dialects.opencode import history, inbox
from emulators.dialects.opencode.conversation import Conversation, PromptError
from emulators.dialects.opencode.serve.request import ApiError, ApiRequest
from emulators.dialects.opencode.serve.sessions import MESSAGE_ID, MODEL, PART_ID, SESSION_ID
from emulators.dialects.opencode.tools.shell import shell as shell_program
from emulators.hints import Wait
from emulators.protocols.notation import schema, tagged
from emulators.runtime import waiting
from emulators.toolkit.commands import Command
from emulators.types import Json

OWNED = {"id": schema(str, pattern="^prt"), "sessionID": SESSION_ID, "messageID": MESSAGE_ID}
TOKENS = {"input": float, "output": float, "reasoning": float, "cache": {"read": float, "write": float}}
PART_FIELDS: dict[str, Json] = {
    "text": {"text": str},
    "subtask": {"prompt": str, "description": str, "agent": str},
    "reasoning": {"text": str, "time": {"start": int}},
    "file": {"mime": str, "url": str},
    "tool": {"callID": str, "tool": str, "state": {"status": ("pending", "running", "completed", "error")}},
    "step-start": {"snapshot?": str},
    "step-finish": {"reason": str, "snapshot?": str, "cost": float, "tokens": TOKENS},
    "snapshot": {"snapshot": str},
    "patch": {"hash": str, "files": [str]},
    "agent": {"name": str},
    "retry": {"attempt": int, "error": dict, "time": {"created": int}},
    "compaction": {"auto": bool},
}
STORED_PART = tagged(null_optionals=False, **{kind: OWNED | fields for kind, fields in PART_FIELDS.items()})
SHELL = {"messageID?": MESSAGE_ID, "agent": str, "model?": MODEL, "command": str}


def delete_message(request: ApiRequest, id: str, message_id: str) -> None:
    history.remove_message(_idle(request, id), message_id)


def delete_part(request: ApiRequest, id: str, message_id: str, part_id: str) -> None:
    history.remove_part(request.session(id).conversation, message_id, part_id)


def update_part(request: ApiRequest, id: str, message_id: str, part_id: str) -> Json:
    part, conversation = request.body(STORED_PART, checked=False), request.session(id).conversation
    if (part["sessionID"], part["messageID"], part["id"]) != (id, message_id, part_id):
        raise request.violation("the part's ids are not those of the path", 400, {"_tag": "BadRequest"})
    if all(message["info"]["id"] != message_id for message in request.app.store.messages(id)):
        raise ApiError(500, request.app.server_error())
    conversation.save_part(part)
    request.app.store.flush()
    return part


def revert(request: ApiRequest, id: str) -> Json:
    body = request.body({"messageID": MESSAGE_ID, "partID?": PART_ID["id?"]})
    history.revert(_idle(request, id), body["messageID"], body.get("partID"))
    return request.stored(id)


def unrevert(request: ApiRequest, id: str) -> Json:
    history.unrevert(_idle(request, id))
    return request.stored(id)


def shell(request: ApiRequest, id: str) -> Json:
    """Runs the user's own command, and adds it to the history. No rule is asked, and no entry is taken."""
    body, app = request.body(SHELL), request.app
    with app.lock:
        conversation = _idle(request, id)
        app.shells[id] = False
    try:
        conversation.set_status("busy")
        history.drop_reverted(conversation)
        inbox.check_agent(conversation, body["agent"])
        user = {"id": body.get("messageID") or app.new_id("msg"), "sessionID": id, "role": "user"}
        model = inbox.model_for(conversation, conversation.project.agents[body["agent"]], body)
        model.pop("variant", None)
        user |= {"time": {"created": app.ids.now()}, "agent": body["agent"], "model": model}
        conversation.save_message(user)
        text = "The following tool was executed by the user"
        conversation.save_part(conversation.new_part(user, "text", text=text, synthetic=True))
        conversation.restore({"info": user, "parts": []})
        conversation.begin_message()
        _run(conversation, body["command"], waiting.interruptible(lambda: app.shells[id]))
        return {"info": conversation.assistant, "parts": conversation.parts}
    finally:
        with app.lock:
            conversation.set_status("idle")
            del app.shells[id]
        waiting.wake()


def _run(conversation: Conversation, line: str, wait: Wait) -> None:
    ids, cwd = conversation.context.ids, conversation.project.directory
    state: Json = {"status": "running", "time": {"start": ids.now()}, "input": {"command": line}}
    part = conversation.add_part("tool", tool="bash", callID=f"01{ids.hex(24).upper()}", state=state)
    output = ""

    def show(piece: str) -> None:
        nonlocal output
        output += piece
        state["metadata"] = {"output": output}
        conversation.save_part(part)

    try:
        env = conversation.hook("shell.env", {"cwd": cwd, "callID": part["callID"]}, {"env": {}}, PromptError)["env"]
        env = {name: str(value) for name, value in (os.environ | env | {"TERM": "dumb"}).items() if value is not None}
        argv = [shell_program(conversation.project.config), "-c", line]
        Command(argv, cwd, env, inherit=False).finish(wait, None, show)
    except waiting.Interrupted:
        output += "\n\n<metadata>\nUser aborted the command\n</metadata>"
    finally:
        conversation.complete_message()
        state |= {"status": "completed", "title": "", "metadata": {"output": output}, "output": output}
        state["time"]["end"] = ids.now()
        conversation.save_part(part)


def _idle(request: ApiRequest, id: str) -> Conversation:
    session = request.session(id)
    with session.lock:
        if session.active or id in request.app.shells:
            raise ApiError(409, {"_tag": "SessionBusyError", "sessionID": id, "message": f"Session is busy: {id}"})
    session.conversation.files_changed = True
    return session.conversation
