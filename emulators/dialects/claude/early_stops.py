"""A message that the service ends early, at its token limit or with a refusal. claude asks the model to go on."""

from emulators.dialects.claude import frames, models
from emulators.dialects.claude.settings import env_number
from emulators.dialects.claude.writer import MessageWriter
from emulators.engine.events import Failure, Message
from emulators.hints import Json

#: For each kind: how often claude asks again, and the opening words that it asks with.
ASKING_AGAIN = {
    "max_tokens": (3, "Output token limit hit."),
    "refusal": (1, "Your response above was stopped by a safety classifier"),
}
POLICY, ARTICLE = "https://www.anthropic.com/legal/aup", "https://support.claude.com/en/articles/8106465"
LINKS = [
    {
        "kind": "usage_policy",
        "text": f"flagged this message ({POLICY})",
        "label": "flagged this message",
        "url": POLICY,
    },
    {"kind": "learn_more", "text": f"Learn more: {ARTICLE}", "label": "Learn more", "url": ARTICLE},
]


def wording(failure: Failure, model: str) -> tuple[str, str]:
    """claude's name for the failure, and its text."""
    if failure.kind == "refusal":
        return "invalid_request", f"API Error: {models.title(model)}'s safeguards {LINKS[0]['text']}."
    limit = env_number("CLAUDE_CODE_MAX_OUTPUT_TOKENS", models.traits(model).output)
    return "max_output_tokens", f"API Error: Claude's response exceeded the {limit:.0f} output token maximum."


def ask_again(writer: MessageWriter, failure: Failure, message: Message) -> None:
    _end_message(writer, failure, message)
    if writer.agent.depth:
        return
    frame: Json = {"isSynthetic": True}
    if failure.kind == "refusal":
        notice = f"{models.title(writer.agent.session.model)}'s safeguards stopped the response above"
        writer.client.notify("informational", content=f"{notice} · continuing once with that noted", level="notice")
        frame |= {"refused_message_id": writer.message["id"], "refusal_retry": True}
        frame |= {} if message.blocks else {"is_virtual": True}
    writer.add_user_message(frames.text(ASKING_AGAIN[failure.kind][1]), frame, {"isMeta": True})
    writer.app.turn.num_turns += 1


def give_up(writer: MessageWriter, failure: Failure, message: Message) -> tuple[Json, Json]:
    """Each further request ends in the same way. Returns the fields that frame and result share, and the frame's."""
    session = writer.agent.session
    for _ in range(ASKING_AGAIN[failure.kind][0]):
        ask_again(writer, failure, message)
        message = Message()
        session.on_request(message)
    if failure.kind == "max_tokens":
        _end_message(writer, failure, message)
        return {"api_error": "max_output_tokens"}, {"api_error_params": {"cut": "output_limit"}}
    _count_message(writer, failure, message)  # its stream ends after the error has been shown
    frame: Json = {"request_id": writer.request["requestId"]}
    about = {"original_model": session.model, "api_refusal_category": None, **frame}
    about |= {"api_refusal_explanation": failure.message or None, "refused_user_message_uuid": writer.prompt_uuid}
    if not writer.agent.depth:
        writer.client.notify("model_refusal_no_fallback", **about, content="")
    return {}, frame | {"api_error_params": {"links": LINKS}, "refused_message_id": writer.message["id"]}


def ending(failure: Failure) -> Json:
    """The fields with which the service ends the message."""
    if failure.kind != "refusal" or not failure.message:
        return {"stop_reason": failure.kind}
    details = {"type": "refusal", "category": None, "explanation": failure.message}
    return {"stop_reason": failure.kind, "stop_details": details}


def _end_message(writer: MessageWriter, failure: Failure, message: Message) -> None:
    _count_message(writer, failure, message)
    writer.end_message(message, **ending(failure))


def _count_message(writer: MessageWriter, failure: Failure, message: Message) -> None:
    session = writer.agent.session
    if not message.opened:
        session.on_open(message)
    writer.app.totals.add(session.model, message.usage)
    writer.app.totals.safety_stops += failure.kind == "refusal"
