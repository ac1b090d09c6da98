"""The Read, Write and Edit tools."""

import os

from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.permissions import rules
from emulators.dialects.claude.tools import outcomes
from emulators.dialects.claude.workspace import ClaudeWorkspace
from emulators.engine.events import Call, ToolOutcome, is_pretended
from emulators.hints import Json
from emulators.toolkit import edits

WARNING = "<system-reminder>Warning: the file exists but {}</system-reminder>"
NOT_READ = "File has not been read yet. Read it first before writing to it."
CHANGED = "File has been modified since read, either by the user or by a linter."
NOT_UTF8 = "is not valid UTF-8: it uses a legacy encoding or is binary."
#: These models must read any file before they change it. The others must only if reading it needs permission.
READING_FIRST = ("claude-3", "claude-haiku-4", "claude-sonnet-4-", "claude-opus-4-")
NOT_READING_FIRST = ("claude-sonnet-4-6", "claude-opus-4-7", "claude-opus-4-8")
UTF16_MARK = b"\xff\xfe"
#: The endings of the files that Read shows as something other than lines, and of those that it refuses.
MEDIA = ("gif", "ipynb", "jpeg", "jpg", "pdf", "png", "webp")
BINARY = """
    3ds 7z a aac ai aiff app avi avif bin blend bmp bz2 class dat data db deb dll doc docx dylib ear eot eps exe fig fla
    flac flv gz heic ico idx iso jar lib lockb m4a m4v max mdb mkv mov mp3 mp4 mpeg mpg msi node o obj odp ods odt ogg
    opus otf parquet ppt pptx psd pyc pyo rar rlib rpm sketch so sqlite sqlite3 swf tar tgz tif tiff ttf war wasm wav
    webm wma wmv woff woff2 xd xls xlsx xz z zip
"""


def _content(path: str) -> tuple[str, str]:
    """A file's text and its encoding, which is empty if claude cannot write it."""
    data = edits.read(path, "surrogateescape").encode("utf-8", "surrogateescape")
    if data.startswith(UTF16_MARK):
        return data.decode("utf-16-le", "replace"), "utf-16-le"
    text = data.decode("utf-8", "replace")
    return text, "utf-8" if text.encode() == data else ""


def _existing(path: str) -> tuple[str, str]:
    try:
        return _content(path)
    except OSError:
        return "", "utf-8"


def text_of(path: str) -> str:
    """Empty if the file cannot be read."""
    return _existing(path)[0]


def _save(agent: ClaudeAgent, path: str, text: str, encoding: str) -> None:
    if agent.app.backups is not None:
        from emulators.dialects.claude import backups

        backups.track(agent, path)
    if encoding == "utf-16-le":
        data = UTF16_MARK + text.removeprefix("\ufeff").encode(encoding, "replace")
        text = data.decode("utf-8", "surrogateescape")
    edits.write(path, text)
    agent.app.workspace.last_read.pop(path, None)


def check_kind(agent: ClaudeAgent, call: Call) -> ToolOutcome | None:
    """Returns the error for a Read of a file whose name says that it is binary."""
    if (ending := _ending(call.input["file_path"])) not in BINARY.split():
        return None
    why = f"This tool cannot read binary files. The file appears to be a binary .{ending} file."
    return outcomes.invalid(why, file_refusal={"reason": "not_text"})


