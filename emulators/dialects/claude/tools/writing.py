"""The Write and Edit tools."""

from __future__ import annotations

import os

from emulators.dialects.claude import outcomes
from emulators.dialects.claude.tools.reading import missing
from emulators.engine.events import is_pretended
from emulators.toolkit import edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.speaker import Speaker
    from emulators.engine.events import Call, Outcome
    from emulators.types import Json


def check(session: Speaker, call: Call) -> Outcome | None:
    """Why a Write or an Edit cannot be made."""
    path = session.app.absolute(call.input["file_path"])
    if os.path.isdir(path):
        return outcomes.invalid(f"{path} is a directory, not a file.")
    if call.name == "Write":
        return None
    old = call.input["old_string"]
    if old == call.input["new_string"]:
        why = "No changes to make: old_string and new_string are exactly the same."
        return outcomes.invalid(why, file_refusal={"reason": "no_change"})
    if not old:
        return outcomes.invalid("Cannot create new file - file already exists.") if edits.existing(path) else None
    try:
        _edited(path, call.input)
    except edits.NoSingleMatch as found:
        if not found.count:
            why = f"String to replace not found in file.\nString: {old}"
            return outcomes.invalid(why, file_refusal={"reason": "text_not_found"})
        why = f"Found {found.count} matches of the string to replace, but replace_all is false.\nString: {old}"
        return outcomes.invalid(why, file_refusal={"reason": "text_repeated", "matches": found.count})
    except FileNotFoundError:
        return outcomes.invalid(missing(session), file_refusal={"reason": "file_not_found"})
    except OSError as error:
        return outcomes.invalid(edits.node_error(error, f"open '{path}'"))
    return None


def write(session: Speaker, call: Call) -> Outcome:
    given, content = call.input["file_path"], call.input["content"]
    path = session.app.absolute(given)
    before = edits.existing(path) or None
    if not is_pretended(call.step):
        try:
            edits.write(path, content)
        except OSError as error:
            return outcomes.error(edits.node_error(error, f"open '{path}'"))
    session.app.seen.add(path)
    kind = "update" if before else "create"
    text = f"The file {given} has been updated successfully." if before else f"File created successfully at: {given}"
    result = {"type": kind, "filePath": given, "content": content, **_change(session, before, content)}
    return outcomes.success(call.step.get("output", text), result, write_kind=kind)


def edit(session: Speaker, call: Call) -> Outcome:
    given, old, new = (call.input[key] for key in ("file_path", "old_string", "new_string"))
    path, everywhere = session.app.absolute(given), call.input.get("replace_all", False)
    before, after = old, new
    if not is_pretended(call.step):
        if problem := check(session, call):  # a hook or the client may have changed the call, or the file
            return problem
        try:
            before, after = _edited(path, call.input)
            edits.write(path, after)
        except OSError as error:
            return outcomes.error(edits.node_error(error, f"open '{path}'"))
    text = f"The file {given} has been updated" + (
        ". All occurrences were successfully replaced." if everywhere else " successfully."
    )
    result = {"filePath": given, "oldString": old, "newString": new, **_change(session, before, after)}
    if not old:
        session.app.seen.add(path)
    elif path not in session.app.seen:
        result |= {"contentNotInModelContext": True, "nearbyLines": _nearby(before, old)}
        text += result["nearbyLines"]
    return outcomes.success(call.step.get("output", text), result | {"replaceAll": everywhere})


def _nearby(before: str, old: str) -> str:
    """The lines around an edit, for a model that has not read the file."""
    lines, first = before.splitlines(), before.count("\n", 0, max(0, before.find(old)))
    last = first + old.removesuffix("\n").count("\n")
    numbered = [f"{number}\t{line}" for number, line in enumerate(lines, 1)]
    around = [*numbered[max(0, first - 3) : first], "[your edit]", *numbered[last + 1 : last + 4]]
    return "\n\nYou may not have seen this part of the file.\n" + "\n".join(around)


def _edited(path: str, input: Json) -> tuple[str, str]:
    """Replacing nothing makes a new file."""
    if not input["old_string"]:
        return "", input["new_string"]
    return edits.replaced(path, input["old_string"], input["new_string"], input.get("replace_all", False))


def _change(session: Speaker, before: str | None, after: str) -> Json:
    hunks = edits.hunks(before or "", after)
    for sign in session.ledger.lines:
        session.ledger.lines[sign] += sum(line[0] == sign for hunk in hunks for line in hunk.lines)
    patch = [
        {
            "oldStart": hunk.old_start,
            "oldLines": hunk.old_count,
            "newStart": hunk.new_start,
            "newLines": hunk.new_count,
            "lines": hunk.lines,
        }
        for hunk in (() if before is None else hunks)
    ]
    by_user = session.allowance["permission_decision"]["source"] == "user_temporary"
    return {
        "structuredPatch": patch,
        "originalFile": before,
        "userModified": by_user and "input_changed" in session.allowance,
    }
