"""How pi truncates a tool's long output, and the `truncation` object that it reports."""

from emulators.toolkit import edits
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


def truncate(text: str, *, from_end: bool = False, max_lines: int = MAX_LINES, max_bytes: int = MAX_BYTES) -> Json:
    """Keeps whole lines from the start, or from the end."""
    data = encoded(text)
    lines = data.removesuffix(b"\n").split(b"\n") if data else []
    truncated = len(lines) > max_lines or len(data) > max_bytes
    count, reason = len(lines), None
    if truncated:
        count = edits.fitting(lines[::-1] if from_end else lines, max_lines, max_bytes)
        reason = "bytes" if count < min(len(lines), max_lines) else "lines"
        kept = (lines[len(lines) - count :] or [lines[-1][-max_bytes:]]) if from_end else lines[:count]
        text = b"\n".join(kept).decode("utf-8", "ignore")
    partial = truncated and from_end and not count
    return {
        "content": text,
        "truncated": truncated,
        "truncatedBy": reason,
        "totalLines": len(lines),
        "totalBytes": len(data),
        "outputLines": 1 if partial else count,
        "outputBytes": len(encoded(text)),
        "lastLinePartial": partial,
        "firstLineExceedsLimit": truncated and not (from_end or count),
        "maxLines": max_lines,
        "maxBytes": max_bytes,
    }


def limit_note(truncation: Json) -> str:
    return f" ({size(MAX_BYTES)} limit)" if truncation["truncatedBy"] == "bytes" else ""
