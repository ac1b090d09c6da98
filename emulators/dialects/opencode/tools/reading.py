"""The `read` tool, which opencode also uses on the files of a prompt."""

import os
import re

from emulators.dialects.opencode import instructions, media
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.tools.base import MAX_BYTES, MAX_LINES, CallError, CallResult, OpencodeTool, fitting
from emulators.hints import Json
from emulators.toolkit import edits

LINE_LENGTH = 2000
PREVIEW_LINES = 20
SAMPLE = 4096
BINARY = (
    "zip tar gz exe dll so class jar war 7z doc docx xls xlsx ppt pptx odt ods odp bin dat obj o a lib wasm pyc pyo"
)


class OpencodeRead(OpencodeTool):
    def authorize(self) -> None:
        self.file = self.path(self.input["filePath"])
        self.ask_if_outside(self.file, os.path.isdir(self.file))
        self.ask("read", [self.project.relative(self.file)])

    def execute(self) -> CallResult:
        return read(self.project, self.file, self.input, self.project.context.store.messages(self.session.id))

    def simulate(self, output: str) -> CallResult:
        """Takes the step's output for the file's content."""
        return CallResult(self.project.relative(self.file), *_file(self.file, self.input, output))


def read(project: Project, path: str, input: Json, history: list[Json]) -> CallResult:
    """Reads a file or a folder, within the input's `offset` and `limit`, with the instruction files above it."""
    try:
        os.stat(path)
    except NotADirectoryError:
        raise CallError(f"BadResource: FileSystem.stat ({path})") from None
    except (OSError, ValueError):
        raise CallError(f"File not found: {path}{_suggestions(path)}") from None
    title = project.relative(path)
    if os.path.isdir(path):
        return CallResult(title, *_folder(path, input))
    data, loaded = content(path), instructions.above(project, path, history)
    if (mime := media.type_of(data, path)) in media.TYPES.values():
        output = f"{'Image' if mime.startswith('image/') else 'PDF'} read successfully"
        result = CallResult(title, output, {"preview": output, "truncated": False, "loaded": list(loaded)})
        result.attachments = [media.file_part(mime, data)]
        return result
    if _is_binary(path, data[:SAMPLE]):
        raise CallError(f"Cannot read binary file: {path}")
    output, metadata = _file(path, input, data.decode("utf-8", "replace"))
    if loaded:
        texts = "\n\n".join(loaded.values())
        output += f"\n\n<system-reminder>\n{texts}\n</system-reminder>"
    return CallResult(title, output, metadata | {"loaded": list(loaded)})


def content(path: str) -> bytes:
    return edits.read(path, "surrogateescape").encode("utf-8", "surrogateescape")


def _is_binary(path: str, sample: bytes) -> bool:
    controls = sum(byte < 9 or 13 < byte < 32 for byte in sample)
    return os.path.splitext(path)[1][1:].lower() in BINARY.split() or 0 in sample or controls > 0.3 * len(sample)


def _window(input: Json, items: list[str]) -> tuple[int, list[str]]:
    first = max(1, int(input.get("offset", 1)))
    return first, items[first - 1 :][: int(input.get("limit", MAX_LINES))]


def _file(path: str, input: Json, content: str) -> tuple[str, Json]:
    lines = re.split(r"\r\n|\n|\r", content.removeprefix("\ufeff"))
    lines = lines if lines[-1] else lines[:-1]
    first, wanted = _window(input, lines)
    if first > max(1, len(lines)):
        raise CallError(f"Offset {first} is out of range for this file ({len(lines)} lines)")
    cut = f"... (line truncated to {LINE_LENGTH} chars)"
    shown = fitting([line if len(line) <= LINE_LENGTH else line[:LINE_LENGTH] + cut for line in wanted])
    last = first + len(shown) - 1
    span, onward = f"Showing lines {first}-{last}", f"Use offset={last + 1} to continue."
    if len(shown) < len(wanted):
        ending = f"Output capped at {MAX_BYTES >> 10} KB. {span}. {onward}"
    else:
        ending = f"{span} of {len(lines)}. {onward}" if last < len(lines) else f"End of file - total {last} lines"
    numbered = "\n".join(f"{number}: {line}" for number, line in enumerate(shown, first))
    display = {"text": "\n".join(shown), "lineStart": first, "lineEnd": last, "totalLines": len(lines)}
    body = f"<content>\n{numbered}\n\n({ending})\n</content>"
    return _result(path, "file", body, shown, display | {"truncated": last < len(lines)})


def _folder(path: str, input: Json) -> tuple[str, Json]:
    names = sorted((entry.name + ("/" if entry.is_dir() else "") for entry in os.scandir(path)), key=str.lower)
    first, shown = _window(input, names)
    more = first - 1 + len(shown) < len(names)
    count = f"Showing {len(shown)} of {len(names)} entries" if more else f"{len(names)} entries"
    body = "\n".join(["<entries>", "\n".join(shown), f"\n({count})", "</entries>"])
    display = {"entries": shown, "offset": first, "totalEntries": len(names), "truncated": more}
    return _result(path, "directory", body, shown, display)


def _result(path: str, kind: str, body: str, shown: list[str], display: Json) -> tuple[str, Json]:
    metadata = {"preview": "\n".join(shown[:PREVIEW_LINES]), "truncated": display["truncated"], "loaded": []}
    metadata["display"] = {"type": kind, "path": path, **display}
    return f"<path>{path}</path>\n<type>{kind}</type>\n{body}", metadata


def _suggestions(path: str) -> str:
    folder, name = os.path.split(path)
    try:
        near = [other for other in os.listdir(folder) if name.lower() in other.lower() or other.lower() in name.lower()]
    except (OSError, ValueError):
        return ""
    return "\n".join(["\n\nDid you mean one of these?", *(os.path.join(folder, n) for n in near[:3])]) if near else ""
