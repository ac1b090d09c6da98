"""The Read tool."""

from __future__ import annotations

from emulators.dialects.claude import outcomes
from emulators.engine.events import is_pretended
from emulators.toolkit import edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.speaker import Speaker
    from emulators.engine.events import Call, Outcome

WARNING = "<system-reminder>Warning: the file exists but {}</system-reminder>"


def read(session: Speaker, call: Call) -> Outcome:
    given = call.input["file_path"]
    path = session.app.absolute(given)
    try:
        lines = (call.step["output"] if is_pretended(call.step) else edits.read(path)).replace("\r\n", "\n").split("\n")
    except FileNotFoundError:
        return outcomes.error(missing(session), file_refusal={"reason": "file_not_found"})
    except IsADirectoryError as error:
        why = edits.node_error(error, f"read '{path}'")
        return outcomes.error(why, file_refusal={"reason": "is_folder"})
    except OSError as error:
        return outcomes.error(edits.node_error(error, f"open '{path}'"))
    start = max(1, int(call.input.get("offset", 1)))
    shown = lines[start - 1 :][: int(call.input.get("limit", len(lines)))]
    if len(shown) == len(lines):
        session.app.seen.add(path)
    else:
        session.app.seen.discard(path)
    if not shown:
        text = WARNING.format(f"is shorter than the provided offset ({start}). The file has {len(lines)} lines.")
    elif lines == [""]:
        text = WARNING.format("the contents are empty.")
    else:
        text = "\n".join(f"{number}\t{line}" for number, line in enumerate(shown, start))
    file = {"content": "\n".join(shown), "numLines": len(shown), "startLine": start, "totalLines": len(lines)}
    return outcomes.success(text, {"type": "text", "file": {"filePath": given, **file}})


def missing(session: Speaker) -> str:
    return f"File does not exist. Note: your current working directory is {session.app.shell_cwd}."
