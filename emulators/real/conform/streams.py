"""What one side of a scenario showed: named streams of frames, and the files that store them."""

from pathlib import Path
from typing import Any

from emulators import jsontext
from emulators.errors import EmulatorError

#: A frame is a JSON object or list, or else a line of text.
Streams = dict[str, list[Any]]
UNENDED = "<no newline at the end>"
HEADING = "# "


def frame_of(line: bytes | str) -> Any:
    text = line if isinstance(line, str) else line.decode(errors="backslashreplace")
    try:
        return jsontext.loads(text) if text.lstrip().startswith(("{", "[")) else text.removesuffix("\n")
    except ValueError:
        return text.removesuffix("\n")


def frames_of(data: bytes) -> list[Any]:
    """A frame for each line, or one for a whole document of JSON."""
    if not isinstance(whole := frame_of(data), str):
        frames = [whole]
    else:
        frames = [frame_of(line) for line in data.removesuffix(b"\n").split(b"\n")] if data else []
    return frames + ([UNENDED] if data and not data.endswith(b"\n") else [])


def dumps(streams: Streams) -> str:
    lines = [line for name, frames in streams.items() for line in (HEADING + name, *map(jsontext.dumps, frames))]
    return "".join(f"{line}\n" for line in lines)


def load(path: Path) -> Streams:
    if not path.exists():
        raise EmulatorError(f"there is no {path}: `agentemu conform --save` makes it")
    streams: Streams = {}
    frames: list[Any] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        try:
            if line.startswith(HEADING):
                frames = streams.setdefault(line.removeprefix(HEADING), [])
            elif line:
                frames.append(jsontext.loads(line))
        except ValueError as error:
            raise EmulatorError(f"{path}:{number}: this line is not JSON: {error}") from None
    return streams
