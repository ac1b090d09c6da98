"""Builds the outcomes of tool calls. `native` holds what a result's frame has besides the text."""

from emulators.engine.events import ToolOutcome
from emulators.hints import Json

REJECTED = "The user doesn't want to proceed with this tool use."


def success(text: str, result: object, content: list[Json] | None = None, **meta: object) -> ToolOutcome:
    """The tool ran. `result` is what the client and the hooks are given, and `content` the model's blocks, if any."""
    return ToolOutcome(text, native={"result": result, "meta": meta, "content": content or text, "error": False})


def error(text: str, **meta: object) -> ToolOutcome:
    """The tool ran and failed."""
    return ToolOutcome(
        text, failed=True, native={"result": f"Error: {text}", "meta": meta, "content": text, "error": True}
    )


def invalid(text: str, result: str | None = None, **meta: object) -> ToolOutcome:
    """The call failed validation, so it was not checked for permission and did not run."""
    outcome = error(text, **meta)
    outcome.native |= {"content": f"<tool_use_error>{text}</tool_use_error>", "result": result or f"Error: {text}"}
    return outcome


def denied(text: str, **meta: object) -> ToolOutcome:
    return error(text, non_execution_kind="permission-rule", **meta)


def refused(outcome: ToolOutcome) -> ToolOutcome:
    outcome.allowed = False
    return outcome


def rejected(**meta: object) -> ToolOutcome:
    """The user interrupted the call."""
    outcome = refused(error(REJECTED, non_execution_kind="user-rejected", **meta))
    outcome.native["result"] = "User rejected tool use"
    return outcome


def in_parts(parts: list[tuple[str, str]], result: object) -> ToolOutcome:
    """A success whose text is made of parts, each with its kind, for clients that show only some of them."""
    layout = [{"kind": kind, "length": len(text)} for kind, text in parts]
    return success("".join(text for _, text in parts), result, parts=layout)
