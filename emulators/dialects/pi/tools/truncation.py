"""How pi cuts a tool's long output, and the `truncation` that it reports."""

from __future__ import annotations

from emulators.toolkit import edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.types import Json

MAX_LINES = 2000
MAX_BYTES = 50 * 1024
#: JavaScript's largest safe integer, which stands for no limit.
ANY_LINES = 2**53 - 1


def size(count: int) -> str:
    if count < 1024:
        return f"{count}B"
    return f"{count / 1024:.1f}KB" if count < 1 << 20 else f"{count / (1 << 20):.1f}MB"


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def cut(text: str, *, from_end: bool = False, max_lines: int = MAX_LINES) -> Json | None:
    """Keeps whole lines from the start, or from the end. None if all of the text fits."""
    data = encoded(text)
    lines = data.removesuffix(b"\n").split(b"\n")
    if len(lines) <= max_lines and len(data) <= MAX_BYTES:
        return None
    ordered = lines[::-1] if from_end else lines
    kept = ordered[: edits.fitting(ordered, max_lines, MAX_BYTES)]
    partial = from_end and not kept
    content = (lines[-1][-MAX_BYTES:] if partial else b"\n".join(kept[::-1] if from_end else kept)).decode(
        "utf-8", "ignore"
    )
    return {
        "content": content,
        "truncated": True,
        "truncatedBy": "bytes" if len(kept) < min(len(lines), max_lines) else "lines",
        "totalLines": len(lines),
        "totalBytes": len(data),
        "outputLines": len(kept) + partial,
        "outputBytes": len(encoded(content)),
        "lastLinePartial": partial,
        "firstLineExceedsLimit": not (from_end or kept),
        "maxLines": max_lines,
        "maxBytes": MAX_BYTES,
    }


def limit_note(truncation: Json) -> str:
    return f" ({size(MAX_BYTES)} limit)" if truncation["truncatedBy"] == "bytes" else ""
