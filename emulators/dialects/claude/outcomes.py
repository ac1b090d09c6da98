"""How a tool call can go. `native` holds what the frame of its result shows beside the text."""

from __future__ import annotations

from emulators.engine.events import Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.types import Json

REJECTED = "The user doesn't want to proceed with this tool use."


def success(text: str, result: object, content: list[Json] | None = None, **meta: object) -> Outcome:
    """`result` is what the client and the hooks are given, and `content` the model's blocks, if it gets no string."""
    return Outcome(text, native={"result": result, "meta": meta, "content": content or text, "error": False})


def error(text: str, **meta: object) -> Outcome:
    """The tool ran and failed."""
    return Outcome(text, failed=True, native={"result": f"Error: {text}", "meta": meta, "content": text, "error": True})


def invalid(text: str, result: str | None = None, **meta: object) -> Outcome:
    """The call makes no sense, so nobody was asked about it and nothing ran."""
    outcome = error(text, **meta)
    outcome.native |= {"content": f"<tool_use_error>{text}</tool_use_error>", "result": result or f"Error: {text}"}
    return outcome


def refused(outcome: Outcome) -> Outcome:
    outcome.allowed = False
    return outcome


def rejected(**meta: object) -> Outcome:
    """The person interrupted it."""
    outcome = refused(error(REJECTED, non_execution_kind="user-rejected", **meta))
    outcome.native["result"] = "User rejected tool use"
    return outcome


def parts(**texts: str) -> list[Json]:
    """What a result's text is made of, for clients that show only some of it."""
    return [{"kind": kind, "length": len(text)} for kind, text in texts.items()]
