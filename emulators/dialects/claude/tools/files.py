"""The Read, Write and Edit tools."""

import os

from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.app import ClaudeWorkspace
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome, is_pretended
from emulators.hints import Json
from emulators.toolkit import edits

WARNING = "<system-reminder>Warning: the file exists but {}</system-reminder>"


def read(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    given, workspace = call.input["file_path"], agent.app.workspace
    path = workspace.absolute(given)
    try:
        lines = (call.step["output"] if is_pretended(call.step) else edits.read(path)).replace("\r\n", "\n").split("\n")
    except FileNotFoundError:
        return outcomes.error(_not_found(workspace), file_refusal={"reason": "file_not_found"})
    except IsADirectoryError as error:
        return outcomes.error(edits.node_error(error, f"read '{path}'"), file_refusal={"reason": "is_folder"})
    except OSError as error:
        return outcomes.error(edits.node_error(error, f"open '{path}'"))
    start = max(1, int(call.input.get("offset", 1)))
    shown = lines[start - 1 :][: int(call.input.get("limit", len(lines)))]
    if len(shown) == len(lines):
        agent.app.workspace.known_files.add(path)
    else:
        agent.app.workspace.known_files.discard(path)
    if not shown:
        text = WARNING.format(f"is shorter than the provided offset ({start}). The file has {len(lines)} lines.")
    elif lines == [""]:
        text = WARNING.format("the contents are empty.")
    else:
        text = "\n".join(f"{number}\t{line}" for number, line in enumerate(shown, start))
    file = {"content": "\n".join(shown), "numLines": len(shown), "startLine": start, "totalLines": len(lines)}
    return outcomes.success(text, {"type": "text", "file": {"filePath": given, **file}})


def _not_found(workspace: ClaudeWorkspace) -> str:
    return f"File does not exist. Note: your current working directory is {workspace.cwd}."


def check(workspace: ClaudeWorkspace, call: Call) -> ToolOutcome | None:
    """Returns the error for a Write or an Edit that the file does not allow."""
    path = workspace.absolute(call.input["file_path"])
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
        return outcomes.invalid(_not_found(workspace), file_refusal={"reason": "file_not_found"})
    except OSError as error:
        return outcomes.invalid(edits.node_error(error, f"open '{path}'"))
    return None


def write(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    given, content = call.input["file_path"], call.input["content"]
    path = agent.app.workspace.absolute(given)
    before = edits.existing(path) or None
    if not is_pretended(call.step):
        try:
            edits.write(path, content)
        except OSError as error:
            return outcomes.error(edits.node_error(error, f"open '{path}'"))
    agent.app.workspace.known_files.add(path)
    kind = "update" if before else "create"
    text = f"The file {given} has been updated successfully." if before else f"File created successfully at: {given}"
    result = {"type": kind, "filePath": given, "content": content, **_change(agent, before, content)}
    return outcomes.success(call.step.get("output", text), result, write_kind=kind)


def edit(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    given, old, new = (call.input[key] for key in ("file_path", "old_string", "new_string"))
    path, everywhere = agent.app.workspace.absolute(given), call.input.get("replace_all", False)
    before, after = old, new
    if not is_pretended(call.step):
        if problem := check(agent.app.workspace, call):  # a hook or the client may have changed the call, or the file
            return problem
        try:
            before, after = _edited(path, call.input)
            edits.write(path, after)
        except OSError as error:
            return outcomes.error(edits.node_error(error, f"open '{path}'"))
    ending = ". All occurrences were successfully replaced." if everywhere else " successfully."
    text = f"The file {given} has been updated{ending}"
    result = {"filePath": given, "oldString": old, "newString": new, **_change(agent, before, after)}
    if not old:
        agent.app.workspace.known_files.add(path)
    elif path not in agent.app.workspace.known_files:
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
    """A file's text before and after an Edit. An empty `old_string` makes a new file."""
    if not input["old_string"]:
        return "", input["new_string"]
    return edits.replaced(path, input["old_string"], input["new_string"], input.get("replace_all", False))


def _change(agent: ClaudeAgent, before: str | None, after: str) -> Json:
    hunks = edits.hunks(before or "", after)
    for sign in agent.app.totals.changed_lines:
        agent.app.totals.changed_lines[sign] += sum(line[0] == sign for hunk in hunks for line in hunk.lines)
    return {"structuredPatch": [] if before is None else [_hunk(hunk) for hunk in hunks], "originalFile": before}


def _hunk(hunk: edits.Hunk) -> Json:
    old = {"oldStart": hunk.old_start, "oldLines": hunk.old_count}
    return {**old, "newStart": hunk.new_start, "newLines": hunk.new_count, "lines": hunk.lines}