def _ending(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def read(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    given, workspace = call.input["file_path"], agent.app.workspace
    path = workspace.absolute(given)
    try:
        if _ending(path) in MEDIA and not is_pretended(call.step):
            from emulators.dialects.claude.tools import media

            return media.read(agent, call, _ending(path))
        content, encoding = (call.step["output"], "utf-8") if is_pretended(call.step) else _content(path)
    except FileNotFoundError:
        return outcomes.error(_not_found(workspace), file_refusal={"reason": "file_not_found"})
    except IsADirectoryError as error:
        return outcomes.error(edits.node_error(error, f"read '{path}'"), file_refusal={"reason": "is_folder"})
    except OSError as error:
        return outcomes.error(edits.node_error(error, f"open '{path}'"))
    workspace.last_read[path] = hash(_existing(path)[0] if is_pretended(call.step) else content)
    lines = content.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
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
    if "\0" in content[:8192] and encoding != "utf-16-le":
        text, file["notText"] = text.replace("\0", " ") + "\n\n[This file has NUL bytes in its first 8 KB.]", "nul"
    elif not encoding:
        text, file["notText"] = f"{text}\n\n[This file {NOT_UTF8}]", "not_utf8"
    return outcomes.success(text, {"type": "text", "file": {"filePath": given, **file}})


def _not_found(workspace: ClaudeWorkspace) -> str:
    return f"File does not exist. Note: your current working directory is {workspace.cwd}."


def _is_changed(workspace: ClaudeWorkspace, path: str) -> bool:
    """Whether the file differs from what the model last read of it."""
    return path in workspace.last_read and workspace.last_read[path] != hash(_existing(path)[0])


def _must_read(agent: ClaudeAgent, path: str) -> bool:
    workspace, model = agent.app.workspace, agent.session.model
    if not os.path.exists(path) or path in workspace.known_files or path in workspace.last_read:
        return False
    is_older = model.startswith(READING_FIRST) and not model.startswith(NOT_READING_FIRST)
    return is_older or "Read" not in agent.tools() or not rules.may_read(agent.app, path)


def check(agent: ClaudeAgent, call: Call) -> ToolOutcome | None:
    """Returns the error for a Write or an Edit that the file does not allow, before its permission is checked."""
    workspace, given = agent.app.workspace, call.input
    path = workspace.absolute(given["file_path"])
    if os.path.isdir(path):
        return outcomes.invalid(f"{path} is a directory, not a file.")
    if call.name == "Edit" and given["old_string"] == given["new_string"]:
        why = "No changes to make: old_string and new_string are exactly the same."
        return outcomes.invalid(why, file_refusal={"reason": "no_change"})
    if given.get("old_string") != "" and _must_read(agent, path):
        if agent.session.resumed:
            agent.app.process.unemulated("memory of the files that were read before a resume", f"{call.name}({path})")
        return outcomes.invalid(NOT_READ, file_refusal={"reason": "not_read"})
    problem = _edit_problem(workspace, path, call) if call.name == "Edit" else None
    if (problem or call.name == "Write") and os.path.exists(path) and _is_changed(workspace, path):
        return outcomes.invalid(CHANGED, file_refusal={"reason": "changed_since_read"})
    return problem


def check_notebook(agent: ClaudeAgent, call: Call) -> ToolOutcome | None:
    """Every model must read a notebook before it edits it."""
    workspace = agent.app.workspace
    path = rules.path_of(agent.app, call.name, call.input)
    if path in workspace.known_files or path in workspace.last_read:
        return None
    return outcomes.invalid(NOT_READ, file_refusal={"reason": "not_read"})


def _edit_problem(workspace: ClaudeWorkspace, path: str, call: Call) -> ToolOutcome | None:
    old = call.input["old_string"]
    if not old:
        return outcomes.invalid("Cannot create new file - file already exists.") if edits.existing(path) else None
    if not _existing(path)[1]:
        return outcomes.invalid(f"File {NOT_UTF8}")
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
    existing, encoding = _existing(path)
    before = existing or None
    if not is_pretended(call.step):
        if not encoding:
            return outcomes.error(f"File {NOT_UTF8}")
        try:
            _save(agent, path, content, encoding)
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
    before, after, workspace = old, new, agent.app.workspace
    is_stale = _is_changed(workspace, path)
    if not is_pretended(call.step):
        # A hook or the client may have changed the call or the file.
        if problem := _edit_problem(workspace, path, call):
            return problem
        try:
            before, after = _edited(path, call.input)
            _save(agent, path, after, _existing(path)[1])
        except OSError as error:
            return outcomes.error(edits.node_error(error, f"open '{path}'"))
    ending = ". All occurrences were successfully replaced." if everywhere else " successfully."
    text = f"The file {given} has been updated{ending}"
    result = {"filePath": given, "oldString": old, "newString": new, **_change(agent, before, after)}
    if not old:
        agent.app.workspace.known_files.add(path)
    elif is_stale:
        result |= {"staleRecovered": True, "contentNotInModelContext": True}
        text += " (note: the file had been modified on disk since you last read it.)"
    elif path not in agent.app.workspace.known_files:
        result |= {"contentNotInModelContext": True, "nearbyLines": _nearby(before, old, new)}
        text += result["nearbyLines"]
    return outcomes.success(call.step.get("output", text), result | {"replaceAll": everywhere})


def _nearby(before: str, old: str, new: str) -> str:
    """The lines around an edit, for a model that has not read the file."""
    lines, first = before.splitlines(), before.count("\n", 0, max(0, before.find(old)))
    last = first + old.removesuffix("\n").count("\n")
    numbered = [f"{number}\t{line}" for number, line in enumerate(lines, 1)]
    changed, whole = ["[your edit]"], "\n".join(lines[first : last + 1])
    if whole != old.removesuffix("\n"):  # the model does not know the rest of these lines either
        changed = [f"{at}\t{line}" for at, line in enumerate(whole.replace(old, new, 1).split("\n"), first + 1)]
    if (around := [*numbered[max(0, first - 3) : first], *changed, *numbered[last + 1 : last + 4]]) == ["[your edit]"]:
        return ""
    return "\n\nYou may not have seen this part of the file.\n" + "\n".join(around)


def _edited(path: str, input: Json) -> tuple[str, str]:
    """A file's text before and after an Edit. An empty `old_string` makes a new file."""
    if not input["old_string"]:
        return "", input["new_string"]
    before = _content(path)[0]
    return before, edits.replace_once(before, input["old_string"], input["new_string"], input.get("replace_all", False))


def _change(agent: ClaudeAgent, before: str | None, after: str) -> Json:
    hunks = edits.hunks(before or "", after)
    for sign in agent.app.totals.changed_lines:
        agent.app.totals.changed_lines[sign] += sum(line[0] == sign for hunk in hunks for line in hunk.lines)
    return {"structuredPatch": [] if before is None else [_hunk(hunk) for hunk in hunks], "originalFile": before}


def _hunk(hunk: edits.Hunk) -> Json:
    old = {"oldStart": hunk.old_start, "oldLines": hunk.old_count}
    return {**old, "newStart": hunk.new_start, "newLines": hunk.new_count, "lines": hunk.lines}
